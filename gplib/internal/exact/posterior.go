package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// ErrNotPositive reports a K that no reasonable jitter makes positive definite.
var ErrNotPositive = errors.New("the covariance matrix is not positive definite")

// A Posterior is a problem solved at one theta. It is immutable.
type Posterior struct {
	Problem
	theta    []float64
	evidence float64
	jitter   float64 // the variance added to each diagonal element; usually 0
	l        linalg.Matrix
	alpha    []float64

	filtered *kalman.Posterior // if set, it answers in place of l and alpha
	inOrder  bool              // it takes the rows in their own order
}

// LogEvidence returns log p(y).
func (p *Posterior) LogEvidence() float64 { return p.evidence }

// Warnings tells of any jitter.
func (p *Posterior) Warnings() []string {
	if p.jitter == 0 || p.filtered != nil {
		return nil
	}
	const visibleMiss = 1e-3 // as a share of the largest y
	warning := fmt.Sprintf("the covariance matrix is singular to working precision, "+
		"so a jitter of %.2g was added to its diagonal, as if the noise had sd %.2g", p.jitter, math.Sqrt(p.jitter))
	if miss := p.jitter * floats.Norm(p.alpha, math.Inf(1)); miss > visibleMiss*floats.Norm(p.Y, math.Inf(1)) {
		warning += fmt.Sprintf(`. The covariance cannot pass through the data, and misses a row by %.2g, `+
			`so its parameters and evidence mean little; add "+noise"`, miss)
	}
	return []string{warning}
}

// Solve conditions on the data. It adds jitter only if K is singular to working precision.
func Solve(ctx context.Context, w *linalg.Worker, p Problem, theta []float64) (*Posterior, error) {
	e := newDense(p, w)
	least := minJitter(len(p.Y))
	for jitter := 0.0; jitter <= maxJitter; jitter = max(least, 10*jitter) {
		evidence, err := e.factorise(ctx, theta, jitter)
		if err != nil {
			return nil, err
		}
		if math.IsInf(evidence, -1) || jitter == 0 && !soundPivots(e.m, least*e.variance) {
			continue
		}
		solved := &Posterior{
			Problem: p, theta: slices.Clone(theta), evidence: evidence, jitter: jitter * e.variance,
			l: e.m, alpha: e.alpha,
		}
		return solved, solved.refine(ctx, e.variance)
	}
	return nil, ErrNotPositive
}

// soundPivots reports whether every squared pivot of l is above the floor that rounding sets.
func soundPivots(l linalg.Matrix, floor float64) bool {
	for i := range l.Rows {
		if l.At(i, i)*l.At(i, i) < floor {
			return false
		}
	}
	return true
}

// Extend returns the posterior for a problem whose first rows are p's, in O(n²)
// for each new row:
//
//	⎡K  Cᵀ⎤   ⎡L 0⎤⎡Lᵀ Bᵀ⎤
//	⎣C  D ⎦ = ⎣B M⎦⎣0  Mᵀ⎦,  B = C L⁻ᵀ,  M Mᵀ = D − B Bᵀ.
func (p *Posterior) Extend(ctx context.Context, w *linalg.Worker, all Problem) (*Posterior, error) {
	n, total := len(p.Y), len(all.Y)
	l, added := linalg.New(total, total), all.X.Slice(n, total)
	for i := range n {
		copy(l.Row(i), p.l.Row(i)[:i+1])
	}
	b, m := l.View(n, 0, total-n, n), l.View(n, n, total-n, total-n)
	if err := p.evaluator(w, p.Cov, p.X).Cross(ctx, added, b); err != nil {
		return nil, err
	}
	if err := p.evaluator(w, p.Cov, added).Fill(ctx, m); err != nil {
		return nil, err
	}
	largest := 0.0
	for i := range m.Rows {
		largest = max(largest, m.At(i, i))
		m.Row(i)[i] += p.jitter
		if all.Known != nil {
			m.Row(i)[i] += all.Known[n+i]
		}
	}
	if err := w.SolveRight(ctx, linalg.Trans, p.l, b); err != nil {
		return nil, err
	}
	if err := w.SymUpdate(ctx, -1, linalg.NoTrans, b, 1, m); err != nil {
		return nil, err
	}
	err := w.Cholesky(ctx, m)
	if err != nil || p.jitter == 0 && !soundPivots(m, minJitter(total)*largest) {
		return Solve(ctx, w, all, p.theta)
	}
	alpha := slices.Clone(all.Y)
	misfit := solve(l, alpha)
	extended := &Posterior{
		Problem: all, theta: p.theta, evidence: logEvidence(l, misfit), jitter: p.jitter, l: l, alpha: alpha,
	}
	return extended, extended.refine(ctx, all.MeanVariance(all.Cov, p.theta))
}

func (p *Posterior) evaluator(w *linalg.Worker, c *cov.Covariance, x cov.Points) *cov.Evaluator {
	e := c.Evaluator(w, x)
	e.Set(p.theta)
	return e
}

// LeaveOneOut predicts each observation from all the others, with mean
// yᵢ − αᵢ/K⁻¹ᵢᵢ and variance 1/K⁻¹ᵢᵢ.
func (p *Posterior) LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error) {
	if p.filtered != nil {
		return p.filtered.LeaveOneOut(ctx, w)
	}
	inverse := p.l.Clone()
	if err := w.InvertLower(ctx, inverse); err != nil {
		return nil, nil, err
	}
	mean, variance = make([]float64, len(p.Y)), make([]float64, len(p.Y))
	for i := range p.Y {
		row := inverse.Row(i)[:i+1]
		simd.MulAdd(variance[:i+1], row, row)
	}
	for i, precision := range variance {
		mean[i], variance[i] = p.Y[i]-p.alpha[i]/precision, 1/precision
	}
	return mean, variance, nil
}
