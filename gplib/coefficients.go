package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// Mean returns the mean as [Mean] takes it: a word, or the formula as it was written.
func (m *Model) Mean() string { return m.fit.Mean.Name() }

// HasCoefficients reports whether [Model.Coefficients] has any to list, and so will not fail.
func (m *Model) HasCoefficients() bool { return m.fit.HasCoefficients() }

// Coefficients returns a row for each coefficient of the mean, with the columns name, estimate,
// sd, lower and upper. A name is "intercept", a summand as it was written, or a contrast such
// as "trt[drug]". They are on the scale of the function: of the link, or of any transform.
//
// The estimate and its sd are those of generalised least squares at the best parameters, and
// the interval averages over the parameters as a prediction does. Beside a fitted curve the
// sd averages too, and with [Bayes] all do. A curve's own parameters are in [Model.Params].
//
// Options: [Level].
func (m *Model) Coefficients(ctx context.Context, opts ...Option) (*table.Table, error) {
	s, err := newSettings("Model.Coefficients", opts)
	if err != nil {
		return nil, err
	}
	all, err := m.fit.Coefficients(ctx, s.Level)
	if err != nil {
		return nil, err
	}
	return coefficientTable(all), nil
}

func coefficientTable(all []model.Coefficient) *table.Table {
	column := func(name string, field func(model.Coefficient) float64) *table.Column {
		return table.Numbers(name, list.Map(all, field))
	}
	return report.Table(nil,
		table.Texts("name", list.Map(all, func(c model.Coefficient) string { return c.Name })),
		column("estimate", func(c model.Coefficient) float64 { return c.Estimate }),
		column("sd", func(c model.Coefficient) float64 { return c.SD }),
		column("lower", func(c model.Coefficient) float64 { return c.Lower }),
		column("upper", func(c model.Coefficient) float64 { return c.Upper }))
}

// shownCoefficients returns those of a formula for the summary, or nil.
func (m *Model) shownCoefficients() *table.Table {
	if m.fit.Mean.Formula == nil {
		return nil
	}
	all, err := m.fit.Coefficients(context.Background(), model.DefaultLevel)
	if err != nil {
		return nil
	}
	// Each is shown to the fourth digit of its sd.
	column := func(name string, field func(model.Coefficient) float64) *table.Column {
		return table.Texts(name, list.Map(all, func(c model.Coefficient) string { return phrase.ToError(field(c), c.SD/100) }))
	}
	return report.Table(nil,
		table.Texts("coefficient", list.Map(all, func(c model.Coefficient) string { return c.Name })),
		column("estimate", func(c model.Coefficient) float64 { return c.Estimate }),
		column("sd", func(c model.Coefficient) float64 { return c.SD }),
		column("2.5%", func(c model.Coefficient) float64 { return c.Lower }),
		column("97.5%", func(c model.Coefficient) float64 { return c.Upper }))
}
