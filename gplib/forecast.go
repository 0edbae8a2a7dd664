package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// ErrNoFuture is wrapped by the error of a forecast that lacks the future values of its regressors.
var ErrNoFuture = forecast.ErrNoFuture

// Forecast says what comes next in a series:
//
//	f := gp.Forecast(t.Col("date"), t.Col("sales"), gp.Horizon("6w"))
//
// x is its times, as dates or numbers, and after them any regressors; if x is nil, the rows
// are counted. The step and the seasons are read from the times. The model has a trend, seasons that drift, short swings and noise,
// under priors that were learnt from a thousand series. It is averaged over its parameters
// and, for a y that is never negative, over fitting y itself, its root and its logarithm.
//
// A forecast with regressors needs their future values: give them with [At], or as further
// rows whose y is missing. Each gets a coefficient, and its square another if its effect is clearly
// bent. [Mean] writes a formula of them instead, and [Transform] fixes the transform.
//
// Options: [Horizon], [At], [Level], [Seasons], [Transform], [Mean], [Seed].
func Forecast(ctx context.Context, x, y any, opts ...Option) (*ForecastResult, error) {
	s, q, err := askAgain("Forecast", forecast.Query{}, opts)
	if err != nil {
		return nil, err
	}
	r, err := s.forecastSettings().Read(x, y)
	if err != nil {
		return nil, err
	}
	return newForecastResult(ctx, r, nil, q)
}

// A ForecastResult is the forecast of one series. It is immutable.
type ForecastResult struct {
	ForecastValues
	// HeldOut scores the forecast, if [At] gave a table that has values of y too; else it is nil.
	HeldOut *ForecastScore

	forecaster *forecast.Forecaster
	query      forecast.Query
	outcome    forecast.Outcome
}

// ForecastValues are the numbers of a forecast, and the models behind them.
type ForecastValues struct {
	X     []float64   // the times, as numbers or as days since 1970
	Times []time.Time // the same, if they are dates, in the zone of the series
	// Of a new observation at each time. Mean is the expectation, and the interval is of quantiles.
	Mean, Median, SD, Lower, Upper []float64

	// Models are those that the forecast averages, the one with most weight first.
	Models []ForecastModel
}

// A ForecastModel is one of the models that a forecast averages, as [Fit] would be given it.
type ForecastModel struct {
	Weight    float64
	Cov       string // with its priors
	Mean      string // for [Mean]
	Transform string // for [Transform]
	SkipsLast bool   // it takes an odd last row for an outlier; such a model is listed last
}

func newForecastValues(r forecast.Request, o forecast.Outcome) ForecastValues {
	p, covs := o.Prediction, o.Estimate.Covs(r)
	out := ForecastValues{
		X: slices.Clone(p.X[0]), Mean: slices.Clone(p.Mean), Median: slices.Clone(p.Median),
		SD: slices.Clone(p.SD), Lower: slices.Clone(p.Lower), Upper: slices.Clone(p.Upper),
	}
	if r.Columns[0].Time {
		out.Times = r.Columns[0].Zone.Times(out.X)
	}
	for k, m := range o.Estimate.Members {
		out.Models = append(out.Models, ForecastModel{Weight: m.Weight, Cov: covs[k], Mean: o.Estimate.MeanText(r), Transform: m.Transform, SkipsLast: m.SkipsLast})
	}
	return out
}

// newForecastResult fits the series first, if there is no estimate.
func newForecastResult(ctx context.Context, r forecast.Request, e *forecast.Estimate, q forecast.Query) (*ForecastResult, error) {
	r, x, err := r.Ask(q)
	if err == nil && e == nil {
		e, err = r.Fit(ctx)
	}
	if err != nil {
		return nil, err
	}
	f, err := e.Resume(ctx, r)
	if err != nil {
		return nil, err
	}
	p, err := f.Predict(ctx, x, q.Level)
	if err != nil {
		return nil, err
	}
	outcome := forecast.Outcome{Estimate: e, Prediction: p}
	result := &ForecastResult{ForecastValues: newForecastValues(r, outcome), forecaster: f, query: q, outcome: outcome}
	result.query.At = nil
	result.HeldOut = result.score(result.heldOut(q.At))
	return result, nil
}

