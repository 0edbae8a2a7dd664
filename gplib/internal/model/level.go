package model

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// IntegratesLevel reports whether the level is integrated out, as the default is for a covariance that cannot carry one.
func (p *Problem) IntegratesLevel() bool {
	return p.Mean.Trend != nil && p.Mean.Kind == usualMean(p.Spec, p.Likelihood.Kind, p.Cov) && !p.Likelihood.PerClass
}

// LevelCharge returns what the evidence would gain if the level were known, at its best value b.
// That is the log of the level's posterior density over its prior's, at b (Dickey 1971).
func (f *Fit) LevelCharge(ctx context.Context) (float64, error) {
	target := cov.Target{Cov: f.Cov.TrendPart(), X: f.Rows.X.Slice(0, 1)}
	level, err := f.Posterior.Marginals(ctx, linalg.NewWorker(1), target)
	if err != nil {
		return 0, err
	}
	prior := f.Mean.Trend.SD * f.Mean.Trend.SD
	variance := max(level.Variance[0], 1e-16*prior)
	return (math.Log(prior/variance) + level.Mean[0]*level.Mean[0]/prior) / 2, nil
}
