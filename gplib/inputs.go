package gplib

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// maxColumns is the most inputs that a model may have.
const maxColumns = 1000

// describe turns the user's columns into points, and texts into indices of sorted levels.
func describe(input []series) ([]cov.Column, cov.Points, error) {
	if len(input) > maxColumns {
		return nil, nil, fmt.Errorf("x has %d columns; the limit is %d", len(input), maxColumns)
	}
	columns, x := make([]cov.Column, len(input)), make(cov.Points, len(input))
	for j, s := range input {
		columns[j], x[j] = cov.Column{Name: cmp.Or(s.name, defaultName(j, len(input))), Time: s.time}, s.values
		if s.texts != nil {
			columns[j].Levels = slices.Compact(slices.Sorted(slices.Values(s.texts)))
			for i, text := range s.texts {
				level, _ := slices.BinarySearch(columns[j].Levels, text)
				x[j][i] = float64(level)
			}
		}
		// A median, which one wild value does not drag away from the rest.
		sample := cov.Pick(x[j], evenSample(len(x[j]), 101))
		slices.Sort(sample)
		columns[j].Origin = sample[len(sample)/2]
	}
	return columns, x, nil
}

func defaultName(j, columns int) string {
	if columns == 1 {
		return "x"
	}
	return fmt.Sprint("x", j)
}

// named reports whether a user chose all of these names: neither this package
// nor the reader of a file with no header.
func named(names []string) bool {
	made := 0
	for j, name := range names {
		if name == defaultName(j, len(names)) || name == fmt.Sprint("V", j+1) {
			made++
		}
	}
	return made < len(names) && !slices.Contains(names, "")
}

// align orders new data as the model's columns: by name if it has names, else by position.
func align(columns []cov.Column, data any) ([]series, error) {
	wanted := make([]string, len(columns))
	for j, c := range columns {
		wanted[j] = c.Name
	}
	if t, ok := data.(*table.Table); ok && t != nil {
		// Other columns of a table are left unread, and may hold anything.
		var picked []*table.Column
		for _, name := range wanted {
			if j := cov.FindColumn(t.Names(), name); j >= 0 {
				picked = append(picked, t.Columns()[j])
			}
		}
		if len(picked) == len(wanted) {
			return toSeries(picked, "x")
		}
	}
	input, err := toSeries(data, "x")
	if err != nil {
		return nil, err
	}
	if flat := input[0]; len(input) == 1 && len(columns) > 1 && len(flat.values) == len(columns) && flat.name == "" && flat.texts == nil {
		return toSeries([][]float64{flat.values}, "x")
	}
	names := make([]string, len(input))
	for j, s := range input {
		names[j] = s.name
	}
	if named(names) && named(wanted) && len(input)+len(wanted) > 2 {
		ordered := make([]series, len(wanted))
		for j, name := range wanted {
			k := cov.FindColumn(names, name)
			if k < 0 {
				return nil, fmt.Errorf("x has no column %q, which the model needs; it has %.200s", name, strings.Join(names, ", "))
			}
			ordered[j] = input[k]
		}
		return ordered, nil
	}
	if len(input) != len(columns) {
		return nil, fmt.Errorf("the model takes rows of %s (%.200s), but x has %s of %d",
			count(len(columns), "value"), strings.Join(wanted, ", "), count(len(input[0].values), "row"), len(input))
	}
	return input, nil
}

// encode turns aligned data into points of a covariance. Missing values stay NaN.
func encode(c *cov.Covariance, input []series) (cov.Points, error) {
	x := make(cov.Points, len(input))
	for j, s := range input {
		column := c.Columns[j]
		if x[j] = s.values; s.time && !column.Time {
			return nil, fmt.Errorf("%s: a date, but the model's column %q holds none", s.place(0), column.Name)
		}
		for i, v := range s.values {
			var err error
			switch {
			case math.IsNaN(v):
			case s.texts != nil:
				x[j][i], err = readValue(column, s.texts[i])
			case column.Levels != nil:
				x[j][i], err = levelOfNumber(column, v)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.place(i), err)
			}
		}
	}
	return x, nil
}

