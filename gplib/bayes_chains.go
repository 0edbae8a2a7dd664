package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/mcmc"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

const chainCount = 4

// A sampler is what the chains of a model share: the model as its optimisation left it.
type sampler struct {
	Draft    draft // whose method is the one that was chosen
	Inducing cov.Points
	Launch   fit.Launch
}

var chainTasks = task.Define("chain", func(ctx context.Context, s sampler, index int) (r mcmc.Result, err error) {
	m := s.Draft.model()
	if err := m.bind(s.Draft.Cov, s.Draft.Columns); err != nil {
		return r, err
	}
	if err := m.assemble(newMean(m.settings, m.cov, m.data)); err != nil {
		return r, err
	}
	if set, ok := m.inducingSet(); ok {
		set.z = s.Inducing
	}
	p, err := m.problem()
	if err != nil {
		return r, err
	}
	return s.Launch.Chain(ctx, p, index)
})

// runChains draws the parameters, starting from the optimum.
func (m *Model) runChains(ctx context.Context, p fit.Problem, draws int, on task.Cluster) (_ *fit.Chains, err error) {
	s := sampler{Draft: m.draft()}
	s.Draft.Settings.method = m.Method()
	if set, ok := m.inducingSet(); ok {
		s.Inducing = set.z
	}
	if s.Launch, err = fit.NewLaunch(ctx, p, m.search.Theta, draws); err != nil {
		return nil, err
	}
	chains, err := chainTasks.All(ctx, on, task.Job[sampler, int]{Title: "sampling", Shared: s, Tasks: sequence(chainCount), Bytes: s.Draft.bytes()})
	if err != nil {
		return nil, err
	}
	return s.Launch.Gather(ctx, p, chains)
}
