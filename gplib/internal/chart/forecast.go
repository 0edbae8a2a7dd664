package chart

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Forecast draws the latest rows of a series, the fan of its forecast at x, and any values that were observed there.
func Forecast(ctx context.Context, f *forecast.Forecaster, x cov.Points, observed []float64, o Options) (*figure.Figure, error) {
	const innerLevel = 0.5
	r := f.Request
	if err := CheckRanges(f.Members[0].Problem, o.Ranges); err != nil {
		return nil, err
	}
	order := kalman.Order(x[0])
	x = x.Pick(order)
	p, err := f.Predict(ctx, x, o.Level)
	if err != nil {
		return nil, err
	}
	from := recentFrom(r, p)
	if len(o.Ranges) > 0 {
		from = o.Ranges[0][0]
	}
	bands := []figure.Layer{fan(p).Label(phrase.Percent(o.Level) + " band")}
	if o.Level > innerLevel {
		inner, err := f.Predict(ctx, x, innerLevel)
		if err != nil {
			return nil, err
		}
		bands = []figure.Layer{fan(p).Label(phrase.Percent(innerLevel) + " and " + phrase.Percent(o.Level) + " bands"), fan(inner)}
	}
	picture := figure.New(rowsFrom(r, from).Label("data")).Add(bands...).Add(medianLine(p).Label("median"))
	if observed != nil {
		picture = picture.Add(figure.Points(x[0], cov.Pick(observed, order)).Dark().Label("held out"))
	}
	outliers := r.Rows.Pick(list.Filter(f.Estimate.Outliers, func(row int) bool { return r.Times()[row] >= from }))
	if outliers.Len() > 0 {
		picture = picture.Add(figure.Points(outliers.X[0], outliers.Y).Color(1).Label("outlier, left out"))
	}
	if len(o.Ranges) > 0 {
		picture = picture.XRange(from, o.Ranges[0][1])
	}
	picture = withinReach(picture, r, p)
	return o.withHeights(Along(picture, r.Columns[0]).YLabel(r.Output)), nil
}

// withinReach cuts the y axis where the band of a logarithm would flatten the data against it.
func withinReach(f *figure.Figure, r forecast.Request, p *forecast.Prediction) *figure.Figure {
	top := 3 * max(slices.Max(r.Rows.Y), slices.Max(p.Median))
	if slices.Min(r.Rows.Y) > 0 && slices.Max(p.Upper) > top {
		return f.YRange(0, top)
	}
	return f
}

// recentFrom returns the time from which the rows are drawn, so that a long series does not squeeze its forecast.
func recentFrom(r forecast.Request, p *forecast.Prediction) float64 {
	const fewestRows, perForecast = 150, 4
	return r.Times()[max(0, r.Rows.Len()-max(fewestRows, perForecast*p.X.Len()))]
}

func rowsFrom(r forecast.Request, from float64) figure.Layer {
	first, _ := slices.BinarySearch(r.Times(), from)
	return figure.Line(r.Times()[first:], r.Rows.Y[first:]).Dark().Thin()
}

// fan draws the interval of a forecast whose points are in order.
func fan(p *forecast.Prediction) figure.Layer {
	if p.X.Len() == 1 {
		return intervalBars(p.X[0], p.Lower, p.Upper).Color(0)
	}
	return figure.Band(p.X[0], p.Lower, p.Upper).Color(0)
}

func medianLine(p *forecast.Prediction) figure.Layer {
	if p.X.Len() == 1 {
		return figure.Points(p.X[0], p.Median).Color(0)
	}
	return figure.Line(p.X[0], p.Median).Color(0)
}

// Forecasts draws small multiples, a panel for each of the first series that have a forecast.
func Forecasts(s *forecast.Set) *figure.Figure {
	const most = 24
	places := list.First(s.Forecast(), most)
	panels := list.Map(places, func(k int) *figure.Figure {
		one := s.Series[k]
		p := one.Prediction.InOrder()
		panel := figure.New(rowsFrom(one.Request, recentFrom(one.Request, p)), fan(p), medianLine(p))
		panel = withinReach(panel, one.Request, p)
		if one.Request.Columns[0].Time {
			panel = panel.XDates()
		}
		return panel.Title(phrase.Short(s.By) + " " + phrase.Short(one.Name))
	})
	title := fmt.Sprintf("data, median and %s band", phrase.Percent(s.Query.Level))
	if len(places) < len(s.Series) {
		title = fmt.Sprintf("%d of %s series: %s", len(places), phrase.Int(len(s.Series)), title)
	}
	first := s.Series[places[0]].Request
	return Along(arrangeCurves(panels), first.Columns[0]).YLabel(first.Output).Title(title)
}