// readValue reads a text as the column's kind of value.
func readValue(column cov.Column, text string) (float64, error) {
	if k := slices.Index(column.Levels, text); k >= 0 {
		return float64(k), nil
	}
	if column.Levels != nil {
		return 0, fmt.Errorf("the model has no level %.40q; it has %s", text, phrase.List(column.Levels))
	}
	if v, err := strconv.ParseFloat(strings.Replace(text, "−", "-", 1), 64); err == nil && math.Abs(v) <= maxMagnitude {
		return v, nil
	}
	if !column.Time {
		return 0, fmt.Errorf("%.40q is not a finite number, as the model's column %q needs", text, column.Name)
	}
	t, err := table.ParseTime(text)
	return days(t), err
}

// levelOfNumber finds the one level that reads as v, such as "007" for 7.
func levelOfNumber(column cov.Column, v float64) (float64, error) {
	matches := slices.DeleteFunc(sequence(len(column.Levels)), func(k int) bool {
		level, err := strconv.ParseFloat(column.Levels[k], 64)
		return err != nil || level != v
	})
	if len(matches) != 1 {
		return 0, fmt.Errorf("%g is not one of the model's levels, %s; give it as text", v, phrase.List(column.Levels))
	}
	return float64(matches[0]), nil
}

// toPoints converts the places at which a covariance or a model is asked about.
func toPoints(c *cov.Covariance, data any) (cov.Points, error) {
	input, err := align(c.Columns, data)
	if err != nil {
		return nil, err
	}
	if err := requireComplete(input); err != nil {
		return nil, err
	}
	x, err := encode(c, input)
	if err != nil {
		return nil, err
	}
	return x, c.CheckLevels(x)
}

func requireComplete(input []series) error {
	for _, s := range input {
		if i := slices.IndexFunc(s.values, math.IsNaN); i >= 0 {
			return fmt.Errorf("%s: the value is missing; fill it in or leave the row out", s.place(i))
		}
	}
	return nil
}

// inputColumns shows points as the user wrote them: as numbers, dates or texts.
func inputColumns(columns []cov.Column, x cov.Points) []*table.Column {
	shown := make([]*table.Column, len(columns))
	for j, c := range columns {
		switch {
		case c.Levels != nil:
			shown[j] = table.Texts(c.Name, apply(x[j], func(v float64) string { return c.Levels[int(v)] }))
		case c.Time:
			shown[j] = table.Times(c.Name, apply(x[j], fromDays))
		default:
			shown[j] = table.Numbers(c.Name, x[j])
		}
	}
	return shown
}

// placeText writes a value of a column for a message.
func placeText(c cov.Column, v float64) string {
	switch {
	case c.Levels != nil:
		return c.Levels[int(v)]
	case c.Time:
		return strings.TrimSuffix(fromDays(v).Format(time.DateTime), " 00:00:00")
	}
	return fmt.Sprintf("%.10g", v)
}

// pointText writes a row for a message, as in "x=1".
func pointText(columns []cov.Column, x cov.Points, row int) string {
	parts := make([]string, len(columns))
	for j, c := range columns {
		parts[j] = c.Name + "=" + placeText(c, x[j][row])
	}
	return fmt.Sprintf("%.200s", strings.Join(parts, ", "))
}

// rowsOf returns the points row by row.
func rowsOf(x cov.Points) [][]float64 {
	d := len(x)
	rows, all := make([][]float64, x.Len()), make([]float64, d*x.Len())
	for i := range rows {
		rows[i] = all[i*d : (i+1)*d : (i+1)*d]
		for j, column := range x {
			rows[i][j] = column[i]
		}
	}
	return rows
}

func apply[T, U any](values []T, f func(T) U) []U {
	results := make([]U, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}
