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
func ForecastBy(ctx context.Context, x, y, by any, opts ...Option) (*Outlooks, error) {
	return askMany("ForecastBy", forecast.Query{}, opts, func(s settings, q forecast.Query, on task.Cluster) (*forecast.Set, error) {
		return forecast.NewSet(ctx, s.forecastSettings(), x, y, by, q, on)
	})
}

func askMany(call string, earlier forecast.Query, opts []Option, answer func(settings, forecast.Query, task.Cluster) (*forecast.Set, error)) (*Outlooks, error) {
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
	return &Outlooks{set}, nil
}

// Outlooks are the forecasts that [ForecastBy] made, in the order of their series' values. They are immutable.
type Outlooks struct{ set *forecast.Set }

// A SeriesOutlook is the outcome for one series. Unless Err is nil, only its name is set.
type SeriesOutlook struct {
	Name string
	Err  error
	Projection
	Len             int // of the series
	Warnings, Notes []string
	Seconds         float64 // that the forecast took
}

// Len returns the number of series, with those that failed.
func (o *Outlooks) Len() int { return len(o.set.Series) }

// Names returns the series' values, as texts.
func (o *Outlooks) Names() []string {
	return list.Map(o.set.Series, func(s forecast.Series) string { return s.Name })
}

func (o *Outlooks) first() forecast.Request { return o.set.Series[o.set.Forecast()[0]].Request }

// By returns the name of the column that tells the series apart.
func (o *Outlooks) By() string { return o.set.By }

// Inputs returns the names of the time and of the regressors.
func (o *Outlooks) Inputs() []string { return obs.Names(o.first().Columns) }

// Output returns the name of y.
func (o *Outlooks) Output() string { return o.first().Output }

// List returns the outcome for each series.
func (o *Outlooks) List() []SeriesOutlook {
	return list.Map(o.set.Series, func(s forecast.Series) SeriesOutlook {
		if s.Err != nil {
			return SeriesOutlook{Name: s.Name, Err: s.Err}
		}
		return SeriesOutlook{
			Name: s.Name, Projection: newProjection(s.Request, s.Outcome), Len: s.Request.Rows.Len(),
			Warnings: s.Warnings(), Notes: slices.Clone(s.Estimate.Findings.Notes), Seconds: s.Seconds,
		}
	})
}

// Outlook returns the forecast of the series with that value, with all its methods. It is not fitted again.
func (o *Outlooks) Outlook(ctx context.Context, series any) (*Outlook, error) {
	labels, err := input.Labels(series, "the series")
	if err != nil || labels.Len() != 1 {
		return nil, fmt.Errorf("%.40s does not name one series; give a text, a number or a time", fmt.Sprint(series))
	}
	k, err := lookup.Find("series", labels.Texts[0], o.Names())
	if err != nil {
		return nil, err
	}
	s := o.set.Series[k]
	if s.Err != nil {
		return nil, fmt.Errorf("%s has no forecast: %w", o.set.About(k), s.Err)
	}
	return newOutlook(ctx, s.Request, s.Estimate, o.set.Query)
}

// Forecast returns the forecasts of other rows, or with another level. Nothing is fitted again.
//
// Options: [Horizon], [At], [Level], [On], [Jobs], [JobFolder].
func (o *Outlooks) Forecast(ctx context.Context, opts ...Option) (*Outlooks, error) {
	return askMany("Outlooks.Forecast", o.set.Query, opts, func(_ settings, q forecast.Query, on task.Cluster) (*forecast.Set, error) {
		return o.set.Predict(ctx, q, on)
	})
}

// Add is [Outlook.Add] for each series that has new rows. A series that is itself new comes after the others.
//
// Options: [Horizon], [At], [Level], [On], [Jobs], [JobFolder].
func (o *Outlooks) Add(ctx context.Context, x, y, by any, opts ...Option) (*Outlooks, error) {
	return askMany("Outlooks.Add", o.set.Query, opts, func(_ settings, q forecast.Query, on task.Cluster) (*forecast.Set, error) {
		return o.set.Add(ctx, x, y, by, q, on)
	})
}

// Warnings returns what was done to the data, and the first few of the series' errors and warnings.
func (o *Outlooks) Warnings() []string { return o.set.Warnings() }

// Table returns the forecasts one above another, after a column that names their series.
func (o *Outlooks) Table() *table.Table {
	var names []string
	var tables []*table.Table
	for _, k := range o.set.Forecast() {
		s := o.set.Series[k]
		names = append(names, s.Name)
		tables = append(tables, forecastTable(s.Request, s.Prediction, table.Numbers))
	}
	return report.Stack(o.set.By, names, tables)
}

func (o *Outlooks) report() report.Report {
	line := fmt.Sprintf("%s forecast for each %s: %s series", o.Output(), o.set.By, phrase.Int(o.Len()))
	if failed := o.Len() - len(o.set.Forecast()); failed > 0 {
		line += ", of which " + phrase.Int(failed) + " failed"
	}
	line += "; the intervals hold " + phrase.Percent(o.set.Query.Level)
	return report.Report{Lines: []string{line}, Table: o.Table(), Warnings: o.Warnings()}
}

// String returns the table as text, cut to its ends if it is long.
func (o *Outlooks) String() string { return o.report().Text() }

// HTML returns the table as a notebook shows it.
func (o *Outlooks) HTML() string { return o.report().HTML() }

// Plot draws a panel for each of the first 24 series that have a forecast.
func (o *Outlooks) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Forecasts(o.set), noOptions("Plot", opts)
}
