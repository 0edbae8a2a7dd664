package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// OpenModel returns the fit in a file's content, given its Go functions.
func OpenModel(ctx context.Context, c Content, given model.Functions) (*model.Fit, error) {
	m, err := decode[Model](ctx, c, modelfile.Model)
	if err != nil {
		return nil, err
	}
	if err := m.upgrade(ctx, c.Version, given); err != nil {
		return nil, err
	}
	return m.Restore(ctx, given)
}

// Restore returns the fit, for the cost of one factorisation.
func (m *Model) Restore(ctx context.Context, given model.Functions) (*model.Fit, error) {
	e, err := m.Estimate(given)
	if err != nil {
		return nil, err
	}
	f, err := m.resume(ctx, e)
	if err != nil {
		return nil, err
	}
	// The checksum vouches for all but the Go functions. Rounding may differ between machines.
	now := f.BestLogEvidence()
	changed := f.Posterior.Warnings() == nil && math.Abs(now-m.Evidence) > 1e-4*max(1, math.Abs(now))
	if changed && (m.UserTerms != nil || m.Mean.Function) {
		return nil, fmt.Errorf("the model's Go functions are not those that it was saved with: they give a log evidence of %.6g, not %.6g",
			now, m.Evidence)
	}
	return f, nil
}

func (m *Model) resume(ctx context.Context, e *model.Estimate) (*model.Fit, error) {
	state := infer.State{Method: m.Method}
	if m.Inducing != nil {
		state.Inducing = m.Inducing.Points
	}
	f, err := e.Resume(ctx, state)
	if errors.Is(err, infer.ErrState) {
		return nil, Damaged("its inducing points are missing")
	}
	return f, err
}

// Estimate returns the data and the parameters, which costs no factorisation.
func (m *Model) Estimate(given model.Functions) (*model.Estimate, error) {
	p, err := m.problem(given)
	if err != nil {
		return nil, err
	}
	theta, err := Theta(p.Params, m.Parameters)
	if err != nil {
		return nil, err
	}
	e := &model.Estimate{
		Problem:  p,
		Result:   fit.Result{Optimum: fit.Optimum{Theta: theta}, Evaluations: m.Fit.Evaluations},
		Findings: model.Findings{Warnings: m.Warnings, Notes: m.Notes},
	}
	all := [][]float64{theta}
	if m.Average != nil {
		e.Average, err = m.Average.restore(p.Params)
		if err != nil {
			return nil, err
		}
		all = append(all, list.Map(e.Average.Draws, func(d fit.Draw) []float64 { return d.Theta })...)
	}
	if m.Chains != nil {
		e.Chains, err = m.Chains.restore(p.Params, theta)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.Concat(e.Chains.Draws...)...)
	}
	impossible := func(theta []float64) bool {
		return !p.Likelihood.Allows(theta[len(p.Cov.Params):]) || p.Transform != nil && !p.Transform.Allows(p.Transform.Psi(theta))
	}
	if slices.ContainsFunc(all, impossible) {
		return nil, errParameters
	}
	return e, nil
}

func (m *Model) problem(given model.Functions) (*model.Problem, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if err := m.checkFunctions(given); err != nil {
		return nil, err
	}
	columns, x := SplitInputs(m.Inputs)
	spec := model.Spec{
		Cov: m.Cov, Likelihood: m.Likelihood, Transform: m.Transform, Mean: m.Mean.Name,
		Columns: columns, Output: m.Output, Classes: m.Classes,
		Method: m.Fit.Method, Optimizer: m.Fit.Optimizer, Thorough: m.Fit.Thorough, BestFit: m.Fit.BestFit,
		Bayes: m.Fit.Bayes, Draws: m.Fit.Draws, Seed: m.Fit.Seed, SharedNoise: m.SharedNoise, Functions: given,
	}
	switch z := m.Inducing; {
	case z != nil && z.Given:
		spec.Inducing.Points = z.Points
	case z != nil:
		spec.Inducing.Count = z.Count
	}
	rows := obs.Rows{X: x, Y: m.Y, Extras: m.Extras, Index: list.Indices(len(m.Y))}
	state := &mean.State{Constant: m.Mean.Constant, Trend: m.Mean.Trend.restore(), Design: m.Mean.Design}
	p, err := model.Restore(model.Request{Spec: spec, Rows: rows}, state)
	if errors.Is(err, model.ErrDesign) {
		return nil, Damaged("its mean function is not valid")
	}
	if err != nil {
		return nil, err
	}
	spec.Unpinned = m.unpinned(p.Cov)
	if spec.Unpinned == nil {
		return p, nil
	}
	return model.Restore(model.Request{Spec: spec, Rows: rows}, state)
}

// unpinned names the amplitudes and weights that are pinned in c, but that the file has as fitted.
func (m *Model) unpinned(c *cov.Covariance) (names []string) {
	for _, p := range c.Params {
		saved, k := m.Parameters[p.Key], max(0, p.Element)
		if p.Pinned && p.Role.Power() != 0 && k < len(saved) && saved[k] != p.Value {
			names = append(names, p.String())
		}
	}
	return names
}

// checkFunctions says which Go functions the model needs and was not given.
func (m *Model) checkFunctions(given model.Functions) error {
	var missing []string
	for _, signature := range m.UserTerms {
		name, _, _ := strings.Cut(signature, "(")
		if !slices.ContainsFunc(given.Terms, func(k *cov.Kind) bool { return k.Name == name }) {
			missing = append(missing, fmt.Sprintf("gp.Term(%.200q, k)", signature))
		}
	}
	if m.Mean.Function && given.Mean == nil {
		missing = append(missing, "gp.MeanFunc(f)")
	}
	if missing != nil {
		return fmt.Errorf("the model uses Go functions, which a file cannot hold; load it with gp.Load(path, %s)",
			strings.Join(slices.Compact(missing), ", "))
	}
	if !m.Mean.Function && given.Mean != nil {
		return fmt.Errorf("the model's mean is %s, not a Go function; leave out gp.MeanFunc", m.Mean.Name)
	}
	return nil
}

// restore returns the draws of all of theta, with the fixed parameters as at the optimum.
func (c *Chains) restore(params []param.Param, theta []float64) (*fit.Chains, error) {
	draws, err := inOrder(params, c.Draws, func(p param.Param) bool { return p.Fixed })
	if err != nil {
		return nil, err
	}
	free := list.Where(len(params), func(i int) bool { return !params[i].Fixed })
	if len(free) == 0 || len(draws[free[0]]) == 0 || len(draws[free[0]][0]) == 0 {
		return nil, Damaged("its chains are empty")
	}
	chains, length := len(draws[free[0]]), len(draws[free[0]][0])
	for _, i := range free {
		if len(draws[i]) != chains || slices.ContainsFunc(draws[i], func(chain []float64) bool { return len(chain) != length }) {
			return nil, Damaged("its chains differ in length")
		}
	}
	restored := &fit.Chains{LogEvidence: c.LogEvidence, Divergences: c.Divergences}
	for chain := range chains {
		restored.Draws = append(restored.Draws, list.Make(length, func(draw int) []float64 {
			at := slices.Clone(theta)
			for _, i := range free {
				at[i] = draws[i][chain][draw]
			}
			return at
		}))
	}
	return restored, nil
}
