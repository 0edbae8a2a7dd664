package infer

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// A bound is the sparse method under one sort of likelihood. Gaussian noise has
// it in closed form, and any other iterates.
type bound interface {
	// limit returns the most inducing points that it will choose.
	limit() int
	bytes() float64
	engine(inducing cov.Points) Engine
	place(ctx context.Context, theta []float64) (cov.Points, error)
	// climbInTurns moves r to an optimum. It chooses points and climbs the bound
	// in turns, as each changes what is best for the other.
	climbInTurns(ctx context.Context, f fit.Problem, r *fit.Result) (cov.Points, error)
}

// limitOr returns the number of points that the user asked for, or else usual.
func (p Problem) limitOr(usual int) int {
	if p.Inducing.Points != nil {
		return p.Inducing.Points.Len()
	}
	return min(p.Rows.Len(), cmp.Or(p.Inducing.Count, usual))
}

// settledGain returns a gain in the bound on so many rows that is not worth more inducing points.
func settledGain(rows int) float64 {
	const perRow, least = 5e-4, 0.01 // nats
	return max(least, perRow*float64(rows))
}

// doubled yields numbers of points to try, from first up to limit.
func doubled(first, limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for m := first; m <= limit*3/4; m *= 2 {
			if !yield(m) {
				return
			}
		}
		yield(limit)
	}
}

// The share of a search's progress that its start takes.
const startShare = 0.2

// startOnStandIn returns the optimum of an engine's screen, which does not depend on any inducing points.
func startOnStandIn(ctx context.Context, e Engine, f fit.Problem) (*fit.Result, error) {
	e.Equip(&f, false)
	f.Engine = f.Screen
	f.Screen = nil
	f.Copies = cmp.Or(f.ScreenCopies, math.MaxInt32)
	start, err := fit.Maximise(progress.With(ctx, func(u progress.Update) {
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: startShare * u.Fraction, Detail: "choosing a start"})
	}), f)
	if err != nil {
		return nil, err
	}
	return &fit.Result{Optimum: start.Optimum, Converged: true}, nil
}

// A climb moves theta towards an optimum for one set of inducing points, or of neighbours.
type climb struct {
	fit.Problem
	space     *fit.Space
	tolerance float64
}

// run moves r by at most so many steps, and reports whether it arrived. Progress shows the value in a format.
func (c climb) run(ctx context.Context, engine fit.Engine, format string, steps int, r *fit.Result) (done bool, err error) {
	const halfway = 15 // evaluations, as progress shows them
	objective := c.space.Objective(engine, c.Scalable)
	climber := c.Method(c.space.Point(r.Theta), c.space.Box)
	state := climber.State()
	for !state.Done && state.Steps < steps {
		if err := climber.Step(ctx, objective, c.tolerance); err != nil {
			return false, err
		}
		spent := float64(r.Evaluations + objective.Evaluations)
		progress.Report(ctx, progress.Update{
			Task:     "fitting",
			Fraction: startShare + (1-startShare)*spent/(spent+halfway),
			Detail:   fmt.Sprintf(format, state.Value),
		})
	}
	if math.IsInf(state.Value, -1) {
		return false, fit.ErrNoStart
	}
	r.Optimum = fit.Optimum{Theta: c.space.Theta(state.X), Value: state.Value}
	r.Converged = !state.Stuck
	r.Evaluations += objective.Evaluations
	return state.Done, nil
}

// boundWith is the format of a bound through some points.
func boundWith(z cov.Points) string {
	return "bound %.6g with " + phrase.Count(z.Len(), "inducing point")
}

// tooFewPoints warns if what m inducing points miss costs the bound on n rows much.
func tooFewPoints(loss float64, m, n int, consequence string) []string {
	const wideGapPerRow = 0.02
	if !(loss > wideGapPerRow*float64(n)) {
		return nil
	}
	return []string{fmt.Sprintf("the function has more detail than %s can hold%s; try gp.Inducing(%d)",
		phrase.Count(m, "inducing point"), consequence, min(n, 2*m))}
}
