package chart

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// acrossSeam returns a model and some points with their longitudes moved by whole turns, so that a picture
// of the points runs across 180° and not round the rest of the globe. It moves none that would change a prediction.
func acrossSeam(e *model.Estimate, x cov.Points) (*model.Estimate, cov.Points) {
	problem, moved := *e.Problem, *e
	problem.Rows.X = slices.Clone(e.Rows.X)
	moved.Problem = &problem
	x = slices.Clone(x)
	for j := range x {
		if !e.Cov.Wraps(j) || e.Mean.User != nil || slices.Contains(e.Mean.Reads(len(x)), j) {
			continue
		}
		west, east := geo.Extent(x[j])
		if east-west >= 360 {
			continue
		}
		farSide := (west+east)/2 - 180
		x[j] = geo.Unwrap(x[j], farSide)
		problem.Rows.X[j] = geo.Unwrap(e.Rows.X[j], farSide)
	}
	return &moved, x
}
