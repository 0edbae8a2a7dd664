package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
	"github.com/gpnb/gpnb/gplib/table"
)

// Sobol shares out the variance of a model's function among its inputs.
type Sobol struct {
	Inputs []string
	// First is the share that each input explains alone, with an interval.
	First, FirstLower, FirstUpper []float64
	// Total is the share that it takes part in, its interactions included.
	Total, TotalLower, TotalUpper []float64

	of       *model.Problem
	indices  []sensitivity.Index
	warnings []string
}

// Sobol returns the first-order and total Sobol indices of the function, without noise and
// in the units of y; for two classes, of the probability. The inputs vary independently and
// evenly over the bounds, which are as for [Minimize]. An input that they leave out, or
// every one if they are nil, varies as it does in the model's rows.
//
// Options: [Level], [Seed].
func (m *Model) Sobol(ctx context.Context, bounds any, opts ...Option) (*Sobol, error) {
	s, err := newSettings("Model.Sobol", opts)
	if err != nil {
		return nil, err
	}
	if err := m.fit.RequireOneFunction("Sobol"); err != nil {
		return nil, err
	}
	inputs, err := sensitivity.ReadInputs(m.fit.Estimate, bounds)
	if err != nil {
		return nil, err
	}
	indices, err := sensitivity.Sobol(ctx, m.fit, inputs, s.Level, s.Spec.Seed)
	if err != nil {
		return nil, err
	}
	warnings, err := sensitivity.SobolDoubts(ctx, m.fit, inputs)
	if err != nil {
		return nil, err
	}
	r := &Sobol{Inputs: m.Inputs(), of: m.fit.Problem, indices: indices, warnings: warnings}
	for _, i := range indices {
		r.First = append(r.First, i.First.Estimate)
		r.FirstLower = append(r.FirstLower, i.First.Lower)
		r.FirstUpper = append(r.FirstUpper, i.First.Upper)
		r.Total = append(r.Total, i.Total.Estimate)
		r.TotalLower = append(r.TotalLower, i.Total.Lower)
		r.TotalUpper = append(r.TotalUpper, i.Total.Upper)
	}
	return r, nil
}

// Table returns each input with its indices.
func (r *Sobol) Table() *table.Table {
	const decimals = 3
	return report.Table(nil, table.Texts("input", r.Inputs),
		report.Rounded("first", r.First, decimals),
		report.Rounded("first lower", r.FirstLower, decimals),
		report.Rounded("first upper", r.FirstUpper, decimals),
		report.Rounded("total", r.Total, decimals),
		report.Rounded("total lower", r.TotalLower, decimals),
		report.Rounded("total upper", r.TotalUpper, decimals))
}

// Warnings says so if the answer rests on combinations of inputs that are unlike any row.
func (r *Sobol) Warnings() []string { return slices.Clone(r.warnings) }

func (r *Sobol) report() report.Report { return report.Report{Table: r.Table(), Warnings: r.warnings} }

// String returns the table as text, and any warnings.
func (r *Sobol) String() string { return r.report().Text() }

// HTML returns the table as a notebook shows it.
func (r *Sobol) HTML() string { return r.report().HTML() }

// Plot draws the indices with their intervals.
func (r *Sobol) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Sobol(r.of, r.indices), noOptions("Plot", opts)
}
