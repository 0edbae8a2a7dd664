package grouped

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// An inverse is the little of K⁻¹ that gradients and left-out rows need.
type inverse struct {
	diagonal []float64
	timesF   []float64     // K⁻¹F = R⁻¹FΣ, where F may not be 0. Σ = A⁻¹ is the weights' covariance
	shared   linalg.Matrix // Σ for the shared weights
	block    []float64     // scratch, for one block of K⁻¹
	spread   []float64     // and for ΣFᵀR⁻¹ there
}

func (l *Layout) newInverse(shared linalg.Matrix) *inverse {
	v := &inverse{diagonal: l.vector(), timesF: make([]float64, len(l.weight)), shared: shared}
	if l.dense() {
		v.block = make([]float64, l.mostRows*l.mostRows)
		v.spread = make([]float64, l.mostWeights*l.mostRows)
	}
	return v
}

// renew returns v, or an inverse if that is nil, ready for invert.
func (s *system) renew(ctx context.Context, v *inverse) (*inverse, error) {
	if v == nil {
		v = s.newInverse(linalg.New(s.Shared, s.Shared))
	}
	return v, s.sharedCovariance(ctx, v.shared)
}

// sharedCovariance sets sigma to Σ for the shared weights.
func (s *system) sharedCovariance(ctx context.Context, sigma linalg.Matrix) error {
	if s.Shared == 0 {
		return nil
	}
	sigma.CopyFrom(s.root)
	err := s.worker.InvertCholesky(ctx, sigma)
	sigma.MirrorLower()
	if s.knots == nil || err != nil {
		return err
	}
	return s.knots.sandwich(ctx, s.worker, linalg.NoTrans, s.knots.t, sigma, sigma)
}

// invert fills in the rest of v from its shared part. Unless visit is nil, it gets
// the lower triangle of each dense block of K⁻¹, and may change it.
func (s *system) invert(ctx context.Context, v *inverse, visit func(k int, block linalg.Matrix) error) error {
	for k := range s.blocks {
		b := &s.blocks[k]
		sigma := s.blockCovariance(b, v.shared)
		if s.roots == nil {
			s.invertDiagonal(b, sigma, v)
			continue
		}
		block, err := s.invertDense(ctx, k, sigma, v)
		if err == nil && visit != nil {
			err = visit(k, block)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// blockCovariance returns Σ for a block's weights, in scratch space: Σ₁₂ = −BΣ₂₂ and Σ₁₁ = A₁₁⁻¹ − Σ₁₂Bᵀ.
func (s *system) blockCovariance(b *block, shared linalg.Matrix) linalg.Matrix {
	sigma := linalg.FromSlice(len(b.weights), len(b.weights), s.square)
	for i, k := range b.shared() {
		from, to := shared.Row(int(k)), sigma.Row(b.own + i)[b.own:]
		for j, other := range b.shared() {
			to[j] = from[other]
		}
	}
	rows := s.eliminated(b)
	for i := range b.own {
		row := sigma.Row(i)
		for j := b.own; j < len(row); j++ {
			row[j] = -linalg.Dot(rows.Row(i)[b.own:], sigma.Row(j)[b.own:])
			sigma.Set(j, i, row[j])
		}
		for j := range b.own {
			row[j] = rows.At(i, j) - linalg.Dot(row[b.own:], rows.Row(j)[b.own:])
		}
	}
	return sigma
}

func (s *system) invertDiagonal(b *block, sigma linalg.Matrix, v *inverse) {
	for i := b.lo; i < b.hi; i++ {
		f, slots := s.at(i)
		left := 1.0
		for m, slot := range slots {
			row, sum := sigma.Data[int(slot)*sigma.Stride:], 0.0
			for j, other := range slots {
				sum += row[other] * f[j]
			}
			sum *= s.precision[i]
			v.timesF[i*s.functions+m] = sum
			left -= sum * f[m]
		}
		v.diagonal[i] = left * s.precision[i]
	}
}

// invertDense returns block k of K⁻¹ = R⁻¹ − R⁻¹FΣFᵀR⁻¹.
func (s *system) invertDense(ctx context.Context, k int, sigma linalg.Matrix, v *inverse) (linalg.Matrix, error) {
	b, root := &s.blocks[k], s.roots[k]
	divided := s.transposed(b)
	for m := range divided.Rows {
		linalg.SolveVec(linalg.NoTrans, root, divided.Row(m))
		linalg.SolveVec(linalg.Trans, root, divided.Row(m))
	}
	spread := linalg.FromSlice(divided.Rows, divided.Cols, v.spread)
	linalg.MulSmall(spread, sigma, divided)
	block := linalg.FromSlice(root.Rows, root.Rows, v.block)
	block.CopyFrom(root)
	err := s.worker.InvertCholesky(ctx, block)
	for i := range block.Rows {
		for m := range divided.Rows {
			linalg.Axpy(block.Row(i)[:i+1], -divided.At(m, i), spread.Row(m))
		}
		v.diagonal[b.lo+i] = block.At(i, i)
		_, slots := s.at(b.lo + i)
		for m, slot := range slots {
			v.timesF[(b.lo+i)*s.functions+m] = spread.At(int(slot), i)
		}
	}
	return block, err
}
