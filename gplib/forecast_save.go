package gplib

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Save writes the forecast, with its series, to one file that [LoadForecast] opens.
func (o *Outlook) Save(path string) error {
	r := o.forecaster.Request
	set := forecast.Set{Settings: r.Settings, Query: o.query, Series: []forecast.Series{{Request: r, Outcome: o.outcome}}}
	return set.Save(path, modelfile.Forecast)
}

// Save writes all the forecasts, with their series, to one file that [LoadForecasts] opens.
func (o *Outlooks) Save(path string) error { return o.set.Save(path, modelfile.Forecasts) }

// LoadForecast opens what [Outlook.Save] wrote. It is not fitted again.
func LoadForecast(path string, opts ...Option) (*Outlook, error) {
	return LoadForecastContext(context.Background(), path, opts...)
}

// LoadForecastContext is to [LoadForecast] as [LoadContext] is to [Load].
func LoadForecastContext(ctx context.Context, path string, opts ...Option) (*Outlook, error) {
	return load(ctx, "LoadForecast", path, opts, func(ctx context.Context, c store.Content, _ model.Functions) (*Outlook, error) {
		set, err := forecast.Open(ctx, c, modelfile.Forecast)
		if err != nil {
			return nil, err
		}
		s := set.Series[0]
		if s.Err != nil {
			return nil, store.Damaged("it has no model")
		}
		return newOutlook(ctx, s.Request, s.Estimate, set.Query)
	})
}

// LoadForecasts opens what [Outlooks.Save] wrote. Nothing is fitted again.
func LoadForecasts(path string, opts ...Option) (*Outlooks, error) {
	return LoadForecastsContext(context.Background(), path, opts...)
}

// LoadForecastsContext is to [LoadForecasts] as [LoadContext] is to [Load].
func LoadForecastsContext(ctx context.Context, path string, opts ...Option) (*Outlooks, error) {
	return load(ctx, "LoadForecasts", path, opts, func(ctx context.Context, c store.Content, _ model.Functions) (*Outlooks, error) {
		set, err := forecast.Open(ctx, c, modelfile.Forecasts)
		if err != nil {
			return nil, err
		}
		set, err = set.Predict(ctx, set.Query, nil)
		return &Outlooks{set}, err
	})
}
