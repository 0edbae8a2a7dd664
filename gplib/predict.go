package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Prediction describes, at each point, a new observation y* and the function f* beneath it.
type Prediction struct {
	// Of y*, noise included; nil for classes. Mean is the expectation, and the interval is of quantiles.
	// Under the binomial, y* is the probability or, given [Trials], the share that succeeds.
	Mean, Median, SD, Lower, Upper []float64

	// Of f*, which for counts is the log of the rate, for trials the log odds, and under a
	// [Transform] the transformed y. They are nil under the softmax.
	LatentMean, LatentSD, LatentLower, LatentUpper []float64

	// Cov and LatentCov are the covariances between the points, of y* and of f*.
	// They are nil unless [Joint] asks for them, and Cov is nil unless y* is f* plus noise.
	Cov, LatentCov [][]float64

	// The rest are for classes only.
	Classes []string // the labels
	Class   []string // the likeliest at each point
	// Probability is by point and class, and has a credible interval.
	Probability, ProbabilityLower, ProbabilityUpper [][]float64
	// FunctionMean and FunctionCov describe at each point the latent functions:
	// one or, under the softmax, one for each class.
	FunctionMean [][]float64
	FunctionCov  [][][]float64

	of        *model.Estimate
	predicted *model.Predictive
	query     model.Query
	source    func(context.Context) (model.Predictor, error)
}

func newPrediction(e *model.Estimate, q model.Query, p *model.Predictive, source func(context.Context) (model.Predictor, error)) *Prediction {
	y, f, c := p.Observed, p.Latent, p.Classes
	return &Prediction{
		Mean: y.Mean, Median: p.Median, SD: y.SD, Lower: y.Lower, Upper: y.Upper,
		LatentMean: f.Mean, LatentSD: f.SD, LatentLower: f.Lower, LatentUpper: f.Upper,
		Classes: slices.Clone(e.Spec.Classes), Class: c.Likeliest,
		Probability: c.Probability, ProbabilityLower: c.Lower, ProbabilityUpper: c.Upper,
		FunctionMean: c.Mean, FunctionCov: c.Cov,
		of: e, predicted: p, query: q, source: source,
	}
}

// Joint makes Predict also give the covariance between its points.
func Joint() Option { return set("Joint", nil, func(s *settings) { s.joint = true }) }

// Predict returns what the model expects at the points x, with intervals. With several inputs,
// a flat slice is one point. Columns that have names are matched by them.
//
// In the place of x, options may choose the points as they do for [Model.Plot]:
//
//	m.Predict(gp.Range(0, 10))                            // a line along the one input
//	m.Predict(gp.Range(0, 10), gp.Range(-1, 1))           // a grid over two
//	m.Predict(gp.Along("dose"), gp.Hold("trt", "drug"))   // a line along one of several
//
// An input that is not held takes its median or its commonest level, and a random effect a new level.
//
// Options: [Range], [Along], [Hold], [Level], [Joint], [Errors], [Trials] (those of the new observations).
func (m *Model) Predict(ctx context.Context, x any, opts ...Option) (*Prediction, error) {
	s, x, err := pointSettings("Model.Predict", x, opts)
	if err != nil {
		return nil, err
	}
	p, err := s.predict(ctx, m.fit, x)
	if err != nil || !s.joint {
		return p, err
	}
	p.LatentCov, p.Cov, err = m.fit.Joint(ctx, p.predicted)
	return p, err
}

func (s settings) predict(ctx context.Context, from model.Predictor, x any) (*Prediction, error) {
	q, err := s.query(from.About(), x)
	if err != nil {
		return nil, err
	}
	q.Level = s.Level
	p, err := check.Predict(ctx, from, q)
	if err != nil {
		return nil, err
	}
	return newPrediction(from.About(), q, p, func(context.Context) (model.Predictor, error) { return from, nil }), nil
}

// Warnings returns the reasons to doubt the prediction, apart from the model's own.
func (p *Prediction) Warnings() []string { return slices.Clone(p.predicted.Warnings()) }

