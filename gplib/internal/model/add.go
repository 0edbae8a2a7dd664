package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

const staleDraws = "the draws of the parameters have not seen the added rows; fit again to renew them"

// Add returns the fit with more rows, and the same optimum and draws.
func (f *Fit) Add(ctx context.Context, more obs.Rows) (*Fit, error) {
	p := *f.Problem
	more, err := p.adopt(more)
	if err != nil {
		return nil, err
	}
	rows, repeats, err := usableRows(f.Rows.Append(more), p.Likelihood.Kind, p.Cov)
	if err != nil {
		return nil, err
	}
	findings := Findings{Warnings: repeats}
	if f.Rows.Errors() != nil && more.Errors() == nil {
		findings.Warn("%s added with no error bar, and so taken as exact apart from any noise; give gp.Errors",
			phrase.Count(more.Len(), "row"))
	}
	if rows.Len() == f.Len() {
		return f.With(findings), nil
	}
	p.Rows = rows
	p.Spec.GivenRows = 0
	p.Transform, p.Modelled, err = p.Spec.bindTransform(p.Likelihood.Kind, rows)
	if err != nil {
		return nil, err
	}
	p.shares = p.newShares()
	if p.Mean.Kind.Follows {
		data, err := meanData(p.Likelihood.Kind, p.Cov, p.Modelled, p.Mean.User)
		if err != nil {
			return nil, err
		}
		p.Mean.Constant = p.Mean.Kind.Settle(data).Constant
	}
	solver, posterior, err := f.Solver.Grow(ctx, p.inference(), f.Posterior, f.Theta)
	if err != nil {
		return nil, err
	}
	e := &Estimate{Problem: &p, Result: f.Result, Findings: f.Found().Join(findings)}
	if f.Chains != nil {
		chains := *f.Chains
		chains.LogEvidence += posterior.LogEvidence() + p.LogJacobian() - f.BestLogEvidence()
		e.Chains = &chains
		if !slices.Contains(e.Findings.Warnings, staleDraws) {
			e.Findings.Warn(staleDraws)
		}
	}
	switch {
	case f.Chains != nil || f.AtOptimum():
		e.Average = f.Average
		return withPosterior(e, solver, posterior)
	case !solver.Quick(): // each draw would be dear, and all but one would lose their weight
		return withPosterior(e, solver, posterior)
	}
	return f.reweighted(ctx, e, solver, posterior)
}

// adopt gives the columns any new levels of some rows, and returns the rows in their terms.
func (p *Problem) adopt(more obs.Rows) (_ obs.Rows, err error) {
	p.Cov, more.X, err = p.Cov.Adopt(more.X)
	if err != nil {
		return more, err
	}
	p.Spec.Columns = slices.Clone(p.Spec.Columns)
	for j := range p.Spec.Columns {
		if c := p.Cov.Columns[j]; c.Open() {
			p.Spec.Columns[j].Levels = c.Levels
		}
	}
	return more, nil
}

// reweighted returns the fit of an estimate that has more rows than f. Each draw's
// weight is multiplied by the density that it gave to those rows.
func (f *Fit) reweighted(ctx context.Context, e *Estimate, s *infer.Solver, best infer.Posterior) (*Fit, error) {
	const negligible = 1e-12
	old := f.Average.Draws
	logWeights := make([]float64, len(old))
	posteriors := make([]infer.Posterior, len(old))
	err := f.eachPosterior(ctx, old, func(k int, w *linalg.Worker, earlier infer.Posterior) error {
		p, err := s.Extend(ctx, w, f.Solver, earlier, old[k].Theta)
		if err != nil {
			return err
		}
		logWeights[k] = math.Log(old[k].Weight) + p.LogEvidence() - earlier.LogEvidence()
		if k < roomForPosteriors(e) {
			posteriors[k] = p
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	floats.AddConst(-floats.LogSumExp(logWeights), logWeights)
	order := list.Where(len(old), func(k int) bool { return logWeights[k] > math.Log(negligible) })
	if len(order) == 0 { // the evidence overflows under every draw
		return withPosterior(e, s, best)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(logWeights[b], logWeights[a]) })
	draws := list.Map(order, func(k int) Draw { return Draw{Theta: old[k].Theta, Weight: math.Exp(logWeights[k])} })
	average := *f.Average
	average.Draws = normalised(draws)
	e.Average = &average
	grown, err := withPosterior(e, s, best)
	if err != nil {
		return nil, err
	}
	copy(grown.kept.posteriors, cov.Pick(posteriors, order))
	return grown, nil
}
