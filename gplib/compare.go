package gplib

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Comparison ranks models of the same data by their evidence, the best first.
type Comparison struct {
	Models      []*Model
	LogEvidence []float64
	// BIC is −2 log evidence + k log n for k optimised parameters; lower is better.
	// It charges for them, which an evidence at their best values does not.
	BIC []float64

	warnings []string
}

// Compare ranks models. It warns if their evidences do not measure the same thing.
func Compare(models ...*Model) (*Comparison, error) {
	if len(models) == 0 || slices.Contains(models, nil) {
		return nil, errors.New("gp.Compare needs fitted models, as in gp.Compare(a, b)")
	}
	differ := func(trait func(*Model) any) bool {
		return slices.ContainsFunc(models, func(m *Model) bool { return trait(m) != trait(models[0]) })
	}
	if differ(func(m *Model) any { return m.traits().classes == nil }) {
		return nil, errors.New("gp.Compare was given both classifiers and models of numbers, whose evidences measure different things")
	}
	c := &Comparison{Models: slices.Clone(models)}
	slices.SortStableFunc(c.Models, func(a, b *Model) int { return cmp.Compare(b.LogEvidence(), a.LogEvidence()) })
	c.LogEvidence, c.BIC = apply(c.Models, (*Model).LogEvidence), apply(c.Models, (*Model).bic)
	sorted := func(m *Model) []float64 { return slices.Sorted(slices.Values(m.data.y)) }
	if slices.ContainsFunc(models, func(m *Model) bool { return !slices.Equal(sorted(m), sorted(models[0])) }) {
		c.warnings = append(c.warnings, "the models were fitted to different values of y, so their evidences cannot be compared; score them on the same test rows instead")
	}
	if differ(func(m *Model) any { return m.traits().discrete }) {
		c.warnings = append(c.warnings, "the evidence of counts is a probability, and the others are densities; they compare only roughly, and only where the noise is well above 1")
	}
	if differ(func(m *Model) any { return m.EvidenceKind() }) {
		c.warnings = append(c.warnings, "the evidences are of different kinds, so small differences mean little")
	} else if models[0].EvidenceKind() != Exact && differ(func(m *Model) any { return m.Method() }) {
		c.warnings = append(c.warnings, "the evidences are approximated by different methods, so small differences mean little")
	}
	return c, nil
}

func (m *Model) bic() float64 {
	if m.chains != nil {
		return -2 * m.LogEvidence()
	}
	return -2*m.LogEvidence() + float64(len(m.freeParams()))*math.Log(float64(m.Len()))
}

// Warnings returns the reasons to doubt the ranking.
func (c *Comparison) Warnings() []string { return slices.Clone(c.warnings) }

func (c *Comparison) names() []string {
	return apply(c.Models, func(m *Model) string {
		name := strings.Join(apply(splitCovs(m.cov.Source), func(source string) string { return (&Covariance{source: source}).String() }), "; ")
		if m.mean.name != "centre" && (m.mean.name != "zero" || m.traits().classes == nil) {
			name += ", " + m.mean.name + " mean"
		}
		if !m.gaussian() {
			name += ", " + m.Likelihood() + " by " + m.Method()
		}
		return name
	})
}

func (c *Comparison) behind() []float64 {
	return apply(c.LogEvidence, func(e float64) float64 { return c.LogEvidence[0] - e })
}

// Table returns a row for each model.
func (c *Comparison) Table() *table.Table {
	hundredths := func(v float64) float64 { return math.Round(100*v) / 100 }
	return tabulate(nil,
		table.Texts("model", c.names()), table.Numbers("log evidence", apply(c.LogEvidence, hundredths)), table.Numbers("behind", apply(c.behind(), hundredths)),
		table.Texts("kind", apply(c.Models, func(m *Model) string { return string(m.EvidenceKind()) })),
		table.Numbers("fitted", apply(c.Models, func(m *Model) float64 { return float64(len(m.freeParams())) })),
		table.Numbers("BIC", apply(c.BIC, hundredths)))
}

func (c *Comparison) report() report { return report{table: c.Table(), warnings: c.warnings} }

// String returns the table as text.
func (c *Comparison) String() string { return c.report().text() }

// HTML returns the table as a notebook shows it.
func (c *Comparison) HTML() string { return c.report().html() }

// Plot draws how far each model is behind the best.
func (c *Comparison) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return figure.New(figure.Bars(c.names(), c.behind())).XLabel("nats behind the best"), err
}
