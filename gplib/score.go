package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Score says how well a model predicted observations that it had not seen.
type Score struct {
	RMSE     float64
	LogScore float64 // the mean log density of the observations; higher is better
	Coverage float64 // the share of them inside their intervals

	Observed, Mean, SD, Lower, Upper []float64 // for each row

	model    *Model
	data     observations
	level    float64
	title    string
	warnings []string
}

// Score predicts test data and compares. Rows with a missing value are dropped.
//
// Options: [Level], [Errors] (those of the test rows).
func (m *Model) Score(ctx context.Context, x, y any, opts ...Option) (*Score, error) {
	s, err := newSettings("Score", opts, "Level", "Errors")
	if err != nil {
		return nil, err
	}
	test, warnings, err := newObservations(m.cov, x, y, s.errors)
	if err != nil {
		return nil, err
	}
	score, err := m.score(ctx, test, s.level)
	if err == nil {
		score.warnings = append(warnings, score.warnings...)
	}
	return score, err
}

func (m *Model) score(ctx context.Context, test observations, level float64) (*Score, error) {
	p, e, err := m.predict(ctx, test.x, question{level: level, y: test.y, known: test.variances()})
	if err != nil {
		return nil, err
	}
	s := &Score{Mean: p.Mean, SD: p.SD, Lower: p.Lower, Upper: p.Upper, model: m, data: test, level: level, title: "predicted", warnings: p.warnings}
	s.summarise(e.logDensity)
	return s, nil
}

// LeaveOneOut predicts each row of the data from all the others, in closed form.
// The parameters and the centre of y stay those of the whole fit. In a series it
// tests interpolation only; [Model.Backtest] tests forecasts.
//
// Options: [Level].
func (m *Model) LeaveOneOut(ctx context.Context, opts ...Option) (*Score, error) {
	set, err := newSettings("LeaveOneOut", opts, "Level")
	if err != nil {
		return nil, err
	}
	if _, dense := m.posterior.(*exact.Posterior); dense {
		if err := reserve(exact.Bytes(m.Len()), "leave-one-out on "+count(m.Len(), "row"), "score held-out rows instead"); err != nil {
			return nil, err
		}
	}
	mean, variance, err := m.posterior.LeaveOneOut(ctx, linalg.NewWorker(0))
	if err != nil {
		return nil, err
	}
	prior, err := m.mean.at(m.data.x)
	if err != nil {
		return nil, err
	}
	floats.Add(mean, prior)
	s := &Score{Mean: mean, SD: apply(variance, math.Sqrt), model: m, data: m.data, level: set.level, title: "leave-one-out prediction of"}
	z, logDensity := distuv.UnitNormal.Quantile((1+set.level)/2), make([]float64, len(mean))
	for i, sd := range s.SD {
		s.Lower, s.Upper = append(s.Lower, mean[i]-z*sd), append(s.Upper, mean[i]+z*sd)
		logDensity[i] = distuv.Normal{Mu: mean[i], Sigma: sd}.LogProb(m.data.y[i])
	}
	if m.chains != nil {
		s.warnings = []string{"leave-one-out uses the optimum of the parameters, not their draws"}
	}
	s.summarise(logDensity)
	return s, nil
}

func (s *Score) summarise(logDensity []float64) {
	s.Observed = slices.Clone(s.data.y)
	n, inside := float64(len(s.Observed)), 0.0
	for i, y := range s.Observed {
		if y >= s.Lower[i] && y <= s.Upper[i] {
			inside++
		}
	}
	s.RMSE, s.LogScore, s.Coverage = floats.Distance(s.Observed, s.Mean, 2)/math.Sqrt(n), stat.Mean(logDensity, nil), inside/n
}

// Warnings returns what was done on the user's behalf.
func (s *Score) Warnings() []string { return slices.Clone(s.warnings) }

// Table returns each row with its observation and prediction.
func (s *Score) Table() *table.Table {
	return tabulate(inputColumns(s.model.cov.Columns, s.data.x),
		table.Numbers("observed", s.Observed), table.Numbers("mean", s.Mean), table.Numbers("sd", s.SD),
		table.Numbers("lower", s.Lower), table.Numbers("upper", s.Upper))
}

func scoreColumns(scores []*Score) []*table.Column {
	column := func(name string, f func(*Score) float64) *table.Column { return table.Numbers(name, apply(scores, f)) }
	return []*table.Column{
		column("rows", func(s *Score) float64 { return float64(len(s.Observed)) }),
		column("RMSE", func(s *Score) float64 { return s.RMSE }),
		column("log score", func(s *Score) float64 { return s.LogScore }),
		column("coverage of "+percent(scores[0].level), func(s *Score) float64 { return math.Round(1000*s.Coverage) / 1000 }),
	}
}

func (s *Score) report() report {
	return report{table: tabulate(nil, scoreColumns([]*Score{s})...), warnings: s.warnings}
}

// String returns the scores as text.
func (s *Score) String() string { return s.report().text() }

// HTML returns the scores as a notebook shows them.
func (s *Score) HTML() string { return s.report().html() }

// Plot draws the predictions against the observations.
func (s *Score) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return s.plotAgainstObserved(), err
}

func (s *Score) plotAgainstObserved() *figure.Figure {
	f := figure.New(figure.Diagonal().Dark().Dashed())
	points := figure.Points(s.Observed, s.Mean)
	if len(s.Observed) <= 200 { // more bars would be a blur
		f, points = f.Add(intervalBars(s.Observed, s.Lower, s.Upper).Thin()), points.Label("mean and "+percent(s.level)+" interval")
	}
	return f.Add(points).XLabel("observed " + s.model.output).YLabel(s.title + " " + s.model.output)
}
