package input

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/days"
)

// An encoder turns new data into the values of one of a model's columns.
type encoder struct {
	column   cov.Column
	byText   map[string]int
	byNumber map[float64][]int // the levels that read as a number, such as "007" for 7
}

func newEncoder(column cov.Column) encoder {
	e := encoder{column: column, byText: map[string]int{}, byNumber: map[float64][]int{}}
	for k, level := range column.Levels {
		e.byText[level] = k
		if v, err := strconv.ParseFloat(level, 64); err == nil {
			e.byNumber[v] = append(e.byNumber[v], k)
		}
	}
	return e
}

// text reads a text as the column's kind of value.
func (e encoder) text(text string) (float64, error) {
	column := e.column
	if k, known := e.byText[text]; known {
		return float64(k), nil
	}
	if column.Levels != nil && column.Open() {
		return column.NewLevel(text), nil
	}
	if column.Levels != nil {
		return 0, fmt.Errorf("the model has no level %.40q; it has %s; %s", text, phrase.List(column.Levels), cov.NewLevelAdvice)
	}
	v, err := strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64)
	switch {
	case err == nil && math.Abs(v) <= obs.MaxMagnitude:
		return v, nil
	case column.Time:
		t, err := table.ParseTime(text)
		return days.Of(t), err
	case column.Open():
		return column.NewLevel(text), nil
	}
	return 0, fmt.Errorf("%.40q is not a finite number, as the model's column %q needs", text, column.Name)
}

// number finds the one level of a column of texts that reads as v.
func (e encoder) number(v float64) (float64, error) {
	matches := e.byNumber[v]
	switch {
	case math.Abs(v) >= ExactIntegers:
	case len(matches) == 1:
		return float64(matches[0]), nil
	case len(matches) == 0 && e.column.Open():
		return e.column.NewLevel(strconv.FormatFloat(v, 'f', -1, 64)), nil
	}
	return 0, fmt.Errorf("%g is not one of the model's levels, %s; give it as text", v, phrase.List(e.column.Levels))
}
