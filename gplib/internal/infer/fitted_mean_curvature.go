package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

type (
	curved interface {
		Curvature(ctx context.Context, weight float64, h linalg.Matrix) error
	}
	// A meanCurver adds weight times Jᵀ K⁻¹ J to the lower triangle of h.
	meanCurver interface {
		MeanCurvature(jacobian [][]float64, weight float64, h linalg.Matrix)
	}
	// A divider replaces v by K⁻¹v with the factor of its last evidence, if it has one.
	divider interface{ Divide(v []float64) (ok bool) }
)

// Curvature adds the engine's own to the lower triangle of h, and for the mean the information
// Jᵀ K⁻¹ J. Under Gaussian noise the expected curvature between the two is 0.
func (o *meanObjective) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	mean := o.problem.Mean
	own := linalg.New(mean.First, mean.First)
	if e, ok := o.last.(curved); !ok {
		own.AddDiagonal(weight)
	} else if mean.First > 0 {
		if err := e.Curvature(ctx, weight, own); err != nil {
			return err
		}
	}
	for i := range own.Rows {
		simd.Axpy(h.Row(i)[:i+1], 1, own.Row(i))
	}
	jacobian := mean.Formula.Jacobian(o.problem.Rows.X, mean.Psi(o.theta))
	if e, ok := o.last.(meanCurver); ok {
		e.MeanCurvature(jacobian, weight, h.View(mean.First, mean.First, len(jacobian), len(jacobian)))
		return nil
	}
	free := list.Where(len(mean.Params), func(k int) bool { return !mean.Params[k].Fixed })
	for place, k := range free {
		row := h.Row(mean.First + k)[mean.First:]
		pull, err := o.pull(ctx, k, jacobian[k])
		if err != nil {
			return err
		}
		if pull == nil { // each row tells a unit's worth
			row[k] += weight * float64(len(jacobian[k])) / (mean.Params[k].Unit * mean.Params[k].Unit)
			continue
		}
		for _, j := range free[:place+1] {
			row[j] += weight * simd.Dot(jacobian[j], pull)
		}
	}
	return nil
}

// pull returns K⁻¹ times the Jacobian's column k, or nil if the engine cannot tell. Without a
// factor, it is the change in the residuals as the mean moves along that column.
func (o *meanObjective) pull(ctx context.Context, k int, column []float64) ([]float64, error) {
	const step = 1e-3 // of a unit
	pull := slices.Clone(column)
	if e, ok := o.last.(divider); ok && e.Divide(pull) {
		return pull, nil
	}
	if _, ok := o.last.(residualer); !ok {
		return nil, nil
	}
	p, err := o.problem.at(o.theta)
	if err != nil {
		return nil, err
	}
	size := step * p.Mean.Params[k].Unit
	floats.AddScaled(p.offset, size, column)
	moved := o.objectiveOf(o.kind.New(p, o.inducing))
	value, err := moved.Evidence(ctx, o.theta[:p.Mean.First])
	if err != nil || math.IsInf(value, -1) {
		return nil, err
	}
	after := make([]float64, len(pull))
	moved.(residualer).Residuals(after)
	o.Residuals(pull)
	simd.Axpby(pull, 1/size, pull, -1/size, after)
	return pull, nil
}