// Forecast returns the forecast of other rows, or with another level. Nothing is fitted again.
//
// Options: [Horizon], [At], [Level].
func (f *ForecastResult) Forecast(ctx context.Context, opts ...Option) (*ForecastResult, error) {
	_, q, err := askAgain("ForecastResult.Forecast", f.query, opts)
	if err != nil {
		return nil, err
	}
	return newForecastResult(ctx, f.forecaster.Request, f.forecaster.Estimate, q)
}

// Add returns the forecast that [Forecast] gives for the old rows with some new ones, as far
// ahead of them as before. A new row at the time of an old one takes its place.
//
// Options: [Horizon], [At], [Level].
func (f *ForecastResult) Add(ctx context.Context, x, y any, opts ...Option) (*ForecastResult, error) {
	_, q, err := askAgain("ForecastResult.Add", f.query, opts)
	if err != nil {
		return nil, err
	}
	r, err := f.forecaster.Request.Extend(x, y)
	if err != nil {
		return nil, err
	}
	return newForecastResult(ctx, r, nil, q)
}

// Cov returns the covariance of Models[0], which has the most weight, with its priors.
func (f *ForecastResult) Cov() string { return f.forecaster.Members[0].Problem.Spec.Cov }

// Model returns Models[0], which has the most weight, with the draws of its parameters and without the
// rows that were left out as outliers. Where there are others, its predictions differ from the forecast.
func (f *ForecastResult) Model(ctx context.Context) (*Model, error) {
	fit, err := f.forecaster.Members[0].Fit(ctx)
	if err != nil {
		return nil, err
	}
	return &Model{fit.With(f.forecaster.Estimate.Findings)}, nil
}

// Len returns the number of rows in the series.
func (f *ForecastResult) Len() int { return f.forecaster.Request.Rows.Len() }

// Inputs returns the names of the time and of the regressors.
func (f *ForecastResult) Inputs() []string { return f.forecaster.Members[0].Problem.Inputs() }

// Output returns the name of y.
func (f *ForecastResult) Output() string { return f.forecaster.Request.Output }

// Warnings returns what was done to the series, and the reasons to doubt its forecast.
func (f *ForecastResult) Warnings() []string { return f.outcome.Warnings() }

// Notes returns what the fit found that is no cause for doubt, such as a shift of the level.
func (f *ForecastResult) Notes() []string { return slices.Clone(f.outcome.Estimate.Findings.Notes) }

// Quantile returns at each time the value that y stays at or below with that probability.
func (f *ForecastResult) Quantile(ctx context.Context, probability float64) ([]float64, error) {
	if !(probability > 0 && probability < 1) {
		return nil, fmt.Errorf("Quantile(%g): give a probability between 0 and 1, such as 0.9", probability)
	}
	z := distuv.UnitNormal.Quantile(probability)
	return f.each(ctx, func(d dist.Distribution) float64 { return d.Quantile(z) })
}

// Above returns at each time the probability that y exceeds a value.
func (f *ForecastResult) Above(ctx context.Context, value float64) ([]float64, error) {
	if math.IsNaN(value) {
		return nil, fmt.Errorf("Above(%g): give a number", value)
	}
	return f.each(ctx, func(d dist.Distribution) float64 { return d.Above(value) })
}

// Total returns the sum of y over all the times, with an interval that allows for their correlation.
// All but its mean come from simulated futures.
func (f *ForecastResult) Total(ctx context.Context) (*Total, error) {
	p := f.outcome.Prediction
	t, err := f.forecaster.Total(ctx, p)
	if err != nil {
		return nil, err
	}
	about := fmt.Sprintf("the total of %s over %s, with its %s interval", f.Output(), phrase.Count(len(p.Mean), "row"), phrase.Percent(p.Level))
	return &Total{Mean: t.Mean, Median: t.Median, SD: t.SD, Lower: t.Lower, Upper: t.Upper, about: about}, nil
}

