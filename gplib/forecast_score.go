package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A ForecastScore says how a forecast fared on rows that were held out.
type ForecastScore struct {
	LeadScore           // of all the rows that have a value; its Lead is 0
	Observed  []float64 // at each time; NaN where there is none

	of    *ForecastResult
	naive string // the name of that forecast
}

// Score forecasts some rows after the series, and compares with their y. Nothing is fitted again.
//
// Options: [Level].
func (f *ForecastResult) Score(ctx context.Context, x, y any, opts ...Option) (*ForecastScore, error) {
	_, q, err := askAgain("ForecastResult.Score", f.query, opts)
	if err != nil {
		return nil, err
	}
	observed, err := input.Numbers(y, "y")
	if err != nil {
		return nil, err
	}
	if x == nil { // the rows are counted, as in Forecast
		r := f.forecaster.Request
		x = r.Calendar().Next(r.Last(), observed.Len())
	}
	q.At = x
	tested, err := newForecastResult(ctx, f.forecaster.Request, f.forecaster.Estimate, q)
	if err != nil {
		return nil, err
	}
	if len(tested.X) != observed.Len() {
		return nil, fmt.Errorf("x has %s but y has %d", phrase.Count(len(tested.X), "row"), observed.Len())
	}
	tested.HeldOut = tested.score(observed.Values)
	if tested.HeldOut == nil {
		return nil, errors.New("y is missing in every row, so there is nothing to score")
	}
	return tested.HeldOut, nil
}

// heldOut returns y's column in the rows to forecast, if they are a table that has one beside the inputs.
func (f *ForecastResult) heldOut(at any) []float64 {
	t, ok := at.(*table.Table)
	if !ok || len(t.Names()) <= len(f.forecaster.Request.Columns) {
		return nil
	}
	column, err := t.Col(f.Output())
	if err != nil {
		return nil
	}
	values, _ := column.Floats() // texts have none
	return values
}

// score returns nil if nothing was observed.
func (f *ForecastResult) score(observed []float64) *ForecastScore {
	if !slices.ContainsFunc(observed, func(y float64) bool { return !math.IsNaN(y) }) {
		return nil
	}
	s, naive := f.forecaster.Score(f.outcome.Prediction, observed)
	return &ForecastScore{LeadScore: LeadScore(s), Observed: slices.Clone(observed), of: f, naive: naive}
}

// observed returns nil if no value was held out.
func (f *ForecastResult) observed() []float64 {
	if f.HeldOut == nil {
		return nil
	}
	return f.HeldOut.Observed
}

// Table returns each row with its forecast and its observation.
func (s *ForecastScore) Table() *table.Table { return s.of.Table() }

func (s *ForecastScore) line() string {
	return fmt.Sprintf("on %s held out: RMSE %.4g; %s", phrase.Count(s.N, "row"), s.RMSE, s.verdict(s.naive, s.of.query.Level))
}

// String returns the scores as text.
func (s *ForecastScore) String() string { return s.line() }

// HTML returns the scores as a notebook shows them.
func (s *ForecastScore) HTML() string { return report.Report{Lines: []string{s.line()}}.HTML() }

// Plot draws the observations over the fan of their forecast.
//
// Options: [Range], [Level].
func (s *ForecastScore) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	return s.of.Plot(ctx, opts...)
}
