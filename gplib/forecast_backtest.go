package gplib

import (
	"context"
	"fmt"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A ForecastBacktest says how forecasts of a series from its own past fared.
type ForecastBacktest struct {
	LeadScore // of all the forecasts together; its Lead is 0

	Cuts  []float64   // the time of the first row that each forecast did not see
	Leads []LeadScore // for each number of steps ahead

	test *forecast.Backtest
}

// A LeadScore sums up the N forecasts that looked Lead steps ahead.
type LeadScore struct {
	Lead, N int
	// MAE is the mean absolute error of the median, and RMSE the root mean squared error of
	// the mean. Coverage is the share of the values that fell inside their intervals.
	MAE, RMSE, Coverage float64
	// The naive forecast is the latest value at the same place in the shortest season, or the last value if there is none.
	NaiveMAE, NaiveRMSE float64
}

// Backtest does all that [Forecast] does on the rows before each cut, and forecasts as many
// steps as this one does, with the regressors as they turned out. Unless given, there are ten
// cuts in the later half of the rows, or as few as three if each fit takes many seconds.
//
// Options: [Cuts], [Horizon], [Level], [On], [Jobs], [JobFolder].
func (f *ForecastResult) Backtest(ctx context.Context, opts ...Option) (*ForecastBacktest, error) {
	own := forecast.Query{Horizon: calendar.Length{Steps: float64(len(f.outcome.Prediction.Mean))}, Level: f.query.Level}
	s, q, err := askAgain("ForecastResult.Backtest", own, opts)
	if err != nil {
		return nil, err
	}
	return s.backtestForecast(ctx, f.forecaster, q)
}

// BacktestForecast is [ForecastResult.Backtest] without the forecast, so it needs no future values of the regressors.
//
// Options: [Cuts], [Horizon], [Level], [Seasons], [Transform], [Mean], [Seed], [On], [Jobs], [JobFolder].
func BacktestForecast(ctx context.Context, x, y any, opts ...Option) (*ForecastBacktest, error) {
	s, q, err := askAgain("BacktestForecast", forecast.Query{}, opts)
	if err != nil {
		return nil, err
	}
	r, err := s.forecastSettings().Read(x, y)
	if err != nil {
		return nil, err
	}
	e, err := r.Fit(ctx) // for the seasons, which the naive forecast repeats
	if err != nil {
		return nil, err
	}
	f, err := e.Resume(ctx, r)
	if err != nil {
		return nil, err
	}
	return s.backtestForecast(ctx, f, q)
}

func (s settings) backtestForecast(ctx context.Context, f *forecast.Forecaster, q forecast.Query) (*ForecastBacktest, error) {
	on, err := s.tasks.cluster(model.Functions{})
	if err != nil {
		return nil, err
	}
	b, err := f.Backtest(ctx, s.cuts, q.Horizon, q.Level, on)
	if err != nil {
		return nil, err
	}
	all, byLead := b.Scores()
	return &ForecastBacktest{
		LeadScore: LeadScore(all), test: b,
		Cuts:  list.Map(b.Trials, func(t forecast.Trial) float64 { return t.Cut }),
		Leads: list.Map(byLead, func(s forecast.Score) LeadScore { return LeadScore(s) }),
	}, nil
}

// Table returns the scores by lead.
func (b *ForecastBacktest) Table() *table.Table {
	column := func(name string, field func(LeadScore) float64) *table.Column {
		return table.Numbers(name, list.Map(b.Leads, field))
	}
	return report.Table(nil,
		report.Integers("lead", list.Map(b.Leads, func(s LeadScore) int { return s.Lead })),
		report.Integers("forecasts", list.Map(b.Leads, func(s LeadScore) int { return s.N })),
		column("MAE", func(s LeadScore) float64 { return s.MAE }),
		column("naive MAE", func(s LeadScore) float64 { return s.NaiveMAE }),
		column("RMSE", func(s LeadScore) float64 { return s.RMSE }),
		column("naive RMSE", func(s LeadScore) float64 { return s.NaiveRMSE }),
		column("coverage", func(s LeadScore) float64 { return s.Coverage }))
}

// Warnings returns the reasons that the backtest gives to doubt the forecast.
func (b *ForecastBacktest) Warnings() []string {
	var warnings []string
	if b.Coverage < b.test.Level-coverageShortfall {
		warnings = append(warnings, "the forecasts were surer than they should have been; do not take the band at face value")
	}
	if b.MAE > b.NaiveMAE {
		warnings = append(warnings, "the "+b.test.NaiveName()+" forecast did better")
	}
	return warnings
}

func (b *ForecastBacktest) report() report.Report {
	r := b.test.Request
	return report.Report{Table: b.Table(), Warnings: b.Warnings(), Lines: []string{
		fmt.Sprintf("%s, from %s to %s", phrase.Count(len(b.Cuts), "cut"), r.TimeText(b.Cuts[0]), r.TimeText(b.Cuts[len(b.Cuts)-1])),
		"over all leads: " + b.verdict(b.test.NaiveName(), b.test.Level),
	}}
}

func (s LeadScore) verdict(naive string, level float64) string {
	return fmt.Sprintf("MAE %.4g, where the %s forecast has %.4g, and %.0f%% inside their %s intervals",
		s.MAE, naive, s.NaiveMAE, 100*s.Coverage, phrase.Percent(level))
}

// String returns the scores as text.
func (b *ForecastBacktest) String() string { return b.report().Text() }

// HTML returns the scores as a notebook shows them.
func (b *ForecastBacktest) HTML() string { return b.report().HTML() }

// Plot draws each forecast over the data that it did not see, and the error and the coverage by lead.
func (b *ForecastBacktest) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Leads(b.test), noOptions("Plot", opts)
}
