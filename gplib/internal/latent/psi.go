package latent

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// Each method's evidence is stationary in its sites. So its slope in ψ, a parameter
// of the likelihood, is that of a sum over the rows with the sites held still.

// A neighbour is the likelihood a step above and below one of its parameters, in the logarithm.
type neighbour struct {
	place        int // in theta
	step         float64
	above, below likelihood.Likelihood
}

// neighbours returns one for each parameter of the likelihood.
func (p Problem) neighbours(theta []float64, step float64) []neighbour {
	all := make([]neighbour, len(p.Likelihood.Params))
	for k := range all {
		place := p.psi() + k
		moved := func(step float64) likelihood.Likelihood {
			at := slices.Clone(theta)
			at[place] *= math.Exp(step)
			return p.LikelihoodAt(at)
		}
		all[k] = neighbour{place: place, step: step, above: moved(step), below: moved(-step)}
	}
	return all
}

func (n neighbour) slope(term func(likelihood.Likelihood) float64) float64 {
	return (term(n.above) - term(n.below)) / (2 * n.step)
}

// A SiteTerm is what site i adds to some sum under a likelihood.
type SiteTerm func(l likelihood.Likelihood, i int) float64

// LikelihoodSlopes writes to grad the slopes of a sum over the sites, in the likelihood's parameters.
func (p Problem) LikelihoodSlopes(theta []float64, term SiteTerm, grad []float64) {
	for _, n := range p.neighbours(theta, likelihood.LogStep) {
		grad[n.place] = 0
		for i := range len(p.Y) * len(p.Covs) {
			grad[n.place] += n.slope(func(l likelihood.Likelihood) float64 { return term(l, i) })
		}
	}
}

// AddLikelihoodCurvature adds to h weight times minus such a sum's second derivative in each, where that is positive.
func (p Problem) AddLikelihoodCurvature(theta []float64, term SiteTerm, weight float64, h linalg.Matrix) {
	const step = 0.01 // a second difference needs a longer one
	here := p.LikelihoodAt(theta)
	for _, n := range p.neighbours(theta, step) {
		bend := 0.0
		for i := range len(p.Y) * len(p.Covs) {
			bend += 2*term(here, i) - term(n.above, i) - term(n.below, i)
		}
		h.Row(n.place)[n.place] += weight * max(0, bend) / (step * step)
	}
}

// siteTerm returns what site i adds to the evidence under another likelihood, to first order.
func (e *Engine) siteTerm(l likelihood.Likelihood, i int) float64 {
	d, f := e.data[i], e.prior(i)+e.mean[i]
	switch e.Method {
	case Variational:
		return l.Expect(d, f, e.variance[i]).Value
	case EP:
		mean, variance := cavity(e.mean[i], e.variance[i], e.tau[i], e.alpha[i])
		return l.Tilt(d, e.prior(i)+mean, variance).LogMass
	}
	// Laplace's −½ log|B| follows the curvature, and also the mode, whose pull
	// modeSensitivity has left in dMean.
	t := l.Log(d, f)
	return t.Value + e.variance[i]*t.D2/2 + e.newton.dMean[i]*t.D1
}

// addLikelihoodSlopes adds those of the loaded block, whose first row is lo.
func (s *Sparse) addLikelihoodSlopes(lo int, neighbours []neighbour, grad []float64) {
	slope := make([]float64, s.size)
	tau := make([]float64, s.size)
	for _, n := range neighbours {
		for i, v := range s.vectors[:s.rows] {
			grad[n.place] += n.slope(func(l likelihood.Likelihood) float64 { return s.expect(l, lo+i, v, slope, tau) })
		}
	}
}
