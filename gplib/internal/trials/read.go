package trials

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// Rows converts the user's points. They may lie beyond the bounds, but not where an input has no meaning.
func (l Log) Rows(data any) ([][]float64, error) {
	aligned, err := input.Align(l.Columns, data)
	if err != nil {
		return nil, err
	}
	if err := input.RequireComplete(aligned); err != nil {
		return nil, err
	}
	x := make(cov.Points, len(aligned))
	for j, c := range aligned {
		x[j], err = l.readInput(j, c)
		if err != nil {
			return nil, err
		}
	}
	return obs.ByRow(x), nil
}

func (l Log) readInput(j int, c input.Column) ([]float64, error) {
	side, column := l.Space[j], l.Columns[j]
	if side.Unordered {
		return readChoices(column.Levels, c)
	}
	x, err := input.Encode([]cov.Column{column}, []input.Column{c})
	if err != nil {
		return nil, err
	}
	for i, v := range x[0] {
		switch {
		case side.Values != nil && !slices.Contains(side.Values, v):
			return nil, fmt.Errorf("%s: %v is not one of the choices, which are %.200s", c.Place(i), v, fmt.Sprint(side.Values))
		case side.Values == nil && side.Discrete() && v != math.Round(v):
			return nil, fmt.Errorf("%s: %v is not a whole number, as the space says that it is", c.Place(i), v)
		case side.Log && v <= 0:
			return nil, fmt.Errorf("%s: %v is not above 0, as a logarithmic input must be", c.Place(i), v)
		case !(math.Abs(side.Unit(v)) < 1e12):
			return nil, fmt.Errorf("%s: %v is far outside the bounds", c.Place(i), v)
		}
	}
	return x[0], nil
}

// readChoices matches them as names are matched, whatever their letter case.
// In rows of bare numbers, such as a study's X, each is a place in the list.
func readChoices(choices []string, c input.Column) ([]float64, error) {
	x := make([]float64, c.Len())
	for i, v := range c.Values {
		var text string
		switch {
		case c.Texts != nil:
			text = c.Texts[i]
		case c.Boolean:
			text = fmt.Sprint(v != 0)
		case c.Name == "" && v == math.Round(v) && v >= 0 && v < float64(len(choices)):
			text = choices[int(v)]
		default:
			text = spelling(v, choices)
		}
		k, err := lookup.Find("choice", text, choices)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Place(i), err)
		}
		x[i] = float64(k)
	}
	return x, nil
}

// spelling returns the one choice that reads as a number, as "007" does as 7, and else that number.
func spelling(v float64, choices []string) string {
	matches := list.Filter(choices, func(choice string) bool {
		number, err := strconv.ParseFloat(choice, 64)
		return err == nil && number == v
	})
	if len(matches) != 1 {
		return fmt.Sprint(v)
	}
	return matches[0]
}

// read takes in the rows of a table, which may be nil.
func (l Log) read(t *table.Table) (Log, error) {
	if t == nil || len(t.Names()) == 0 {
		return l, nil
	}
	names := slices.Concat(obs.Names(l.Columns), l.outputs())
	t, err := usedRows(t, names)
	if err != nil || t.Len() == 0 {
		return l, err
	}
	own, err := t.Select(names...)
	if err != nil {
		return l, err
	}
	columns := own.Columns()
	xs, err := l.Rows(t)
	if err != nil {
		return l, err
	}
	ys := make([][]float64, len(l.measured()))
	for m, c := range columns[len(l.Columns):] {
		ys[m], err = readResults(c)
		if err != nil {
			return l, err
		}
	}
	statuses := readStatuses(t, columns[len(l.Columns):])
	return l.with(list.Make(t.Len(), func(i int) Trial {
		measured := list.Column(ys, i)
		trial := l.pending(xs[i])
		switch {
		case saysFailed(statuses[i]):
			trial = l.failed(trial.X, strings.TrimSpace(statuses[i]))
		case !slices.ContainsFunc(measured, math.IsNaN):
			trial = l.outcome(trial.X, measured)
		default:
			for k, m := range l.measured() {
				trial.Y[m] = measured[k]
			}
		}
		if j := l.beyond(trial); j >= 0 {
			trial.place = columns[j].Place(i)
		}
		return trial
	})...)
}

// usedRows leaves out those that are blank in all of some columns, as rows numbered in advance are.
func usedRows(t *table.Table, names []string) (*table.Table, error) {
	own, err := t.Select(names...)
	if err != nil {
		return nil, err
	}
	columns := own.Columns()
	return t.Filter(func(r table.Row) bool {
		return slices.ContainsFunc(columns, func(c *table.Column) bool { return !c.Missing(r.Index()) })
	})
}

// beyond returns the first input of a trial that is outside its bounds, or −1.
func (l Log) beyond(t Trial) int {
	for j, v := range t.X {
		if v < l.Box.Lo[j] || v > l.Box.Hi[j] {
			return j
		}
	}
	return -1
}

func saysFailed(status string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(status)), "fail")
}

// readStatuses returns each row's. A failure may also be written in place of a result.
func readStatuses(t *table.Table, results []*table.Column) []string {
	statuses := make([]string, t.Len())
	if c, err := t.Col(statusColumn); err == nil {
		copy(statuses, c.Strings())
	}
	for _, c := range results {
		for i, text := range c.Strings() {
			if saysFailed(text) {
				statuses[i] = text
			}
		}
	}
	return statuses
}

// readResults allows a column that is empty, and so of no kind, or that words of failure have made text.
func readResults(c *table.Column) ([]float64, error) {
	texts := c.Strings()
	ys, err := c.Floats()
	if err == nil || !slices.ContainsFunc(texts, saysFailed) && len(list.Where(c.Len(), c.Missing)) < c.Len() {
		return ys, err
	}
	ys = slices.Repeat([]float64{math.NaN()}, c.Len())
	for i, text := range texts {
		if c.Missing(i) || saysFailed(text) {
			continue
		}
		ys[i], err = strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fmt.Errorf(`%s: %.40q is not a plain number; if it is one, move each "failed" to a column named %s`, c.Place(i), text, statusColumn)
		}
	}
	return ys, nil
}

// readTold converts the results of n points, and returns them by row.
func (l Log) readTold(y any, n int) ([][]float64, error) {
	if t, ok := y.(*table.Table); ok && t != nil && l.textGoals {
		picked, err := t.Select(l.outputs()...)
		if err != nil {
			return nil, err
		}
		y = picked.Columns()
	}
	wanted := len(l.measured())
	results, err := input.Split(y, "y")
	switch wrong := len(results) != wanted || slices.ContainsFunc(results, func(c input.Column) bool { return c.Texts != nil }); {
	case err != nil:
		return nil, err
	case n == 1 && len(results) == 1 && results[0].Len() == wanted && results[0].Texts == nil:
		return [][]float64{results[0].Values}, nil
	case wrong && wanted == 1:
		return nil, errors.New("y must be one column of numbers, with NaN for an evaluation that failed")
	case wrong:
		return nil, fmt.Errorf("y must have a row for each point, with numbers for %s, and NaN for an evaluation that failed", phrase.List(l.outputs()))
	}
	for _, c := range results {
		if c.Len() != n {
			return nil, fmt.Errorf("x has %s but y has %d", phrase.Count(n, "row"), c.Len())
		}
	}
	return obs.ByRow(list.Map(results, func(c input.Column) []float64 { return c.Values })), nil
}
