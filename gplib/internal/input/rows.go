package input

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Extras are the user's columns for [obs.Extras], by the same names. Each has one
// value for each row, or one for all.
type Extras map[string]Column

// Fill returns the extras of n rows. The role names what has that many.
func (e Extras) Fill(n int, role string) (obs.Extras, error) {
	var filled obs.Extras
	for name, c := range e {
		values := c.Values
		if len(values) == 1 {
			values = slices.Repeat(values, n)
		}
		if len(values) != n {
			return nil, fmt.Errorf("%s has %s but %s has %d; give one number for all of them, or one for each",
				role, phrase.Count(n, "row"), name, len(values))
		}
		if filled == nil {
			filled = obs.Extras{}
		}
		filled[name] = values
	}
	return filled, nil
}

// Pick returns the extras of some rows.
func (e Extras) Pick(rows []int) Extras {
	picked := Extras{}
	for name, c := range e {
		if c.Len() > 1 {
			c = c.Pick(rows)
		}
		picked[name] = c
	}
	return picked
}

// Complete checks that x, y and the extras agree in length, and drops the rows in
// which any of them is missing. The X of its rows is left for [Describe] or [Encode] to make.
func Complete(x []Column, y Column, extras Extras) (kept []Column, rows obs.Rows, warnings []string, err error) {
	n := y.Len()
	if have := x[0].Len(); have != n {
		if len(x) == n && n > 1 {
			return nil, rows, nil, fmt.Errorf("x has %s of %d but y has %d; x needs one row for each y, so transpose it",
				phrase.Count(have, "row"), n, n)
		}
		return nil, rows, nil, fmt.Errorf("x has %s but y has %d", phrase.Count(have, "row"), n)
	}
	filled, err := extras.Fill(n, "y")
	if err != nil {
		return nil, rows, nil, err
	}
	all := list.Map(x, func(c Column) []float64 { return c.Values })
	all = append(all, y.Values)
	for _, values := range filled {
		all = append(all, values)
	}
	index := list.Where(n, func(i int) bool {
		return !slices.ContainsFunc(all, func(values []float64) bool { return math.IsNaN(values[i]) })
	})
	switch dropped := n - len(index); {
	case dropped == n:
		return nil, rows, nil, fmt.Errorf("every one of the %s has a missing value; leave out the column that is empty",
			phrase.Count(n, "row"))
	case dropped > 0:
		warnings = []string{phrase.Count(dropped, "row") + " dropped: a value is missing (NaN or empty)" + inColumns(x, y, extras)}
	}
	kept = list.Map(x, func(c Column) Column { return c.Pick(index) })
	return kept, obs.Rows{Y: cov.Pick(y.Values, index), Extras: filled.Pick(index), Index: index}, warnings, nil
}

// inColumns ends a message with the names of the columns that have gaps, if they have names.
func inColumns(x []Column, y Column, extras Extras) string {
	all := append(slices.Clip(x), y)
	for _, name := range slices.Sorted(maps.Keys(extras)) {
		all = append(all, extras[name])
	}
	gapped := list.Filter(all, func(c Column) bool { return c.Name != "" && slices.ContainsFunc(c.Values, math.IsNaN) })
	if len(gapped) == 0 {
		return ""
	}
	return " in " + phrase.List(list.Map(gapped, func(c Column) string { return c.Name }))
}

// InputsOnly leaves y and the extras out of x, and warns of how the columns are taken.
func InputsOnly(x []Column, y Column, extras Extras) (inputs []Column, warnings []string) {
	x, warnings = Without(x, y.Name, "is y")
	if y.Time {
		warnings = append(warnings, "y holds dates, which are fitted and predicted as days since 1970-01-01")
	}
	for _, name := range slices.Sorted(maps.Keys(extras)) {
		var leftOut []string
		x, leftOut = Without(x, extras[name].Name, "holds the "+name)
		warnings = append(warnings, leftOut...)
	}
	return x, warnings
}

// Without leaves a column that has another use out of a table that was passed whole as x.
func Without(x []Column, name, use string) (rest []Column, warnings []string) {
	j := slices.IndexFunc(x, func(c Column) bool { return c.Name != "" && c.Name == name })
	if j < 0 || len(x) == 1 {
		return x, nil
	}
	return slices.Delete(x, j, j+1), []string{fmt.Sprintf("column %q %s, so it was left out of x", name, use)}
}

// With returns the extras and one more.
func (e Extras) With(name string, c Column) Extras {
	with := Extras{name: c}
	maps.Copy(with, e)
	return with
}
