package model

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A level whose counts are all 0, or a column that parts the classes, bounds a coefficient on
// one side only. The prior then decides its size, and a normal about the mode is far from its posterior.

// unlessSeparated returns the fit, with a warning if its rows are separated. Where the method
// was chosen for a regression's sake, it then fits again by the likelihood's usual one.
func (f *Fit) unlessSeparated(ctx context.Context, on task.Cluster) (*Fit, error) {
	const openSD = 4 // of a log or a logit
	if f.Mean.Formula == nil || f.Mean.Trend == nil || f.Likelihood.Link.Identity() || f.Functions() > 1 || f.separated {
		return f, nil
	}
	trend, err := f.Posterior.Marginals(ctx, linalg.NewWorker(0), cov.Target{Cov: f.Cov.TrendPart(), X: f.Rows.X})
	if err != nil {
		return nil, err
	}
	row := floats.MaxIdx(trend.Variance)
	whole, err := f.Posterior.Marginals(ctx, linalg.NewWorker(0), cov.Target{Cov: f.Cov, X: f.Rows.X.Slice(row, row+1)})
	if err != nil {
		return nil, err
	}
	if min(trend.Variance[row], whole.Variance[0]) < openSD*openSD {
		return f, nil
	}
	reads := f.Mean.Formula.Columns()
	var found Findings
	found.Warn("the rows bound the mean on one side only at %s, as where every count is 0 or every class the same (separation), "+
		"so the size of some coefficients is the prior's; merge levels, or make the factor a random effect with iid",
		obs.PointText(cov.Pick(f.Cov.Columns, reads), cov.Pick(f.Rows.X, reads), row))
	again := *f.Problem
	again.separated = true
	usual, err := again.Method()
	if err != nil || f.Spec.Method != infer.Auto || usual.Name == f.Solver.Method || f.Solver.Inducing != nil {
		return f.With(found), err
	}
	refitted, err := again.Fit(ctx, on)
	if err != nil {
		return nil, err
	}
	return refitted.With(found), nil
}
