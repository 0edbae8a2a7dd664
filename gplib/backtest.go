package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Backtest is forecasts of a series from its own past.
type Backtest struct {
	RMSE, LogScore, Coverage float64 // over all the forecasts, as in [Score]

	Cuts  []float64
	Folds []*Score // the forecast from each cut to the next

	model  *Model
	column int
}

// Backtest fits the model afresh to the rows before each cut, and forecasts those
// up to the next. Unless given, the cuts come after 70%, 80% and 90% of the rows.
//
// Options: [Cuts], [Along], [Level].
func (m *Model) Backtest(ctx context.Context, opts ...Option) (*Backtest, error) {
	s, err := newSettings("Backtest", opts, "Cuts", "Along", "Level")
	if err != nil {
		return nil, err
	}
	if m.traits().classes != nil {
		return nil, errors.New("a backtest forecasts numbers, and this model predicts classes; fit the earlier rows and Score the later ones")
	}
	b := &Backtest{model: m}
	if b.column, err = m.numericColumn(s.along); err != nil {
		return nil, err
	}
	series := m.data.pick(m.data.order(b.column))
	x, n := series.x[b.column], m.Len()
	if s.cuts == nil {
		s.cuts = []float64{x[n*7/10], x[n*8/10], x[n*9/10]}
	}
	b.Cuts = slices.Compact(slices.Sorted(slices.Values(s.cuts)))
	defer progress.Report(ctx, progress.Update{Task: "backtesting", Fraction: 1, Done: true})
	rows := 0.0
	for k, cut := range b.Cuts {
		first, _ := slices.BinarySearch(x, cut)
		end, _ := slices.BinarySearch(x, slices.Concat(b.Cuts, []float64{math.Inf(1)})[k+1])
		place := placeText(m.cov.Columns[b.column], cut)
		if first < 2 || end == first {
			return nil, fmt.Errorf("the cut at %s leaves %s to fit and %d to forecast; choose gp.Cuts inside the data", place, count(first, "row"), end-first)
		}
		progress.Report(ctx, progress.Update{Task: "backtesting", Fraction: float64(k) / float64(len(b.Cuts)), Detail: "from " + place})
		fold, err := m.forecast(progress.With(ctx, nil), series.pick(sequence(first)), series.pick(sequence(end)[first:]), s.level)
		if err != nil {
			return nil, fmt.Errorf("at the cut at %s: %w", place, err)
		}
		weight := float64(end - first)
		b.Folds, rows = append(b.Folds, fold), rows+weight
		b.RMSE, b.LogScore, b.Coverage = b.RMSE+weight*fold.RMSE*fold.RMSE, b.LogScore+weight*fold.LogScore, b.Coverage+weight*fold.Coverage
	}
	b.RMSE, b.LogScore, b.Coverage = math.Sqrt(b.RMSE/rows), b.LogScore/rows, b.Coverage/rows
	return b, nil
}

// forecast scores a fit that has seen only the training rows.
func (m *Model) forecast(ctx context.Context, training, test observations, level float64) (*Score, error) {
	past := &Model{output: m.output, settings: m.settings, data: training}
	if err := past.fit(ctx, m.cov.Source, m.cov.Columns); err != nil {
		return nil, err
	}
	if err := past.cov.CheckLevels(test.x); err != nil {
		return nil, err
	}
	return past.score(ctx, test, level)
}

// Table returns the scores of each forecast.
func (b *Backtest) Table() *table.Table {
	from := b.model.cov.Columns[b.column]
	from.Name = "from " + from.Name
	return tabulate(inputColumns([]cov.Column{from}, cov.Points{b.Cuts}), foldColumns(b.Folds)...)
}

func (b *Backtest) report() report {
	level := b.Folds[0].level
	r := report{table: b.Table(), lines: []string{
		fmt.Sprintf("over all forecasts: RMSE %.4g, log score %.3g, and %.0f%% inside their %s intervals", b.RMSE, b.LogScore, 100*b.Coverage, percent(level)),
	}}
	for k, fold := range b.Folds {
		for _, w := range slices.Concat(fold.model.Warnings(), fold.warnings) {
			r.warnings = append(r.warnings, "from "+placeText(b.model.cov.Columns[b.column], b.Cuts[k])+": "+w)
		}
	}
	if b.Coverage < level-0.1 {
		r.warnings = append(r.warnings, "the forecasts were surer than they should have been; do not take the model's bands beyond the data at face value")
	}
	return r
}

// String returns the scores as text.
func (b *Backtest) String() string { return b.report().text() }

// HTML returns the scores as a notebook shows them.
func (b *Backtest) HTML() string { return b.report().html() }

// Plot draws each forecast over the data that it did not see.
func (b *Backtest) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	m := b.model
	x := m.data.x[b.column]
	from := b.Cuts[0] - (slices.Max(x)-b.Cuts[0])/4
	recent := slices.DeleteFunc(sequence(m.Len()), func(i int) bool { return x[i] < from })
	data := figure.Points(cov.Pick(x, recent), cov.Pick(m.data.y, recent)).Dark().Label("data")
	f := along(figure.New(data), m.cov.Columns[b.column]).YLabel(m.output)
	for k, fold := range b.Folds {
		at := fold.data.x[b.column]
		spread, mean := figure.Band(at, fold.Lower, fold.Upper), figure.Line(at, fold.Mean)
		if len(m.data.x) > 1 || len(at) < 2 {
			spread, mean = intervalBars(at, fold.Lower, fold.Upper), figure.Points(at, fold.Mean)
		}
		cut := figure.VLine(b.Cuts[k]).Dark().Dashed().Thin()
		if k == 0 {
			spread, mean, cut = spread.Label(percent(fold.level)+" interval"), mean.Label("forecast"), cut.Label("cut")
		}
		f = f.Add(spread.Color(1), mean.Color(1), cut)
	}
	_, err := newSettings("Plot", opts)
	return f, err
}
