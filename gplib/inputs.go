package gplib

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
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
		name := fmt.Sprint("x", j)
		if len(input) == 1 {
			name = "x"
		}
		columns[j], x[j] = cov.Column{Name: cmp.Or(s.name, name), Time: s.time}, s.values
		if s.texts != nil {
			columns[j].Levels = slices.Compact(slices.Sorted(slices.Values(s.texts)))
			for i, text := range s.texts {
				level, _ := slices.BinarySearch(columns[j].Levels, text)
				x[j][i] = float64(level)
			}
		}
		columns[j].Origin = slices.Min(x[j])/2 + slices.Max(x[j])/2
	}
	return columns, x, nil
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
	unnamed := wanted[0] == "x" || wanted[0] == "x0"
	if !slices.Contains(names, "") && !unnamed && len(input)+len(wanted) > 2 {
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
func encode(c *cov.Covariance, input []series) (x cov.Points, err error) {
	x = make(cov.Points, len(input))
	for j, s := range input {
		column := c.Columns[j]
		if column.Time && s.texts != nil {
			if s, err = s.parseTimes(); err != nil {
				return nil, err
			}
		}
		switch {
		case s.time && !column.Time:
			return nil, fmt.Errorf("%s: a date, but the model's column %q holds plain numbers", s.place(0), column.Name)
		case s.texts != nil && column.Levels == nil:
			return nil, fmt.Errorf("%s: %.40q is text, but the model's column %q holds numbers", s.place(0), s.texts[0], column.Name)
		}
		x[j] = s.values
		for i, v := range s.values {
			if column.Levels == nil || math.IsNaN(v) {
				continue
			}
			text := fmt.Sprint(v)
			if s.texts != nil {
				text = s.texts[i]
			}
			if x[j][i] = float64(slices.Index(column.Levels, text)); x[j][i] < 0 {
				return nil, fmt.Errorf("%s: the model has no level %.40q; it has %.200s", s.place(i), text, strings.Join(column.Levels, ", "))
			}
		}
	}
	return x, nil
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
