package latent

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A block is one latent function under its sites. It works with B = I + S K S,
// S = diag(√τ), whose eigenvalues are at least 1 however singular K or small τ is
// (Rasmussen and Williams 2006, section 3.4.3).
type block struct {
	eval *cov.Evaluator
	k    linalg.Matrix // blocks with one covariance share it
	l    linalg.Matrix // the factor of B
	e    linalg.Matrix // E = S B⁻¹ S = (K + S⁻²)⁻¹, once inverted
	s    []float64
	work []float64
}

func (b *block) factor(ctx context.Context, w *linalg.Worker, tau []float64) error {
	simd.Sqrt(b.s, tau)
	for i, s := range b.s {
		row := b.l.Row(i)[:i+1]
		simd.Mul(row, b.k.Row(i), b.s)
		simd.Affine(row, s, row, 0)
		row[i]++
	}
	return w.Cholesky(ctx, b.l)
}

func (b *block) invert(ctx context.Context, w *linalg.Worker) error {
	for i := range b.s {
		copy(b.e.Row(i), b.l.Row(i)[:i+1])
	}
	err := w.InvertCholesky(ctx, b.e)
	for i, s := range b.s {
		row := b.e.Row(i)[:i+1]
		simd.Mul(row, row, b.s)
		simd.Affine(row, s, row, 0)
	}
	return err
}

// subtractE subtracts E v from dst. It solves with the factor: multiplying by the
// inverse would lose all the digits of K E v when the amplitude is large.
func (b *block) subtractE(dst, v []float64) {
	simd.Mul(b.work, b.s, v)
	linalg.SolveVec(linalg.NoTrans, b.l, b.work)
	linalg.SolveVec(linalg.Trans, b.l, b.work)
	simd.Mul(b.work, b.s, b.work)
	simd.Axpy(dst, -1, b.work)
}

// variances writes the diagonal of (K⁻¹ + S²)⁻¹, which is (1 − B⁻¹ᵢᵢ)/τᵢ, after invert.
// Where τᵢ is tiny that difference has no digits, so it is taken from B⁻¹L = L⁻ᵀ:
//
//	1 − B⁻¹ᵢᵢ = (Lᵢᵢ² − 1)/Lᵢᵢ² + Σₖ₌ᵢ₊₁ B⁻¹ₖᵢ Lₖᵢ/Lᵢᵢ,  each term of which has a factor τᵢ.
func (b *block) variances(v []float64) {
	clear(v)
	for k, s := range b.s {
		simd.Affine(b.work[:k], 1/s, b.e.Row(k), 0)
		simd.MulAdd(v[:k], b.work, b.l.Row(k))
	}
	for i, s := range b.s {
		row, tau := b.l.Row(i), s*s
		if kept := b.e.At(i, i) / tau; kept < 0.9 {
			v[i] = (1 - kept) / tau
		} else {
			v[i] = (b.k.At(i, i)-simd.Dot(row[:i], row)/tau)/(row[i]*row[i]) + v[i]/(s*tau*row[i])
		}
		v[i] = max(v[i], 1e-16*b.k.At(i, i), minPrecision)
	}
}

// scaleColumns multiplies m by S from the right.
func (b *block) scaleColumns(m linalg.Matrix) {
	for i := range m.Rows {
		simd.Mul(m.Row(i), m.Row(i), b.s)
	}
}
