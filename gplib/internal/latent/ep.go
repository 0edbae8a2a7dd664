package latent

import (
	"context"
	"math"
)

// propagate is parallel expectation propagation: every site is chosen at once so
// that q has the mean and variance that it would have with the true factor there.
func (e *Engine) propagate(ctx context.Context, warm bool) (float64, error) {
	switch trend := e.Covs[0].Trend(); {
	case warm:
	case trend != nil && trend.Basis != nil: // from so wide a prior, the first sweeps would overshoot
		if _, err := e.laplace(ctx, false); err != nil {
			return 0, err
		}
	default:
		for i := range e.data {
			e.match(e.sites, i, 0, 1+e.blocks[i/e.n].k.At(i%e.n, i%e.n))
		}
	}
	return e.sweeps(ctx, false, func(target sites, i int) float64 {
		mean, variance := cavity(e.mean[i], e.variance[i], e.tau[i], e.alpha[i])
		return e.match(target, i, mean, variance) + (math.Log1p(e.tau[i]*variance)+variance*e.alpha[i]*e.alpha[i])/2
	})
}

// cavity returns the mean and variance of a marginal of q without its own site.
func cavity(mean, variance, tau, alpha float64) (float64, float64) {
	variance /= max(1-tau*variance, 1e-9)
	return mean - variance*alpha, variance
}

// match sets the site that turns a cavity into the tilted moments, and returns the log of their mass.
func (e *Engine) match(s sites, i int, mean, variance float64) float64 {
	t := e.lik.Tilt(e.data[i], e.prior(i)+mean, variance)
	s.set(i, 1/t.Variance-1/variance, mean+t.Shift, t.Shift/variance)
	return t.LogMass
}
