package model

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

const staleDraws = "the draws of the parameters have not seen the added rows; fit again to renew them"

// Add returns the fit with more rows and the same parameters.
func (f *Fit) Add(ctx context.Context, more obs.Rows) (*Fit, error) {
	p := *f.Problem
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
	p.shares = p.newShares()
	if p.Mean.Kind.Follows {
		data, err := meanData(p.Likelihood.Kind, p.Cov, rows, p.Mean.User)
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
		chains.LogEvidence += posterior.LogEvidence() - f.Posterior.LogEvidence()
		e.Chains = &chains
		if !slices.Contains(e.Findings.Warnings, staleDraws) {
			e.Findings.Warn(staleDraws)
		}
	}
	return withPosterior(e, solver, posterior)
}
