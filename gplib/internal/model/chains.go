package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mcmc"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

const (
	chainCount = 4
	// What Vehtari et al. (2021) ask of four chains, eased for short runs.
	highRHat = 1.02
	lowESS   = 200
	// A few divergences in a thousand draws leave no mark on the moments.
	tolerableDivergence = 0.01
)

// A sampler is what the chains of a model share: the model as its optimisation left it.
type sampler struct {
	Request Request
	Design  *mean.Design // of a formula. The coordinates of Start count from the curve's start that won
	State   infer.State
	Start   fit.Launch
}

var chainTasks = task.Define("chain", func(ctx context.Context, s sampler, index int) (r mcmc.Result, err error) {
	p, err := New(s.Request)
	if err != nil {
		return r, err
	}
	if s.Design != nil {
		p = p.withDesign(s.Design)
	}
	solver, err := infer.Resume(ctx, p.inference(), s.State, s.Start.Optimum)
	if err != nil {
		return r, err
	}
	target, err := p.sampling(solver)
	if err != nil {
		return r, err
	}
	return s.Start.Chain(ctx, target, index)
})

// sampling returns the problem as the sampler sees it.
func (p *Problem) sampling(s *infer.Solver) (fit.Problem, error) {
	f, err := p.search()
	s.Equip(&f, true)
	return f, err
}

// sampled returns the estimate with draws of its parameters, which start from its optimum.
func (e Estimate) sampled(ctx context.Context, s *infer.Solver, on task.Cluster) (_ *Estimate, err error) {
	if len(e.Free()) == 0 {
		e.Findings.Warn("every parameter is fixed, so there is nothing to integrate over")
		return &e, nil
	}
	e.Chains, err = e.runChains(ctx, s, on)
	if err != nil {
		return nil, infer.ExplainSingular(err)
	}
	e.Chains.LogEvidence += e.LogJacobian()
	all := slices.Concat(e.Chains.Draws...)
	for _, theta := range all {
		s.Absorb(theta)
	}
	e.Evaluations += e.Chains.Evaluations
	if d := e.Chains.Divergences; float64(d) > tolerableDivergence*float64(len(all)) {
		e.Findings.Warn("%d of %d draws diverged, so part of the posterior may be unexplored; try narrower priors", d, len(all))
	}
	for _, i := range e.Free() {
		chains := e.ParamChains(i)
		rHat, ess := mcmc.RHat(chains), mcmc.ESS(chains)
		if rHat > highRHat || ess < lowESS {
			e.Findings.Warn("the chains have not settled on %s (R-hat %.2f, effective sample size %.0f); "+
				"try more gp.Draws or a narrower prior", e.Params[i], rHat, ess)
		}
	}
	return &e, nil
}

func (e *Estimate) runChains(ctx context.Context, s *infer.Solver, on task.Cluster) (*fit.Chains, error) {
	draws := e.BySize(1500, 500, 250)
	if !e.Likelihood.Conjugate { // each evidence is then an iteration
		draws = 250
	}
	target, err := e.sampling(s)
	if err != nil {
		return nil, err
	}
	start, err := fit.NewLaunch(ctx, target, e.Theta, cmp.Or(e.Spec.Draws, draws))
	if err != nil {
		return nil, err
	}
	chains, err := chainTasks.All(ctx, on, task.Job[sampler, int]{
		Title:  "sampling",
		Shared: sampler{Request: e.Request(), Design: e.Mean.Design, State: s.State, Start: start},
		Tasks:  list.Indices(chainCount),
		Bytes:  e.Cost().Bytes,
	})
	if err != nil {
		return nil, err
	}
	return start.Gather(ctx, target, chains)
}
