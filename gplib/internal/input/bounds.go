package input

import (
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// BoundsAdvice says how to write bounds.
const BoundsAdvice = "give []float64{low, high} for one input, or [][]float64{{low, high}, ...} with a pair for each"

// Box converts bounds: a pair, a list of pairs, or a table of two rows. Only a
// table names its columns.
func Box(bounds any) (box design.Box, columns []cov.Column, err error) {
	pairs := pairsOf(bounds)
	if len(pairs) == 0 {
		return box, nil, fmt.Errorf("the bounds are empty; %s", BoundsAdvice)
	}
	for j, pair := range pairs {
		place := "the bounds"
		if len(pairs) > 1 {
			place = fmt.Sprintf("the bounds of input %d (counting from 0)", j)
		}
		ends, column, err := readEnds(pair, place)
		if err != nil {
			return box, nil, err
		}
		box.Lo = append(box.Lo, ends[0])
		box.Hi = append(box.Hi, ends[1])
		columns = append(columns, column)
	}
	return box, columns, nil
}

func pairsOf(bounds any) []any {
	v := reflect.ValueOf(bounds)
	if isNil(v) || isList(v) && v.Len() == 0 {
		return nil
	}
	switch b := bounds.(type) {
	case *table.Table:
		return list.Map(b.Columns(), func(c *table.Column) any { return c })
	case mat.Vector: // one pair, though it is a matrix too
	case mat.Matrix:
		rows, _ := b.Dims()
		return list.Make(rows, func(i int) any { return mat.Row(nil, i, b) })
	}
	if isList(v) && isList(reflect.ValueOf(v.Index(0).Interface())) {
		return list.Make(v.Len(), func(i int) any { return v.Index(i).Interface() })
	}
	return []any{bounds}
}

func readEnds(pair any, place string) (ends []float64, column cov.Column, err error) {
	parts, err := Split(pair, "a bound")
	if err != nil {
		return nil, column, fmt.Errorf("%s are a %T; %s", place, pair, BoundsAdvice)
	}
	for _, part := range parts {
		part.Place = func(int) string { return place }
		part, err := part.parseTimes()
		if err != nil {
			return nil, column, err
		}
		ends = append(ends, part.Values...)
		column = cov.Column{Name: part.Name, Time: column.Time || part.Time}
	}
	if len(ends) != 2 {
		return nil, column, fmt.Errorf("%s have %s, not 2; %s", place, phrase.Count(len(ends), "value"), BoundsAdvice)
	}
	column.Origin = (ends[0] + ends[1]) / 2
	return ends, column, checkEnds(ends[0], ends[1], column, place)
}

func checkEnds(lo, hi float64, column cov.Column, place string) (err error) {
	size := max(math.Abs(lo), math.Abs(hi))
	switch {
	case !(size <= obs.MaxMagnitude):
		err = fmt.Errorf("%s are %g and %g; give finite ones, up to %g", place, lo, hi, obs.MaxMagnitude)
	case lo > hi:
		err = fmt.Errorf("%s are %s and %s; give the lower first", place, obs.ValueText(column, lo), obs.ValueText(column, hi))
	case lo == hi:
		err = fmt.Errorf("%s are both %s; give them room", place, obs.ValueText(column, lo))
	case hi-lo < max(1e-11*size, 1/obs.MaxMagnitude):
		err = fmt.Errorf("%s, %v and %v, are too close together for float64; shift or rescale that input", place, lo, hi)
	}
	return err
}
