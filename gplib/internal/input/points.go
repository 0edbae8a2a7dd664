package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// MaxColumns is the most inputs that a model may have.
const MaxColumns = 1000

// Describe turns the user's columns into points, and texts into indices of sorted levels.
func Describe(given []Column) ([]cov.Column, cov.Points, error) {
	if len(given) > MaxColumns {
		return nil, nil, fmt.Errorf("x has %d columns; the limit is %d", len(given), MaxColumns)
	}
	columns := make([]cov.Column, len(given))
	x := make(cov.Points, len(given))
	for j, c := range given {
		columns[j] = cov.Column{Name: cmp.Or(c.Name, DefaultName(j, len(given))), Time: c.Time, Zone: c.Zone}
		x[j] = c.Values
		if c.Texts != nil {
			columns[j].Levels = slices.Compact(slices.Sorted(slices.Values(c.Texts)))
			for i, text := range c.Texts {
				level, _ := slices.BinarySearch(columns[j].Levels, text)
				x[j][i] = float64(level)
			}
		}
		// A median, which one wild value does not drag away from the rest.
		sample := cov.Pick(x[j], list.Even(len(x[j]), 101))
		slices.Sort(sample)
		columns[j].Origin = sample[len(sample)/2]
	}
	return columns, x, nil
}

// Encode turns aligned data into points with a model's columns. Missing values stay NaN.
func Encode(columns []cov.Column, aligned []Column) (cov.Points, error) {
	x := make(cov.Points, len(aligned))
	for j, c := range aligned {
		column := columns[j]
		if c.Time && !column.Time {
			return nil, fmt.Errorf("%s: a date, but the model's column %q holds none", c.Place(0), column.Name)
		}
		x[j] = c.Values
		e := newEncoder(column)
		for i, v := range c.Values {
			var err error
			switch {
			case math.IsNaN(v):
			case c.Texts != nil:
				x[j][i], err = e.text(c.Texts[i])
			case column.Levels != nil && c.digits[i] != "":
				x[j][i], err = e.text(c.digits[i])
			case column.Levels != nil:
				x[j][i], err = e.number(v)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.Place(i), err)
			}
		}
		if column.Time && !c.Time {
			x[j] = Column{Values: x[j]}.monthsAsDates().Values
		}
	}
	return x, nil
}

// Points converts the places at which a covariance or a model is asked about.
func Points(c *cov.Covariance, data any) (cov.Points, error) {
	aligned, err := Align(c.Columns, data)
	if err != nil {
		return nil, err
	}
	if err := RequireComplete(aligned); err != nil {
		return nil, err
	}
	x, err := Encode(c.Columns, aligned)
	if err != nil {
		return nil, err
	}
	return x, c.CheckPoints(x)
}
