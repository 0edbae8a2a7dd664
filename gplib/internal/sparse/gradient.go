package sparse

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Gradient writes the gradient of the bound F at the theta of the last Evidence,
// in a second pass over the rows. With β = L⁻ᵀγ and α = Λ⁻¹(y − Vγ),
//
//	∂F/∂K(X, Z) = α βᵀ + Λ⁻¹ V (I − A⁻¹) L⁻¹
//	∂F/∂K(Z, Z) = −½ β βᵀ + ½ L⁻ᵀ (2I − A − A⁻¹) L⁻¹
//	∂F/∂Kᵢᵢ     = −1 / 2Λᵢ
//	∂F/∂Λᵢ      = ½ (αᵢ² − 1/Λᵢ + (Kᵢᵢ − Vᵢ (I − A⁻¹) Vᵢᵀ)/Λᵢ²).
//
// It uses up A and its factor.
func (e *Engine) Gradient(ctx context.Context, grad []float64) error {
	w, m := e.worker, e.l.Rows
	beta := slices.Clone(e.gamma)
	linalg.SolveVec(linalg.Trans, e.l, beta)
	g := e.la
	if err := w.InvertCholesky(ctx, g); err != nil {
		return err
	}
	g.MirrorLower()
	e.a.MirrorLower()
	for i := range m {
		simd.Axpby(e.a.Row(i), -0.5, e.a.Row(i), -0.5, g.Row(i))
		simd.Axpy(e.a.Row(i), -e.gamma[i]/2, e.gamma)
		simd.Affine(g.Row(i), -1, g.Row(i), 0)
	}
	addDiagonal(e.a, 1)
	addDiagonal(g, 1)
	if err := cmp.Or(w.SolveRight(ctx, linalg.NoTrans, e.l, g), w.SolveRight(ctx, linalg.NoTrans, e.l, e.a), w.SolveLeft(ctx, linalg.Trans, e.l, e.a)); err != nil {
		return err
	}
	addDiagonal(e.a, e.jitter*trace(e.a)/float64(m))
	if err := e.eval.ContractCross(ctx, e.z, e.a, grad, linalg.Matrix{}); err != nil {
		return err
	}
	return e.stream(ctx, func(l *lane, b block) error { return e.contract(ctx, l, b, g, beta) }, func(l *lane) { simd.Axpy(grad, 1, l.grad) })
}

// contract sets the lane's gradient to the share of one block, given G = (I − A⁻¹) L⁻¹.
func (e *Engine) contract(ctx context.Context, l *lane, b block, g linalg.Matrix, beta []float64) error {
	// Folding V's solve into G would square the condition number.
	v, err := l.project(ctx, b, e.l, true)
	weights := top(l.w, v.Rows)
	if err := cmp.Or(err, l.worker.Mul(ctx, 1, linalg.NoTrans, v, linalg.NoTrans, g, 0, weights)); err != nil {
		return err
	}
	ofPrior, ofNoise := make([]float64, v.Rows), make([]float64, v.Rows)
	for i, noise := range b.noise {
		row := weights.Row(i)
		alpha := (b.y[i] - simd.Dot(v.Row(i), e.gamma)) / noise
		ofPrior[i] = -0.5 / noise
		ofNoise[i] = (alpha*alpha - 1/noise + (b.prior[i]-simd.Dot(row, l.k.Row(i)))/(noise*noise)) / 2
		if b.floored[i] {
			ofPrior[i], ofNoise[i] = ofPrior[i]+minNoise*ofNoise[i], 0
		}
		simd.Axpby(row, 1/noise, row, alpha, beta)
	}
	err = l.eval.ContractCross(ctx, b.x, weights, l.grad, linalg.Matrix{})
	b.eval.ContractVariances(ofPrior, ofNoise, l.grad)
	return err
}
