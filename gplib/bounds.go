package gplib

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/table"
)

const boundsAdvice = "give []float64{low, high} for one input, or [][]float64{{low, high}, ...} with a pair for each"

// toBox converts bounds: a pair, a list of pairs, or a table of two rows. Only a
// table names its columns.
func toBox(bounds any) (box design.Box, columns []cov.Column, err error) {
	pairs := pairsOf(bounds)
	if len(pairs) == 0 {
		return box, nil, fmt.Errorf("the bounds are empty; %s", boundsAdvice)
	}
	for j, pair := range pairs {
		place := "the bounds"
		if len(pairs) > 1 {
			place = fmt.Sprintf("the bounds of input %d (counting from 0)", j)
		}
		ends, column, err := toEnds(pair, place)
		if err != nil {
			return box, nil, err
		}
		box.Lo, box.Hi, columns = append(box.Lo, ends[0]), append(box.Hi, ends[1]), append(columns, column)
	}
	return box, columns, nil
}

func pairsOf(bounds any) []any {
	v := reflect.ValueOf(bounds)
	if bounds == nil || v.Kind() == reflect.Pointer && v.IsNil() || isList(v) && v.Len() == 0 {
		return nil
	}
	switch b := bounds.(type) {
	case *table.Table:
		return apply(b.Columns(), func(c *table.Column) any { return c })
	case mat.Vector:
	case mat.Matrix:
		rows, _ := b.Dims()
		return apply(sequence(rows), func(i int) any { return mat.Row(nil, i, b) })
	}
	if isList(v) && isList(reflect.ValueOf(v.Index(0).Interface())) {
		return apply(sequence(v.Len()), func(i int) any { return v.Index(i).Interface() })
	}
	return []any{bounds}
}

func toEnds(pair any, place string) (ends []float64, column cov.Column, err error) {
	parts, err := split(pair, "a bound")
	if err != nil {
		return nil, column, fmt.Errorf("%s are a %T; %s", place, pair, boundsAdvice)
	}
	for _, part := range parts {
		if part.place = func(int) string { return place }; part.texts != nil {
			if part, err = part.parseTimes(); err != nil {
				return nil, column, err
			}
		}
		ends, column = append(ends, part.values...), cov.Column{Name: part.name, Time: column.Time || part.time}
	}
	if len(ends) != 2 {
		return nil, column, fmt.Errorf("%s have %s, not 2; %s", place, count(len(ends), "value"), boundsAdvice)
	}
	lo, hi := ends[0], ends[1]
	size := max(math.Abs(lo), math.Abs(hi))
	switch {
	case !(size <= maxMagnitude):
		err = fmt.Errorf("%s are %g and %g; give finite ones, up to %g", place, lo, hi, maxMagnitude)
	case lo > hi:
		err = fmt.Errorf("%s are %s and %s; give the lower first", place, placeText(column, lo), placeText(column, hi))
	case lo == hi:
		err = fmt.Errorf("%s are both %s; give them room", place, placeText(column, lo))
	case hi-lo < max(1e-11*size, 1/maxMagnitude):
		err = fmt.Errorf("%s, %v and %v, are too close together for float64; shift or rescale that input", place, lo, hi)
	}
	column.Origin = (lo + hi) / 2
	return ends, column, err
}

// boxText writes a box for a summary, as in "x from 0 to 1".
func boxText(columns []cov.Column, box design.Box) string {
	return fmt.Sprintf("%.400s", strings.Join(apply(sequence(len(columns)), func(j int) string {
		c := columns[j]
		if box.Width(j) == 0 {
			return c.Name + "=" + placeText(c, box.Lo[j])
		}
		return fmt.Sprintf("%s from %s to %s", c.Name, placeText(c, box.Lo[j]), placeText(c, box.Hi[j]))
	}), ", "))
}
