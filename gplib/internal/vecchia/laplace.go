package vecchia

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Laplace evaluates Laplace's approximation to the evidence, for one latent function z and a
// log-concave likelihood ℓ = log p(y|z). Each Newton step is a Gaussian problem, with the data
// t = z + dℓ′ and the known variances d = −1/ℓ″, to which the approximation is applied (Zilber and
// Katzfuss 2021). At the mode Σ⁻¹t = ℓ′, and the log evidence is
//
//	log N(t; 0, Σ) + Σᵢ [ℓᵢ − log N(tᵢ; zᵢ, dᵢ)].
type Laplace struct {
	*system
	problem latent.Problem
	data    []likelihood.Datum

	theta     []float64
	lik       likelihood.Likelihood
	level     float64   // what the classes' shares add to the prior mean
	z         []float64 // the function and its noise, about the prior mean
	t         []float64
	fit       *solution
	steps     int
	converged bool

	meanSlopes []float64 // may be nil
}

// NewLaplace returns an engine for a problem whose rows have that layout.
func NewLaplace(l *Layout, p latent.Problem, w *linalg.Worker) *Laplace {
	s := newSystem(l, p.Covs[0], p.X, make([]float64, l.Len()), w)
	return &Laplace{system: s, problem: p, data: p.Data(), z: s.vector(), t: s.vector(), fit: s.newSolution()}
}

const leastCurvature = 1e-8 // keeps the digits of t − dα

func siteVariance(l likelihood.Taylor) float64 { return 1 / max(-l.D2, leastCurvature) }

func (e *Laplace) taylor(l likelihood.Likelihood, i int) likelihood.Taylor {
	return l.Log(e.data[i], e.problem.Mean[i]+e.level+e.z[i])
}

// Evidence returns it, or −Inf if theta is beyond its arithmetic. It starts from the last mode.
func (e *Laplace) Evidence(ctx context.Context, theta []float64) (float64, error) {
	const tolerance, maxSteps = 1e-7, 100 // the first is of the root mean square of a step in z
	e.theta = slices.Clone(theta)
	e.eval.Set(theta)
	e.lik = e.problem.LikelihoodAt(theta)
	e.start()
	move, pace := e.vector(), newPace(e.Len())
	for e.steps = 0; ; e.steps++ {
		if err := e.solve(ctx, e.t, e.fit); err != nil {
			return failure(err)
		}
		for i, t := range e.t {
			move[i] = t - e.known[i]*e.fit.alpha[i] - e.z[i]
		}
		size := linalg.RMS(move)
		e.converged = e.steps > 0 && size < tolerance
		if e.converged || e.steps == maxSteps || math.IsNaN(size) {
			break
		}
		if e.steps == 0 { // the sites were not those of z
			simd.Axpy(e.z, 1, move)
		} else {
			pace.advance(e.z, move)
		}
		for i, z := range e.z {
			l := e.taylor(e.lik, i)
			e.known[i] = siteVariance(l)
			e.t[i] = z + e.known[i]*l.D1
		}
	}
	// With α = ℓ′ the squares cancel but for αᵀz, which keeps its digits where d is large.
	evidence := -e.fit.logDet / 2
	for i, d := range e.known {
		evidence += e.taylor(e.lik, i).Value + (math.Log(d)-e.fit.alpha[i]*e.z[i])/2
	}
	return finiteOrLeast(evidence), nil
}

// start sets the first sites: those of the last mode or, failing that, a guess from each datum alone.
func (e *Laplace) start() {
	last := e.level
	if levels := e.problem.Shares.At(e.theta); levels != nil {
		e.level = levels[0]
	}
	if e.converged {
		simd.Affine(e.t, 1, e.t, last-e.level)
		e.converged = false
		return
	}
	clear(e.z)
	for i, d := range e.data {
		f, precision := e.lik.Guess(d)
		e.t[i] = f - e.problem.Mean[i] - e.level
		e.known[i] = 1 / max(precision, leastCurvature)
	}
}

// A pace shortens the steps of each row that swings to and fro. There is no line search,
// as the approximation changes with the sites, and so the steps climb no one function.
type pace struct{ lengths, last []float64 }

func newPace(rows int) pace { return pace{slices.Repeat([]float64{1}, rows), make([]float64, rows)} }

