package gplib

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/table"
)

// maxMagnitude keeps squares and products of the data inside float64.
const maxMagnitude = 1e70

// A series is one column of the user's data.
type series struct {
	name    string // "" if the data did not name it
	time    bool
	boolean bool
	values  []float64 // NaN where missing; all 0 or NaN for texts
	texts   []string
	place   func(row int) string
}

// toSeries is the one way in for data. The role, such as "x", names it in errors.
func toSeries(data any, role string) ([]series, error) {
	columns, err := split(data, role)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 || len(columns[0].values) == 0 {
		return nil, fmt.Errorf("%s is empty; it needs at least one row", role)
	}
	for j := range columns {
		c := &columns[j]
		if len(c.values) != len(columns[0].values) {
			return nil, fmt.Errorf("the columns of %s differ in length: column 0 has %d rows but column %d has %d", role, len(columns[0].values), j, len(c.values))
		}
		if c.place == nil {
			c.place = func(row int) string {
				if role != "x" && len(columns) == 1 {
					return fmt.Sprintf("%s, row %d (counting from 0)", role, row)
				}
				return fmt.Sprintf("%s, row %d, column %d (counting from 0)", role, row, j)
			}
		}
		for i, v := range c.values {
			if math.IsInf(v, 0) {
				return nil, fmt.Errorf("%s: %v is not a finite number; make it NaN or empty to skip the row", c.place(i), v)
			}
			if math.Abs(v) > maxMagnitude {
				return nil, fmt.Errorf("%s: %g is beyond the limit of %g; use larger units", c.place(i), v, maxMagnitude)
			}
		}
	}
	return columns, nil
}

// toNumbers converts data that must be one column of numbers.
func toNumbers(data any, role string) (series, error) {
	columns, err := toSeries(data, role)
	switch {
	case err != nil:
		return series{}, err
	case len(columns) > 1:
		return series{}, fmt.Errorf("%s must be one column, but has %d rows of %d", role, len(columns[0].values), len(columns))
	case columns[0].texts != nil:
		return series{}, fmt.Errorf("%s must hold numbers, but holds text such as %.40q", role, slices.Max(columns[0].texts))
	}
	return columns[0], nil
}

// toPlaces converts numbers, times and dates as text to places on an axis.
func toPlaces(values []any, role string) ([]float64, error) {
	var places []float64
	for _, v := range values {
		columns, err := toSeries(v, role)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			if c.texts != nil {
				if c, err = c.parseTimes(); err != nil {
					return nil, err
				}
			}
			if slices.ContainsFunc(c.values, math.IsNaN) {
				return nil, fmt.Errorf("%s needs numbers, not NaN", role)
			}
			places = append(places, c.values...)
		}
	}
	return places, nil
}

func (c series) parseTimes() (series, error) {
	parsed := series{name: c.name, time: true, values: slices.Clone(c.values), place: c.place}
	for i, text := range c.texts {
		if math.IsNaN(c.values[i]) {
			continue
		}
		t, err := table.ParseTime(text)
		if err != nil {
			return c, fmt.Errorf("%s: %w", c.place(i), err)
		}
		parsed.values[i] = days(t)
	}
	return parsed, nil
}

const secondsPerDay = 86400

func days(t time.Time) float64 {
	return (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / secondsPerDay
}

func fromDays(d float64) time.Time {
	return time.UnixMilli(int64(math.Round(d * secondsPerDay * 1000))).UTC()
}

// split cuts data into columns.
func split(data any, role string) ([]series, error) {
	v := reflect.ValueOf(data)
	if data == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, nil
	}
	switch d := data.(type) {
	case []float64:
		return []series{{values: slices.Clone(d)}}, nil
	case *table.Column:
		c, err := fromColumn(d)
		return []series{c}, err
	case *table.Table:
		names := d.DataNames()
		return split(slices.DeleteFunc(slices.Clone(d.Columns()), func(c *table.Column) bool { return !slices.Contains(names, c.Name()) }), role)
	case mat.Matrix:
		_, count := d.Dims()
		columns := make([]series, count)
		for j := range columns {
			columns[j].values = mat.Col(nil, j, d)
		}
		return columns, nil
	case []any, []*table.Column:
		var columns []series
		for i := range v.Len() {
			if _, nested := v.Index(i).Interface().([]any); nested {
				return nil, fmt.Errorf("%s holds a []any inside a []any; list the columns side by side", role)
			}
			more, err := split(v.Index(i).Interface(), role)
			if err != nil {
				return nil, err
			}
			columns = append(columns, more...)
		}
		return columns, nil
	}
	return splitSlices(v, role)
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// splitSlices cuts one value, a list of values or a list of rows into columns.
func splitSlices(v reflect.Value, role string) ([]series, error) {
	rows, width := 1, 1
	cell := func(int, int) reflect.Value { return v }
	if isList(v) {
		rows, cell = v.Len(), func(i, _ int) reflect.Value { return v.Index(i) }
	}
	if isList(v) && rows > 0 && isList(v.Index(0)) {
		width, cell = v.Index(0).Len(), func(i, j int) reflect.Value { return v.Index(i).Index(j) }
		for i := range rows {
			if got := v.Index(i).Len(); got != width {
				return nil, fmt.Errorf("%s is ragged: row %d has %d values but row 0 has %d", role, i, got, width)
			}
		}
	}
	columns := make([]series, width)
	for j := range columns {
		for i := range rows {
			if !columns[j].add(cell(i, j)) {
				return nil, fmt.Errorf("%s cannot be a %s; give numbers, rows of numbers, times, a gonum matrix, a table or a column", role, v.Type())
			}
		}
	}
	return columns, nil
}

// add appends one value, and reports whether it is of the column's kind.
func (c *series) add(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	value, isTime := 0.0, v.IsValid() && v.Type() == reflect.TypeFor[time.Time]()
	switch {
	case v.CanFloat():
		value = v.Float()
	case v.CanInt():
		value = float64(v.Int())
	case v.CanUint():
		value = float64(v.Uint())
	case isTime:
		value = days(v.Interface().(time.Time))
	case v.Kind() == reflect.Bool:
		if c.boolean = true; v.Bool() {
			value = 1
		}
	case v.Kind() == reflect.String:
		if c.texts = append(c.texts, v.String()); v.String() == "" {
			value = math.NaN()
		}
	default:
		return false
	}
	same := len(c.values) == 0 || c.time == isTime
	c.values, c.time = append(c.values, value), isTime
	return same && (c.texts == nil || len(c.texts) == len(c.values))
}

func fromColumn(c *table.Column) (s series, err error) {
	s = series{name: c.Name(), time: c.Kind() == table.Time, place: c.Place}
	if c.Kind() != table.Text {
		s.values, err = c.Floats()
		return s, err
	}
	s.texts, s.values = c.Strings(), make([]float64, c.Len())
	for i := range s.values {
		if c.Missing(i) {
			s.values[i] = math.NaN()
		}
	}
	return s, nil
}
