package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Set is the forecasts of many series. It is immutable.
type Set struct {
	By       string
	Settings Settings
	Query    Query
	Series   []Series
	Dropped  []string // warnings from reading
}

// A Series is one of a set. It has a prediction or an error.
type Series struct {
	Name    string
	Request Request // without rows, if it could not be read
	Outcome
	Err error
}

// grouped is the user's data, before it is cut into series.
type grouped struct {
	input.Grouping
	inputs   []input.Column // nil if the rows are only counted
	output   input.Column
	warnings []string
}

// readGrouped checks the shape of the data. A value that cannot be fitted is left for its series to find.
func readGrouped(x, y, by any) (g grouped, err error) {
	g.Grouping, err = input.Groups(by)
	if err != nil {
		return g, err
	}
	if len(g.Names) == 0 {
		return g, fmt.Errorf("%s is missing in every row, so there are no series", g.By)
	}
	outputs, err := g.Columns(y, "y")
	if err != nil {
		return g, err
	}
	g.output = outputs[0]
	if len(outputs) > 1 || g.output.Texts != nil {
		_, err := input.Numbers(y, "y")
		return g, err
	}
	if g.Missing > 0 {
		g.warnings = []string{fmt.Sprintf("%s dropped: %s is missing", phrase.Count(g.Missing, "row"), g.By)}
	}
	if x == nil {
		return g, nil
	}
	inputs, err := g.Columns(x, "x")
	if err != nil {
		return g, err
	}
	inputs, notOutput := input.InputsOnly(inputs, g.output, nil)
	inputs, notBy := input.Without(inputs, g.By, "holds the groups")
	g.warnings = slices.Concat(notOutput, notBy, g.warnings)
	g.inputs, err = input.TimeFirst(inputs)
	return g, err
}

// series returns the columns of series k. Its inputs are nil if the rows are only counted.
func (g grouped) series(k int) (inputs []input.Column, output input.Column, err error) {
	output = g.output.Pick(g.Rows[k])
	err = output.CheckMagnitude()
	for _, c := range g.inputs {
		c = c.Pick(g.Rows[k])
		inputs = append(inputs, c)
		err = cmp.Or(err, c.CheckMagnitude())
	}
	return inputs, output, err
}

// NewSet forecasts each series. One that fails has an error in place of its forecast; the call fails only if all do.
func NewSet(ctx context.Context, settings Settings, x, y, by any, q Query, on task.Cluster) (*Set, error) {
	return (&Set{Settings: settings}).Add(ctx, x, y, by, q, on)
}

// Add returns the set with more rows, and with any new series. Those that gain no row are not fitted again.
func (s *Set) Add(ctx context.Context, x, y, by any, q Query, on task.Cluster) (*Set, error) {
	g, err := readGrouped(x, y, by)
	if err != nil {
		return nil, err
	}
	grown := &Set{By: cmp.Or(s.By, g.By), Settings: s.Settings, Series: slices.Clone(s.Series), Dropped: g.warnings}
	places := s.places()
	for k, name := range g.Names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		at, known := places[name]
		if !known {
			at = len(grown.Series)
			grown.Series = append(grown.Series, Series{Name: name})
		}
		inputs, output, err := g.series(k)
		r := grown.Series[at].Request
		switch {
		case err != nil:
		case r.Rows.Len() == 0:
			r, err = s.Settings.request(inputs, output)
		default:
			r, err = r.extend(inputs, output)
		}
		if err != nil { // the old rows stay, for another try
			r = grown.Series[at].Request
		}
		grown.Series[at] = Series{Name: name, Request: r, Err: err}
	}
	return grown.Predict(ctx, q, on)
}

func (s *Set) places() map[string]int {
	places := map[string]int{}
	for k, one := range s.Series {
		places[one.Name] = k
	}
	return places
}

// Predict returns the set with the forecasts for another query. If its points are a table
// with the column of the series, each is forecast at its own rows, and else at all of them.
func (s *Set) Predict(ctx context.Context, q Query, on task.Cluster) (*Set, error) {
	pointsOf, err := s.splitPoints(q.At)
	if err != nil {
		return nil, err
	}
	out := *s
	out.Query, out.Series = Query{Horizon: q.Horizon, Level: q.Level}, slices.Clone(s.Series)
	var tasks []forecastTask
	var places []int
	for k := range out.Series {
		one := &out.Series[k]
		one.Prediction = nil
		if one.Estimate == nil && one.Err != nil {
			continue
		}
		var x cov.Points
		q.At, one.Err = pointsOf(one.Name)
		if one.Err == nil {
			one.Request, x, one.Err = one.Request.Ask(q)
		}
		if one.Err == nil {
			tasks = append(tasks, forecastTask{Request: one.Request, Estimate: one.Estimate, X: x})
			places = append(places, k)
		}
	}
	err = forecastTasks.Run(ctx, on, newJob("forecasting", q.Level, tasks), func(i int, o Outcome, err error) error {
		one := &out.Series[places[i]]
		one.Err = err
		if err == nil {
			one.Outcome = o
		}
		return nil
	})
	if err == nil && len(out.Forecast()) == 0 {
		err = fmt.Errorf("no series could be forecast; %s: %w", out.About(0), out.Series[0].Err)
	}
	return &out, err
}

// splitPoints returns what gives each series its share of the user's points.
func (s *Set) splitPoints(at any) (func(name string) (any, error), error) {
	t, isTable := at.(*table.Table)
	if !isTable || t == nil || cov.FindColumn(t.Names(), s.By) < 0 {
		return func(string) (any, error) { return at, nil }, nil
	}
	g, err := input.Groups(t.Columns()[cov.FindColumn(t.Names(), s.By)])
	if err != nil {
		return nil, err
	}
	columns, err := g.Columns(t, "x")
	if err != nil {
		return nil, err
	}
	rowsOf := map[string][]int{}
	for k, name := range g.Names {
		rowsOf[name] = g.Rows[k]
	}
	return func(name string) (any, error) {
		if rowsOf[name] == nil {
			return nil, errors.New("the rows to forecast have none of this series")
		}
		return list.Map(columns, func(c input.Column) input.Column { return c.Pick(rowsOf[name]) }), nil
	}, nil
}

// Forecast returns the places of the series that have a forecast.
func (s *Set) Forecast() []int {
	return list.Where(len(s.Series), func(k int) bool { return s.Series[k].Prediction != nil })
}

// About names a series in a message.
func (s *Set) About(k int) string { return s.By + " " + phrase.Quote(s.Series[k].Name) }

// Warnings returns those of one series that has a forecast.
func (o Outcome) Warnings() []string {
	return slices.Concat(o.Estimate.Findings.Warnings, o.Prediction.Warnings)
}

// Warnings returns what was done to the data, and the first few of the series' errors and warnings.
func (s *Set) Warnings() []string {
	var failed, doubted []string
	for k, one := range s.Series {
		if one.Err != nil {
			failed = append(failed, s.About(k)+" failed: "+one.Err.Error())
		} else if warnings := one.Warnings(); len(warnings) > 0 {
			doubted = append(doubted, s.About(k)+": "+strings.Join(warnings, "; "))
		}
	}
	return slices.Concat(s.Dropped, report.FirstFew(failed, "group", "failed"), report.FirstFew(doubted, "group", "had warnings"))
}