// Parts draws a panel for each part of a forecast's model. The first is the trend, which is drawn over the data.
func Parts(r forecast.Request, parts []forecast.Part) *figure.Figure {
	panels := list.Make(len(parts), func(k int) *figure.Figure {
		p := parts[k]
		panel := figure.New(guide(figure.HLine(0))).YLabel("added to " + r.Output)
		if k == 0 {
			panel = figure.New(figure.Line(r.Times(), r.Rows.Y).Color(greyColour).Thin()).YLabel(r.Output)
		}
		x := partPlaces(p)
		panel = panel.Add(figure.Band(x, p.Lower, p.Upper).Color(0))
		median := figure.Line(x, p.Median).Color(0)
		if hasDrifted(p) {
			panel = panel.Add(median.Label("on average"), figure.Line(x, p.Latest).Color(1).Dashed().Label("at the last row"))
		} else {
			panel = panel.Add(median)
		}
		if len(x) <= fewPoints && k > 0 {
			panel = panel.Add(figure.Points(x, p.Median).Color(0))
		}
		if p.Places != nil {
			return panel.XNames(p.Places...).Title(p.Name)
		}
		return Along(panel, p.Along).Title(p.Name)
	})
	return figure.Grid(min(2, len(panels)), panels...)
}

// partPlaces puts a whole day or month over its name, and spreads the times within one about it.
func partPlaces(p forecast.Part) []float64 {
	if p.Places == nil {
		return p.X
	}
	first := 1.0
	if slices.ContainsFunc(p.X, func(x float64) bool { return x != math.Trunc(x) }) {
		first = 1.5
	}
	return list.Map(p.X, func(x float64) float64 { return x - first })
}

// hasDrifted reports whether a season now lies outside the band of its average.
func hasDrifted(p forecast.Part) bool {
	for i, v := range p.Latest {
		if v < p.Lower[i] || v > p.Upper[i] {
			return true
		}
	}
	return false
}

// Leads draws a backtest's forecasts over the data, and below them its error and its coverage by lead.
func Leads(b *forecast.Backtest) *figure.Figure {
	r, first := b.Request, b.Trials[0].Cut
	forecasts := figure.New(rowsFrom(r, first-(r.Last()-first)/4).Label("data"))
	for k, trial := range b.Trials {
		line := medianLine(trial.Prediction)
		if k == 0 {
			line = line.Label("median from each cut")
		}
		forecasts = forecasts.Add(line)
	}
	_, scores := b.Scores()
	of := func(field func(forecast.Score) float64) []float64 { return list.Map(scores, field) }
	leads := of(func(s forecast.Score) float64 { return float64(s.Lead) })
	trace := func(f *figure.Figure, values []float64, colour int, label string) *figure.Figure {
		if len(leads) > fewPoints {
			return f.Add(figure.Line(leads, values).Color(colour).Label(label))
		}
		return f.Add(figure.Line(leads, values).Color(colour).Thin(), figure.Points(leads, values).Color(colour).Label(label))
	}
	own, naive := of(func(s forecast.Score) float64 { return s.MAE }), of(func(s forecast.Score) float64 { return s.NaiveMAE })
	errs := trace(trace(figure.New(), own, 0, "forecast"), naive, 1, b.NaiveName())
	if top := max(slices.Max(own), slices.Max(naive)); top > 0 && dist.Finite(top) {
		errs = errs.YRange(0, 1.05*top)
	}
	coverage := trace(figure.New(guide(figure.HLine(b.Level))), of(func(s forecast.Score) float64 { return s.Coverage }), 0, "")
	return figure.Grid(1, Along(forecasts, r.Columns[0]).YLabel(r.Output), figure.Grid(2,
		errs.XLabel("lead, in steps").YLabel("mean absolute error"),
		coverage.XLabel("lead, in steps").YLabel("share inside the "+phrase.Percent(b.Level)+" band").YRange(belowZero, aboveOne)))
}
