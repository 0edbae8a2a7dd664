package latent

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// bound maximises E log p(y|z) − KL(q ‖ p) over Gaussians q. The best q has the
// form of sites (Opper and Archambeau 2009), and moving them towards the
// expected slope and curvature is a step along the natural gradient.
func (e *Engine) bound(ctx context.Context, warm bool) (float64, error) {
	settler, _ := e.lik.Density.(likelihood.Settler)
	aim := func(target sites, i int) float64 {
		x := e.lik.Expect(e.data[i], e.prior(i)+e.mean[i], e.variance[i])
		if settler == nil {
			target.set(i, x.Precision, e.mean[i], x.Slope)
		} else {
			mean, variance := cavity(e.mean[i], e.variance[i], e.tau[i], e.alpha[i])
			f, best := settler.Settle(e.data[i], e.prior(i)+mean, variance, e.tau[i])
			target.set(i, best.Precision, f-e.prior(i), best.Slope)
		}
		return x.Value + e.tau[i]*e.variance[i]/2
	}
	switch {
	case warm:
	case !e.Likelihood.LogConcave:
		// From the prior, every row starts as very noisy and earns its weight as the
		// function comes to it. An outlier never gets the chance to pull it over.
		for i := range e.data {
			e.mean[i], e.variance[i] = 0, e.blocks[0].k.At(i, i)
		}
		for i := range e.data {
			aim(e.sites, i)
		}
	default:
		e.guess()
	}
	value, err := e.sweeps(ctx, true, aim)
	if settler == nil || e.converged || err != nil || math.IsInf(value, -1) {
		return value, err
	}
	// A settler's steps need not lead uphill. Where a long run of zeros has a large
	// amplitude they lead to the top through a dip, so let the bound fall on the way.
	stuck := newSites(len(e.tau))
	stuck.copyFrom(e.sites)
	value, err = e.sweeps(ctx, false, aim)
	if e.converged || ctx.Err() != nil {
		return value, err
	}
	e.copyFrom(stuck)
	return e.sweeps(ctx, true, aim)
}

// refineMean climbs the bound in q's mean alone, at O(n²) a step. An exponential
// likelihood ties the mean tightly to the variance, and sweeps alone would creep.
func (e *Engine) refineMean() {
	const steps = 3
	psi, gap := e.objective(0), e.tolerance()
	for range steps {
		promise, _ := e.direction()
		// Newton's method leaves a small part of what it promised.
		psi = e.search(psi, promise)
		if promise < 10*float64(e.n)*gap*gap {
			break
		}
	}
	for i, z := range e.mean {
		e.set(i, e.tau[i], z, e.alpha[i])
	}
}
