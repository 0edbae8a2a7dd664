package vecchia

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// The log evidence changes as −½ (log|Q⁻¹| + rᵀQr + Σₖ cₖᵀQcₖ) does with r and the decorrelated
// basis c held still. In a block, with p = UᵀUv and h = K_N⁻¹v + p/2 for a vector v,
//
//	d log|Q⁻¹| = UᵀU : dK,  d(uᵀQv) = −(p_u h_vᵀ + h_u p_vᵀ) : dK.

// slopes are the derivatives of the log evidence, less uᵀQr if u is given. Any may be nil.
type slopes struct {
	u     []float64
	theta []float64
	// These two go together.
	known  []float64 // in each row's known variance
	pulled []float64 // Qu
}

// differentiate writes the slopes for a solution.
func (s *system) differentiate(ctx context.Context, fit *solution, want slopes) error {
	squared := append([][]float64{fit.residual}, fit.decorrelated(s.basis)...)
	var vectors [][]float64
	if want.known != nil {
		vectors = [][]float64{want.known, want.pulled}
	}
	return s.sweep(ctx, s.blocks, vectors, want.theta, func(ln *lane, _ int, out *share) error {
		w, err := ln.startWeights(ctx, want.theta != nil)
		if err != nil {
			return err
		}
		p, h := ln.vector(0), ln.vector(1)
		for k, v := range squared {
			ln.parts(p, h, v)
			w.add(0.5, p, h)
			if k == 0 && want.u != nil {
				pu, hu := out.byRow.Row(1), ln.vector(2)
				ln.parts(pu, hu, want.u)
				w.add(0.5, pu, h)
				w.add(0.5, hu, p)
			}
		}
		if want.known != nil {
			copy(out.byRow.Row(0), w.diagonal)
		}
		if want.theta == nil {
			return nil
		}
		w.lower.AddDiagonal(jitter * simd.Sum(w.diagonal) / float64(len(p))) // the jitter follows K
		return ln.window.Contract(ctx, w.lower, out.sums)
	})
}

// parts writes the p and the h of a vector.
func (ln *lane) parts(p, h, v []float64) {
	ln.whiten(h, v)
	ln.blend(p, h, 0, 1)
	ln.blend(h, h, 1, 0.5)
}

// weights are the symmetric W for which a block's slope is W : dK.
type weights struct {
	diagonal []float64
	lower    linalg.Matrix // empty if the diagonal is enough
}

// startWeights returns −½ UᵀU.
func (ln *lane) startWeights(ctx context.Context, whole bool) (w weights, err error) {
	u, err := ln.inverse(ctx)
	if err != nil {
		return w, err
	}
	w.diagonal = ln.vector(3)
	squareColumns(w.diagonal, u)
	simd.Affine(w.diagonal, -0.5, w.diagonal, 0)
	if !whole {
		return w, nil
	}
	w.lower = ln.weights.View(0, 0, u.Cols, u.Cols)
	return w, ln.worker.SymUpdate(ctx, -0.5, linalg.Trans, u, 0, w.lower)
}

// squareColumns writes the diagonal of UᵀU.
func squareColumns(dst []float64, u linalg.Matrix) {
	clear(dst)
	for i := range u.Rows {
		simd.MulAdd(dst, u.Row(i), u.Row(i))
	}
}

// add adds c (abᵀ + baᵀ).
func (w weights) add(c float64, a, b []float64) {
	for i := range w.diagonal {
		w.diagonal[i] += 2 * c * a[i] * b[i]
	}
	for i := range w.lower.Rows {
		row := w.lower.Row(i)[:i+1]
		simd.Axpy(row, c*a[i], b)
		simd.Axpy(row, c*b[i], a)
	}
}

// curvature adds weight times a guess at minus the Hessian to the lower triangle of h. With
// v = K_N⁻¹r + UᵀUr/√2, the products of the vectors U (∂K/∂θ) v have a block's Fisher information
// for their mean. The first blocks, which know the long lengths, all count, and a sample stands for the rest.
func (s *system) curvature(ctx context.Context, fit *solution, weight float64, h linalg.Matrix) error {
	const first, sampled = 64, 256
	blocks := list.First(s.blocks, first)
	rest := s.blocks[len(blocks):]
	sample := list.Map(list.Even(len(rest), sampled), func(k int) block { return rest[k] })
	blocks = append(blocks[:len(blocks):len(blocks)], sample...)
	n := s.params
	if n == 0 {
		return nil
	}
	total := linalg.FromSlice(n, n, make([]float64, n*n))
	err := s.sweep(ctx, blocks, nil, total.Data, func(ln *lane, k int, out *share) error {
		v, pulls := ln.vector(0), linalg.New(len(ln.rows), n)
		ln.whiten(v, fit.residual)
		ln.blend(v, v, 1, 1/math.Sqrt2)
		if err := ln.window.Apply(ctx, v, pulls); err != nil {
			return err
		}
		if err := ln.worker.SolveLeft(ctx, linalg.NoTrans, ln.l, pulls); err != nil {
			return err
		}
		count := 1.0
		if k >= first {
			count = float64(len(rest)) / float64(len(sample))
		}
		members := pulls.View(ln.neighbours(), 0, ln.members, n)
		return ln.worker.SymUpdate(ctx, count, linalg.Trans, members, 0, linalg.FromSlice(n, n, out.sums))
	})
	for i := range n {
		simd.Axpy(h.Row(i)[:i+1], weight, total.Row(i))
	}
	return err
}