// Table returns the points with their mean, sd, latent sd, lower, upper and median. For
// classes it has the likeliest class, a probability under each label, and the
// interval of the likeliest class's probability.
func (p *Prediction) Table() *table.Table {
	if !p.of.Classifies() {
		return p.tableOf(append(p.numberColumns(table.Numbers, table.Numbers, table.Numbers), table.Numbers("median", p.Median))...)
	}
	ofLikeliest := func(ends [][]float64) []float64 {
		return list.Make(len(ends), func(i int) float64 { return ends[i][slices.Index(p.Classes, p.Class[i])] })
	}
	return p.tableOf(slices.Concat(
		[]*table.Column{table.Texts("class", p.Class)},
		report.Columns(p.Classes, p.Probability),
		[]*table.Column{
			table.Numbers("probability lower", ofLikeliest(p.ProbabilityLower)),
			table.Numbers("probability upper", ofLikeliest(p.ProbabilityUpper)),
		})...)
}

func (p *Prediction) tableOf(results ...*table.Column) *table.Table {
	return report.Table(report.Inputs(p.of.Cov.Columns, p.predicted.X), results...)
}

type columnMaker func(name string, values []float64) *table.Column

func (p *Prediction) numberColumns(mean, sd, ends columnMaker) []*table.Column {
	return []*table.Column{
		mean("mean", p.Mean), sd("sd", p.SD), table.Numbers("latent sd", p.LatentSD), ends("lower", p.Lower), ends("upper", p.Upper),
	}
}

// briefTable has the median only under a transform, where it stands in for the latent sd.
func (p *Prediction) briefTable(mean, sd, ends columnMaker) *table.Table {
	if p.of.Classifies() {
		return p.Table()
	}
	if p.of.Transform == nil {
		return p.tableOf(p.numberColumns(mean, sd, ends)...)
	}
	return p.tableOf(mean("mean", p.Mean), mean("median", p.Median), sd("sd", p.SD), ends("lower", p.Lower), ends("upper", p.Upper))
}

func (p *Prediction) plainTable() *table.Table {
	return p.briefTable(table.Numbers, table.Numbers, table.Numbers)
}

// shownTable gives more digits where a table's five would hide the interval of a
// value that is known to six, or the smaller of counts that span much.
func (p *Prediction) shownTable() *table.Table {
	if p.of.Classifies() || !(floats.Norm(p.Mean, math.Inf(1)) > 1e3*slices.Min(p.SD) && slices.Min(p.SD) > 0) {
		return p.plainTable()
	}
	if p.of.Likelihood.Support == likelihood.Counts {
		return p.briefTable(report.EachToFiveDigits, report.EachToFiveDigits, table.Numbers)
	}
	toErrors := func(name string, values []float64) *table.Column { return report.ToErrors(name, values, p.SD) }
	if p.of.Transform != nil && slices.Max(p.Mean) > 10*slices.Min(p.Mean) {
		return p.briefTable(report.EachToFiveDigits, report.EachToFiveDigits, report.EachToFiveDigits)
	}
	return p.briefTable(toErrors, table.Numbers, toErrors)
}

func (p *Prediction) report() report.Report {
	r := report.Report{Table: p.shownTable(), Warnings: p.Warnings(), Notes: newLevelNotes(p.of.Problem, p.predicted.X)}
	if level := p.predicted.Level; level != model.DefaultLevel {
		r.Lines = []string{"the intervals hold " + phrase.Percent(level)}
	}
	if p.of.Classifies() {
		r.Lines = append(r.Lines, "the last two columns bound the probability of the likeliest class")
	}
	return r
}

// String returns the table as text, with any warnings.
func (p *Prediction) String() string { return p.report().Text() }

// HTML returns the table as a notebook shows it.
func (p *Prediction) HTML() string { return p.report().HTML() }

// Plot draws each prediction with its interval against an input that varies between
// the points, with a line for each setting of the others, and the data that lie on it.
// Points that cover a plane are drawn as maps.
//
// Options: [Along], [Latent], [Map], [Show], [Above].
func (p *Prediction) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Prediction.Plot", opts)
	if err != nil {
		return nil, err
	}
	if f, err := chart.PredictionMap(ctx, p.of, p.source, p.query, p.predicted, s.Options); f != nil || err != nil {
		return f, err
	}
	return chart.Prediction(p.of, p.predicted, s.Options)
}

// IsMap reports whether the points cover a plane, so that Plot draws maps.
func (p *Prediction) IsMap() bool { return chart.IsMap(p.of.Problem, p.predicted.X) }
