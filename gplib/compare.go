package gplib

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Comparison ranks models of the same data by their evidence, the best first.
type Comparison struct {
	Models      []*Model
	LogEvidence []float64
	// BIC is −2 log evidence + k log n for k optimised parameters; lower is better.
	// It charges for them, which an evidence at their best values does not.
	BIC []float64

	warnings, notes []string
}

// Compare ranks models. It warns if their evidences do not measure the same thing.
func Compare(models ...*Model) (*Comparison, error) {
	if len(models) == 0 || slices.Contains(models, nil) {
		return nil, errors.New("gp.Compare needs fitted models, as in gp.Compare(a, b)")
	}
	fits := list.Map(models, func(m *Model) *model.Fit { return m.fit })
	warnings, err := check.Comparable(fits)
	if err != nil {
		return nil, err
	}
	credit, note, err := check.Credits(fits)
	if err != nil {
		return nil, err
	}
	evidence := func(i int) float64 { return fits[i].LogEvidence() + credit[i] }
	order := list.Indices(len(models))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(evidence(b), evidence(a)) })
	c := &Comparison{
		Models:      list.Map(order, func(i int) *Model { return models[i] }),
		LogEvidence: list.Map(order, evidence),
		BIC:         list.Map(order, func(i int) float64 { return fits[i].BIC() - 2*credit[i] }),
		warnings:    warnings,
	}
	if note != "" {
		c.notes = []string{note}
	}
	return c, nil
}

// Warnings returns the reasons to doubt the ranking.
func (c *Comparison) Warnings() []string { return slices.Clone(c.warnings) }

// names describes each model. Without formulas it leaves those out, for a column of their own.
func (c *Comparison) names(formulas bool) []string {
	return list.Map(c.Models, func(m *Model) string {
		f := m.fit
		name := model.Tidy(f.Spec.Cov)
		switch mean := f.Mean.Label(); {
		case f.Mean.Formula != nil && formulas:
			name += ", mean " + mean
		case f.Mean.Formula == nil && mean != "":
			name += ", " + mean + " mean"
		}
		if f.Transform != nil {
			name += ", " + m.Transform() + " transform"
		}
		if !f.Likelihood.Conjugate {
			name += ", " + m.Likelihood() + " by " + m.Method()
		}
		return name
	})
}

func (c *Comparison) behind() []float64 {
	return list.Map(c.LogEvidence, func(e float64) float64 { return c.LogEvidence[0] - e })
}

// Table returns a row for each model.
func (c *Comparison) Table() *table.Table {
	models := []*table.Column{table.Texts("model", c.names(false))}
	if slices.ContainsFunc(c.Models, func(m *Model) bool { return m.fit.Mean.Formula != nil }) {
		models = append(models, table.Texts("mean", list.Map(c.Models, (*Model).Mean)))
	}
	return report.Table(models,
		report.Rounded("log evidence", c.LogEvidence, 2),
		report.Rounded("behind", c.behind(), 2),
		table.Texts("kind", list.Map(c.Models, func(m *Model) string { return string(m.EvidenceKind()) })),
		report.Integers("fitted", list.Map(c.Models, func(m *Model) int { return len(m.fit.Free()) })),
		report.Rounded("BIC", c.BIC, 2))
}

func (c *Comparison) report() report.Report {
	return report.Report{Table: c.Table(), Warnings: c.warnings, Notes: c.notes}
}

// String returns the table as text.
func (c *Comparison) String() string { return c.report().Text() }

// HTML returns the table as a notebook shows it.
func (c *Comparison) HTML() string { return c.report().HTML() }

// Plot draws how far each model is behind the best.
func (c *Comparison) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return figure.New(figure.Bars(c.names(true), c.behind())).XLabel("nats behind the best"), noOptions("Plot", opts)
}
