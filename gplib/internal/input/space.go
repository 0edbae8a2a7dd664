package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// Space converts the text of a space, or bounds as for [Box]. Choices that are
// all numbers stay numbers; others are the levels of their column.
func Space(bounds any) (space design.Space, columns []cov.Column, err error) {
	text, ok := bounds.(string)
	if !ok {
		box, columns, err := Box(bounds)
		return box.Space(), columns, err
	}
	inputs, err := dsl.ParseSpace(text)
	if err != nil {
		return nil, nil, err
	}
	for _, in := range inputs {
		side, column, err := readSide(in)
		if err != nil {
			return nil, nil, err
		}
		space = append(space, side)
		columns = append(columns, column)
	}
	return space, columns, nil
}

func readSide(in dsl.Input) (side design.Side, column cov.Column, err error) {
	column = cov.Column{Name: in.Name, Time: in.Lo.Kind == dsl.Date}
	side = design.Side{Lo: in.Lo.Number, Hi: in.Hi.Number, Log: in.Domain == dsl.Logarithmic}
	switch values := distinctNumbers(in.Choices); {
	case in.Domain == dsl.Integer:
		side.Count = int(side.Hi-side.Lo) + 1
	case values != nil:
		side = design.Side{Lo: values[0], Hi: values[len(values)-1], Count: len(values), Values: values}
	case in.Domain == dsl.Categorical:
		column.Levels = in.Choices
		side = design.Side{Hi: float64(len(in.Choices) - 1), Count: len(in.Choices), Unordered: true}
	case side.Log && side.Lo < 1/obs.MaxMagnitude:
		err = fmt.Errorf("the bounds of %s start at %g; the least is %g", in.Name, side.Lo, 1/obs.MaxMagnitude)
	default:
		err = checkEnds(side.Lo, side.Hi, column, "the bounds of "+in.Name)
	}
	column.Origin = (side.Lo + side.Hi) / 2
	return side, column, err
}

// distinctNumbers returns the choices as sorted numbers, or nil unless they are all different ones.
func distinctNumbers(choices []string) (values []float64) {
	for _, choice := range choices {
		v, err := strconv.ParseFloat(choice, 64)
		if err != nil || !(math.Abs(v) <= obs.MaxMagnitude) || slices.Contains(values, v) {
			return nil
		}
		values = append(values, v)
	}
	slices.Sort(values)
	return values
}

// RequireBox refuses a space that has more to it than its bounds.
func RequireBox(space design.Space, columns []cov.Column) error {
	j := slices.IndexFunc(space, func(s design.Side) bool { return s.Discrete() || s.Log })
	if j < 0 {
		return nil
	}
	return fmt.Errorf("an integral is over plain ranges; write %s in [low,high]", dsl.Column{Name: columns[j].Name})
}
