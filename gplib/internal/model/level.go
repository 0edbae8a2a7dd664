package model

import (
	"cmp"
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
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

// WidthCharge returns what the evidence would gain if the trend's coefficients had the prior
// of one row's information (Kass and Wasserman 1995): an sd of the spread of y. With
// levelKnown, any intercept is taken at its best value instead.
//
// Under a wide prior, the likelihood of coefficient k is about N(b, v), its posterior.
// The evidence under a prior with sd s is then in proportion to N(b; 0, s² + v).
func (f *Fit) WidthCharge(ctx context.Context, levelKnown bool) (float64, error) {
	t := f.Mean.Trend
	if !f.HasCoefficients() {
		return 0, nil
	}
	own := list.Make(t.Len(), func(k int) mean.Coefficient {
		weights := make([]float64, t.Len())
		weights[k] = t.SD
		return mean.Coefficient{Weights: weights}
	})
	posteriors, err := f.coefficientsOver(ctx, own, []Draw{{Theta: f.Theta, Weight: 1}})
	if err != nil {
		return 0, err
	}
	spread := min(t.SD, cmp.Or(f.FunctionSpread(), t.SD))
	charge := 0.0
	for k, p := range posteriors {
		b, sd := p.Means[0], max(p.SDs[0], 1e-8*t.SD)
		if k == 0 && levelKnown && f.Mean.HasIntercept() {
			charge += math.Log(t.SD / sd)
			continue
		}
		narrow := math.Hypot(spread, sd)
		charge += math.Log(math.Hypot(t.SD, sd)/narrow) - (b*b/(narrow*narrow)-b*b/(t.SD*t.SD))/2
	}
	return charge, nil
}
