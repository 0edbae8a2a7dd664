package model

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/quadrature"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Total is the distribution of the sum of new observations, one at each of some points.
type Total struct {
	dist.Summary
	Median  float64
	Samples int // from which all but the mean are taken; 0 if it has a closed form
}

// The most points in a total. The time grows as their square in closed form, and else as their cube.
const (
	MaxTotalPoints        = 50_000
	MaxSampledTotalPoints = 5_000
)

// Total sums the answer to a query. Shares are weighted by their trials, if the query has any.
func (f *Fit) Total(ctx context.Context, q Query, p *Predictive, seed uint64) (t Total, err error) {
	const title = "summing"
	closed := f.Linear() && f.Likelihood.Conjugate
	limit := MaxSampledTotalPoints
	if closed {
		limit = MaxTotalPoints
	}
	if q.X.Len() > limit {
		return t, fmt.Errorf("a total of %s is beyond this model's limit of %s; predict on a coarser grid, and scale the total",
			phrase.Count(q.X.Len(), "point"), phrase.Count(limit, "point"))
	}
	defer progress.Report(ctx, progress.Update{Task: title, Fraction: 1, Done: true})
	s := summation{
		Fit: f, query: q, random: dist.Random(seed),
		report: func(k, of int) {
			progress.Report(ctx, progress.Update{Task: title, Fraction: float64(k) / float64(of)})
		},
	}
	for i, mean := range p.Observed.Mean {
		t.Mean += mean * max(1, q.Extras.TrialsAt(i))
	}
	if closed {
		return s.ofNormals(ctx, t.Mean)
	}
	return s.ofSamples(ctx, t.Mean)
}

type summation struct {
	*Fit
	query  Query
	random *rand.Rand
	report func(k, of int)
}

// readings describe new observations under one draw: each sees shift + scale·f, with noise of that variance.
type readings struct{ shift, scale, noise []float64 }

// readings takes the mean of f, which only error bars under a transform need.
func (s summation) readings(d Draw, mean []float64) readings {
	x := s.query.X
	summary := s.newNumberSummary(s.query, []Draw{d})
	_, noise := cov.Target{Cov: s.Cov, X: x}.Variances(linalg.NewWorker(0), d.Theta)
	unit := cov.Marginals{Mean: make([]float64, x.Len()), Variance: slices.Repeat([]float64{1}, x.Len()), Noise: noise}
	s.sharingNoise(x, summary.response.Warps)(0, []cov.Marginals{unit})
	summary.addErrorBars(0, []cov.Marginals{{Mean: mean, Noise: noise}})
	return readings{shift: unit.Mean, scale: list.Map(unit.Variance, math.Sqrt), noise: noise}
}

// drawsFor returns all the draws if some work for each is affordable, and else a few that stand for them.
func (s summation) drawsFor(work, affordable float64) []Draw {
	const fewest, most = 6, 200
	n := int(max(fewest, min(most, affordable/work)))
	if all := s.Draws(0); len(all) <= n {
		return all
	}
	draws, counts := s.allot(n, s.random)
	return list.Make(len(draws), func(k int) Draw { return Draw{Theta: draws[k].Theta, Weight: float64(counts[k]) / float64(n)} })
}

// ofNormals serves a sum that is normal under each draw. It holds no matrix of the points.
func (s summation) ofNormals(ctx context.Context, expected float64) (Total, error) {
	const affordable = 1e9 // values of the covariance
	x := s.query.X
	draws := s.drawsFor(float64(x.Len())*float64(x.Len()+s.Len()), affordable)
	unseen := s.unseen(x)
	sum := dist.Mixture{Weights: weights(draws)}
	err := s.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, p infer.Posterior) error {
		s.report(k, len(draws))
		theta, r := draws[k].Theta, s.readings(draws[k], nil)
		functional, err := quadrature.Rule{Nodes: x, Weights: r.scale}.Sum(ctx, w, s.Cov, theta)
		if err != nil {
			return err
		}
		mean, variance, err := s.Solver.Functional(ctx, w, p, functional)
		if err != nil {
			return err
		}
		prior, err := s.priorMean(x, theta)
		if err != nil {
			return err
		}
		variance = max(0, variance) + floats.Sum(r.noise)
		for _, phi := range unseen {
			variance += math.Pow(floats.Dot(phi, r.scale), 2)
		}
		sum.Means = append(sum.Means, mean+floats.Dot(prior, r.scale)+floats.Sum(r.shift))
		sum.SDs = append(sum.SDs, math.Sqrt(variance))
		return nil
	})
	if err != nil {
		return Total{}, err
	}
	mean, _ := sum.Moments()
	floats.AddConst(expected-mean, sum.Means) // which differ if there were too many draws
	return Total{Summary: sum.Summary(dist.Z(s.query.Level)), Median: sum.Quantile(0)}, nil
}

