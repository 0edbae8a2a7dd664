// Package exact is exact inference for regression with Gaussian noise, after
// Rasmussen and Williams (2006), algorithm 2.1 and equation 5.9.
//
// For a gradient the engine forms one weight matrix, ½(ααᵀ − K⁻¹), and each term contracts
// it with its own derivatives, strip by strip. No matrix is held for any parameter: K, its
// factor, its inverse and the weights take turns in one n×n array.
package exact

import (
	"context"
	"errors"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Problem is data under a covariance.
type Problem struct {
	Cov   *cov.Covariance
	X     cov.Points
	Y     []float64 // less its prior mean
	Known []float64 // the variance of each row's known error, or nil
}

// Pick returns the problem on some of its rows.
func (p Problem) Pick(rows []int) Problem {
	return Problem{p.Cov, p.X.Pick(rows), cov.Pick(p.Y, rows), cov.Pick(p.Known, rows)}
}

// Bytes is the memory that an engine or a posterior for n rows holds.
func Bytes(n int) float64 { return 8 * float64(n) * float64(n) }

// An Engine evaluates the evidence and its derivatives again and again in one
// n×n matrix. It does not allocate, unless it needs the filter.
type Engine struct {
	Problem
	worker *linalg.Worker
	eval   *cov.Evaluator
	jitter float64 // added to the diagonal, as a share of the mean prior variance
	added  float64 // the jitter of the last factorisation

	m        linalg.Matrix // K, then its factor L, then K⁻¹, then the weights W
	alpha    []float64     // K⁻¹y
	misfit   float64       // yᵀK⁻¹y
	variance float64       // the mean prior variance
	scale2   float64       // K is this many times what m was made from
	pulls    linalg.Matrix // (∂K/∂θ) α

	canFilter bool
	sorted    *kalman.Series    // made when first needed
	filtered  *kalman.Posterior // set if the last evidence was the filter's
	theta     []float64         // of that evidence
}

// New returns an engine that works on w's threads. Unless the filter can stand behind
// it, it adds the smallest jitter, so that the evidence stays smooth where K is nearly singular.
func New(p Problem, w *linalg.Worker) *Engine {
	e := newDense(p, w)
	e.canFilter = p.needsNoJitter()
	if !e.canFilter {
		e.jitter = minJitter(len(p.Y))
	}
	return e
}

func newDense(p Problem, w *linalg.Worker) *Engine {
	n := len(p.Y)
	return &Engine{Problem: p, worker: w, eval: p.Cov.Evaluator(w, p.X), m: linalg.New(n, n), alpha: make([]float64, n)}
}

// Evidence returns log p(y) = −½ yᵀK⁻¹y − ½ log|K| − (n/2) log 2π, or −Inf if K
// cannot be factorised.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	e.filtered = nil
	evidence, err := e.factorise(ctx, theta, e.jitter)
	if err != nil || !e.canFilter {
		return evidence, err
	}
	if math.IsInf(evidence, -1) || !soundPivots(e.m, soundShare*e.variance) {
		return e.filterEvidence(ctx, theta)
	}
	return evidence, nil
}

// factorise is Evidence by the Cholesky factor of K, with the given jitter.
func (e *Engine) factorise(ctx context.Context, theta []float64, jitter float64) (float64, error) {
	e.eval.Set(theta)
	if err := e.eval.Fill(ctx, e.m); err != nil {
		return 0, err
	}
	e.addDiagonal(jitter)
	if err := e.worker.Cholesky(ctx, e.m); err != nil {
		if _, singular := errors.AsType[*linalg.NotPositiveError](err); singular {
			return math.Inf(-1), nil
		}
		return 0, err
	}
	e.scale2 = 1
	copy(e.alpha, e.Y)
	e.misfit = solve(e.m, e.alpha)
	return logEvidence(e.m, e.misfit), nil
}

