package sparse

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Posterior is the best distribution of the function at the inducing points,
// L⁻¹u ~ N(γ, A⁻¹), at one theta. It is immutable.
type Posterior struct {
	exact.Problem
	summary
	z          cov.Points
	theta      []float64
	bound, gap float64
}

// Solve conditions on the data through the inducing points z.
func Solve(ctx context.Context, w *linalg.Worker, p exact.Problem, z cov.Points, theta []float64) (*Posterior, error) {
	e := New(p, z, w)
	bound, err := e.Evidence(ctx, theta)
	if err != nil {
		return nil, err
	}
	if math.IsInf(bound, -1) {
		return nil, exact.ErrNotPositive
	}
	gap, err := e.worstGap(ctx)
	e.a = linalg.Matrix{}
	return &Posterior{Problem: p, summary: e.summary, z: z, theta: e.theta, bound: bound, gap: gap}, err
}

// worstGap bounds log p(y) − F from above. With t the trace,
// V Vᵀ + Λ ≤ K + Λ ≤ V Vᵀ + (1 + t) Λ; the first bounds the determinant and the
// second the misfit. It uses up A.
func (e *Engine) worstGap(ctx context.Context) (float64, error) {
	t, b := max(0, e.trace), slices.Clone(e.b)
	e.a.AddDiagonal(t)
	if err := e.worker.Cholesky(ctx, e.a); err != nil {
		return 0, err
	}
	linalg.SolveVec(linalg.NoTrans, e.a, b)
	return max(0, e.misfit-(e.square-simd.Dot(b, b))/(1+t)+t) / 2, nil
}

// LogEvidence returns the lower bound on log p(y).
func (p *Posterior) LogEvidence() float64 { return p.bound }

// Gap returns how far the bound is below log p(y): as estimated by its trace
// term, and at most.
func (p *Posterior) Gap() (about, atMost float64) { return max(0, p.trace) / 2, p.gap }

// Warnings tells of noise that was added.
func (p *Posterior) Warnings() []string {
	if !p.floored {
		return nil
	}
	return []string{fmt.Sprintf("the sparse method needs noise, "+
		"so rows with next to none were given an sd of %.1g times the function's", math.Sqrt(minNoise(p.Problem)))}
}

// project writes the target's mean Vγ, and V = K(x, Z) L⁻ᵀ.
func (p *Posterior) project(ctx context.Context, w *linalg.Worker, t cov.Target, mean []float64, v linalg.Matrix) error {
	if err := t.Cross(ctx, evaluator(w, t.Cov, p.theta, p.z), v); err != nil {
		return err
	}
	err := w.SolveRight(ctx, linalg.Trans, p.l, v)
	linalg.MulVec(linalg.NoTrans, v, p.gamma, mean)
	return err
}

// moments returns for each point the mean, the prior variance ‖V‖² that the
// inducing points carry, and the part V A⁻¹ Vᵀ of it that the data leave.
func (p *Posterior) moments(
	ctx context.Context, w *linalg.Worker, t cov.Target,
) (mean, carried, left []float64, err error) {
	n := t.Len()
	mean = make([]float64, n)
	carried = make([]float64, n)
	left = make([]float64, n)
	block := linalg.New(min(n, blockRows), p.z.Len())
	for lo, hi := range blocks(n) {
		v := block.View(0, 0, hi-lo, block.Cols)
		if err := p.project(ctx, w, t.Slice(lo, hi), mean[lo:hi], v); err != nil {
			return nil, nil, nil, err
		}
		rowSquares(v, carried[lo:hi])
		if err := w.SolveRight(ctx, linalg.Trans, p.la, v); err != nil {
			return nil, nil, nil, err
		}
		rowSquares(v, left[lo:hi])
	}
	return mean, carried, left, nil
}

func rowSquares(a linalg.Matrix, squares []float64) {
	for i := range squares {
		squares[i] = simd.Dot(a.Row(i), a.Row(i))
	}
}

// Marginals returns, for each point of the target, the mean Vγ and the variance
// K** − V (I − A⁻¹) Vᵀ.
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	mean, carried, variance, err := p.moments(ctx, w, t)
	out := cov.Marginals{Mean: mean, Variance: variance}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	floor := minNoise(p.Problem)
	for i := range variance {
		variance[i] += out.Prior[i] - carried[i]
		if p.floored && t.Step == 0 && t.Functional == nil {
			out.Noise[i] = max(out.Noise[i], floor*out.Prior[i])
		}
	}
	return out, err
}

// Joint returns the mean at the points x and their full covariance, without noise.
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, x cov.Points) ([]float64, linalg.Matrix, error) {
	n := x.Len()
	mean := make([]float64, n)
	joint := linalg.New(n, n)
	v := linalg.New(n, p.z.Len())
	if err := p.project(ctx, w, cov.Target{Cov: p.Cov, X: x}, mean, v); err != nil {
		return nil, joint, err
	}
	if err := evaluator(w, p.Cov, p.theta, x).Cross(ctx, x, joint); err != nil {
		return nil, joint, err
	}
	if err := w.SymUpdate(ctx, -1, linalg.NoTrans, v, 1, joint); err != nil {
		return nil, joint, err
	}
	if err := w.SolveRight(ctx, linalg.Trans, p.la, v); err != nil {
		return nil, joint, err
	}
	err := w.SymUpdate(ctx, 1, linalg.NoTrans, v, 1, joint)
	joint.MirrorLower()
	return mean, joint, err
}

// LeaveOneOut predicts each observation from all the others, with the same
// inducing points. Taking a row out of A divides its residual and its
// V A⁻¹ Vᵀ by 1 − V A⁻¹ Vᵀ/Λᵢ.
func (p *Posterior) LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error) {
	mean, carried, variance, err := p.moments(ctx, w, cov.Target{Cov: p.Cov, X: p.X})
	if err != nil {
		return nil, nil, err
	}
	const leastKept = 1e-12 // below it the divisor is rounding
	for lo, hi := range blocks(len(p.Y)) {
		b := newBlock(w, p.Problem, p.theta, lo, hi)
		for k, noise := range b.noise {
			i := lo + k
			kept := max(leastKept, 1-variance[i]/noise)
			mean[i] = b.y[k] - (b.y[k]-mean[i])/kept
			variance[i] = variance[i]/kept + max(0, b.prior[k]-carried[i]) + noise
		}
	}
	return mean, variance, nil
}
