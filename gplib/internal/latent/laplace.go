package latent

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const maxNewtonSteps = 200

// newton is the scratch space of the search for the mode.
type newton struct{ residual, dAlpha, dMean []float64 }

// laplace finds the mode of ψ = log p(y|z) − ½ αᵀz, where z = Kα, by Newton's
// method with a line search, and returns ψ − ½ log|B| there.
func (e *Engine) laplace(ctx context.Context, warm bool) (float64, error) {
	if !warm {
		e.guess()
	}
	// The first step heads from the prior mean to the mean under the starting sites.
	clear(e.alpha)
	clear(e.mean)
	if err := e.factor(ctx, e.tau); err != nil {
		return 0, err
	}
	e.solve(e.nu, e.newton.dAlpha, e.newton.dMean)
	psi := e.search(e.objective(0), math.Inf(1))
	for e.steps = 1; ; e.steps++ {
		// A step with a stale factor costs O(n²), and serves while each is far smaller than the last.
		last := math.Inf(1)
		for range min(10, e.n*len(e.blocks)/100) {
			promise, size := e.direction()
			if !(promise < last/4) || size < e.precision.mode/10 {
				break
			}
			psi, last = e.search(psi, promise), promise
		}
		for i, d := range e.data {
			t := e.lik.Log(d, e.prior(i)+e.mean[i])
			e.set(i, -t.D2, e.mean[i], t.D1)
		}
		if err := e.factor(ctx, e.tau); err != nil {
			return 0, err
		}
		promise, size := e.direction()
		// With large amplitudes rounding may keep the step above the tolerance, with nothing left to gain.
		e.converged = size < e.precision.mode || math.Abs(promise) < 1e-20*(1+math.Abs(psi))
		if e.converged || e.steps == maxNewtonSteps || math.IsNaN(size) {
			return psi - e.logDet/2, nil
		}
		psi = e.search(psi, promise)
	}
}

// fit returns log p(y|z) and its slope or, for the variational method, their expectations about z.
func (e *Engine) fit(i int, z float64) (value, slope float64) {
	if e.Method == Variational {
		x := e.lik.Expect(e.data[i], e.prior(i)+z, e.variance[i])
		return x.Value, x.Slope
	}
	t := e.lik.Log(e.data[i], e.prior(i)+z)
	return t.Value, t.D1
}

// direction solves for the Newton step Σ(∇ log p − α). It returns twice the gain
// that the step promises, and its largest relative move.
func (e *Engine) direction() (promise, size float64) {
	s := &e.newton
	for i, z := range e.mean {
		_, slope := e.fit(i, z)
		s.residual[i] = slope - e.alpha[i]
	}
	e.solve(s.residual, s.dAlpha, s.dMean)
	for i, d := range s.dMean {
		size = max(size, math.Abs(d)/(1+math.Abs(e.mean[i])))
	}
	return simd.Dot(s.residual, s.dMean), size
}

// objective returns ψ at a multiple of the step.
func (e *Engine) objective(length float64) (psi float64) {
	for i := range e.data {
		z, alpha := e.mean[i], e.alpha[i]
		if length != 0 {
			z, alpha = z+length*e.newton.dMean[i], alpha+length*e.newton.dAlpha[i]
		}
		value, _ := e.fit(i, z)
		psi += value - alpha*z/2
	}
	return psi
}

// search moves along the step and returns the new ψ. It halves a step that
// overshoots, and doubles one that falls short, as steps do on separable data.
func (e *Engine) search(psi, promise float64) float64 {
	length, value := 1.0, e.objective(1)
	if promise > 1e-5 || !(value > psi-1e-3) { // a smaller gain is lost in the rounding of ψ
		for !(value >= psi) {
			length /= 2
			if length < 1e-9 {
				return psi
			}
			value = e.objective(length)
		}
		for length >= 1 && length < 16 && value-psi > 0.55*promise {
			further := e.objective(2 * length)
			if !(further > value) {
				break
			}
			length, value = 2*length, further
		}
	}
	simd.Axpy(e.alpha, length, e.newton.dAlpha)
	simd.Axpy(e.mean, length, e.newton.dMean)
	return value
}

// modeSensitivity writes the u for which uᵀ(∂K)α is the change in −½ log|B| as the
// mode moves with K (Rasmussen and Williams 2006, equations 5.23 and 5.24).
func (e *Engine) modeSensitivity(ctx context.Context, u []float64) error {
	if err := e.variances(ctx, e.variance); err != nil {
		return err
	}
	slope := e.newton.residual
	for i, d := range e.data {
		slope[i] = e.variance[i] * e.lik.Log(d, e.prior(i)+e.mean[i]).D3 / 2
	}
	e.solve(slope, u, e.newton.dMean)
	return nil
}
