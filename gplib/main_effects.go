package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
	"github.com/gpnb/gpnb/gplib/table"
)

// Effects are the main effects of a model's inputs: a curve for each.
type Effects struct {
	Inputs []string
	// X has some values of each input; a date counts days, and a text is its place among the levels.
	// Mean, Lower and Upper are the function there, in the units of y.
	X, Mean, Lower, Upper [][]float64

	columns  []cov.Column
	curves   *chart.MainEffects
	warnings []string
}

// Effects returns the function along each input, averaged over the other inputs as they
// are in the model's rows, as under [Average]. An input of over 30 levels is left out.
//
// Options: [Level].
func (m *Model) Effects(ctx context.Context, opts ...Option) (*Effects, error) {
	s, err := newSettings("Model.Effects", opts)
	if err != nil {
		return nil, err
	}
	if err := m.fit.RequireOneFunction("Effects"); err != nil {
		return nil, err
	}
	curves, err := chart.NewMainEffects(ctx, m.fit, s.Level)
	if err != nil {
		return nil, err
	}
	warnings, err := sensitivity.EffectDoubts(ctx, m.fit)
	if err != nil {
		return nil, err
	}
	e := &Effects{curves: curves, warnings: warnings}
	for k := range curves.Len() {
		j, x, y := curves.Curve(k)
		e.columns = append(e.columns, m.fit.Cov.Columns[j])
		e.X = append(e.X, slices.Clone(x))
		e.Mean = append(e.Mean, slices.Clone(y.Mean))
		e.Lower = append(e.Lower, slices.Clone(y.Lower))
		e.Upper = append(e.Upper, slices.Clone(y.Upper))
	}
	e.Inputs = obs.Names(e.columns)
	return e, nil
}

// Table returns the curves, one above another.
func (e *Effects) Table() *table.Table {
	var names, texts []string
	for k, c := range e.columns {
		names = append(names, slices.Repeat([]string{c.Name}, len(e.X[k]))...)
		texts = append(texts, list.Map(e.X[k], func(v float64) string { return obs.ValueText(c, v) })...)
	}
	values := table.Numbers("value", slices.Concat(e.X...))
	if slices.ContainsFunc(e.columns, func(c cov.Column) bool { return c.Time || c.Levels != nil }) {
		values = table.Texts("value", texts)
	}
	return report.Table(nil, table.Texts("input", names), values, table.Numbers("mean", slices.Concat(e.Mean...)),
		table.Numbers("lower", slices.Concat(e.Lower...)), table.Numbers("upper", slices.Concat(e.Upper...)))
}

// Warnings says so if the answer rests on combinations of inputs that are unlike any row.
func (e *Effects) Warnings() []string { return slices.Clone(e.warnings) }

func (e *Effects) report() report.Report {
	return report.Report{Table: e.Table(), Warnings: e.warnings}
}

// String returns the table as text, and any warnings.
func (e *Effects) String() string { return e.report().Text() }

// HTML returns the table as a notebook shows it.
func (e *Effects) HTML() string { return e.report().HTML() }

// Plot draws a panel for each input, all on one vertical scale.
func (e *Effects) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return e.curves.Figure(), noOptions("Plot", opts)
}
