package gplib

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
)

// A Covariance is a Gaussian process before any data: a prior with mean zero.
type Covariance struct {
	source string
	terms  []*cov.Kind
}

// Cov returns the prior that a covariance string describes. With no data to fit
// them to, open parameters take their start if they have one; else 0 if they are
// a place in x, and 1 if not.
//
// Options: [Term].
func Cov(covariance string, opts ...Option) (*Covariance, error) {
	s, err := newSettings("Cov", opts)
	if err != nil {
		return nil, err
	}
	terms := s.Spec.Functions.Terms
	if err := cov.Check(covariance, terms); err != nil {
		return nil, err
	}
	return &Covariance{source: covariance, terms: terms}, nil
}

// String returns the covariance string, tidied.
func (c *Covariance) String() string { return model.Tidy(c.source) }

// HTML shows the string and its formula.
func (c *Covariance) HTML() string {
	r := report.Report{Code: c.String()}
	if p, err := model.NewPrior(c.source, c.terms, 0); err == nil {
		r.LaTeX = p.Cov.LaTeX()
	}
	return r.HTML()
}

// Matrix returns K, the covariance between observations at x. Noise is on its diagonal.
func (c *Covariance) Matrix(ctx context.Context, x any, opts ...Option) (*Matrix, error) {
	if err := noOptions("Matrix", opts); err != nil {
		return nil, err
	}
	p, err := model.NewPrior(c.source, c.terms, x)
	if err != nil {
		return nil, err
	}
	k, err := p.Matrix(ctx)
	if err != nil {
		return nil, err
	}
	return &Matrix{values: k, warnings: p.Warnings}, nil
}

// Cross returns K*, with a row for each point of z and a column for each of x.
// They are different observations, so it has no noise even where they coincide.
func (c *Covariance) Cross(ctx context.Context, z, x any, opts ...Option) (*Matrix, error) {
	if err := noOptions("Cross", opts); err != nil {
		return nil, err
	}
	p, err := model.NewPrior(c.source, c.terms, x)
	if err != nil {
		return nil, err
	}
	rows, err := input.Points(p.Cov, z)
	if err != nil {
		return nil, err
	}
	k, err := p.Cross(ctx, rows)
	if err != nil {
		return nil, err
	}
	return &Matrix{values: k, warnings: p.Warnings}, nil
}

// Sample draws n sets of observations at x from the prior, with noise if the string has it.
//
// Options: [Seed].
func (c *Covariance) Sample(ctx context.Context, x any, n int, opts ...Option) (*Samples, error) {
	s, err := newSettings("Covariance.Sample", opts)
	if err != nil {
		return nil, err
	}
	p, err := model.NewPrior(c.source, c.terms, x)
	if err != nil {
		return nil, err
	}
	values, err := p.Sample(ctx, n, s.Spec.Seed)
	if err != nil {
		return nil, err
	}
	return &Samples{Values: values, cov: p.Cov, x: p.X, warnings: p.Warnings}, nil
}

// Plot draws, along one input, the covariance with a middle point and a few samples.
//
// Options: [Range] (−5 to 5 unless given, or four years if the string has dates), [Seed].
func (c *Covariance) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Covariance.Plot", opts)
	if err != nil {
		return nil, err
	}
	if len(s.Ranges) > 1 {
		return nil, errors.New("gp.Range is given twice, and a covariance is drawn along one input")
	}
	p, err := model.NewPriorOnGrid(c.source, c.terms, s.Ranges)
	if err != nil {
		return nil, fmt.Errorf("a plot shows a covariance of one input; for more, use Sample or Matrix: %w", err)
	}
	return chart.Prior(ctx, p, s.Spec.Seed)
}
