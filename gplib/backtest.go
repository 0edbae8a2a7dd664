package gplib

import (
	"context"
	"fmt"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/validate"
	"github.com/gpnb/gpnb/gplib/table"
)

// Cuts gives the places in x at which Backtest stops the data and forecasts.
func Cuts(at ...any) Option {
	return listOption("Cuts", at, func(s *settings, at []any) (err error) {
		s.cuts, err = input.Places(at, "gp.Cuts")
		return err
	})
}

// A Backtest is forecasts of a series from its own past.
type Backtest struct {
	RMSE, LogScore, Coverage float64 // over all the forecasts, as in [Score]

	Cuts  []float64
	Folds []*Score // the forecast from each cut to the next

	test *validate.Backtest
}

// Backtest fits the model afresh to the rows before each cut, and forecasts those
// up to the next. Unless given, the cuts come after 70%, 80% and 90% of the rows.
//
// Options: [Cuts], [Along], [Level].
func (m *Model) Backtest(ctx context.Context, opts ...Option) (*Backtest, error) {
	s, err := newSettings("Model.Backtest", opts)
	if err != nil {
		return nil, err
	}
	b, err := validate.NewBacktest(ctx, m.fit.Estimate, s.Along, s.cuts, s.Level)
	if err != nil {
		return nil, err
	}
	all := validate.Pool(b.Forecasts)
	return &Backtest{RMSE: all.RMSE, LogScore: all.LogScore, Coverage: all.Coverage, Cuts: b.Cuts, Folds: list.Map(b.Forecasts, newScore), test: b}, nil
}

func (b *Backtest) column() cov.Column { return b.test.Of.Cov.Columns[b.test.Column] }

// Table returns the scores of each forecast.
func (b *Backtest) Table() *table.Table {
	from := b.column()
	from.Name = "from " + from.Name
	return report.Table(report.Inputs([]cov.Column{from}, cov.Points{b.Cuts}), scoreColumns(b.Folds...)...)
}

func (b *Backtest) level() float64 { return b.test.Forecasts[0].Predicted.Level }

// coverageShortfall is how far below their level the coverage of intervals may fall before they count as too narrow.
const coverageShortfall = 0.1

// Warnings returns those of each forecast, and says if the intervals were too narrow.
func (b *Backtest) Warnings() []string {
	var warnings []string
	for k, fold := range b.Folds {
		for _, w := range fold.Warnings() {
			warnings = append(warnings, "from "+obs.ValueText(b.column(), b.Cuts[k])+": "+w)
		}
	}
	if b.Coverage < b.level()-coverageShortfall {
		warnings = append(warnings, "the forecasts were surer than they should have been; do not take the model's bands beyond the data at face value")
	}
	return warnings
}

func (b *Backtest) report() report.Report {
	line := fmt.Sprintf("over all forecasts: RMSE %.4g, log score %.3g, and %.0f%% inside their %s intervals",
		b.RMSE, b.LogScore, 100*b.Coverage, phrase.Percent(b.level()))
	return report.Report{Lines: []string{line}, Table: b.Table(), Warnings: b.Warnings()}
}

// String returns the scores as text.
func (b *Backtest) String() string { return b.report().Text() }

// HTML returns the scores as a notebook shows them.
func (b *Backtest) HTML() string { return b.report().HTML() }

// Plot draws each forecast over the data that it did not see.
func (b *Backtest) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Backtest(b.test), noOptions("Plot", opts)
}
