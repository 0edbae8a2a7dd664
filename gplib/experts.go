package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/experts"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mixture"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/validate"
	"github.com/gpnb/gpnb/gplib/table"
)

// Experts fixes the number of experts in [Mix], from 1 to 8.
func Experts(n int) Option {
	return within("Experts", n, 1, experts.Most, ", or leave it out to let the data choose", func(s *settings) *int { return &s.experts })
}

// A Mixture is a few Gaussian processes, the experts, each fitted to its own
// region of x, and a gate that weighs their predictions. It is immutable.
type Mixture struct {
	mixture *mixture.Mixture
	single  *Model
	experts []*Model
}

func newMixture(m *mixture.Mixture) *Mixture {
	single := &Model{m.Single}
	if len(m.Experts) == 1 {
		return &Mixture{mixture: m, single: single, experts: []*Model{single}}
	}
	return &Mixture{mixture: m, single: single, experts: list.Map(m.Experts, func(f *model.Fit) *Model { return &Model{f} })}
}

// Mix fits a mixture of experts, for data whose noise or smoothness changes with x.
// Each expert has the given covariance, with parameters and a mean of its own.
// Unless [Experts] fixes their number, one is added for as long as it raises the
// evidence by more than its parameters cost, so stationary data get just one.
//
// Options: [Experts], [Mean], [MeanOnly], [MeanFunc], [Errors], [Term], [Method], [Optimizer],
// [Thorough], [BestFit], [Seed].
func Mix(ctx context.Context, covariance string, x, y any, opts ...Option) (*Mixture, error) {
	s, err := newSettings("Mix", opts)
	if err != nil {
		return nil, err
	}
	request, err := s.request(covariance, x, y)
	if err != nil {
		return nil, err
	}
	m, err := mixture.Fit(ctx, request, s.experts)
	if err != nil {
		return nil, err
	}
	return newMixture(m), nil
}

// Experts returns the experts, each a model of the rows in its region.
func (mix *Mixture) Experts() []*Model { return slices.Clone(mix.experts) }

// Single returns one GP with the same covariance, fitted to all the rows, for comparison.
func (mix *Mixture) Single() *Model { return mix.single }

// Len returns the number of rows that the mixture was fitted to.
func (mix *Mixture) Len() int { return mix.single.Len() }

// Inputs returns the names of the columns of x.
func (mix *Mixture) Inputs() []string { return mix.single.Inputs() }

// LogEvidence returns the sum of the experts' log evidences. It takes the
// regions as given, so it flatters a mixture more than it does one GP.
func (mix *Mixture) LogEvidence() float64 { return mix.mixture.LogEvidence() }

// EvidenceKind says whether the experts' evidences are exact.
func (mix *Mixture) EvidenceKind() EvidenceKind { return EvidenceKind(mix.mixture.Evidence()) }

// Warnings returns what was done on the user's behalf, and the reasons to doubt each expert.
func (mix *Mixture) Warnings() []string { return mix.mixture.Warnings() }

// Notes returns what the fit found that is no cause for doubt, such as that one GP is enough.
func (mix *Mixture) Notes() []string { return mix.mixture.Notes() }

// Regions says where each expert rules, as in "14 ≤ times < 40".
func (mix *Mixture) Regions() []string { return mix.mixture.Regions() }

// Predict returns the mixture's density at the points x. Its mean and sd are the
// true moments, and its intervals the true quantiles, so near a boundary they
// need not be symmetric about the mean.
//
// Options: [Range], [Along], [Hold] (in the place of x, as for [Model.Predict]), [Level], [Errors] (those of the new observations).
func (mix *Mixture) Predict(ctx context.Context, x any, opts ...Option) (*Prediction, error) {
	s, x, err := pointSettings("Mixture.Predict", x, opts)
	if err != nil {
		return nil, err
	}
	return s.predict(ctx, mix.mixture, x)
}

// Score predicts test data and compares. The log score is that of the mixture's density.
//
// Options: [Level], [Errors] (those of the test rows).
func (mix *Mixture) Score(ctx context.Context, x, y any, opts ...Option) (*Score, error) {
	return score(ctx, mix.mixture, x, y, opts)
}

