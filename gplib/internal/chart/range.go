package chart

import (
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// RangePoints returns the grid on which a model would be drawn over some ranges, one for each numeric input.
func RangePoints(e *model.Estimate, ranges [][2]float64) (cov.Points, error) {
	switch {
	case Levels(e.Problem) != nil:
		return CurvePoints(e, nil, ranges)
	case !e.Numeric(2):
		return nil, fmt.Errorf("gp.Range suits a model with one input or two numeric ones, and this has %.200q; give the points as a table", e.Inputs())
	case len(ranges) < 2:
		return nil, fmt.Errorf("the model has two inputs, %q; give a gp.Range for each", e.Inputs())
	}
	return newPlane(e.Problem, Options{Ranges: ranges}).points(), CheckRanges(e.Problem, ranges)
}
