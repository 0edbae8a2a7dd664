// Package sensitivity measures how a fit's evidence depends on its parameters, and
// its predictions on its inputs.
package sensitivity

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// StandardErrors returns each parameter's value with its error and interval: from the
// draws, or else from the curvature of the evidence. A fixed one has NaN.
func StandardErrors(ctx context.Context, f *model.Fit, level float64) (model.Band, error) {
	b := model.NewBand(len(f.Theta))
	if f.Chains != nil {
		copy(b.Mean, f.Theta)
		b.SD = f.OverChains(func(chains [][]float64) float64 { return stat.StdDev(slices.Concat(chains...), nil) })
		b.Lower = f.Quantiles((1 - level) / 2)
		b.Upper = f.Quantiles((1 + level) / 2)
		return b, nil
	}
	space, engine, err := f.Objective()
	if err != nil {
		return b, err
	}
	sds, err := space.StandardErrors(ctx, engine, f.Theta)
	if err != nil {
		return b, err
	}
	x := space.Point(f.Theta)
	z := dist.Z(level)
	for i, p := range f.Params {
		s := dist.Summary{Mean: f.Theta[i], SD: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}
		if k := space.Of(i); k >= 0 {
			c := space.Coordinates[k]
			s.SD = sds[k] * c.Unit
			if p.Role.Positive() {
				s.SD = sds[k] * f.Theta[i]
			}
			s.Lower = max(p.Lo, c.Value(x[k]-z*sds[k]))
			s.Upper = min(p.Hi, c.Value(x[k]+z*sds[k]))
		}
		b.Set(i, s)
	}
	return b, nil
}
