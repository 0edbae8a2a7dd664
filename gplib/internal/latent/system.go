package latent

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// minPrecision is the least τ. It weighs nothing, and keeps divisions by τ finite.
const minPrecision = 1e-60

// A system is the Gaussian q(z) ∝ p(z) ∏ exp(−τz²/2). Under the softmax the flat
// prior of the shifts couples its blocks through one more n×n matrix, ΣE, so that
// C classes cost O(C n³).
type system struct {
	worker *linalg.Worker
	n      int
	blocks []block
	m      linalg.Matrix // the factor M of ΣE, if there are several blocks
	v      linalg.Matrix // scratch for E M⁻ᵀ
	shift  []float64

	logDet   float64 // of I + K diag(τ), with the shifts integrated out
	inverted bool
}

func newSystem(p Problem, w *linalg.Worker) system {
	n := len(p.Y)
	s := system{worker: w, n: n, blocks: make([]block, len(p.Covs))}
	for c, covariance := range p.Covs {
		b := &s.blocks[c]
		if c > 0 && p.shared() {
			*b = s.blocks[0]
		} else {
			b.eval, b.k, b.work = covariance.Evaluator(w, p.X), linalg.New(n, n), make([]float64, n)
		}
		b.l, b.e, b.s = linalg.New(n, n), linalg.New(n, n), make([]float64, n)
	}
	if p.coupled() {
		s.m, s.v, s.shift = linalg.New(n, n), linalg.New(n, n), make([]float64, n)
	}
	return s
}

// part returns block c's share of a vector.
func (s *system) part(v []float64, c int) []float64 { return v[c*s.n : (c+1)*s.n] }

// fill computes each K.
func (s *system) fill(ctx context.Context, theta []float64) error {
	for c, b := range s.blocks {
		if c > 0 && b.eval == s.blocks[0].eval {
			break
		}
		b.eval.Set(theta)
		if err := b.eval.Fill(ctx, b.k); err != nil {
			return err
		}
	}
	return nil
}

// factor takes the precisions of the sites.
func (s *system) factor(ctx context.Context, tau []float64) error {
	s.logDet, s.inverted = 0, false
	for c := range s.blocks {
		b := &s.blocks[c]
		if err := b.factor(ctx, s.worker, s.part(tau, c)); err != nil {
			return err
		}
		s.logDet += linalg.LogDet(b.l)
	}
	if len(s.blocks) == 1 {
		return nil
	}
	if err := s.invert(ctx); err != nil {
		return err
	}
	s.m.Zero()
	for _, b := range s.blocks {
		for i := range s.n {
			simd.Axpy(s.m.Row(i)[:i+1], 1, b.e.Row(i))
		}
	}
	if err := s.worker.Cholesky(ctx, s.m); err != nil {
		return err
	}
	s.logDet += linalg.LogDet(s.m) - float64(s.n)*math.Log(2*math.Pi)
	return nil
}

func (s *system) invert(ctx context.Context) error {
	for c := 0; c < len(s.blocks) && !s.inverted; c++ {
		if err := s.blocks[c].invert(ctx, s.worker); err != nil {
			return err
		}
	}
	s.inverted = true
	return nil
}

// solve writes z = Σ r, for the covariance Σ of q, and α = r − τz. In each block
// α = r − E(K r + t) and z = K α + t, where the shifts t make α sum to 0 over the classes.
func (s *system) solve(r, alpha, z []float64) {
	copy(alpha, r)
	for c := range s.blocks {
		b := &s.blocks[c]
		linalg.SymMulVec(b.k, s.part(r, c), s.part(z, c))
		b.subtractE(s.part(alpha, c), s.part(z, c))
	}
	clear(s.shift)
	// A second pass removes what rounding in ΣE left of the sum.
	for pass := 0; pass < 2 && s.shift != nil; pass++ {
		t := s.part(z, 0)
		clear(t)
		for c := range s.blocks {
			simd.Axpy(t, 1, s.part(alpha, c))
		}
		linalg.SolveVec(linalg.NoTrans, s.m, t)
		linalg.SolveVec(linalg.Trans, s.m, t)
		for c := range s.blocks {
			s.blocks[c].subtractE(s.part(alpha, c), t)
		}
		simd.Axpy(s.shift, 1, t)
	}
	for c, b := range s.blocks {
		linalg.SymMulVec(b.k, s.part(alpha, c), s.part(z, c))
		simd.Axpy(s.part(z, c)[:len(s.shift)], 1, s.shift)
	}
}

// couple sets v = E M⁻ᵀ for one block.
func (s *system) couple(ctx context.Context, b *block) error {
	s.v.CopyFrom(b.e)
	s.v.MirrorLower()
	return s.worker.SolveRight(ctx, linalg.Trans, s.m, s.v)
}

// variances writes the diagonal of Σ. The shifts add τ⁻¹E (ΣE)⁻¹ Eτ⁻¹ to each block's.
func (s *system) variances(ctx context.Context, variance []float64) error {
	if err := s.invert(ctx); err != nil {
		return err
	}
	for c := range s.blocks {
		b, v := &s.blocks[c], s.part(variance, c)
		if b.variances(v); len(s.blocks) == 1 {
			break
		}
		if err := s.couple(ctx, b); err != nil {
			return err
		}
		for i, root := range b.s {
			tau := root * root
			v[i] += simd.Dot(s.v.Row(i), s.v.Row(i)) / tau / tau
		}
	}
	return nil
}

// weights turns block c's E into the derivative of the evidence in its K,
// ½(ααᵀ + αuᵀ + uαᵀ − R) with R = E − E (ΣE)⁻¹ E, and returns it.
func (s *system) weights(ctx context.Context, c int, alpha, u []float64) (linalg.Matrix, error) {
	b := &s.blocks[c]
	if len(s.blocks) > 1 {
		if err := s.couple(ctx, b); err != nil {
			return b.e, err
		}
		if err := s.worker.SymUpdate(ctx, -1, linalg.NoTrans, s.v, 1, b.e); err != nil {
			return b.e, err
		}
	}
	alpha, u = s.part(alpha, c), s.part(u, c)
	for i := range s.n {
		row := b.e.Row(i)[:i+1]
		simd.Axpby(row, (alpha[i]+u[i])/2, alpha, -0.5, row)
		simd.Axpy(row, alpha[i]/2, u)
	}
	return b.e, nil
}

// information adds weight·½ PᵀRP to h, where P = (∂K/∂θ) α.
func (s *system) information(ctx context.Context, alpha []float64, weight float64, h linalg.Matrix) error {
	w, pulls, total := s.worker, linalg.New(s.n, h.Rows), linalg.New(s.n, h.Rows)
	for c, b := range s.blocks {
		if err := b.eval.Apply(ctx, s.part(alpha, c), pulls); err != nil {
			return err
		}
		for i, root := range b.s {
			simd.Affine(pulls.Row(i), root, pulls.Row(i), 0)
		}
		if err := w.SolveLeft(ctx, linalg.NoTrans, b.l, pulls); err != nil {
			return err
		}
		if err := w.SymUpdate(ctx, weight/2, linalg.Trans, pulls, 1, h); err != nil || len(s.blocks) == 1 {
			return err
		}
		if err := w.SolveLeft(ctx, linalg.Trans, b.l, pulls); err != nil {
			return err
		}
		for i, root := range b.s {
			simd.Axpy(total.Row(i), root, pulls.Row(i))
		}
	}
	if err := w.SolveLeft(ctx, linalg.NoTrans, s.m, total); err != nil {
		return err
	}
	return w.SymUpdate(ctx, -weight/2, linalg.Trans, total, 1, h)
}
