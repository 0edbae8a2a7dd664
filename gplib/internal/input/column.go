// Package input turns the values that a user passes into columns, points and rows.
package input

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/days"
)

// A Column is one column of the user's data.
type Column struct {
	Name    string // "" if the data did not name it
	Time    bool
	Zone    days.Zone // of times
	Boolean bool
	Values  []float64 // NaN where missing; all 0 or NaN for texts
	Texts   []string
	Place   func(row int) string // names a cell in a message

	digits map[int]string // by row: integers that float64 rounds
}

// Len returns the number of rows.
func (c Column) Len() int { return len(c.Values) }

// Pick returns some rows, which messages still name as in the whole.
func (c Column) Pick(rows []int) Column {
	picked := c
	picked.Values = cov.Pick(c.Values, rows)
	picked.Texts = cov.Pick(c.Texts, rows)
	picked.Place = func(i int) string { return c.Place(rows[i]) }
	if c.digits != nil {
		picked.digits = map[int]string{}
		for i, row := range rows {
			picked.digits[i] = c.digits[row]
		}
	}
	return picked
}

// Columns is the one way in for data. The role, such as "x", names it in errors.
func Columns(data any, role string) ([]Column, error) {
	columns, err := Split(data, role)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 || columns[0].Len() == 0 {
		return nil, errEmpty(role)
	}
	for j := range columns {
		c := &columns[j]
		if c.Len() != columns[0].Len() {
			return nil, fmt.Errorf("the columns of %s differ in length: column 0 has %d rows but column %d has %d",
				role, columns[0].Len(), j, c.Len())
		}
		if c.Place == nil && role != "x" && len(columns) == 1 {
			c.Place = rowPlace(role)
		} else if c.Place == nil {
			c.Place = func(row int) string { return fmt.Sprintf("%s, row %d, column %d (counting from 0)", role, row, j) }
		}
		if err := c.CheckMagnitude(); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func errEmpty(role string) error { return fmt.Errorf("%s is empty; it needs at least one row", role) }

func rowPlace(role string) func(int) string {
	return func(row int) string { return fmt.Sprintf("%s, row %d (counting from 0)", role, row) }
}

// CheckMagnitude refuses a value that is too large to compute with.
func (c Column) CheckMagnitude() error {
	for i, v := range c.Values {
		if math.IsInf(v, 0) {
			return fmt.Errorf("%s: %v is not a finite number; make it NaN or empty to skip the row", c.Place(i), v)
		}
		if math.Abs(v) > obs.MaxMagnitude {
			return fmt.Errorf("%s: %g is beyond the limit of %g; use larger units", c.Place(i), v, obs.MaxMagnitude)
		}
	}
	return nil
}

// Numbers converts data that must be one column of numbers.
func Numbers(data any, role string) (Column, error) {
	columns, err := Columns(data, role)
	switch {
	case err != nil:
		return Column{}, err
	case len(columns) > 1:
		return Column{}, fmt.Errorf("%s must be one column, but has %d rows of %d", role, columns[0].Len(), len(columns))
	case columns[0].Texts != nil:
		return Column{}, &TextError{Role: role, Example: slices.Max(columns[0].Texts)}
	}
	return columns[0], nil
}

// A TextError reports text where a column of numbers is needed.
type TextError struct{ Role, Example string }

func (e *TextError) Error() string {
	return fmt.Sprintf("%s must hold numbers, but holds text such as %.40q", e.Role, e.Example)
}

// RequireNumbers refuses a column of text.
func RequireNumbers(columns []Column) error {
	for _, c := range columns {
		if c.Texts != nil {
			i := max(0, slices.IndexFunc(c.Texts, func(text string) bool { return text != "" }))
			return fmt.Errorf("%s: %.40q is text, where a number is needed", c.Place(i), c.Texts[i])
		}
	}
	return nil
}

// RequireComplete refuses a missing value.
func RequireComplete(columns []Column) error {
	for _, c := range columns {
		if i := slices.IndexFunc(c.Values, math.IsNaN); i >= 0 {
			return fmt.Errorf("%s: the value is missing; fill it in or leave the row out", c.Place(i))
		}
	}
	return nil
}

// Places converts numbers, times and dates as text to places on an axis.
func Places(values []any, role string) ([]float64, error) {
	var places []float64
	for _, v := range values {
		columns, err := Columns(v, role)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			c, err := c.parseTimes()
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(c.Values, math.IsNaN) {
				return nil, fmt.Errorf("%s needs numbers, not NaN", role)
			}
			places = append(places, c.Values...)
		}
	}
	return places, nil
}

// parseTimes reads a column of text as dates, and leaves any other as it is.
func (c Column) parseTimes() (Column, error) {
	if c.Texts == nil {
		return c, nil
	}
	parsed := Column{Name: c.Name, Time: true, Values: slices.Clone(c.Values), Place: c.Place}
	for i, text := range c.Texts {
		if math.IsNaN(c.Values[i]) {
			continue
		}
		t, err := table.ParseTime(text)
		if err != nil {
			return c, fmt.Errorf("%s: %w", c.Place(i), err)
		}
		parsed.Values[i] = days.Of(t)
	}
	return parsed, nil
}
