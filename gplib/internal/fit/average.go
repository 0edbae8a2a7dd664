package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A Draw is one theta of an average. The weights of an average add up to 1.
type Draw struct {
	Theta  []float64
	Weight float64
}

// Averaged stands for the posterior of the parameters.
type Averaged struct {
	Draws        []Draw
	Lower, Upper []float64 // the 95% interval of each parameter; a fixed one's value
	Evaluations  int
}

// Average returns weighted draws from the posterior of the parameters, the heaviest
// first. The first few, reweighted, are a fair rough answer. Where the rows determine
// the parameters well, or an evaluation is very dear, the one draw is the optimum.
// Parameters without a prior get the default ones, as they do under NUTS. Like the
// optimum, a draw is of the engine with any jitter that it adds.
func Average(ctx context.Context, p Problem, best *Result) (*Averaged, error) {
	s := NewSpace(p)
	alone := &Averaged{Draws: []Draw{{slices.Clone(best.Theta), 1}}}
	if s.Len() == 0 {
		alone.Lower, alone.Upper = slices.Clone(best.Theta), slices.Clone(best.Theta)
		return alone, nil
	}
	s.usePriors(best.Theta)
	a := &averager{problem: p, space: s, best: best, random: rand.New(rand.NewPCG(p.Seed, 0x61766572))}
	a.plan = newPlan(p, s.Len(), s.collapsed(best.Theta))
	if a.plan.draws > 1 {
		averaged, err := a.average(ctx)
		if averaged != nil || err != nil {
			return averaged, err
		}
	}
	var err error
	alone.Lower, alone.Upper, err = a.intervalsAtOptimum(ctx)
	alone.Evaluations = a.evaluations()
	return alone, err
}

// An averager works on one engine, in order, so the number of threads does not matter.
type averager struct {
	problem Problem
	space   *Space
	best    *Result
	plan    plan
	random  *rand.Rand
	target  *unbounded // the log posterior, once there is an engine
}

func (a *averager) startEngine() {
	a.target = newUnbounded(a.space.Objective(a.problem.Engine(linalg.NewWorker(0)), false))
}

func (a *averager) evaluations() int {
	if a.target == nil {
		return 0
	}
	return a.target.f.Evaluations
}

// average returns nil if the posterior has no value at any start.
func (a *averager) average(ctx context.Context) (*Averaged, error) {
	a.startEngine()
	modes, err := a.findModes(ctx)
	if err != nil || len(modes) == 0 {
		return nil, err
	}
	out := &Averaged{}
	var c cloud
	if a.plan.evaluations == 0 {
		c, err = a.sigmaPoints(ctx, modes[0])
		if err != nil {
			return nil, err
		}
		out.Lower, out.Upper = a.intervals(modes[0].interval())
	} else {
		s, err := a.sample(ctx, modes)
		if err != nil {
			return nil, err
		}
		out.Lower, out.Upper = a.intervals(s.all.quantiles(tail), s.all.quantiles(1-tail))
		c = s.spaced.thin(a.plan.draws)
	}
	for i, v := range c.points {
		out.Draws = append(out.Draws, Draw{a.target.theta(v), c.weights[i]})
	}
	out.Evaluations = a.evaluations()
	return out, nil
}

// A sample holds all the points that were visited, which the tails need, and those of them that lie far apart.
type sample struct{ all, spaced cloud }

// sample tries importance sampling where there are few parameters, and runs chains if that fails.
func (a *averager) sample(ctx context.Context, modes []mode) (sample, error) {
	const mostDimensions = 6
	if a.space.Len() <= mostDimensions {
		c, err := a.importanceSample(ctx, modes)
		if err != nil || c.effectiveSize() >= float64(min(a.plan.draws, a.plan.evaluations/10)) {
			return sample{all: c, spaced: c}, err
		}
	}
	return a.runChains(ctx, modes)
}

// The intervals leave out a tail on each side, which for a normal lies so many sds out.
const tail, tailSDs = 0.025, 1.959964

// intervals turns the ends of each coordinate's interval into those of each parameter's.
func (a *averager) intervals(from, to []float64) (lower, upper []float64) {
	lower, upper = a.target.theta(from), a.target.theta(to)
	for i := range lower {
		if lower[i] > upper[i] {
			lower[i], upper[i] = upper[i], lower[i]
		}
	}
	return lower, upper
}

// intervalsAtOptimum are those of a normal about the optimum. They cost no
// evaluation if the search has left its curvature.
func (a *averager) intervalsAtOptimum(ctx context.Context) (lower, upper []float64, err error) {
	s := a.space
	x := s.Point(a.best.Theta)
	h := a.best.curvature
	if h.Rows == 0 || len(a.problem.Extra) > 0 {
		h, err = a.curvatureAt(ctx, x)
		if err != nil {
			return nil, nil, err
		}
	}
	from, to := newNormal(x, h).interval()
	return s.Theta(from), s.Theta(to), nil
}

// curvatureAt returns the engine's own curvature, or failing that one by differences.
func (a *averager) curvatureAt(ctx context.Context, x []float64) (linalg.Matrix, error) {
	a.startEngine()
	h := linalg.New(len(x), len(x))
	value, err := a.target.f.Value(ctx, x)
	if err != nil || math.IsInf(value, -1) {
		return h, err
	}
	known, err := a.target.f.Curvature(ctx, h)
	if known && len(a.problem.Extra) == 0 || err != nil {
		return h, err
	}
	return hessian(ctx, a.target.f, x)
}
