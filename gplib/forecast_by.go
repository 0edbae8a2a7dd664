package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/table"
)

// ForecastBy forecasts each of many series: the rows that share a value of by. Each gets what
// [Forecast] gives for its rows. One that fails has an error in place of its forecast; the call fails
// only if all do. If the table of [At] has the column by, each series is forecast at its own rows there.
//
// Options: [Horizon], [At], [Level], [Seasons], [Transform], [Mean], [Seed], [On], [Jobs], [JobFolder].
func ForecastBy(ctx context.Context, x, y, by any, opts ...Option) (*Forecasts, error) {
	return askMany("ForecastBy", forecast.Query{}, opts, func(s settings, q forecast.Query, on task.Cluster) (*forecast.Set, error) {
		return forecast.NewSet(ctx, s.forecastSettings(), x, y, by, q, on)
	})
}

func askMany(call string, earlier forecast.Query, opts []Option, answer func(settings, forecast.Query, task.Cluster) (*forecast.Set, error)) (*Forecasts, error) {
	s, q, err := askAgain(call, earlier, opts)
	if err != nil {
		return nil, err
	}
	on, err := s.tasks.cluster(model.Functions{})
	if err != nil {
		return nil, err
	}
	set, err := answer(s, q, on)
	if err != nil {
		return nil, err
	}
	return &Forecasts{set}, nil
}

// Forecasts are the forecasts that [ForecastBy] made, in the order of their series' values. They are immutable.
type Forecasts struct{ set *forecast.Set }

// A SeriesForecast is the outcome for one series. Unless Err is nil, only its name is set.
type SeriesForecast struct {
	Name string
	Err  error
	ForecastValues
	Len             int // of the series
	Warnings, Notes []string
	Seconds         float64 // that the forecast took
}

// Len returns the number of series, with those that failed.
func (f *Forecasts) Len() int { return len(f.set.Series) }

// Names returns the series' values, as texts.
func (f *Forecasts) Names() []string {
	return list.Map(f.set.Series, func(s forecast.Series) string { return s.Name })
}

func (f *Forecasts) first() forecast.Request { return f.set.Series[f.set.Forecast()[0]].Request }

// By returns the name of the column that tells the series apart.
func (f *Forecasts) By() string { return f.set.By }

// Inputs returns the names of the time and of the regressors.
func (f *Forecasts) Inputs() []string { return obs.Names(f.first().Columns) }

// Output returns the name of y.
func (f *Forecasts) Output() string { return f.first().Output }

// List returns the outcome for each series.
func (f *Forecasts) List() []SeriesForecast {
	return list.Map(f.set.Series, func(s forecast.Series) SeriesForecast {
		if s.Err != nil {
			return SeriesForecast{Name: s.Name, Err: s.Err}
		}
		return SeriesForecast{
			Name: s.Name, ForecastValues: newForecastValues(s.Request, s.Outcome), Len: s.Request.Rows.Len(),
			Warnings: s.Warnings(), Notes: slices.Clone(s.Estimate.Findings.Notes), Seconds: s.Seconds,
		}
	})
}

// Series returns the forecast of the series with that value, with all its methods. It is not fitted again.
func (f *Forecasts) Series(ctx context.Context, series any) (*ForecastResult, error) {
	labels, err := input.Labels(series, "the series")
	if err != nil || labels.Len() != 1 {
		return nil, fmt.Errorf("%.40s does not name one series; give a text, a number or a time", fmt.Sprint(series))
	}
	k, err := lookup.Find("series", labels.Texts[0], f.Names())
	if err != nil {
		return nil, err
	}
	s := f.set.Series[k]
	if s.Err != nil {
		return nil, fmt.Errorf("%s has no forecast: %w", f.set.About(k), s.Err)
	}
	return newForecastResult(ctx, s.Request, s.Estimate, f.set.Query)
}

// Forecast returns the forecasts of other rows, or with another level. Nothing is fitted again.
//
// Options: [Horizon], [At], [Level], [On], [Jobs], [JobFolder].
func (f *Forecasts) Forecast(ctx context.Context, opts ...Option) (*Forecasts, error) {
	return askMany("Forecasts.Forecast", f.set.Query, opts, func(_ settings, q forecast.Query, on task.Cluster) (*forecast.Set, error) {
		return f.set.Predict(ctx, q, on)
	})
}

// Add is [ForecastResult.Add] for each series that has new rows. A series that is itself new comes after the others.
//
// Options: [Horizon], [At], [Level], [On], [Jobs], [JobFolder].
func (f *Forecasts) Add(ctx context.Context, x, y, by any, opts ...Option) (*Forecasts, error) {
	return askMany("Forecasts.Add", f.set.Query, opts, func(_ settings, q forecast.Query, on task.Cluster) (*forecast.Set, error) {
		return f.set.Add(ctx, x, y, by, q, on)
	})
}

// Warnings returns what was done to the data, and the first few of the series' errors and warnings.
func (f *Forecasts) Warnings() []string { return f.set.Warnings() }

// Table returns the forecasts one above another, after a column that names their series.
func (f *Forecasts) Table() *table.Table {
	var names []string
	var tables []*table.Table
	for _, k := range f.set.Forecast() {
		s := f.set.Series[k]
		names = append(names, s.Name)
		tables = append(tables, forecastTable(s.Request, s.Prediction, table.Numbers))
	}
	return report.Stack(f.set.By, names, tables)
}

func (f *Forecasts) report() report.Report {
	line := fmt.Sprintf("%s forecast for each %s: %s series", f.Output(), f.set.By, phrase.Int(f.Len()))
	if failed := f.Len() - len(f.set.Forecast()); failed > 0 {
		line += ", of which " + phrase.Int(failed) + " failed"
	}
	line += "; the intervals hold " + phrase.Percent(f.set.Query.Level)
	return report.Report{Lines: []string{line}, Table: f.Table(), Warnings: f.Warnings()}
}

// String returns the table as text, cut to its ends if it is long.
func (f *Forecasts) String() string { return f.report().Text() }

// HTML returns the table as a notebook shows it.
func (f *Forecasts) HTML() string { return f.report().HTML() }

// Plot draws a panel for each of the first 24 series that have a forecast.
func (f *Forecasts) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Forecasts(f.set), noOptions("Plot", opts)
}
