package sparse

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// minExcess keeps I − A⁻¹ positive definite where an inducing point says nothing about the rows.
const minExcess = 1e-9

// Gradient writes the gradient of the bound F at the theta of the last Evidence,
// in a second pass over the rows. With β = L⁻ᵀγ, α = Λ⁻¹(y − Vγ), and S = c I − A⁻¹,
//
//	∂F/∂K(X, Z) = α βᵀ + Λ⁻¹ V S L⁻¹
//	∂F/∂K(Z, Z) = −½ β βᵀ + ½ L⁻ᵀ (I + S − c A) L⁻¹
//	∂F/∂Kᵢᵢ     = −c / 2Λᵢ
//	∂F/∂Λᵢ      = ½ (αᵢ² − 1/Λᵢ + (c Kᵢᵢ − Vᵢ S Vᵢᵀ)/Λᵢ²).
//
// Here c weighs the trace term. It is 1 but for a tiny excess, which lets S be
// factorised. Gradient uses up A and its factor.
func (e *Engine) Gradient(ctx context.Context, grad []float64) error {
	w, m := e.worker, e.l.Rows
	inverse := e.la
	if err := w.InvertCholesky(ctx, inverse); err != nil {
		return err
	}
	inverse.MirrorLower()
	folded, c, err := e.fold(ctx, inverse)
	if err != nil {
		return err
	}
	e.a.MirrorLower()
	for i := range m {
		simd.Axpby(e.a.Row(i), -c/2, e.a.Row(i), -0.5, inverse.Row(i))
		simd.Axpy(e.a.Row(i), -e.gamma[i]/2, e.gamma)
	}
	e.a.AddDiagonal((1 + c) / 2)
	if err := w.SolveRight(ctx, linalg.NoTrans, e.l, e.a); err != nil {
		return err
	}
	if err := w.SolveLeft(ctx, linalg.Trans, e.l, e.a); err != nil {
		return err
	}
	e.a.AddDiagonal(e.jitter * e.a.Trace() / float64(m))
	if err := e.eval.ContractCross(ctx, e.z, e.a, grad, linalg.Matrix{}); err != nil {
		return err
	}
	beta := slices.Clone(e.gamma)
	linalg.SolveVec(linalg.Trans, e.l, beta)
	work := func(l *lane, b block) error { return l.contract(ctx, b, folded, c, beta) }
	gather := func(l *lane) { simd.Axpy(grad, 1, l.grad) }
	return e.stream(ctx, work, gather)
}

// Residuals writes α, which is the derivative of the last Evidence in the prior mean at each row.
func (e *Engine) Residuals(r []float64) {
	beta := slices.Clone(e.gamma)
	linalg.SolveVec(linalg.Trans, e.l, beta)
	ctx := context.Background()
	work := func(l *lane, b block) error {
		k, alpha := top(l.v, len(b.y)), r[b.first:][:len(b.y)]
		err := l.eval.Cross(ctx, b.x, k)
		linalg.MulVec(linalg.NoTrans, k, beta, alpha)
		for i, noise := range b.noise {
			alpha[i] = (b.y[i] - alpha[i]) / noise
		}
		return err
	}
	_ = e.stream(ctx, work, func(*lane) {}) // only a context can make it fail
}

// fold returns c, and the lower triangular C with C⁻ᵀC⁻¹ = L⁻ᵀS L⁻¹. Forming that
// product itself would square the condition number. S = UᵀU for a lower triangular
// U, by a Cholesky factorisation from the last row up, and then C = L U⁻¹.
func (e *Engine) fold(ctx context.Context, inverse linalg.Matrix) (folded linalg.Matrix, c float64, err error) {
	m := e.l.Rows
	folded, u := linalg.New(m, m), linalg.New(m, m)
	for excess := minExcess; ; excess *= 100 {
		for i := range m {
			simd.Affine(folded.Row(i), -1, inverse.Row(m-1-i), 0)
			slices.Reverse(folded.Row(i))
		}
		c = 1 + excess
		folded.AddDiagonal(c)
		failure := e.worker.Cholesky(ctx, folded)
		if failure == nil || ctx.Err() != nil || excess > 1 {
			break
		}
	}
	for i := range m {
		for j := range i + 1 {
			u.Set(i, j, folded.At(m-1-j, m-1-i))
		}
	}
	folded.Zero()
	for i := range m {
		copy(folded.Row(i), e.l.Row(i)[:i+1])
	}
	return folded, c, e.worker.SolveRight(ctx, linalg.NoTrans, u, folded)
}

// contract sets the lane's gradient to the share of one block.
func (l *lane) contract(ctx context.Context, b block, folded linalg.Matrix, c float64, beta []float64) error {
	n := len(b.y)
	w := top(l.v, n)
	alpha := make([]float64, n)
	ofPrior, ofNoise := make([]float64, n), make([]float64, n)
	if err := l.eval.Cross(ctx, b.x, w); err != nil {
		return err
	}
	linalg.MulVec(linalg.NoTrans, w, beta, alpha)
	if err := l.worker.SolveRight(ctx, linalg.Trans, folded, w); err != nil {
		return err
	}
	for i, noise := range b.noise {
		alpha[i] = (b.y[i] - alpha[i]) / noise
		ofPrior[i] = -c / 2 / noise
		ofNoise[i] = (alpha[i]*alpha[i] - 1/noise + (c*b.prior[i]-simd.Dot(w.Row(i), w.Row(i)))/(noise*noise)) / 2
		if b.floored[i] {
			ofPrior[i] += b.floor * ofNoise[i]
			ofNoise[i] = 0
		}
	}
	if err := l.worker.SolveRight(ctx, linalg.NoTrans, folded, w); err != nil {
		return err
	}
	for i, noise := range b.noise {
		simd.Axpby(w.Row(i), 1/noise, w.Row(i), alpha[i], beta)
	}
	err := l.eval.ContractCross(ctx, b.x, w, l.grad, linalg.Matrix{})
	b.eval.ContractVariances(ofPrior, ofNoise, l.grad)
	return err
}
