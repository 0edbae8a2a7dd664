package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Save writes the forecast, with its series, to one file that [LoadForecast] opens.
// If path ends in .csv it writes the table instead, as [Prediction.Save] does.
func (f *ForecastResult) Save(path string) error {
	if isCSV(path) {
		return saveTable(path, f.Table())
	}
	r := f.forecaster.Request
	set := forecast.Set{Settings: r.Settings, Query: f.query, Series: []forecast.Series{{Request: r, Outcome: f.outcome}}}
	return set.Save(path, modelfile.Forecast)
}

// Save writes all the forecasts, with their series, to one file that [LoadForecasts] opens.
// If path ends in .csv it writes the table instead, as [Prediction.Save] does.
func (f *Forecasts) Save(path string) error {
	if isCSV(path) {
		return saveTable(path, f.Table())
	}
	return f.set.Save(path, modelfile.Forecasts)
}

// LoadForecast opens what [ForecastResult.Save] wrote. It is not fitted again.
//
// Options: [WithContext].
func LoadForecast(path string, opts ...Option) (*ForecastResult, error) {
	return load("LoadForecast", path, opts, func(ctx context.Context, c store.Content, _ model.Functions) (*ForecastResult, error) {
		set, err := forecast.Open(ctx, c, modelfile.Forecast)
		if err != nil {
			return nil, err
		}
		s := set.Series[0]
		if s.Err != nil {
			return nil, store.Damaged("it has no model")
		}
		return newForecastResult(ctx, s.Request, s.Estimate, set.Query)
	})
}

// LoadForecasts opens what [Forecasts.Save] wrote. Nothing is fitted again.
//
// Options: [WithContext].
func LoadForecasts(path string, opts ...Option) (*Forecasts, error) {
	return load("LoadForecasts", path, opts, func(ctx context.Context, c store.Content, _ model.Functions) (*Forecasts, error) {
		set, err := forecast.Open(ctx, c, modelfile.Forecasts)
		if err != nil {
			return nil, err
		}
		set, err = set.Predict(ctx, set.Query, nil)
		return &Forecasts{set}, err
	})
}