func (e *Engine) addDiagonal(jitter float64) {
	n := e.m.Rows
	e.added = jitter
	e.variance = 0
	for i := range n {
		e.variance += e.m.At(i, i) / float64(n)
	}
	for i := range n {
		e.m.Row(i)[i] += jitter * e.variance
		if e.Known != nil {
			e.m.Row(i)[i] += e.Known[i]
		}
	}
}

// solve replaces y by K⁻¹y and returns yᵀK⁻¹y.
func solve(l linalg.Matrix, y []float64) float64 {
	linalg.SolveVec(linalg.NoTrans, l, y)
	misfit := simd.Dot(y, y)
	linalg.SolveVec(linalg.Trans, l, y)
	return misfit
}

func logEvidence(l linalg.Matrix, misfit float64) float64 {
	v := -(misfit + linalg.LogDet(l) + float64(l.Rows)*math.Log(2*math.Pi)) / 2
	if math.IsNaN(v) {
		return math.Inf(-1)
	}
	return v
}

// Misfit returns yᵀK⁻¹y and n. Of all multiples s²K, the one with the best
// evidence has s² = yᵀK⁻¹y / n.
func (e *Engine) Misfit() (misfit, n float64) { return e.misfit, float64(len(e.Y)) }

// Rescale moves to a theta whose K is s² times the last one, without factorising.
func (e *Engine) Rescale(theta []float64, s float64) {
	e.eval.Set(theta)
	copy(e.theta, theta)
	e.scale2 *= s * s
	e.misfit /= s * s
	simd.Affine(e.alpha, 1/(s*s), e.alpha, 0)
}

// Residuals writes K⁻¹y: what the model leaves unexplained, up to a factor.
func (e *Engine) Residuals(r []float64) {
	if e.filtered == nil {
		copy(r, e.alpha)
		return
	}
	_ = e.filtered.Residuals(context.Background(), e.worker, r) // only a context can make it fail
}

// Divide replaces v by K⁻¹v, unless the last evidence was the filter's. Call it before Gradient.
func (e *Engine) Divide(v []float64) (ok bool) {
	if e.filtered != nil {
		return false
	}
	solve(e.m, v)
	simd.Affine(v, 1/e.scale2, v, 0)
	return true
}

// Gradient writes Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ with W = ½(ααᵀ − K⁻¹), at the theta of the last
// Evidence. It uses up the factor.
func (e *Engine) Gradient(ctx context.Context, grad []float64) error {
	if e.filtered != nil {
		return e.sorted.Gradient(ctx, e.worker, e.theta, grad)
	}
	if err := e.worker.InvertCholesky(ctx, e.m); err != nil {
		return err
	}
	trace := 0.0
	for i, a := range e.alpha {
		w := e.m.Row(i)[:i+1]
		simd.Axpby(w, a/2, e.alpha[:i+1], -0.5/e.scale2, w)
		trace += w[i]
	}
	for i := range e.alpha { // the jitter follows the mean of K's diagonal
		e.m.Row(i)[i] += e.added * trace / float64(len(e.alpha))
	}
	return e.eval.Contract(ctx, e.m, grad)
}

// Curvature adds weight times the average information ½ αᵀ ∂ᵢK K⁻¹ ∂ⱼK α to the
// lower triangle of h (Gilmour, Thompson and Cullis 1995). It stands in for
// minus the Hessian at O(n²) for each parameter. Call it before Gradient.
func (e *Engine) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	if e.filtered != nil {
		return e.sorted.Curvature(ctx, e.worker, e.theta, e.sorted.NewPass, weight, h)
	}
	if e.pulls.Data == nil {
		e.pulls = linalg.New(len(e.Y), h.Rows)
	}
	if err := e.eval.Apply(ctx, e.alpha, e.pulls); err != nil {
		return err
	}
	if err := e.worker.SolveLeft(ctx, linalg.NoTrans, e.m, e.pulls); err != nil {
		return err
	}
	return e.worker.SymUpdate(ctx, weight/2/e.scale2, linalg.Trans, e.pulls, 1, h)
}

// WithoutJitter makes the engine work on K as it is.
func (e *Engine) WithoutJitter() { e.jitter = 0 }
