package grouped

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Laplace evaluates Laplace's approximation to the evidence, for one latent function and a log-concave
// likelihood. Each Newton step is a Gaussian problem with a known variance 1/τ for each row, where τ is
// the curvature of −log p(y|z) (Rasmussen and Williams 2006, algorithms 3.1 and 5.1).
type Laplace struct {
	*system
	problem latent.Problem
	data    []likelihood.Datum
	offset  []float64 // the prior mean at each row

	lik       likelihood.Likelihood
	level     float64   // what the classes' shares add to the prior mean
	z         []float64 // Kα: the function and its noise, about the prior mean
	fit       *solution
	slope     []float64 // of log p(y|z)
	known     []float64 // 1/τ
	steps     int
	converged bool

	step    *solution
	target  []float64 // what the step was solved for
	move    []float64 // and its change in z
	inverse *inverse  // made when first needed

	meanSlopes []float64 // may be nil
}

const (
	leastCurvature = 1e-8 // keeps the digits of 1/τ − K⁻¹ᵢᵢ/τ²
	maxNewtonSteps = 200
)

// NewLaplace returns an engine for a problem, whose rows have that layout.
func NewLaplace(l *Layout, p latent.Problem, w *linalg.Worker) *Laplace {
	p = p.Pick(l.order)
	return &Laplace{
		system: newSystem(l, w), problem: p, data: p.Data(), offset: p.Mean,
		z: l.vector(), fit: l.newSolution(), slope: l.vector(), known: l.vector(),
		step: l.newSolution(), target: l.vector(), move: l.vector(),
	}
}

// Evidence returns ψ − ½ log|I + Kτ| at the mode of ψ = log p(y|z) − ½ αᵀz, or −Inf if theta is beyond its arithmetic.
func (e *Laplace) Evidence(ctx context.Context, theta []float64) (float64, error) {
	const tolerance = 1e-7 // of a step in z
	e.set(theta)
	e.lik = e.problem.LikelihoodAt(theta)
	e.aim()
	if levels := e.problem.Shares.At(theta); levels != nil {
		simd.Affine(e.target, 1, e.target, -levels[0])
		e.level = levels[0]
	}
	e.converged = false
	clear(e.z)
	clear(e.fit.alpha)
	clear(e.fit.weights)
	psi := e.objective(0)
	for e.steps = 0; ; e.steps++ {
		if err := e.factor(ctx, e.known); err != nil {
			return failure(err)
		}
		size := e.direction()
		e.converged = e.steps > 0 && size < tolerance
		if e.converged || e.steps == maxNewtonSteps || math.IsNaN(size) {
			break
		}
		psi = e.advance(psi)
		for i := range e.target {
			e.target[i] = (e.slope[i] - e.fit.alpha[i]) * e.known[i]
		}
	}
	var variances logProduct
	for _, v := range e.known {
		variances.times(v)
	}
	evidence := psi - (e.logDet-variances.log())/2
	if math.IsNaN(evidence) || math.IsInf(evidence, 0) {
		return math.Inf(-1), nil
	}
	return evidence, nil
}

// aim sets the target of the first step, which heads from the prior mean to the mean under
// the sites of the last mode or, failing that, under a guess from each datum alone.
func (e *Laplace) aim() {
	for i, d := range e.data {
		if e.converged {
			e.target[i] = e.level + e.z[i] + e.slope[i]*e.known[i]
			continue
		}
		f, precision := e.lik.Guess(d)
		e.target[i] = f - e.offset[i]
		e.known[i] = 1 / max(precision, leastCurvature)
	}
}

// direction solves for the step, and returns its largest relative move.
func (e *Laplace) direction() (size float64) {
	e.solve(e.target, e.step)
	for i, t := range e.target {
		e.move[i] = t - e.known[i]*e.step.alpha[i]
		size = max(size, math.Abs(e.move[i])/(1+math.Abs(e.z[i])))
	}
	return size
}

