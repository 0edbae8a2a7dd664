package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
)

// Summarize returns a row for each combination of values in the columns by, in sorted
// order, with the statistics listed:
//
//	t.Summarize("count, mean(speed), max(date)", "station")
//
// They are count, sum, mean, sd, median, min, max, first and last. Each skips missing
// values, and gives a column such as "mean speed". A bare count counts rows. Rows whose
// key is missing form a last group, and with no keys the whole table is one.
func (t *Table) Summarize(statistics string, by ...string) (*Table, error) {
	keys, err := t.named(by)
	if err != nil {
		return nil, err
	}
	if err := readable(keys); err != nil {
		return nil, err
	}
	groups := sortedGroups(keys, t.Len())
	var cols []*Column
	for _, c := range keys {
		key := c.at(list.Map(groups, func(rows []int) int { return rows[0] }))
		key.role = read.Data
		cols = append(cols, key)
	}
	for _, call := range splitCalls(statistics) {
		c, err := t.summarize(call, groups)
		if err != nil {
			return nil, err
		}
		cols = append(cols, c)
	}
	return t.withColumns(cols)
}

// sortedGroups returns the rows of each group.
func sortedGroups(keys []*Column, n int) [][]int {
	if len(keys) == 0 {
		return [][]int{span(0, n)}
	}
	numbers, firsts := groupRows(keys, n)
	groups := make([][]int, len(firsts))
	for i, g := range numbers {
		groups[g] = append(groups[g], i)
	}
	slices.SortFunc(groups, func(a, b []int) int { return compareRows(keys, a[0], b[0], 1) })
	return groups
}

// splitCalls cuts a list at the commas that stand outside brackets.
func splitCalls(text string) (calls []string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth == 0:
			calls = append(calls, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(calls, strings.TrimSpace(text[start:]))
}

// A statistic has one of its two functions. Each gets the values that are not missing, and at least one.
type statistic struct {
	name   string
	choose func(c *Column, rows []int) int // a row, in a column of any kind
	reduce func(values []float64) float64
	dated  bool // reduce gives a date from dates
}

var knownStatistics = []statistic{
	{name: "count"},
	{name: "sum", reduce: floats.SumCompensated},
	{name: "mean", reduce: func(v []float64) float64 { return stat.Mean(v, nil) }, dated: true},
	{name: "sd", reduce: func(v []float64) float64 { return stat.StdDev(v, nil) }},
	{name: "median", reduce: median, dated: true},
	{name: "min", choose: func(c *Column, rows []int) int { return extreme(c, rows, 1) }},
	{name: "max", choose: func(c *Column, rows []int) int { return extreme(c, rows, -1) }},
	{name: "first", choose: func(_ *Column, rows []int) int { return rows[0] }},
	{name: "last", choose: func(_ *Column, rows []int) int { return rows[len(rows)-1] }},
}

func extreme(c *Column, rows []int, direction int) int {
	return slices.MinFunc(rows, func(a, b int) int { return c.compare(a, b, direction) })
}

// summarize returns the column of one call, such as mean(speed).
func (t *Table) summarize(call string, groups [][]int) (*Column, error) {
	word, rest, _ := strings.Cut(call, "(")
	k, err := lookup.Find("statistic", strings.TrimSpace(word), list.Map(knownStatistics, func(s statistic) string { return s.name }))
	if err != nil {
		return nil, err
	}
	s := knownStatistics[k]
	counts := s.choose == nil && s.reduce == nil
	size := func(rows []int) float64 { return float64(len(rows)) }
	if counts && (rest == "" || rest == ")") {
		return Numbers(s.name, list.Map(groups, size)), nil
	}
	name, closed := strings.CutSuffix(rest, ")")
	if !closed || name == "" {
		return nil, fmt.Errorf("%s needs a column in brackets, as in %s(COLUMN); the columns are %s",
			phrase.Quote(call), s.name, phrase.List(t.Names()))
	}
	c, err := t.Col(strings.Trim(name, ` "`))
	if err != nil {
		return nil, err
	}
	if err := c.unread(); err != nil {
		return nil, err
	}
	present := list.Map(groups, func(rows []int) []int { return list.Filter(rows, func(i int) bool { return !c.Missing(i) }) })
	var result *Column
	switch {
	case counts:
		result = Numbers("", list.Map(present, size))
	case s.choose != nil:
		result = s.chosen(c, present)
	case c.kind == Number || c.kind == Time && s.dated:
		result = s.reduced(c, present)
	default:
		return nil, fmt.Errorf("%s holds %s, which can have no %s; try count, min, max, first or last", c.title(), c.kind.plural(), s.name)
	}
	result.name = s.name + " " + c.name
	result.role = read.Data
	return result, nil
}

func (s statistic) chosen(c *Column, groups [][]int) *Column {
	return c.at(list.Map(groups, func(rows []int) int {
		if len(rows) == 0 {
			return noRow
		}
		return s.choose(c, rows)
	}))
}

func (s statistic) reduced(c *Column, groups [][]int) *Column {
	if c.kind == Number {
		return Numbers("", list.Map(groups, func(rows []int) float64 {
			if len(rows) == 0 {
				return math.NaN()
			}
			return s.reduce(pick(c.numbers, rows))
		}))
	}
	return &Column{kind: Time, zone: c.zone, micros: list.Map(groups, func(rows []int) int64 {
		if len(rows) == 0 {
			return noTime
		}
		start := c.micros[rows[0]] // which keeps the digits
		since := list.Map(rows, func(i int) float64 { return float64(c.micros[i] - start) })
		return start + int64(math.Round(s.reduce(since)))
	})}
}
