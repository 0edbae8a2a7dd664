package infer

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// transformedAt returns the problem of the rows as theta transforms them, and the rest of theta.
func (p Problem) transformedAt(theta []float64) (_ Problem, rest []float64) {
	t := p.Transform
	if t == nil {
		return p, theta
	}
	p.Rows = t.RowsAt(theta)
	p.Transform = nil
	return p, theta[:len(theta)-len(t.Params)]
}

// maximiseTransformed searches with the transform held, which is quicker and surer, and then
// climbs with it set free. If it moves far, other optima may lead there, so it searches again.
func (k *Kind) maximiseTransformed(ctx context.Context, p Problem, f fit.Problem) (s *Solver, best *fit.Result, err error) {
	const far = 0.3
	psi := Starts(p.Transform.Params)
	s, best, err = k.maximiseFrom(ctx, p, f, psi)
	if err != nil {
		return nil, nil, err
	}
	reached := p.Transform.Psi(best.Theta)
	if slices.EqualFunc(psi, reached, func(a, b float64) bool { return math.Abs(a-b) < far }) {
		return s, best, nil
	}
	other, again, err := k.maximiseFrom(ctx, p, f, reached)
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case err != nil: // the first result stands
		return s, best, nil
	case again.Value > best.Value:
		return other, again.Against(best, f), nil
	}
	return s, best.Against(again, f), nil
}

func (k *Kind) maximiseFrom(ctx context.Context, p Problem, f fit.Problem, psi []float64) (*Solver, *fit.Result, error) {
	held, _ := p.transformedAt(psi)
	search := f
	search.Extra = f.Extra[:len(f.Extra)-len(psi)]
	first, found, err := k.maximise(ctx, held, search)
	if err != nil {
		return nil, nil, err
	}
	starts := list.Map(append([]fit.Optimum{found.Optimum}, found.Rivals...), func(o fit.Optimum) []float64 {
		return slices.Concat(o.Theta, psi)
	})
	p, err = first.kind.prepareAt(ctx, p, starts[0])
	if err != nil {
		return nil, nil, err
	}
	s := newSolver(first.kind, p, first.Inducing)
	s.Equip(&f, false)
	r, err := fit.Climb(ctx, f, starts)
	if err != nil {
		return nil, nil, err
	}
	r.Evaluations += found.Evaluations
	if s.kind.follow != nil {
		s, err = s.kind.At(ctx, p, r.Theta)
	}
	return s, r, err
}

// fittedTransform lets any engine serve a transform that has parameters. An engine
// takes y as fixed, so each value of them gets an engine of its own.
type fittedTransform struct {
	Engine   // at some values
	kind     *Kind
	problem  Problem
	inducing cov.Points
}

// at returns the engine for theta's transform, and the rest of theta.
func (e fittedTransform) at(theta []float64) (_ *Solver, rest []float64) {
	p, rest := e.problem.transformedAt(theta)
	return newSolver(e.kind, p, e.inducing), rest
}

func (e fittedTransform) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	s, rest := e.at(theta)
	return s.Solve(ctx, w, rest)
}

func (e fittedTransform) Absorb(theta []float64) (share float64) {
	s, rest := e.at(theta)
	return s.Absorb(rest)
}

func (e fittedTransform) quick() bool {
	return (&Solver{Engine: e.Engine, problem: e.problem}).Quick()
}

func (e fittedTransform) Equip(f *fit.Problem, sampling bool) {
	e.Engine.Equip(f, sampling)
	f.Scalable = false
	f.Copies = 1 // a gradient holds two engines
	f.Engine = e.objective(func(inner fit.Problem) func(*linalg.Worker) fit.Engine { return inner.Engine })
	if f.Screen != nil {
		f.Screen = e.objective(func(inner fit.Problem) func(*linalg.Worker) fit.Engine { return inner.Screen })
	}
}

// objective makes those of one sort: the engine's own, or its stand-in.
func (e fittedTransform) objective(sort func(fit.Problem) func(*linalg.Worker) fit.Engine) func(*linalg.Worker) fit.Engine {
	return func(w *linalg.Worker) fit.Engine {
		return &transformObjective{params: e.problem.Transform.Params, at: func(theta []float64) fit.Engine {
			s, _ := e.at(theta)
			var inner fit.Problem
			s.Equip(&inner, false)
			return sort(inner)(w)
		}}
	}
}

// A transformObjective is the evidence as a function of all of theta, but for the constant Jacobian.
type transformObjective struct {
	params []param.Param
	at     func(theta []float64) fit.Engine
	theta  []float64
	last   fit.Engine
}

func (o *transformObjective) Evidence(ctx context.Context, theta []float64) (float64, error) {
	first := len(theta) - len(o.params)
	if o.last == nil || !slices.Equal(theta[first:], o.theta[first:]) {
		o.last = o.at(theta)
	}
	o.theta = slices.Clone(theta)
	return o.last.Evidence(ctx, theta[:first])
}

// Gradient takes the transform's part by central differences.
func (o *transformObjective) Gradient(ctx context.Context, grad []float64) error {
	const step = 1e-4
	first := len(o.theta) - len(o.params)
	if err := o.last.Gradient(ctx, grad[:first]); err != nil {
		return err
	}
	clear(grad[first:])
	for k, p := range o.params {
		if p.Fixed {
			continue
		}
		for _, h := range []float64{step, -step} {
			moved := slices.Clone(o.theta)
			moved[first+k] += h
			value, err := o.at(moved).Evidence(ctx, moved[:first])
			if err != nil {
				return err
			}
			grad[first+k] += value / (2 * h)
		}
	}
	return nil
}