// objective returns ψ at a multiple of the step, and sets the sites there.
func (e *Laplace) objective(length float64) (psi float64) {
	for i, d := range e.data {
		z, alpha := e.z[i], e.fit.alpha[i]
		if length != 0 {
			z, alpha = z+length*e.move[i], alpha+length*e.step.alpha[i]
		}
		t := e.lik.Log(d, e.offset[i]+e.level+z)
		psi += t.Value - alpha*z/2
		if length != 0 {
			e.slope[i] = t.D1
			e.known[i] = 1 / max(-t.D2, leastCurvature)
		}
	}
	return psi
}

// advance moves along the step, halved until it gains, and returns the new ψ.
func (e *Laplace) advance(psi float64) float64 {
	const shortest = 1e-9
	rounding := 1e-10 * (1 + math.Abs(psi))
	length, value := 1.0, e.objective(1)
	for !(value > psi-rounding) && length > shortest {
		length /= 2
		value = e.objective(length)
	}
	simd.Axpy(e.z, length, e.move)
	simd.Axpy(e.fit.alpha, length, e.step.alpha)
	simd.Axpy(e.fit.weights, length, e.step.weights)
	return value
}

// Gradient writes that of the last evidence. As K moves so does the mode, and with it τ. That adds
// uᵀ(∂K)α, where u = (K + 1/τ)⁻¹ s/τ and s is half of z's variance times the third derivative of log p(y|z).
func (e *Laplace) Gradient(ctx context.Context, grad []float64) (err error) {
	e.inverse, err = e.renew(ctx, e.inverse)
	if err != nil {
		return err
	}
	if err := e.invert(ctx, e.inverse, nil); err != nil {
		return err
	}
	variance := e.vector()
	for i, known := range e.known {
		variance[i] = known * (1 - known*e.inverse.diagonal[i])
		e.target[i] = known * variance[i] * e.taylor(e.lik, i).D3 / 2
	}
	e.direction()
	shift := simd.Sum(e.fit.alpha) + simd.Sum(e.step.alpha) // the slope in the prior mean
	if e.meanSlopes != nil {
		slopes := slices.Clone(e.fit.alpha)
		for i, known := range e.known {
			if variance[i] < latent.KnownShare*known {
				slopes[i] = e.taylor(e.lik, i).D1
			}
		}
		floats.Add(slopes, e.step.alpha)
		e.outward(e.meanSlopes, slopes)
	}
	simd.Axpby(e.step.alpha, 1, e.fit.alpha, 2, e.step.alpha)
	simd.Axpby(e.step.weights, 1, e.fit.weights, 2, e.step.weights)
	if err := e.gradient(ctx, e.step, e.fit, e.inverse, grad); err != nil {
		return err
	}
	e.problem.LikelihoodSlopes(e.theta, func(l likelihood.Likelihood, i int) float64 {
		t := e.taylor(l, i)
		return t.Value + variance[i]*t.D2/2 + e.move[i]*t.D1
	}, grad)
	return e.problem.Shares.AddGradient(ctx, e.theta, []float64{shift}, grad)
}

// RecordMeanSlopes makes Gradient write the derivative in the prior mean at each row.
func (e *Laplace) RecordMeanSlopes(slopes []float64) { e.meanSlopes = slopes }

func (e *Laplace) taylor(l likelihood.Likelihood, i int) likelihood.Taylor {
	return l.Log(e.data[i], e.offset[i]+e.level+e.z[i])
}

// Curvature adds weight times the average information of the sites, taken as Gaussian data, to the lower triangle of h.
func (e *Laplace) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	e.problem.AddLikelihoodCurvature(e.theta, func(l likelihood.Likelihood, i int) float64 { return e.taylor(l, i).Value }, weight, h)
	return e.curvature(ctx, e.fit, weight, h)
}

// Residuals writes α.
func (e *Laplace) Residuals(r []float64) { e.outward(r, e.fit.alpha) }
