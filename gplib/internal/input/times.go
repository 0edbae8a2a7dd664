package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/days"
)

// TimeFirst puts the time of a series before its regressors. That is the first column
// of dates or, if there is none, the first column, whose texts must then spell dates.
func TimeFirst(x []Column) ([]Column, error) {
	j := max(0, slices.IndexFunc(x, func(c Column) bool { return c.Time }))
	times, err := x[j].parseTimes()
	if err != nil {
		return nil, fmt.Errorf("the times of a series are dates or numbers, and come first in x; %w", err)
	}
	return slices.Concat([]Column{times.monthsAsDates()}, x[:j], x[j+1:]), nil
}

// monthsAsDates reads numbers such as 202401, which would jump at each year, if all are such.
func (c Column) monthsAsDates() Column {
	if c.Time {
		return c
	}
	dates := Column{Name: c.Name, Time: true, Values: slices.Clone(c.Values), Place: c.Place}
	for i, v := range c.Values {
		if math.IsNaN(v) {
			continue
		}
		t, err := time.Parse("200601", strconv.FormatFloat(v, 'f', -1, 64))
		if err != nil || t.Year() < 1700 || t.Year() >= 2200 {
			return c
		}
		dates.Values[i] = days.Of(t)
	}
	return dates
}

// Counting returns the times 1 to n, for a series that has none.
func Counting(n int) Column {
	return Column{Name: "time", Values: list.Make(n, func(i int) float64 { return float64(i + 1) }), Place: rowPlace("x")}
}
