package grouped

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// curvature adds weight times the average information ½ αᵀ ∂ᵢK K⁻¹ ∂ⱼK α to the lower triangle of h.
func (s *system) curvature(ctx context.Context, fit *solution, weight float64, h linalg.Matrix) error {
	pulls, err := s.pulls(ctx, fit)
	if err != nil {
		return err
	}
	pull, solved := s.vector(), s.newSolution()
	products := make([]float64, pulls.Cols)
	for p := range pulls.Cols {
		for i := range pull {
			pull[i] = pulls.Data[i*pulls.Stride+p]
		}
		if !slices.ContainsFunc(pull, func(v float64) bool { return v != 0 }) {
			continue
		}
		s.solve(pull, solved)
		clear(products)
		for i, a := range solved.alpha {
			linalg.Axpy(products[:p+1], a, pulls.Data[i*pulls.Stride:])
		}
		simd.Axpy(h.Row(p)[:p+1], weight/2, products[:p+1])
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// pulls returns (∂K/∂θₚ) α in column p.
func (s *system) pulls(ctx context.Context, fit *solution) (linalg.Matrix, error) {
	pulls := linalg.New(len(fit.alpha), len(s.cov.Params))
	for k, e := range s.evaluators {
		b := &s.blocks[k]
		if err := e.Apply(ctx, fit.alpha[b.lo:b.hi], pulls.View(b.lo, 0, b.hi-b.lo, pulls.Cols)); err != nil {
			return pulls, err
		}
	}
	for m := range s.basis {
		s.addBasisPulls(m, fit, pulls)
	}
	for m := range s.white {
		mode := &s.white[m]
		for i, a := range fit.alpha {
			if !s.floored(i) {
				addLevelSlopes(mode, a*s.contractEnvelope(mode, i, a, pulls.Row(i)), pulls.Row(i))
			}
		}
	}
	if s.knots != nil {
		return pulls, s.addKnotPulls(ctx, fit, pulls)
	}
	return pulls, nil
}

// addBasisPulls adds ∂F Fᵀα + F ∂Fᵀα for one function.
func (s *system) addBasisPulls(m int, fit *solution, pulls linalg.Matrix) {
	mode := &s.basis[m]
	sd := math.Sqrt(mode.Level())
	if sd == 0 {
		return
	}
	for _, slope := range mode.Slopes {
		share := real(slope.Coef[0]) / mode.Level()
		for i := range pulls.Rows {
			at := i*s.functions + m
			pulls.Data[i*pulls.Stride+slope.Param] += share * s.f[at] * fit.weights[s.weight[at]]
		}
	}
	if !mode.Fitted() {
		return
	}
	moved := linalg.New(s.factors[m].count, pulls.Cols) // ∂Fᵀα, by level
	for i, a := range fit.alpha {
		k := int(s.weight[i*s.functions+m])
		mode.ContractEnvelopes(s.sorted, i, sd*fit.weights[k], 0, pulls.Row(i))
		mode.ContractEnvelopes(s.sorted, i, sd*a, 0, moved.Row(k-s.first[m]))
	}
	for i := range pulls.Rows {
		at := i*s.functions + m
		linalg.Axpy(pulls.Row(i), s.f[at], moved.Row(int(s.weight[at])-s.first[m]))
	}
}

// MeanCurvature adds weight times JᵀK⁻¹J to the lower triangle of h, given the columns of the prior mean's
// Jacobian in the user's order. That is minus the Hessian in the mean's parameters, as Gauss and Newton take it.
func (s *system) MeanCurvature(jacobian [][]float64, weight float64, h linalg.Matrix) {
	jacobian = list.Map(jacobian, s.inward)
	solved := s.newSolution()
	for k, column := range jacobian {
		s.solve(column, solved)
		for j, other := range jacobian[:k+1] {
			h.Row(k)[j] += weight * simd.Dot(solved.alpha, other)
		}
	}
}
