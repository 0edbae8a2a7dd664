package latent

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Gradient writes the derivative of the last Evidence, in one more pass. The bound F
// is stationary in q. With g and −W/2 a row's slopes in its mean and covariance,
//
//	V̄ = ∂F/∂V = g μᵀ − W V Σ + diag(W) V,  ∂F/∂K(X, Z) = V̄ L⁻¹,
//	∂F/∂K(Z, Z) = −½ L⁻ᵀ V̄ᵀV L⁻¹,           ∂F/∂Kᵢᵢ = −½ diag(W).
func (s *Sparse) Gradient(ctx context.Context, grad []float64) error {
	clear(grad)
	w, m, part := s.worker, s.z.Len(), make([]float64, len(grad))
	bars, diagonal := linalg.New(s.work.Rows, m), linalg.New(s.work.Rows, s.work.Rows)
	var inner []linalg.Matrix // V̄ᵀV
	for range s.covs {
		inner = append(inner, linalg.New(m, m))
	}
	neighbours := s.neighbours(s.theta, likelihood.LogStep)
	pulls := make([]float64, s.size)
	for lo := 0; lo < len(s.Y); lo += blockRows {
		if _, err := s.visit(ctx, lo, s.anderson.target); err != nil {
			return err
		}
		s.addLikelihoodSlopes(lo, neighbours, grad)
		for i := range s.rows {
			simd.Axpy(pulls, 1, s.slopes.Row(i))
			if s.meanSlopes != nil {
				s.meanSlopes[lo+i] = s.slopes.At(i, 0)
			}
		}
		x := s.X.Slice(lo, lo+s.rows)
		bar := bars.View(0, 0, s.rows, m)
		diagonal := diagonal.View(0, 0, s.rows, s.rows)
		for k, c := range s.covs {
			bar.Zero()
			diagonal.Zero()
			for f := k; f < s.size; f += len(s.covs) {
				if err := s.addSlopes(ctx, lo, f, bar, diagonal); err != nil {
					return err
				}
			}
			if err := w.Mul(ctx, 1, linalg.Trans, bar, linalg.NoTrans, s.projection(k), 1, inner[k]); err != nil {
				return err
			}
			if err := w.SolveRight(ctx, linalg.NoTrans, s.l[k], bar); err != nil {
				return err
			}
			if err := s.evaluator(w, c, s.z).ContractCross(ctx, x, bar, part, linalg.Matrix{}); err != nil {
				return err
			}
			simd.Axpy(grad, 1, part)
			if err := s.evaluator(w, c, x).Contract(ctx, diagonal, part); err != nil {
				return err
			}
			simd.Axpy(grad, 1, part)
		}
	}
	for k, t := range inner {
		t.MirrorLower()
		if err := w.SolveLeft(ctx, linalg.Trans, s.l[k], t); err != nil {
			return err
		}
		if err := w.SolveRight(ctx, linalg.NoTrans, s.l[k], t); err != nil {
			return err
		}
		t.AddDiagonal(jitter * t.Trace() / float64(m))
		if err := s.evaluator(w, s.covs[k], s.z).ContractCross(ctx, s.z, t, part, linalg.Matrix{}); err != nil {
			return err
		}
		simd.Axpy(grad, -0.5, part)
	}
	return s.Shares.AddGradient(ctx, s.theta, pulls, grad)
}

// RecordMeanSlopes is as for [Engine].
func (s *Sparse) RecordMeanSlopes(slopes []float64) { s.meanSlopes = slopes }

// addSlopes adds function c's share of V̄ to bar, and of ∂F/∂Kᵢᵢ to diagonal.
func (s *Sparse) addSlopes(ctx context.Context, lo, c int, bar, diagonal linalg.Matrix) error {
	m, weighted := s.z.Len(), s.work.View(0, 0, s.rows, s.work.Cols)
	unit, column := make([]float64, s.size), make([]float64, s.size)
	unit[c] = 1
	for i := range s.rows {
		tau, _ := s.row(s.anderson.target, lo+i)
		clear(column)
		addPull(column, tau, unit)
		for d, w := range column {
			simd.Affine(weighted.Row(i)[d*m:(d+1)*m], w, s.projection(d).Row(i), 0)
		}
		simd.Axpy(bar.Row(i), s.slopes.At(i, c), s.inducing.mean[c*m:])
		simd.Axpy(bar.Row(i), column[c], s.projection(c).Row(i))
		diagonal.Row(i)[i] -= column[c] / 2
	}
	return s.worker.Mul(ctx, -1, linalg.NoTrans, weighted, linalg.NoTrans, s.covariance.View(0, c*m, len(s.inducing.mean), m), 1, bar)
}
