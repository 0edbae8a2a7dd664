package chart

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/validate"
)

// Score draws the predictions against the observations or, for classes, the
// confusion matrix and the calibration curve.
func Score(s *validate.Score) *figure.Figure {
	const mostBars = 200 // more would be a blur
	output := s.Of.OutputLabel()
	if s.Of.Classifies() {
		classes := s.Of.Spec.Classes
		counts := list.Map(s.Confusion, func(row []int) []float64 { return list.Map(row, func(n int) float64 { return float64(n) }) })
		confusion := figure.New(figure.Cells(classes, classes, counts)).XLabel(s.Title + " " + output).YLabel("observed " + output)
		return figure.Grid(2, confusion, calibration(s))
	}
	y, predicted := s.Rows.Y, s.Predicted.Observed
	f := figure.New(figure.Diagonal().Dark().Dashed())
	middle, name := s.Of.Middle(s.Predicted)
	points := figure.Points(y, middle)
	if len(y) <= mostBars {
		f = f.Add(intervalBars(y, predicted.Lower, predicted.Upper).Thin())
		points = points.Label(name + " and " + phrase.Percent(s.Predicted.Level) + " interval")
	}
	return f.Add(points).XLabel("observed " + output).YLabel(s.Title + " " + output)
}

// calibration bins the probabilities, and draws how often those of each bin came
// true, with Wilson's interval. Of two classes it takes the second; of more, all.
func calibration(s *validate.Score) *figure.Figure {
	first, about := 0, "a class"
	if classes := s.Of.Spec.Classes; len(classes) == 2 {
		first, about = 1, classes[1]
	}
	type bin struct{ n, stated, happened float64 }
	bins := make([]bin, max(5, min(10, s.Rows.Len()/50)))
	for i, row := range s.Predicted.Classes.Probability {
		for c := first; c < len(row); c++ {
			b := &bins[min(len(bins)-1, int(row[c]*float64(len(bins))))]
			b.n++
			b.stated += row[c]
			if c == int(s.Rows.Y[i]) {
				b.happened++
			}
		}
	}
	bins = list.Filter(bins, func(b bin) bool { return b.n > 0 })
	stated := list.Map(bins, func(b bin) float64 { return b.stated / b.n })
	shares := model.NewBand(len(bins))
	z := dist.Z(s.Predicted.Level)
	for k, b := range bins {
		shares.Set(k, wilson(b.happened, b.n, z))
	}
	return figure.New(
		figure.Diagonal().Dashed().Label("calibrated"),
		intervalBars(stated, shares.Lower, shares.Upper),
		figure.Line(stated, shares.Mean).Thin(),
		figure.Points(stated, shares.Mean).Label("bin and "+phrase.Percent(s.Predicted.Level)+" interval"),
	).XLabel("stated probability of "+about).YLabel("share that came true").XRange(belowZero, aboveOne).YRange(belowZero, aboveOne)
}

// Diagnose draws checks of the leave-one-out errors. They are drawn along the named input, if any.
func Diagnose(ctx context.Context, f *model.Fit, along string) (*figure.Figure, error) {
	const fewestForLags = 8
	left, err := validate.LeaveOneOut(ctx, f, model.DefaultLevel)
	if err != nil {
		return nil, err
	}
	if f.Classifies() {
		return Score(left), nil
	}
	n, predicted := f.Len(), left.Predicted.Observed
	z := f.Standardised(left.Predicted, f.Rows.Y)

	scatter := figure.New(guide(figure.HLine(-2)), guide(figure.HLine(2))).YLabel("standardised error")
	isSeries := len(f.NumericColumns()) == 1
	if isSeries || along != "" {
		column, err := f.NumericColumn(along)
		if err != nil {
			return nil, err
		}
		scatter = Along(scatter, f.Cov.Columns[column]).Add(figure.Points(f.Rows.X[column], z))
	} else {
		scatter = scatter.XLabel("predicted " + f.OutputLabel()).Add(figure.Points(predicted.Mean, z))
	}

	normal := list.Make(n, func(i int) float64 { return distuv.UnitNormal.Quantile((float64(i) + 0.5) / float64(n)) })
	quantiles := figure.New(figure.Diagonal().Dark().Dashed(), figure.Points(normal, dist.Sorted(z))).
		XLabel("normal quantile").YLabel("standardised error")

	last := figure.New(figure.Histogram(z)).XLabel("standardised error").YLabel("density")
	if isSeries && f.Likelihood.Conjugate && n >= fewestForLags {
		white, err := f.Whitened(ctx)
		if err != nil {
			return nil, err
		}
		last = autocorrelations(white)
	}
	return figure.Grid(2, Score(left).YLabel("leave-one-out prediction"), scatter, quantiles, last), nil
}

func autocorrelations(z []float64) *figure.Figure {
	lags := list.Floats(min(30, len(z)/4) + 1)[1:]
	r := list.Map(lags, func(lag float64) float64 { return dist.Autocorrelation(z, int(lag)) })
	chance := 2 / math.Sqrt(float64(len(z)))
	return figure.New(guide(figure.HLine(-chance)), guide(figure.HLine(chance)), figure.Line(lags, r).Thin(), figure.Points(lags, r)).
		XLabel("lag, in rows").YLabel("autocorrelation of errors")
}

// Backtest draws each forecast over the data that it did not see.
func Backtest(b *validate.Backtest) *figure.Figure {
	e := b.Of
	x := e.Rows.X[b.Column]
	from := b.Cuts[0] - (slices.Max(x)-b.Cuts[0])/4
	recent := e.Rows.Pick(list.Where(e.Len(), func(i int) bool { return x[i] >= from }))
	f := figure.New(figure.Points(recent.X[b.Column], recent.Y).Dark().Label("data"))
	for k, s := range b.Forecasts {
		at, predicted := s.Rows.X[b.Column], s.Predicted.Observed
		middle, _ := e.Middle(s.Predicted)
		spread, mean := figure.Band(at, predicted.Lower, predicted.Upper), figure.Line(at, middle)
		if len(e.Rows.X) > 1 || len(at) < 2 {
			spread, mean = intervalBars(at, predicted.Lower, predicted.Upper), figure.Points(at, middle)
		}
		cut := guide(figure.VLine(b.Cuts[k]))
		if k == 0 {
			spread = spread.Label(phrase.Percent(s.Predicted.Level) + " interval")
			mean = mean.Label("forecast")
			cut = cut.Label("cut")
		}
		f = f.Add(spread.Color(1), mean.Color(1), cut)
	}
	return Along(f, e.Cov.Columns[b.Column]).YLabel(e.OutputLabel())
}
