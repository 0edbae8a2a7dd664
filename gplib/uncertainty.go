package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
	"github.com/gpnb/gpnb/gplib/table"
)

// StandardErrors say how well the data determine each of a model's parameters.
// A fixed one has NaN; one that the data leave open, or that is at a bound, +Inf.
type StandardErrors struct {
	Keys                    []string
	Value, SE, Lower, Upper []float64

	of *model.Problem
}

// StandardErrors returns each parameter's standard error and interval. They come from the curvature
// of the evidence at the optimum, in the logarithm of a positive parameter; with [Bayes], from the draws.
//
// Options: [Level].
func (m *Model) StandardErrors(ctx context.Context, opts ...Option) (*StandardErrors, error) {
	s, err := newSettings("Model.StandardErrors", opts)
	if err != nil {
		return nil, err
	}
	b, err := sensitivity.StandardErrors(ctx, m.fit, s.Level)
	if err != nil {
		return nil, err
	}
	keys := list.Map(m.fit.Params, param.Param.String)
	return &StandardErrors{Keys: keys, Value: b.Mean, SE: b.SD, Lower: b.Lower, Upper: b.Upper, of: m.fit.Problem}, nil
}

// Table returns each parameter with its standard error and interval.
func (e *StandardErrors) Table() *table.Table {
	return report.Table(nil,
		table.Texts("parameter", e.Keys),
		table.Texts("value", e.of.ValueTexts(e.Value)),
		table.Texts("standard error", list.Make(len(e.SE), func(i int) string { return e.of.ErrorText(i, e.SE[i]) })),
		table.Texts("lower", e.of.ValueTexts(e.Lower)),
		table.Texts("upper", e.of.ValueTexts(e.Upper)))
}

// String returns the table as text.
func (e *StandardErrors) String() string { return e.Table().String() }

// HTML returns the table as a notebook shows it.
func (e *StandardErrors) HTML() string { return e.Table().HTML() }
