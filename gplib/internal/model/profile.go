package model

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Profile is the function along one column. The columns that are not held take their
// typical values, or are averaged over the rows, and their random effects are left out.
type Profile struct {
	Column  int
	Values  []float64
	Held    map[int]float64
	Rows    []int // which say what is typical, or are averaged over
	Average bool
}

// Through returns the point that the profile passes through: the median of a column
// of numbers, which is one of them, and the commonest of levels.
func (e *Estimate) Through(p Profile) []float64 {
	const enough = 5000
	rows := Some(p.Rows, enough)
	return list.Make(len(e.Rows.X), func(j int) float64 {
		if v, held := p.Held[j]; held {
			return v
		}
		values := cov.Pick(e.Rows.X[j], rows)
		if e.Discrete(j) {
			commonest, _ := dist.Mode(values)
			return commonest
		}
		return dist.Sorted(values)[(len(values)-1)/2]
	})
}

// Line returns points that run along one column, with the others held at a point.
func Line(through []float64, column int, values []float64) cov.Points {
	x := list.Map(through, func(v float64) []float64 { return slices.Repeat([]float64{v}, len(values)) })
	x[column] = values
	return x
}

// Keeps reports whether a summand is part of the profile.
func (p Profile) Keeps(n *cov.Node) bool {
	return !slices.ContainsFunc(n.LevelColumns(), func(j int) bool { return !p.Holds(j) && j != p.Column })
}

// Holds reports whether a column has a given value.
func (p Profile) Holds(column int) bool {
	_, held := p.Held[column]
	return held
}

// Holding returns the profile with one more column held.
func (p Profile) Holding(column int, v float64) Profile {
	held := map[int]float64{column: v}
	maps.Copy(held, p.Held)
	p.Held = held
	return p
}

// pictureDraws are few enough for a dozen panels, and for a point at every row.
func (f *Fit) pictureDraws() []Draw { return f.Draws(f.BySize(CurveDraws, 60, 20)) }

// Fitted returns the posterior mean of the function at some of the rows.
func (f *Fit) Fitted(ctx context.Context, rows []int) ([]float64, error) {
	return f.meanOf(ctx, cov.Target{Cov: f.Cov, X: f.Rows.X.Pick(rows)}, f.meanAt, f.pictureDraws())
}

// meanOf returns the posterior mean of a target, averaged over some draws.
func (f *Fit) meanOf(ctx context.Context, t cov.Target, at offset, draws []Draw) ([]float64, error) {
	mean := make([]float64, t.Len())
	err := f.eachMarginals(ctx, t, at, draws, func(first int, parts []cov.Marginals) {
		for k, part := range parts {
			floats.AddScaled(mean[first:][:len(part.Mean)], draws[k].Weight, part.Mean)
		}
	})
	return mean, err
}

// A tracer gives the mean and the sd at each value of a profile, under one draw.
type tracer func(w *linalg.Worker, p infer.Posterior, theta []float64) (means, sds []float64, err error)

// Profiles returns the posterior of each, on the scale of the function. They
// are taken together, as the posterior under each draw may have to be solved for.
func (f *Fit) Profiles(ctx context.Context, level float64, profiles ...Profile) ([]Band, error) {
	defer progress.Report(ctx, progress.Update{Task: "plotting", Fraction: 1, Done: true})
	draws := f.pictureDraws()
	if slices.ContainsFunc(profiles, func(p Profile) bool { return p.Average }) {
		draws = f.Draws(averagedDraws)
	}
	tracers := make([]tracer, len(profiles))
	mixtures := make([][]dist.Mixture, len(profiles))
	for j, p := range profiles {
		var err error
		tracers[j], err = f.tracer(progress.With(ctx, nil), p, len(draws))
		if err != nil {
			return nil, err
		}
		mixtures[j] = newMixtures(len(p.Values), draws)
	}
	err := f.eachPosterior(ctx, draws, func(k int, w *linalg.Worker, posterior infer.Posterior) error {
		for j, trace := range tracers {
			progress.Report(ctx, progress.Update{Task: "plotting", Fraction: float64(k*len(tracers)+j) / float64(len(draws)*len(tracers))})
			means, sds, err := trace(w, posterior, draws[k].Theta)
			if err != nil {
				return err
			}
			addDraw(mixtures[j], means, sds)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return list.Map(mixtures, func(m []dist.Mixture) Band { return summarise(m, level) }), nil
}

func (f *Fit) tracer(ctx context.Context, p Profile, draws int) (tracer, error) {
	t := cov.Target{Cov: f.Cov.Keeping(p.Keeps), X: Line(f.Through(p), p.Column, p.Values)}
	if err := f.CheckPoints(t.X); err != nil {
		return nil, err
	}
	if p.Average {
		return f.averager(ctx, p, t.Cov, draws)
	}
	return func(w *linalg.Worker, posterior infer.Posterior, theta []float64) (means, sds []float64, err error) {
		m, err := posterior.Marginals(ctx, w, t)
		if err != nil {
			return nil, nil, err
		}
		means, err = f.priorMean(t.X, theta)
		if err != nil {
			return nil, nil, err
		}
		floats.Add(means, m.Mean)
		return means, list.Map(m.Variance, func(v float64) float64 { return math.Sqrt(max(0, v)) }), nil
	}, nil
}

// Some returns the rows or, of more than so many, a random choice that is always the same.
// Evenly spaced rows could fall in step with a design.
func Some(rows []int, most int) []int {
	if len(rows) <= most {
		return rows
	}
	chosen := dist.Random(1).Perm(len(rows))[:most]
	slices.Sort(chosen)
	return cov.Pick(rows, chosen)
}

func (f *Fit) functional(ctx context.Context, w *linalg.Worker, p infer.Posterior, of *cov.Functional) (mean, sd float64, err error) {
	mean, variance, err := f.Solver.Functional(ctx, w, p, of)
	return mean, math.Sqrt(max(0, variance)), err
}

// newMixtures returns one for each of n points, to which each draw is yet to be added.
func newMixtures(n int, draws []Draw) []dist.Mixture {
	return slices.Repeat([]dist.Mixture{{Weights: weights(draws)}}, n)
}

func addDraw(mixtures []dist.Mixture, means, sds []float64) {
	for i := range mixtures {
		mixtures[i].Means = append(mixtures[i].Means, means[i])
		mixtures[i].SDs = append(mixtures[i].SDs, sds[i])
	}
}

func summarise(mixtures []dist.Mixture, level float64) Band {
	b, z := NewBand(len(mixtures)), dist.Z(level)
	for i, m := range mixtures {
		b.Set(i, m.Summary(z))
	}
	return b
}
