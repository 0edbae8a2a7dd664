// Package check looks for reasons to doubt a fit or a prediction, and for findings.
package check

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A check adds what it finds about a fit.
type check func(ctx context.Context, f *model.Fit, found *model.Findings) error

// checks run in the order in which their findings are shown.
var checks = []check{
	quick(loneClasses),
	quick(wildValues),
	quick(tooFewRows),
	quick(optimum),
	quick(unsuitedColumns),
	quick(places),
	quick(atBounds),
	quick(atLimits),
	quick(strayedCycles),
	quick(irrelevantColumns),
	quick(idleSummands),
	quick(weakRandomEffects),
	quick(roughSeasons),
	quick(classesAsNumbers),
	quick(transformLimits),
	poorNeighbours,
	bandBelowZero,
	collapse,
	overdispersion,
	correlatedResiduals,
}

func quick(look func(*model.Fit, *model.Findings)) check {
	return func(_ context.Context, f *model.Fit, found *model.Findings) error {
		look(f, found)
		return nil
	}
}

// clearSigmas is how many sds from chance a statistic must be to count.
const clearSigmas = 3.5

// Review returns a new fit with what the checks find.
func Review(ctx context.Context, f *model.Fit) (*model.Fit, error) {
	var found model.Findings
	if dist.Constant(f.Rows.Y) {
		if len(f.Free()) > 0 {
			found.Warn("%s is %g in every row, so the data cannot determine the hyperparameters", f.Spec.Output, f.Rows.Y[0])
		}
		return f.With(found), nil
	}
	for _, c := range checks {
		if err := c(ctx, f, &found); err != nil {
			return nil, err
		}
	}
	return withCostlyFixedValues(ctx, f.With(found))
}

// Fit fits and reviews a request. Any chains run on the cluster.
func Fit(ctx context.Context, r model.Request, on task.Cluster) (*model.Fit, error) {
	p, err := model.New(r)
	if err != nil {
		return nil, err
	}
	f, err := p.Fit(ctx, on)
	if err != nil {
		return nil, err
	}
	return Review(ctx, f)
}
