package input

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

// TimeFirst puts the time of a series before its regressors. That is the first column
// of dates or, if there is none, the first column, whose texts must then spell dates.
func TimeFirst(x []Column) ([]Column, error) {
	j := max(0, slices.IndexFunc(x, func(c Column) bool { return c.Time }))
	times, err := x[j].parseTimes()
	if err != nil {
		return nil, fmt.Errorf("the times of a series are dates or numbers, and come first in x; %w", err)
	}
	return slices.Concat([]Column{times}, x[:j], x[j+1:]), nil
}

// Counting returns the times 1 to n, for a series that has none.
func Counting(n int) Column {
	return Column{Name: "time", Values: list.Make(n, func(i int) float64 { return float64(i + 1) }), Place: rowPlace("x")}
}
