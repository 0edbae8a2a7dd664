package gplib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
	"github.com/gpnb/gpnb/gplib/table"
)

// Relevance ranks a model's inputs, the most relevant first.
type Relevance struct {
	Inputs []string
	// Effect is the root mean square change in the model's mean when the input's
	// values are shuffled between rows, over √2 sd(y): about 1 for an input that
	// explains everything, and 0 for one that does not matter. For classes it
	// is the change in their probabilities.
	Effect []float64
	// Length is the input's shortest length scale of its own; NaN if it has none. A long one is often poorly
	// determined. Its 95% interval is the summary's or, for a [BestFit], that of [Model.StandardErrors].
	Length, Lower, Upper []float64

	of       *model.Estimate
	params   []int // of the lengths, or -1
	warnings []string
}

// Relevance measures how much each input matters to the predictions among the model's own rows.
// The effects are in proportion to the square roots of the total indices of [Model.Sobol] with no
// bounds, unless inputs both go together and interact: Sobol then also counts combinations that no
// row has. Over bounds it may rank otherwise, as when a search has held a vital input near its best.
//
// Options: [Seed].
func (m *Model) Relevance(ctx context.Context, opts ...Option) (*Relevance, error) {
	s, err := newSettings("Model.Relevance", opts)
	if err != nil {
		return nil, err
	}
	effects, err := sensitivity.Effects(ctx, m.fit, s.Spec.Seed)
	if err != nil {
		return nil, err
	}
	lower, upper := m.fit.Intervals()
	if lower == nil {
		curvature, err := sensitivity.StandardErrors(ctx, m.fit, model.DefaultLevel)
		if err != nil {
			return nil, err
		}
		lower, upper = curvature.Lower, curvature.Upper
	}
	warnings, err := sensitivity.EffectDoubts(ctx, m.fit)
	if err != nil {
		return nil, err
	}
	order := list.Indices(len(effects))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(effects[j], effects[i]) })
	params := list.Map(order, func(column int) int { return sensitivity.OwnLength(m.fit.Estimate, column) })
	lengths := func(values []float64) []float64 {
		return list.Map(params, func(i int) float64 {
			if i < 0 {
				return math.NaN()
			}
			return values[i]
		})
	}
	return &Relevance{
		Inputs: cov.Pick(m.Inputs(), order), Effect: cov.Pick(effects, order),
		Length: lengths(m.fit.Theta), Lower: lengths(lower), Upper: lengths(upper),
		of: m.fit.Estimate, params: params, warnings: warnings,
	}, nil
}

// Table returns each input with its effect and length.
func (r *Relevance) Table() *table.Table {
	lengths := func(name string, values []float64, text func(i int, v float64) string) *table.Column {
		return table.Texts(name, list.Make(len(values), func(k int) string {
			if r.params[k] < 0 {
				return ""
			}
			return text(r.params[k], values[k])
		}))
	}
	columns := []*table.Column{table.Texts("input", r.Inputs), report.Rounded("effect", r.Effect, 3)}
	if slices.Max(r.params) >= 0 {
		columns = append(columns,
			lengths("length", r.Length, r.of.ValueText), lengths("lower", r.Lower, r.of.EndText), lengths("upper", r.Upper, r.of.EndText))
	}
	return report.Table(nil, columns...)
}

// Warnings says so if the answer rests on combinations of inputs that are unlike any row.
func (r *Relevance) Warnings() []string { return slices.Clone(r.warnings) }

func (r *Relevance) report() report.Report {
	return report.Report{Table: r.Table(), Warnings: r.warnings}
}

// String returns the table as text, and any warnings.
func (r *Relevance) String() string { return r.report().Text() }

// HTML returns the table as a notebook shows it.
func (r *Relevance) HTML() string { return r.report().HTML() }

// Plot draws the effects as bars.
func (r *Relevance) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return figure.New(figure.Bars(r.Inputs, r.Effect)).XLabel("effect on " + r.of.Spec.Output), noOptions("Plot", opts)
}
