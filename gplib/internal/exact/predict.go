package exact

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// batchRows bounds the memory of a prediction, however many points it has.
const batchRows = 512

// Marginals returns, for each point of the target, the mean K*α and the variance
// K** − ‖L⁻¹K*ᵀ‖².
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	if p.filtered != nil {
		return p.filtered.Marginals(ctx, w, t)
	}
	m := t.Len()
	out := cov.Marginals{Mean: make([]float64, m), Variance: make([]float64, m)}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	simd.Affine(out.Noise, 1, out.Noise, p.jitter)
	training := p.evaluator(w, t.Cov, p.X)
	batch := linalg.New(min(m, batchRows), len(p.Y))
	for lo := 0; lo < m; lo += batchRows {
		hi := min(m, lo+batchRows)
		v := batch.View(0, 0, hi-lo, batch.Cols)
		if err := p.project(ctx, w, training, t.Slice(lo, hi), out.Mean[lo:hi], v); err != nil {
			return out, err
		}
		for i := range v.Rows {
			out.Variance[lo+i] = out.Prior[lo+i] - simd.Dot(v.Row(i), v.Row(i))
		}
	}
	return out, nil
}

// Joint returns the mean at the points z and their full covariance, without noise.
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, z cov.Points) ([]float64, linalg.Matrix, error) {
	if p.filtered != nil {
		return p.filtered.Joint(ctx, w, z)
	}
	m := z.Len()
	mean := make([]float64, m)
	joint := linalg.New(m, m)
	v := linalg.New(m, len(p.Y))
	if err := p.project(ctx, w, p.evaluator(w, p.Cov, p.X), cov.Target{Cov: p.Cov, X: z}, mean, v); err != nil {
		return nil, joint, err
	}
	if err := p.evaluator(w, p.Cov, z).Cross(ctx, z, joint); err != nil {
		return nil, joint, err
	}
	err := w.SymUpdate(ctx, -1, linalg.NoTrans, v, 1, joint)
	joint.MirrorLower()
	return mean, joint, err
}

// project writes K*α and V = K* L⁻ᵀ.
func (p *Posterior) project(
	ctx context.Context, w *linalg.Worker, training *cov.Evaluator, t cov.Target, mean []float64, v linalg.Matrix,
) error {
	if err := t.Cross(ctx, training, v); err != nil {
		return err
	}
	linalg.MulVec(linalg.NoTrans, v, p.alpha, mean)
	return w.SolveRight(ctx, linalg.Trans, p.l, v)
}
