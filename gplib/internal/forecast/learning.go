package forecast

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/structural"
)

// A Cloud is all the points at which one model of a series was sampled, with the forecast of each.
// By weighing them afresh, a learner can tell what other priors would have forecast.
type Cloud struct {
	Transform   string
	LogEvidence float64
	// By point:
	LogWeights []float64              // with the prior divided out
	X          [][]float64            // log theta, in the units of [Learnt]
	Forecasts  []structural.Marginals // of the transformed y
}

// ErrUnusual reports a series that gets no learnt priors, or no logarithm, and so is left out of the learning.
var ErrUnusual = errors.New("the learnt priors do not apply")

// Clouds fits a series as [Request.Fit] does, but under the given priors however they suit it, and forecasts the points x with no transform, the root and the logarithm.
func (r Request) Clouds(ctx context.Context, priors Learnt, x cov.Points, evaluations int) ([]Cloud, error) {
	f, err := r.newFitter([]Learnt{priors})
	if err != nil {
		return nil, err
	}
	candidates, err := f.search(ctx)
	if err != nil {
		return nil, err
	}
	if f.learnt == nil {
		return nil, ErrUnusual
	}
	var clouds []Cloud
	for _, transform := range []string{Untransformed, "sqrt", "log"} {
		if !slices.Contains(f.transforms(), transform) {
			return nil, ErrUnusual
		}
		c, err := f.climb(ctx, transform, likeliest(candidates))
		if err != nil {
			return nil, err
		}
		if err := f.average(ctx, c, evaluations, evaluations); err != nil {
			return nil, err
		}
		future, offset, err := c.future(x)
		if err != nil {
			return nil, err
		}
		cloud := Cloud{Transform: c.Transform, LogEvidence: c.logEvidence}
		past := c.form.NewSeries(c.rows, c.form.Origin)
		for _, d := range c.Draws {
			point := list.Map(d.Theta, math.Log)
			cloud.LogWeights = append(cloud.LogWeights, math.Log(d.Weight+1e-300)-structural.LogPrior(c.Priors, point))
			floats.Sub(point, c.scales.logUnits(len(point)))
			predicted := c.form.Solve(past, d.Theta).Predict(future)
			floats.Add(predicted.Mean, offset)
			cloud.X, cloud.Forecasts = append(cloud.X, point), append(cloud.Forecasts, predicted)
		}
		clouds = append(clouds, cloud)
	}
	return clouds, nil
}