func (f *ForecastResult) each(ctx context.Context, read func(dist.Distribution) float64) ([]float64, error) {
	all, err := f.forecaster.Distributions(ctx, f.outcome.Prediction.X)
	return list.Map(all, read), err
}

// Table returns the times and any regressors, with the mean, median, sd, lower and upper, and any values that were held out.
func (f *ForecastResult) Table() *table.Table { return f.table(table.Numbers) }

func (f *ForecastResult) table(values columnMaker) *table.Table {
	t := forecastTable(f.forecaster.Request, f.outcome.Prediction, values)
	if f.HeldOut == nil {
		return t
	}
	return report.Table(t.Columns(), values("observed", f.observed()))
}

func forecastTable(r forecast.Request, p *forecast.Prediction, values columnMaker) *table.Table {
	return report.Table(report.Inputs(r.Columns, p.X),
		values("mean", p.Mean), values("median", p.Median), table.Numbers("sd", p.SD), values("lower", p.Lower), values("upper", p.Upper))
}

func (f *ForecastResult) report() report.Report {
	r, p, c := f.forecaster.Request, f.outcome.Prediction, f.forecaster.Request.Calendar()
	seasons := "no season"
	if periods := f.outcome.Estimate.Periods(); len(periods) > 0 {
		seasons = "a season of " + strings.Join(list.Map(periods, c.PeriodText), " and of ")
	}
	lines := []string{
		fmt.Sprintf("%s: %s in %s, with %s; the intervals hold %s", r.Output, phrase.Count(f.Len(), "row"), c, seasons, phrase.Percent(p.Level)),
	}
	if f.HeldOut != nil {
		lines = append(lines, f.HeldOut.line())
	}
	shown := f.Table()
	if least := slices.Min(p.SD); least > 0 && floats.Norm(p.Median, math.Inf(1)) > 1e3*least {
		shown = f.table(func(name string, values []float64) *table.Column { return report.ToErrors(name, values, p.SD) })
	}
	return report.Report{Lines: lines, Table: shown, Warnings: f.Warnings(), Notes: f.Notes()}
}

func (f *ForecastResult) modelReport() report.Report {
	best := f.Models[0]
	models := fmt.Sprintf("the model has the mean %q and the transform %q", best.Mean, best.Transform)
	if len(f.Models) > 1 {
		others := list.Map(f.Models[1:], func(m ForecastModel) string {
			if m.SkipsLast {
				return fmt.Sprintf("without the last row (%.0f%%)", 100*m.Weight)
			}
			return fmt.Sprintf("under %q (%.0f%%)", m.Transform, 100*m.Weight)
		})
		models += fmt.Sprintf("; it has %.0f%% of the weight, and its like %s the rest", 100*best.Weight, strings.Join(others, " and "))
	}
	return report.Report{Code: best.Cov, Lines: []string{models}}
}

// String returns the table as text, with any warnings, and then the model.
func (f *ForecastResult) String() string { return f.report().Text() + "\n\n" + f.modelReport().Text() }

// HTML returns the table as a notebook shows it, with the model folded away below.
func (f *ForecastResult) HTML() string {
	return f.report().HTML() + f.modelReport().Folded("the model", false)
}

// Plot draws the latest rows of the series, the fan of the forecast, and any values that were held out.
//
// Options: [Range], [Level].
func (f *ForecastResult) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, q, err := askAgain("ForecastResult.Plot", f.query, opts)
	if err != nil {
		return nil, err
	}
	s.Level = q.Level
	return chart.Forecast(ctx, f.forecaster, f.outcome.Prediction.X, f.observed(), s.Options)
}
