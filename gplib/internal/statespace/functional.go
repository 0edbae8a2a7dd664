package statespace

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// Functional returns the posterior mean zᵀK⁻¹y and variance v − zᵀK⁻¹z of a
// functional whose covariance with the rows is z. Filtering z as if it were data
// gives L⁻¹z.
func (p *Posterior) Functional(ctx context.Context, of *cov.Functional) (mean, variance float64, err error) {
	if p.root != nil {
		return p.root.Functional(ctx, of)
	}
	cross := *p.series
	cross.Y, err = of.Cross(ctx, cross.X)
	if err != nil {
		return 0, 0, err
	}
	y := p.newFilter().passFrom(0, newState(p.system.size))
	z := newFilter(&cross, p.system, p.jitter).passFrom(0, newState(p.system.size))
	explained := 0.0
	for chunk := 0; chunk < cross.chunks() && ctx.Err() == nil; chunk++ {
		yErrs, variances := y()
		zErrs, _ := z()
		for k, e := range zErrs {
			mean += e * yErrs[k] / variances[k]
			explained += e * e / variances[k]
		}
	}
	return mean, of.Variance - explained, ctx.Err()
}