// ofSamples draws the function at all the points together, and then an observation at each.
func (s summation) ofSamples(ctx context.Context, expected float64) (Total, error) {
	const (
		affordable                 = 5e10 // multiplications
		fewestSamples, mostSamples = 3000, 40_000
		observations               = 1_000_000
	)
	x := s.query.X
	if err := s.reserveJoint(x.Len()); err != nil {
		return Total{}, err
	}
	m := float64(x.Len())
	draws := s.drawsFor(m*m*m/3, affordable)
	samples := max(fewestSamples, min(mostSamples, observations/x.Len()))
	var sums []float64
	var moments dist.Mixture // of the sums under each draw
	reached := 0.0
	err := s.eachJoint(ctx, x, draws, func(k int, mean []float64, joint linalg.Matrix) error {
		s.report(k, len(draws))
		reached += draws[k].Weight
		more, err := s.sampleSums(ctx, draws[k], int(math.Round(reached*float64(samples)))-len(sums), mean, joint)
		if len(more) == 0 {
			return err
		}
		sums = append(sums, more...)
		moments.Weights = append(moments.Weights, float64(len(more))/float64(samples))
		moments.Means = append(moments.Means, dist.Mean(more))
		moments.SDs = append(moments.SDs, dist.SD(more))
		return nil
	})
	if err != nil {
		return Total{}, err
	}
	s.response(draws[:1]).CapRareDraws(moments)
	_, sd := moments.Moments()
	slices.Sort(sums)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sums, nil) }
	tail := (1 - s.query.Level) / 2
	summary := dist.Summary{Mean: expected, SD: sd, Lower: quantile(tail), Upper: quantile(1 - tail)}
	return Total{Summary: summary, Median: quantile(0.5), Samples: len(sums)}, nil
}

// sampleSums returns n sums under one draw. It uses up the joint covariance.
func (s summation) sampleSums(ctx context.Context, d Draw, n int, mean []float64, joint linalg.Matrix) (sums []float64, err error) {
	const batch, jitter = 256, 1e-7 // of each variance: it saves the search for less
	m := len(mean)
	for i := range m {
		joint.Row(i)[i] *= 1 + jitter
	}
	w := linalg.NewWorker(0)
	prior, _ := cov.Target{Cov: s.Cov, X: s.query.X}.Variances(w, d.Theta)
	l, err := jitteredFactor(ctx, joint, floats.Max(prior))
	if err != nil {
		return nil, err
	}
	for i := range m {
		clear(l.Row(i)[i+1:])
	}
	r, response := s.readings(d, mean), s.response([]Draw{d})
	for len(sums) < n {
		rows := min(batch, n-len(sums))
		normals, deviations := linalg.New(rows, m), linalg.New(rows, m)
		for i := range normals.Data {
			normals.Data[i] = s.random.NormFloat64()
		}
		if err := w.Mul(ctx, 1, linalg.NoTrans, normals, linalg.Trans, l, 0, deviations); err != nil {
			return nil, err
		}
		for row := range rows {
			sum := 0.0
			for i, deviation := range deviations.Row(row) {
				trials := s.query.Extras.TrialsAt(i)
				y := response.Rand(r.shift[i]+r.scale[i]*(mean[i]+deviation), r.noise[i], trials, s.random)
				if trials > 0 {
					y = math.Round(y * trials)
				}
				sum += y
			}
			sums = append(sums, sum)
		}
	}
	return sums, nil
}
