package infer

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A meanCurver is an engine whose objectives are all curvedInMean.
type meanCurver interface{ curvesMeans() }

type curvedInMean interface {
	Curvature(ctx context.Context, weight float64, h linalg.Matrix) error
	MeanCurvature(jacobian [][]float64, weight float64, h linalg.Matrix)
}

// A curvedMeanObjective lets a climb take Newton's steps. In expectation the
// evidence has no cross terms between the mean's parameters and the rest.
type curvedMeanObjective struct{ *meanObjective }

func (o curvedMeanObjective) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	mean, last := o.problem.Mean, o.last.(curvedInMean)
	first, n := mean.First, len(mean.Params)
	last.MeanCurvature(mean.Formula.Jacobian(o.problem.Rows.X, mean.Psi(o.theta)), weight, h.View(first, first, n, n))
	return last.Curvature(ctx, weight, h.View(0, 0, first, first))
}