// LeaveOneOut predicts each row of the data from all the others. The gate and the
// parameters stay those of the whole fit, which flatters a mixture a little.
//
// Options: [Level].
func (mix *Mixture) LeaveOneOut(ctx context.Context, opts ...Option) (*Score, error) {
	return leaveOneOut(ctx, mix.mixture, opts)
}

// CrossValidate is [Model.CrossValidate], with the gate and the experts chosen
// afresh in each fold. [Mixture.Single] gets the same folds, so the scores compare.
//
// Options: [Folds], [By], [Blocks], [Seed] (of the dealing), [Level], [On], [Jobs], [JobFolder].
func (mix *Mixture) CrossValidate(ctx context.Context, opts ...Option) (*CrossValidation, error) {
	return crossValidate(ctx, mix.mixture.Single, validate.Folding{Kind: mixture.Folds, Variant: mix.mixture.Asked}, opts)
}

// Plot draws the mixture as [Model.Plot] draws a model. With one input or two, it adds the gate.
//
// Options: [Range], [Level], [Latent].
func (mix *Mixture) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Mixture.Plot", opts)
	if err != nil {
		return nil, err
	}
	return chart.Mixture(ctx, mix.mixture, s.Options)
}

// Table returns the parameters, with a column for each expert.
func (mix *Mixture) Table() *table.Table {
	columns := paramNames(mix.mixture.Experts[0].Problem)
	for k, e := range mix.mixture.Experts {
		columns = append(columns, table.Texts(mixture.Name(k), e.ValueTexts(e.Theta)))
	}
	return report.Table(nil, columns...)
}

func (mix *Mixture) report() report.Report {
	one := mix.mixture.Single
	lines := []string{fmt.Sprintf("%s for %s of %s, with log evidence %.3f",
		phrase.Count(len(mix.experts), "expert"), phrase.Count(one.Len(), "row"), one.Spec.Output, mix.LogEvidence())}
	where := ""
	if len(mix.experts) > 1 {
		lines[0] += fmt.Sprintf("; one GP has %.3f", one.LogEvidence())
		where = "where "
	}
	for k, region := range mix.Regions() {
		lines = append(lines, fmt.Sprintf("%s rules %s%s (%s)", mixture.Name(k), where, region, phrase.Count(mix.experts[k].Len(), "row")))
	}
	return report.Report{Code: model.Tidy(one.Spec.Cov), Lines: lines, Table: mix.Table(), Warnings: mix.Warnings(), Notes: mix.Notes()}
}

// String summarises the mixture: where each expert rules, its parameters, and any warnings.
func (mix *Mixture) String() string { return mix.report().Text() }

// HTML is the summary as a notebook shows it.
func (mix *Mixture) HTML() string { return mix.report().HTML() }

// A Gate is how a mixture weighs its experts at some points.
type Gate struct {
	Weights [][]float64 // by point and expert; those of a point add up to 1
	Expert  []int       // in whose region each point lies

	cov *cov.Covariance
	x   cov.Points
}

// Gate returns the weight of each expert at the points x.
func (mix *Mixture) Gate(_ context.Context, x any, opts ...Option) (*Gate, error) {
	if err := noOptions("Gate", opts); err != nil {
		return nil, err
	}
	m := mix.mixture
	points, err := m.Single.ReadPoints(x)
	if err != nil {
		return nil, err
	}
	rulers := list.Make(points.Len(), func(i int) int { return m.Gate.Ruler(points, i) })
	return &Gate{Weights: m.Weights(points), Expert: rulers, cov: m.Single.Cov, x: points}, nil
}

// Table returns the points, with a column of weights for each expert.
func (g *Gate) Table() *table.Table {
	return report.Table(report.Inputs(g.cov.Columns, g.x), report.Columns(list.Make(len(g.Weights[0]), mixture.Name), g.Weights)...)
}

// String returns the table as text.
func (g *Gate) String() string { return g.Table().String() }

// HTML returns the table as a notebook shows it.
func (g *Gate) HTML() string { return g.Table().HTML() }

// Plot draws the weights against an input that varies between the points.
//
// Options: [Along].
func (g *Gate) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Gate.Plot", opts)
	if err != nil {
		return nil, err
	}
	return chart.Gate(chart.PlacesUnder(g.cov, g.x, s.Along), g.Weights)
}
