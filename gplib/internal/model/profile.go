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

// Profile returns the posterior of one, on the scale of the function.
func (f *Fit) Profile(ctx context.Context, p Profile, level float64) (Band, error) {
	t := cov.Target{Cov: f.Cov.Keeping(p.Keeps), X: Line(f.Through(p), p.Column, p.Values)}
	if err := f.CheckPoints(t.X); err != nil {
		return Band{}, err
	}
	if p.Average {
		return f.averageProfile(ctx, p, t.Cov, level)
	}
	draws := f.pictureDraws()
	s := f.newNumberSummary(Query{X: t.X, Level: level}, draws)
	err := f.eachMarginals(ctx, t, f.meanAt, draws, s.addLatent)
	return s.Latent, err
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

func summarise(mixtures []dist.Mixture, level float64) Band {
	b, z := NewBand(len(mixtures)), dist.Z(level)
	for i, m := range mixtures {
		b.Set(i, m.Summary(z))
	}
	return b
}
