package sensitivity

import (
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A Quantile is the distribution of an input, as a map from [0, 1] to its values.
type Quantile func(u float64) float64

func among(values []float64) Quantile {
	return design.Side{Count: len(values), Values: dist.Sorted(values)}.Place
}

// ReadInputs returns how each of a model's inputs varies: evenly over some bounds or a
// space. One that those leave out, or all if they are nil, varies as it does in the rows.
func ReadInputs(e *model.Estimate, bounds any) ([]Quantile, error) {
	inputs := list.Map(e.Rows.X, among)
	if bounds == nil {
		return inputs, nil
	}
	space, columns, err := input.Space(bounds)
	if err != nil {
		return nil, err
	}
	places, err := placesOf(e, bounds, columns)
	if err != nil {
		return nil, err
	}
	for k, j := range places {
		inputs[j], err = along(e, j, space[k], columns[k])
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// placesOf returns the model's input for each column of the bounds.
func placesOf(e *model.Estimate, bounds any, columns []cov.Column) ([]int, error) {
	places := make([]int, len(columns))
	if _, named := bounds.(string); named {
		for k, c := range columns {
			j, err := lookup.Find("input", c.Name, e.Inputs())
			if err != nil {
				return nil, err
			}
			places[k] = j
		}
		return places, nil
	}
	order, err := e.MatchBounds(columns)
	if err != nil {
		return nil, err
	}
	for i, j := range e.NumericColumns() {
		places[order[i]] = j
	}
	return places, nil
}

func along(e *model.Estimate, j int, side design.Side, given cov.Column) (Quantile, error) {
	const mostLevels = 10_000
	own := e.Cov.Columns[j]
	switch {
	case given.Time && !own.Time:
		return nil, fmt.Errorf("the bounds are dates, but the model's column %q holds none", own.Name)
	case given.Time:
		return side.Place, nil
	case !e.Discrete(j) && !side.Unordered:
		return side.Place, e.CheckSpan("the bounds", j, side.Lo, side.Hi)
	case !side.Discrete() || side.Count > mostLevels:
		return nil, fmt.Errorf("the model's column %q holds levels; list some in braces, or leave it out", own.Name)
	}
	texts := list.Make(side.Count, func(k int) string {
		return obs.ValueText(given, side.Place((float64(k)+0.5)/float64(side.Count)))
	})
	x, err := input.Points(&cov.Covariance{Columns: []cov.Column{own}}, texts)
	if err != nil {
		return nil, fmt.Errorf("the choices of %s: %w", own.Name, err)
	}
	return among(x[0]), nil
}
