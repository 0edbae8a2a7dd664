package model

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Draw is one of the thetas that a prediction averages over. Their weights add up to 1.
type Draw = fit.Draw

// Draws returns at most so many or, for 0, as many as the size of the data allows.
// A best fit has one.
func (e *Estimate) Draws(most int) []Draw {
	switch {
	case e.Chains != nil:
		return e.chainDraws(most)
	case e.Average != nil:
		return leading(e.Average.Draws, most)
	}
	return []Draw{{Theta: e.Theta, Weight: 1}}
}

// AtOptimum reports whether the only draw is the optimum.
func (e *Estimate) AtOptimum() bool {
	draws := e.Draws(0)
	return len(draws) == 1 && slices.Equal(draws[0].Theta, e.Theta)
}

func (e *Estimate) chainDraws(most int) []Draw {
	usual := e.BySize(6000, 1000, 200)
	if !e.Likelihood.Conjugate { // each posterior is then an iteration
		usual = e.BySize(500, 100, 40)
	}
	if most == 0 || most > usual {
		most = usual
	}
	all := slices.Concat(e.Chains.Draws...)
	chosen := list.Even(len(all), most)
	return list.Map(chosen, func(i int) Draw { return Draw{Theta: all[i], Weight: 1 / float64(len(chosen))} })
}

// leading returns the first draws of an average, which share the weight of the rest.
func leading(draws []Draw, most int) []Draw {
	if most == 0 || most >= len(draws) {
		return draws
	}
	return normalised(draws[:most])
}

func normalised(draws []Draw) []Draw {
	total := floats.Sum(weights(draws))
	return list.Map(draws, func(d Draw) Draw { return Draw{Theta: d.Theta, Weight: d.Weight / total} })
}

func weights(draws []Draw) []float64 {
	return list.Map(draws, func(d Draw) float64 { return d.Weight })
}

// Averaged returns a best fit with draws of its parameters, over which it then predicts.
func (f *Fit) Averaged(ctx context.Context) (*Fit, error) {
	p := *f.Problem
	p.Spec.BestFit = false
	e := *f.Estimate
	e.Problem = &p
	averaged, err := e.averaged(ctx, f.Solver)
	if err != nil {
		return nil, err
	}
	with := *f
	with.Estimate = averaged
	with.kept = newKeptPosteriors(averaged)
	return &with, nil
}

// averaged returns the estimate with weighted draws of its parameters.
func (e Estimate) averaged(ctx context.Context, s *infer.Solver) (*Estimate, error) {
	// Above so many rows the average of an iterative method is its optimum, and even the intervals are dear.
	const mostIteratedRows = 1500
	if len(e.Free()) == 0 || !e.Likelihood.Conjugate && e.Len() > mostIteratedRows && !s.Quick() {
		return &e, nil
	}
	progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.9, Detail: "averaging over the parameters"})
	target, err := e.withUnknownLevel(ctx, s)
	if err != nil {
		return nil, err
	}
	e.Average, err = e.averageCurves(ctx, target)
	if err != nil {
		return nil, infer.ExplainSingular(err)
	}
	for _, d := range e.Average.Draws {
		if !slices.Equal(d.Theta, e.Theta) {
			s.Absorb(d.Theta)
		}
	}
	e.Evaluations += e.Average.Evaluations
	return &e, nil
}

// withUnknownLevel returns the posterior of the parameters. Centring a few rows on their own
// average hides some of their spread, so there the level is integrated out of it.
func (e *Estimate) withUnknownLevel(ctx context.Context, s *infer.Solver) (fit.Problem, error) {
	if !e.centringHidesSpread() {
		return e.sampling(s)
	}
	r := e.Request()
	r.Spec.Mean = mean.Default(mean.Setting{}).Name
	p, err := New(r)
	if err != nil {
		return fit.Problem{}, err
	}
	s, err = infer.Resume(ctx, p.inference(), s.State, e.Theta)
	if err != nil {
		return fit.Problem{}, err
	}
	return p.sampling(s)
}

// centringHidesSpread holds only where the parameters mean the same whatever the level: under
// stationary terms, and the default priors. A user's own prior is for the model as it is written.
func (p *Problem) centringHidesSpread() bool {
	const fewRows = 35
	return p.Mean.Kind.Follows && p.Likelihood.Conjugate && p.Len() <= fewRows && !dist.Constant(p.Rows.Y) &&
		!slices.ContainsFunc(p.Cov.Terms, func(t *cov.Term) bool { return !t.Kind.Stationary && !t.Kind.White }) &&
		!slices.ContainsFunc(p.Params, func(q param.Param) bool { return q.Prior != nil })
}

// keptPosteriors are those of the first draws of an average, each made when it is first needed.
type keptPosteriors struct {
	sync.Mutex
	posteriors []infer.Posterior
}

// roomForPosteriors bounds the memory that a fit holds for its draws.
func roomForPosteriors(e *Estimate) int {
	const mostBytes = 64 << 20
	return int(mostBytes / e.Cost().Bytes)
}

func newKeptPosteriors(e *Estimate) *keptPosteriors {
	if e.Average == nil {
		return &keptPosteriors{}
	}
	return &keptPosteriors{posteriors: make([]infer.Posterior, min(roomForPosteriors(e), len(e.Average.Draws)))}
}

// posteriorAt returns the posterior under a draw.
func (f *Fit) posteriorAt(ctx context.Context, w *linalg.Worker, theta []float64) (infer.Posterior, error) {
	if slices.Equal(theta, f.Theta) {
		return f.Posterior, nil
	}
	k := -1
	if f.Average != nil {
		k = slices.IndexFunc(f.Average.Draws, func(d Draw) bool { return slices.Equal(d.Theta, theta) })
	}
	if k < 0 || k >= len(f.kept.posteriors) {
		return f.Solver.Solve(ctx, w, theta)
	}
	f.kept.Lock()
	defer f.kept.Unlock()
	if f.kept.posteriors[k] == nil {
		p, err := f.Solver.Solve(ctx, w, theta)
		if err != nil {
			return nil, err
		}
		f.kept.posteriors[k] = p
	}
	return f.kept.posteriors[k], nil
}