func (p pace) advance(z, move []float64) {
	const farthest = 3 // a likelihood's curvature holds over about so much of z
	typical := linalg.RMS(p.last)
	for i, v := range move {
		if v*p.last[i] < 0 && 2*math.Abs(v) > max(typical, math.Abs(p.last[i])) {
			p.lengths[i] /= 2
		} else {
			p.lengths[i] = min(1, 1.2*p.lengths[i])
		}
		limit := max(farthest, math.Abs(z[i]))
		z[i] += p.lengths[i] * max(-limit, min(limit, v))
	}
	copy(p.last, move)
}

// Gradient writes that of the last evidence L. As theta moves so does the mode, so it differentiates
// Λ = L − uᵀ(Σ⁻¹t − ℓ′), with the multipliers u for which Λ is flat in z. Exact inference has them
// in one step, and each further step mends what the approximation changes.
func (e *Laplace) Gradient(ctx context.Context, grad []float64) error {
	const tolerance, maxSteps = 1e-3, 30 // the first is of a step, as a share of u
	m := multipliers{u: e.vector(), pulled: e.vector(), ofKnown: e.vector()}
	step, pace := e.vector(), newPace(e.Len())
	for range maxSteps {
		if err := e.pull(ctx, m, nil); err != nil {
			return err
		}
		for i, d := range e.known {
			l := e.taylor(e.lik, i)
			ofSlope, ofVariance := e.sensitivities(m, i)
			step[i] = d * (ofSlope*l.D2 - m.pulled[i])
			if -l.D2 > leastCurvature {
				step[i] += d * ofVariance * d * d * l.D3
			}
		}
		pace.advance(m.u, step)
		if linalg.RMS(step) <= tolerance*linalg.RMS(m.u) {
			break
		}
	}
	if err := e.pull(ctx, m, grad); err != nil {
		return err
	}
	e.problem.LikelihoodSlopes(e.theta, func(lik likelihood.Likelihood, i int) float64 {
		l := e.taylor(lik, i)
		ofSlope, ofVariance := e.sensitivities(m, i)
		return l.Value + ofSlope*l.D1 + ofVariance*siteVariance(l)
	}, grad)
	simd.Axpy(m.pulled, 1, e.fit.alpha) // now the slope in the prior mean
	copy(e.meanSlopes, m.pulled)
	return e.problem.Shares.AddGradient(ctx, e.theta, []float64{simd.Sum(m.pulled)}, grad)
}

// multipliers are u, and what follows from it.
type multipliers struct {
	u       []float64
	pulled  []float64 // Σ⁻¹u
	ofKnown []float64 // the slope of log N(t; 0, Σ) − uᵀΣ⁻¹t in each d
}

// pull fills in what follows from u, and the slopes in the covariance's parameters unless grad is nil.
func (e *Laplace) pull(ctx context.Context, m multipliers, grad []float64) error {
	detrended := slices.Clone(m.u)
	for j, beta := range e.fit.coefficients(m.u, e.fit.pulled[1:]) {
		simd.Axpy(detrended, -beta, e.basis[j])
	}
	return e.differentiate(ctx, e.fit, slopes{u: detrended, theta: grad, known: m.ofKnown, pulled: m.pulled})
}

// sensitivities returns the slopes of Λ in row i's ℓ′ and d, through its t as well.
func (e *Laplace) sensitivities(m multipliers, i int) (ofSlope, ofVariance float64) {
	d, alpha := e.known[i], e.fit.alpha[i]
	return m.u[i] - d*m.pulled[i], m.ofKnown[i] + 1/(2*d) - alpha*(alpha/2+m.pulled[i])
}

// RecordMeanSlopes makes Gradient write the derivative in the prior mean at each row.
func (e *Laplace) RecordMeanSlopes(slopes []float64) { e.meanSlopes = slopes }

// Curvature adds weight times the information of the sites, taken as Gaussian data, to the lower triangle of h.
func (e *Laplace) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	e.problem.AddLikelihoodCurvature(e.theta, func(l likelihood.Likelihood, i int) float64 { return e.taylor(l, i).Value }, weight, h)
	return e.curvature(ctx, e.fit, weight, h)
}

// Residuals writes α.
func (e *Laplace) Residuals(r []float64) { copy(r, e.fit.alpha) }
