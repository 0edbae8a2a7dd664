package infer

import (
	"context"
	"errors"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Solver is an engine with what it was made from. It is immutable.
type Solver struct {
	Engine
	State
	kind    *Kind
	problem Problem
}

// State is what a search chose besides theta. With the problem, it makes the solver again.
type State struct {
	Method   string
	Inducing cov.Points // nil unless the method has them
}

// newSolver takes a problem whose mean has been evaluated.
func newSolver(k *Kind, p Problem, inducing cov.Points) *Solver {
	s := &Solver{Engine: k.New(p, inducing), State: State{Method: k.Name, Inducing: inducing}, kind: k, problem: p}
	if len(p.Mean.Params) > 0 {
		s.Engine = fittedMean{Engine: s.Engine, kind: k, problem: p, inducing: inducing}
	}
	if p.Transform != nil {
		s.Engine = fittedTransform{Engine: s.Engine, kind: k, problem: p, inducing: inducing}
	}
	return s
}

// prepare checks that a kind serves a problem, and evaluates the mean at theta.
func (k *Kind) prepare(p Problem, theta []float64) (Problem, error) {
	if err := k.check(p); err != nil {
		return p, err
	}
	if k.arrange != nil {
		p = k.arrange(p)
	}
	return p.at(theta)
}

// prepareAt is prepare for a theta that has all its values.
func (k *Kind) prepareAt(ctx context.Context, p Problem, theta []float64) (Problem, error) {
	p, err := k.prepare(p, theta)
	if err != nil || k.follow == nil {
		return p, err
	}
	return k.follow(ctx, p, theta)
}

// Resume returns the solver that had that state at theta.
func Resume(ctx context.Context, p Problem, state State, theta []float64) (*Solver, error) {
	k, err := Find(state.Method)
	if err != nil {
		return nil, err
	}
	if (k.Place != nil) != (state.Inducing != nil) {
		return nil, ErrState
	}
	asked := p.Inducing
	p.Inducing = Inducing{Points: state.Inducing} // it is these that must fit in memory
	p, err = k.prepareAt(ctx, p, theta)
	if err != nil {
		return nil, err
	}
	p.Inducing = asked
	return newSolver(k, p, state.Inducing), nil
}

// ErrState reports a state that no search leaves.
var ErrState = errors.New("the inducing points do not suit the method")

// At returns a kind's solver for a theta that was found elsewhere.
func (k *Kind) At(ctx context.Context, p Problem, theta []float64) (*Solver, error) {
	p, err := k.prepareAt(ctx, p, theta)
	if err != nil {
		return nil, err
	}
	if k.Place == nil {
		return newSolver(k, p, nil), nil
	}
	placed, rest := p.transformedAt(theta)
	inducing, err := k.Place(ctx, placed, rest)
	if err != nil {
		return nil, ExplainSingular(err)
	}
	return newSolver(k, p, inducing), nil
}

// Starts returns a theta with the value that each parameter was given, or NaN.
func Starts(params []param.Param) []float64 {
	return list.Map(params, func(p param.Param) float64 { return p.Value })
}

// Maximise finds theta by the method that the problem names or that suits it, and
// returns the solver for that theta. f lacks only what [Engine.Equip] gives.
func Maximise(ctx context.Context, p Problem, f fit.Problem) (*Solver, *fit.Result, error) {
	k, err := Choose(p)
	if err != nil {
		return nil, nil, err
	}
	search := k.maximise
	if p.Thorough {
		search = k.maximiseThoroughly
	}
	s, r, err := search(ctx, p, f)
	return s, r, ExplainSingular(err)
}

func (k *Kind) maximise(ctx context.Context, p Problem, f fit.Problem) (*Solver, *fit.Result, error) {
	if p.Transform != nil {
		return k.maximiseTransformed(ctx, p, f)
	}
	p, err := k.prepare(p, Starts(f.Params()))
	if err != nil {
		return nil, nil, err
	}
	if k.follow != nil {
		return k.maximiseInTurns(ctx, p, f)
	}
	var inducing cov.Points
	if k.Maximise != nil {
		r, chosen, err := k.Maximise(ctx, p, withMeanHeld(f, len(p.Mean.Params)))
		if err != nil {
			return nil, nil, err
		}
		if !p.Mean.Fitted() {
			return newSolver(k, p, chosen), r, nil
		}
		inducing = chosen
	}
	s := newSolver(k, p, inducing)
	s.Equip(&f, false)
	r, err := fit.Maximise(ctx, f)
	if e, ok := s.Engine.(fallible); ok && errors.Is(err, fit.ErrNoStart) {
		return retry(ctx, e, p, f, err)
	}
	return s, r, err
}

// retry searches by the fallback of an engine that found no start, if it has one.
func retry(ctx context.Context, e fallible, p Problem, f fit.Problem, failure error) (*Solver, *fit.Result, error) {
	other, why := e.fallback()
	switch {
	case other == nil:
		return nil, nil, failure
	case p.Method != Auto:
		return nil, nil, why
	}
	f.Screen = nil
	return other.maximise(ctx, p, f)
}

// Absorb moves what a search added to the noise into theta, which is then the
// model that was searched. It returns the share of the noise variance that that is.
func (s *Solver) Absorb(theta []float64) (share float64) {
	if e, ok := s.Engine.(absorber); ok {
		return e.Absorb(theta)
	}
	return 0
}

// Quick reports whether another posterior takes only a moment, and little memory.
func (s *Solver) Quick() bool {
	if e, ok := s.Engine.(pacer); ok {
		return e.quick()
	}
	return s.problem.Rows.Len() <= QuickRows(s.problem.Likelihood)
}

// CheckMemory refuses a new objective if memory has run short since the solver was made.
func (s *Solver) CheckMemory() error { return s.kind.Serves(s.problem) }

// Grow returns the solver and the posterior for a problem whose first rows are
// those of an earlier posterior. Inducing points are chosen again, as the new rows
// may lie far from the old ones.
func (s *Solver) Grow(ctx context.Context, p Problem, earlier Posterior, theta []float64) (*Solver, Posterior, error) {
	k, err := Choose(p)
	if err != nil {
		return nil, nil, err
	}
	if s.Inducing != nil || s.kind.follow != nil {
		k = s.kind
	}
	grown, err := k.At(ctx, p, theta)
	if err != nil {
		return nil, nil, err
	}
	posterior, err := grown.Extend(ctx, linalg.NewWorker(0), s, earlier, theta)
	return grown, posterior, err
}

// Extend returns the posterior at theta, given that of a solver for the first of the rows.
func (s *Solver) Extend(ctx context.Context, w *linalg.Worker, from *Solver, earlier Posterior, theta []float64) (Posterior, error) {
	if e, ok := s.Engine.(extender); ok && s.kind == from.kind {
		return e.extend(ctx, w, earlier, theta)
	}
	return s.Solve(ctx, w, theta)
}

// Whitened returns the standardised errors of predicting each row from those before it
// in some order, under Gaussian noise. Unless the posterior has them already, it takes
// the middle rows only.
func (s *Solver) Whitened(ctx context.Context, p Posterior, theta []float64, order func() []int) ([]float64, error) {
	const most = 500
	order = sync.OnceValue(order)
	if w, ok := p.(whitener); ok {
		if z := w.whitened(order, 10*most); z != nil {
			return z, nil
		}
	}
	rows := order()
	skip := max(0, len(rows)-most) / 2
	part, theta := s.problem.transformedAt(theta)
	part.Rows = part.Rows.Pick(list.First(rows[skip:], most))
	part, err := part.at(theta)
	if err != nil {
		return nil, err
	}
	dense, err := exact.Solve(ctx, linalg.NewWorker(0), part.gaussian(), theta)
	if err != nil {
		return nil, err
	}
	return dense.Whitened(), nil
}

// Functional returns the posterior of a number that is linear in the function, about the prior mean.
func (s *Solver) Functional(ctx context.Context, w *linalg.Worker, p Posterior, f *cov.Functional) (mean, variance float64, err error) {
	if own, ok := p.(integrator); ok {
		return own.Functional(ctx, f)
	}
	out, err := p.Marginals(ctx, w, cov.Target{Cov: s.problem.Cov, X: s.problem.Rows.X.Slice(0, 1), Functional: f})
	if err != nil {
		return 0, 0, err
	}
	return out.Mean[0], out.Variance[0], nil
}
