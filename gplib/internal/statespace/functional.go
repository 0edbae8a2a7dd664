package statespace

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// Functional returns the posterior mean zᵀK⁻¹y and variance v − zᵀK⁻¹z of a
// functional whose covariance with the rows is z. Filtering z as if it were data
// gives L⁻¹z.
func (p *Posterior) Functional(ctx context.Context, of *cov.Functional) (mean, variance float64, err error) {
	cross := *p.series
	if cross.Y, err = of.Cross(ctx, cross.X); err != nil {
		return 0, 0, err
	}
	y, z := p.newFilter(), newFilter(&cross, p.system, p.jitter)
	yState, zState, explained := newState(y.size), newState(z.size), 0.0
	for chunk := 0; chunk < y.chunks() && ctx.Err() == nil; chunk++ {
		y.advance(chunk, yState)
		z.advance(chunk, zState)
		for k, e := range z.errs {
			mean, explained = mean+e*y.errs[k]/z.variances[k], explained+e*e/z.variances[k]
		}
	}
	return mean, of.Variance - explained, ctx.Err()
}
