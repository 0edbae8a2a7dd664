package model

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
)

// averagedDraws is the most that an average is taken under.
const averagedDraws = 20

// averager takes the posterior of the average over a sample of the rows, which is
// linear in the function, and then corrects it for being a sample.
func (f *Fit) averager(ctx context.Context, p Profile, c *cov.Covariance, draws int) (tracer, error) {
	const (
		pairs                = 1e8 // of points, for which the covariance may be computed
		fewestRows, mostRows = 16, 300
	)
	count := max(fewestRows, min(mostRows, pairs/draws/len(p.Values)/f.Len()))
	sample := p.points(f.Rows.X, count)
	if err := f.CheckPoints(sample); err != nil {
		return nil, err
	}
	shifts, doubts, err := f.sampleErrors(ctx, p, c, sample)
	if err != nil {
		return nil, err
	}
	return func(w *linalg.Worker, posterior infer.Posterior, theta []float64) (means, sds []float64, err error) {
		for i, v := range p.Values {
			mean, sd, err := f.average(ctx, w, posterior, c, theta, p.movedTo(sample, v))
			if err != nil {
				return nil, nil, err
			}
			means = append(means, mean+shifts[i])
			sds = append(sds, math.Hypot(sd, doubts[i]))
		}
		return means, sds, nil
	}, nil
}

// sampleErrors returns, at each value, by how much the posterior mean over many more rows
// exceeds that over a sample, and the standard error that is left if those are not all the rows.
// Along a column of numbers both are found at a few knots.
func (f *Fit) sampleErrors(ctx context.Context, p Profile, c *cov.Covariance, sample cov.Points) (shifts, doubts []float64, err error) {
	const fewKnots, mostPoints = 5, 25_000
	n := len(p.Values)
	if sample.Len() == len(p.Rows) {
		return make([]float64, n), make([]float64, n), nil
	}
	knots := p.Values
	if !f.Discrete(p.Column) && n > fewKnots {
		knots = list.Make(fewKnots, func(k int) float64 { return p.Values[k*(n-1)/(fewKnots-1)] })
	}
	many := p.points(f.Rows.X, max(sample.Len(), mostPoints/len(knots)))
	unseen := 1/float64(many.Len()) - 1/float64(len(p.Rows))
	for _, v := range knots {
		var means [2][]float64
		for k, x := range []cov.Points{many, sample} {
			means[k], err = f.meanOf(ctx, cov.Target{Cov: c, X: p.movedTo(x, v)}, f.meanAt, f.Draws(1))
			if err != nil {
				return nil, nil, err
			}
		}
		shifts = append(shifts, dist.Mean(means[0])-dist.Mean(means[1]))
		doubts = append(doubts, dist.SD(means[0])*math.Sqrt(unseen))
	}
	if len(knots) == n {
		return shifts, doubts, nil
	}
	between := func(y []float64) []float64 {
		return list.Map(p.Values, func(v float64) float64 { return dist.Interpolate(knots, y, v) })
	}
	return between(shifts), between(doubts), nil
}

// movedTo returns points with the profile's column set to v.
func (p Profile) movedTo(x cov.Points, v float64) cov.Points {
	x = slices.Clone(x)
	x[p.Column] = slices.Repeat([]float64{v}, x.Len())
	return x
}

// points returns at most so many of the profile's rows, with its held values.
func (p Profile) points(x cov.Points, most int) cov.Points {
	x = x.Pick(Some(p.Rows, most))
	for j, v := range p.Held {
		x[j] = slices.Repeat([]float64{v}, x.Len())
	}
	return x
}

// average returns the posterior of the average over some points of the mean and of the part c.
func (f *Fit) average(
	ctx context.Context, w *linalg.Worker, p infer.Posterior, c *cov.Covariance, theta []float64, x cov.Points,
) (mean, sd float64, err error) {
	n := x.Len()
	combination, err := quadrature.Rule{Nodes: x, Weights: slices.Repeat([]float64{1 / float64(n)}, n)}.Sum(ctx, w, c, theta)
	if err != nil {
		return 0, 0, err
	}
	mean, sd, err = f.functional(ctx, w, p, combination)
	if err != nil {
		return 0, 0, err
	}
	prior, err := f.priorMean(x, theta)
	return mean + dist.Mean(prior), sd, err
}
