package latent

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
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
			return p.likelihoodAt(at)
		}
		all[k] = neighbour{place: place, step: step, above: moved(step), below: moved(-step)}
	}
	return all
}

func (n neighbour) slope(term func(likelihood.Likelihood) float64) float64 {
	return (term(n.above) - term(n.below)) / (2 * n.step)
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
