package validate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// An Origin is a place in a series from which it is forecast, up to the next one.
type Origin struct {
	Cut        float64
	First, End int // of the rows to forecast, in the sorted series

	series obs.Rows
}

// Origins cuts some rows along a column. With no cuts, they come after 70%, 80% and 90% of the rows.
func Origins(rows obs.Rows, column int, cuts []float64) []Origin {
	series := rows.Pick(rows.X.Order(column))
	x, n := series.X[column], series.Len()
	if cuts == nil {
		cuts = []float64{x[n*7/10], x[n*8/10], x[n*9/10]}
	}
	origins := list.Map(slices.Compact(dist.Sorted(cuts)), func(cut float64) Origin {
		first, _ := slices.BinarySearch(x, cut)
		return Origin{Cut: cut, First: first, End: n, series: series}
	})
	for k := 1; k < len(origins); k++ {
		origins[k-1].End = origins[k].First
	}
	return origins
}

// Past returns the rows before the cut.
func (o Origin) Past() obs.Rows { return o.series.Pick(list.Indices(o.First)) }

// Forecast scores a fit to the past on the rows that follow the cut.
func (o Origin) Forecast(ctx context.Context, past *model.Fit, level float64) (*Score, error) {
	future := o.series.Pick(list.Indices(o.End)[o.First:])
	if err := past.CheckPoints(future.X); err != nil {
		return nil, err
	}
	score, err := Test(ctx, past, future, level)
	if err != nil {
		return nil, err
	}
	score.Warnings = slices.Concat(past.Warnings(), score.Warnings)
	return score, nil
}

// Overall are the scores of several forecasts together.
type Overall struct{ RMSE, LogScore, Coverage float64 }

// Pool weighs forecasts by their rows.
func Pool(forecasts []*Score) (o Overall) {
	rows := 0.0
	for _, s := range forecasts {
		n := float64(s.Rows.Len())
		rows += n
		o.RMSE += n * s.RMSE * s.RMSE
		o.LogScore += n * s.LogScore
		o.Coverage += n * s.Coverage
	}
	return Overall{RMSE: math.Sqrt(o.RMSE / rows), LogScore: o.LogScore / rows, Coverage: o.Coverage / rows}
}

// A Backtest is forecasts of a series from its own past.
type Backtest struct {
	Of        *model.Estimate
	Column    int
	Cuts      []float64
	Forecasts []*Score
}

// NewBacktest fits a model afresh to the rows before each cut along the named input.
func NewBacktest(ctx context.Context, e *model.Estimate, along string, cuts []float64, level float64) (*Backtest, error) {
	if e.Classifies() {
		return nil, errors.New("a backtest forecasts numbers, and this model predicts classes; fit the earlier rows and Score the later ones")
	}
	column, err := e.NumericColumn(along)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: "backtesting", Fraction: 1, Done: true})
	quiet := progress.With(ctx, nil)
	b := &Backtest{Of: e, Column: column}
	origins := Origins(e.Rows, column, cuts)
	for k, o := range origins {
		place := obs.ValueText(e.Cov.Columns[column], o.Cut)
		if o.First < 2 || o.End == o.First {
			return nil, fmt.Errorf("the cut at %s leaves %s to fit and %d to forecast; choose gp.Cuts inside the data",
				place, phrase.Count(o.First, "row"), o.End-o.First)
		}
		progress.Report(ctx, progress.Update{Task: "backtesting", Fraction: float64(k) / float64(len(origins)), Detail: "from " + place})
		var score *Score
		past, err := e.Request().On(o.Past()).Fit(quiet)
		if err == nil {
			score, err = o.Forecast(quiet, past, level)
		}
		if err != nil {
			return nil, fmt.Errorf("at the cut at %s: %w", place, err)
		}
		b.Cuts = append(b.Cuts, o.Cut)
		b.Forecasts = append(b.Forecasts, score)
	}
	return b, nil
}
