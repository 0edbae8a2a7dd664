package cov

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// MaxLevels is the most levels that a term may have parameters for.
const MaxLevels = 500

// findLevels lists the levels of a term that has parameters for each.
func (b *binder) findLevels(t *Term, args arguments) {
	column := &b.c.Columns[t.Columns[0]]
	present := slices.Compact(slices.Sorted(slices.Values(b.x[t.Columns[0]])))
	if len(present) > MaxLevels {
		b.fail(t.syntax.Offset, "column %q has %d different values; %s may have %d levels, and iid[%s] any number",
			column.Name, len(present), t.Kind.Name, MaxLevels, dsl.Column{Name: column.Name})
	}
	values := present
	if a, given := args["levels"]; given {
		values = b.listedLevels(column, a)
		for _, v := range present {
			if !slices.Contains(values, v) {
				b.fail(a.Offset, "column %q holds %q, which levels does not list", column.Name, column.Label(v))
			}
		}
	}
	for _, v := range values {
		t.levels = append(t.levels, level{v, column.Label(v)})
	}
}

// listedLevels reads levels=[...], and adds to a text column those that its data lacks.
func (b *binder) listedLevels(column *Column, a dsl.Arg) []float64 {
	if a.Fixed == nil || !a.Fixed.List || len(a.Fixed.Items) > MaxLevels {
		b.fail(a.Offset, `levels is a list of up to %d of the column's values, as in levels=["north","south"]`, MaxLevels)
	}
	var values []float64
	for _, l := range a.Fixed.Items {
		v := l.Float()
		if (l.Kind == dsl.Text) != (column.Levels != nil) {
			b.fail(l.Offset, "write the levels as column %q holds them: texts in quotes, numbers without", column.Name)
		}
		if l.Kind == dsl.Text {
			if !slices.Contains(column.Levels, l.Text) {
				column.Levels = append(slices.Clip(column.Levels), l.Text)
			}
			v = float64(slices.Index(column.Levels, l.Text))
		}
		if slices.Contains(values, v) {
			b.fail(l.Offset, "this level is listed twice")
		}
		values = append(values, v)
	}
	return values
}

// levelIndex returns the place of each level in the term's lists.
func (t *Term) levelIndex() map[float64]int {
	index := map[float64]int{}
	for i, level := range t.levels {
		index[level.value] = i
	}
	return index
}

// checkLevels reports a point at a level for which some term has no parameters.
func (c *Covariance) checkLevels(x Points) error {
	for _, t := range c.Terms {
		if t.Kind.reads != levelColumn {
			continue
		}
		known := t.levelIndex()
		for i, v := range x[t.Columns[0]] {
			if _, ok := known[v]; !ok {
				column := c.Columns[t.Columns[0]]
				return fmt.Errorf("x, row %d, column %q: the model has no level %s; %s", i+1, column.Name, column.Label(v), NewLevelAdvice)
			}
		}
	}
	return nil
}

// NewLevelAdvice follows the refusal of a level that a model has not seen.
const NewLevelAdvice = "only a column that iid alone reads can take new levels"

// Grouped reports whether some term reads column j as levels.
func (c *Covariance) Grouped(j int) bool {
	return slices.ContainsFunc(c.Terms, func(t *Term) bool { return t.Kind.ReadsLevels() && slices.Contains(t.Columns, j) })
}

// Order returns the rows sorted by some columns, the first of them first. Ties keep their order.
func (x Points) Order(columns ...int) []int {
	rows := list.Indices(x.Len())
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(x.compare(a, b, columns), a-b) })
	return rows
}

func (x Points) compare(a, b int, columns []int) int {
	for _, j := range columns {
		if x[j][a] != x[j][b] {
			return cmp.Compare(x[j][a], x[j][b])
		}
	}
	return 0
}

// Levels returns the rows of each combination of values in some columns, in the order of those values.
func (x Points) Levels(columns []int) [][]int {
	order := x.Order(columns...)
	var levels [][]int
	first := 0
	for end := 1; end <= len(order); end++ {
		if end == len(order) || x.compare(order[first], order[end], columns) != 0 {
			levels = append(levels, order[first:end:end])
			first = end
		}
	}
	return levels
}

// CountLevels returns the number of those combinations, or most if there are more. That should be small.
func (x Points) CountLevels(columns []int, most int) int {
	var firsts []int
	for i := 0; i < x.Len() && len(firsts) < most; i++ {
		same := func(first int) bool {
			return !slices.ContainsFunc(columns, func(j int) bool { return x[j][i] != x[j][first] })
		}
		if !slices.ContainsFunc(firsts, same) {
			firsts = append(firsts, i)
		}
	}
	return len(firsts)
}
