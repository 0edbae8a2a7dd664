package lvm

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
	"github.com/gpnb/gpnb/internal/progress"
)

// batchRows is how many points a map takes at once.
const batchRows = 256

// A Map is the posterior of the function from the latent space to the data. With
// u = L⁻¹k(basis, x), the mean of the columns at x is uᵀV, and each has the
// variance k(x, x) − uᵀDu. It is immutable.
type Map struct {
	cov       *cov.Covariance
	theta     []float64
	basis     cov.Points    // the latent points, or the inducing points
	factor    linalg.Matrix // L
	weights   linalg.Matrix // V
	explained linalg.Matrix // D; empty in the exact model, where it is I
	jitter    float64
}

func (m *Map) variational() bool { return m.explained.Rows > 0 }

// Moments describe the data at some latent points.
type Moments struct {
	Mean            linalg.Matrix // a row for each point
	Variance, Noise []float64     // of the function, and what an observation adds; alike for all columns
}

// At returns the moments at x.
func (m *Map) At(ctx context.Context, x cov.Points) (Moments, error) {
	defer progress.Report(ctx, progress.Update{Task: "reconstructing", Fraction: 1, Done: true})
	n := x.Len()
	all, r := Moments{Mean: linalg.New(n, m.weights.Cols)}, m.reader(min(n, batchRows))
	for lo := 0; lo < n; lo += batchRows {
		progress.Report(ctx, progress.Update{Task: "reconstructing", Fraction: float64(lo) / float64(n)})
		hi := min(n, lo+batchRows)
		part, err := r.moments(ctx, x.Slice(lo, hi))
		if err != nil {
			return all, err
		}
		rowsOf(all.Mean, lo, hi).CopyFrom(part.Mean)
		all.Variance, all.Noise = append(all.Variance, part.Variance...), append(all.Noise, part.Noise...)
	}
	return all, nil
}

// A reader is the working memory for reading a map, a row for each point.
type reader struct {
	*Map
	worker      *linalg.Worker
	eval        *cov.Evaluator
	u, du, mean linalg.Matrix // du is Du
}

func (m *Map) reader(points int) *reader {
	w := linalg.NewWorker(0)
	r := &reader{
		Map: m, worker: w, eval: m.cov.Evaluator(w, m.basis),
		u: linalg.New(points, m.basis.Len()), mean: linalg.New(points, m.weights.Cols),
	}
	r.du = r.u
	if m.variational() {
		r.du = r.u.Clone()
	}
	r.eval.Set(m.theta)
	return r
}

// moments returns those at x. They hold until the next call.
func (r *reader) moments(ctx context.Context, x cov.Points) (Moments, error) {
	n, w := x.Len(), r.worker
	u := rowsOf(r.u, 0, n)
	du := rowsOf(r.du, 0, n)
	out := Moments{Mean: rowsOf(r.mean, 0, n)}
	err := firstError(
		r.eval.Cross(ctx, x, u),
		w.SolveRight(ctx, linalg.Trans, r.factor, u),
		w.Mul(ctx, 1, linalg.NoTrans, u, linalg.NoTrans, r.weights, 0, out.Mean),
	)
	if r.variational() {
		err = firstError(err, w.Mul(ctx, 1, linalg.NoTrans, u, linalg.NoTrans, r.explained, 0, du))
	}
	out.Variance, out.Noise = variances(r.cov, r.theta, x)
	for i := range n {
		out.Variance[i] = max(0, out.Variance[i]-simd.Dot(u.Row(i), du.Row(i)))
		out.Noise[i] += r.jitter
	}
	return out, err
}

// slopes follows moments. Given the derivatives of something with respect to each
// point's means and total variance, it writes those with respect to the point to dx.
func (r *reader) slopes(ctx context.Context, x cov.Points, dMean linalg.Matrix, dVariance []float64, dx linalg.Matrix) error {
	dk, unneeded := rowsOf(r.du, 0, x.Len()), make([]float64, len(r.theta))
	for i, slope := range dVariance {
		simd.Affine(dk.Row(i), -2*slope, dk.Row(i), 0)
	}
	err := firstError(
		r.worker.Mul(ctx, 1, linalg.NoTrans, dMean, linalg.Trans, r.weights, 1, dk),
		r.worker.SolveRight(ctx, linalg.NoTrans, r.factor, dk),
		r.eval.ContractCross(ctx, x, dk, unneeded, dx),
		contractDiagonal(ctx, r.cov, r.theta, x, dVariance, unneeded, dx),
	)
	for k, noise := range noiseSlopes(r.cov, r.theta, x) {
		for i, slope := range noise {
			dx.Row(i)[k] += dVariance[i] * slope
		}
	}
	return err
}
