package input

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/days"
)

// Split cuts data into columns, and checks nothing about their values or lengths.
func Split(data any, role string) ([]Column, error) {
	v := reflect.ValueOf(data)
	if isNil(v) {
		return nil, nil
	}
	if t := TableOf(data); t != nil {
		data = t
	}
	switch d := data.(type) {
	case []float64:
		return []Column{{Values: slices.Clone(d)}}, nil
	case *table.Column:
		c, err := fromTable(d)
		return []Column{c}, err
	case *table.Table:
		names := d.DataNames()
		return Split(list.Filter(d.Columns(), func(c *table.Column) bool { return slices.Contains(names, c.Name()) }), role)
	case mat.Matrix:
		_, width := d.Dims()
		return list.Make(width, func(j int) Column { return Column{Values: mat.Col(nil, j, d)} }), nil
	case []any, []*table.Column:
		return splitEach(v, role)
	}
	return splitSlices(v, role)
}

// TableOf returns data if it is a table, or the table of a result such as a batch, and else nil.
func TableOf(data any) *table.Table {
	if result, ok := data.(interface{ Table() *table.Table }); ok && !isNil(reflect.ValueOf(data)) {
		return result.Table()
	}
	t, _ := data.(*table.Table)
	return t
}

func isNil(v reflect.Value) bool { return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() }

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// splitEach puts the columns of each element side by side.
func splitEach(v reflect.Value, role string) ([]Column, error) {
	var columns []Column
	for i := range v.Len() {
		element := v.Index(i).Interface()
		if _, nested := element.([]any); nested {
			return nil, fmt.Errorf("%s holds a []any inside a []any; list the columns side by side", role)
		}
		more, err := Split(element, role)
		if err != nil {
			return nil, err
		}
		columns = append(columns, more...)
	}
	return columns, nil
}

// splitSlices cuts one value, a list of values or a list of rows into columns.
func splitSlices(v reflect.Value, role string) ([]Column, error) {
	rows, width := 1, 1
	cell := func(int, int) reflect.Value { return v }
	if isList(v) {
		rows = v.Len()
		cell = func(i, _ int) reflect.Value { return v.Index(i) }
	}
	if isList(v) && rows > 0 && isList(v.Index(0)) {
		width = v.Index(0).Len()
		cell = func(i, j int) reflect.Value { return v.Index(i).Index(j) }
		for i := range rows {
			if got := v.Index(i).Len(); got != width {
				return nil, fmt.Errorf("%s is ragged: row %d has %d values but row 0 has %d", role, i, got, width)
			}
		}
	}
	columns := make([]Column, width)
	for j := range columns {
		for i := range rows {
			fits := columns[j].add(cell(i, j))
			if !fits {
				return nil, fmt.Errorf("%s cannot be a %s; give numbers, rows of numbers, times, a gonum matrix, a table or a column",
					role, v.Type())
			}
		}
		if columns[j].Time {
			columns[j].Zone = days.ZoneOf(list.Make(rows, func(i int) time.Time { return cell(i, j).Interface().(time.Time) })...)
		}
	}
	return columns, nil
}

// ExactIntegers is the size from which float64 cannot tell neighbouring integers apart.
const ExactIntegers = 1 << 53

// add appends one value, and reports whether it is of the column's kind.
func (c *Column) add(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	isTime := v.IsValid() && v.Type() == reflect.TypeFor[time.Time]()
	value := 0.0
	switch {
	case v.CanFloat():
		value = v.Float()
	case v.CanInt():
		value = float64(v.Int())
		c.keepDigits(value, v)
	case v.CanUint():
		value = float64(v.Uint())
		c.keepDigits(value, v)
	case isTime:
		value = days.Of(v.Interface().(time.Time))
	case v.Kind() == reflect.Bool:
		c.Boolean = true
		if v.Bool() {
			value = 1
		}
	case v.Kind() == reflect.String:
		c.Texts = append(c.Texts, v.String())
		if v.String() == "" {
			value = math.NaN()
		}
	default:
		return false
	}
	sameKind := c.Len() == 0 || c.Time == isTime
	c.Values = append(c.Values, value)
	c.Time = isTime
	return sameKind && (c.Texts == nil || len(c.Texts) == c.Len())
}

// keepDigits remembers the integer that is about to be added, if its value rounds it. It may be a label.
func (c *Column) keepDigits(value float64, integer reflect.Value) {
	if math.Abs(value) < ExactIntegers {
		return
	}
	if c.digits == nil {
		c.digits = map[int]string{}
	}
	c.digits[c.Len()] = fmt.Sprintf("%d", integer.Interface())
}

func fromTable(c *table.Column) (column Column, err error) {
	column = Column{Name: c.Name(), Time: c.Kind() == table.Time, Place: c.Place}
	if zone := c.Zone(); zone != time.UTC {
		column.Zone = days.Zone(zone.String())
	}
	if c.Kind() != table.Text {
		column.Values, err = c.Floats()
		return column, err
	}
	column.Texts = c.Strings()
	column.Values = make([]float64, c.Len())
	for i := range column.Values {
		if c.Missing(i) {
			column.Values[i] = math.NaN()
		}
	}
	return column, nil
}
