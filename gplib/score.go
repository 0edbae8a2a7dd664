package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Score says how well a model predicted observations that it had not seen.
type Score struct {
	LogScore float64 // the mean log density or probability of the observations; higher is better

	// For numbers.
	RMSE                             float64
	Coverage                         float64   // the share of them inside their intervals
	Observed, Mean, SD, Lower, Upper []float64 // for each row

	// For classes.
	Accuracy    float64
	LogLoss     float64 // minus LogScore
	Brier       float64 // the mean over rows of Σ (probability − truth)²
	Classes     []string
	Confusion   [][]int     // rows counted by observed class, then by predicted class
	Class       []string    // the likeliest for each row
	Probability [][]float64 // by row and class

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
	test, warnings, err := m.newObservations(x, y, s.errors)
	if err != nil {
		return nil, err
	}
	if m.data.errors != nil && test.errors == nil {
		warnings = append(warnings, "the model has error bars and the test rows none, so they are judged as if measured exactly; give gp.Errors")
	}
	score, err := m.score(ctx, test, s.level)
	if err == nil {
		score.warnings = append(warnings, score.warnings...)
	}
	return score, err
}

func (m *Model) score(ctx context.Context, test observations, level float64) (*Score, error) {
	p, e, err := m.predict(ctx, test.x, question{level: level, y: test.y, known: test.variances(), brief: m.traits().classes != nil})
	if err != nil {
		return nil, err
	}
	return newScore(p, e, test, "predicted"), nil
}

func newScore(p *Prediction, e *estimate, data observations, title string) *Score {
	s := &Score{LogScore: stat.Mean(e.logDensity, nil), model: p.model, data: data, level: p.level, title: title, warnings: slices.Concat(p.warnings, p.wildMeans())}
	p.model.view().judge(s, p)
	return s
}

// LeaveOneOut predicts each row of the data from all the others, in closed form.
// The parameters and the centre of y stay those of the whole fit. In a series it
// tests interpolation only; [Model.Backtest] tests forecasts. Under a likelihood
// other than the Gaussian it is an approximation.
//
// Options: [Level].
func (m *Model) LeaveOneOut(ctx context.Context, opts ...Option) (*Score, error) {
	set, err := newSettings("LeaveOneOut", opts, "Level")
	if err != nil {
		return nil, err
	}
	p, e, err := m.settings.response.leftOut(ctx, m, set.level)
	if err != nil {
		return nil, err
	}
	s := newScore(p, e, m.data, "leave-one-out prediction of")
	if m.chains != nil {
		s.warnings = append(s.warnings, "leave-one-out uses the optimum of the parameters, not their draws")
	}
	return s, nil
}

func (gaussianResponse) leftOut(ctx context.Context, m *Model, level float64) (*Prediction, *estimate, error) {
	if _, dense := m.posterior.(*exact.Posterior); dense {
		if err := reserve(exact.Bytes(m.Len()), "leave-one-out on "+count(m.Len(), "row"), "score held-out rows instead"); err != nil {
			return nil, nil, err
		}
	}
	mean, variance, err := m.posterior.LeaveOneOut(ctx, linalg.NewWorker(0))
	if err != nil {
		return nil, nil, err
	}
	prior, err := m.mean.at(m.data.x)
	if err != nil {
		return nil, nil, err
	}
	e := newEstimate(m.Len())
	e.fill(question{level: level, offset: prior, y: m.data.y}, 0, []cov.Marginals{{Mean: mean, Variance: variance, Prior: variance, Noise: make([]float64, m.Len())}})
	return m.numbers(m.data.x, level, e), e, nil
}

func (numberView) judge(s *Score, p *Prediction) {
	s.Observed, s.Mean, s.SD, s.Lower, s.Upper = slices.Clone(s.data.y), p.Mean, p.SD, p.Lower, p.Upper
	n, inside := float64(len(s.Observed)), 0.0
	for i, y := range s.Observed {
		if y >= s.Lower[i] && y <= s.Upper[i] {
			inside++
		}
	}
	s.RMSE, s.Coverage = floats.Distance(s.Observed, s.Mean, 2)/math.Sqrt(n), inside/n
}

// Warnings returns what was done on the user's behalf.
func (s *Score) Warnings() []string { return slices.Clone(s.warnings) }

// Table returns each row with its observation and prediction.
func (s *Score) Table() *table.Table {
	_, rows := s.model.view().scoreColumns(s)
	return tabulate(inputColumns(s.model.cov.Columns, s.data.x), rows...)
}

func (numberView) scoreColumns(s *Score) (summary, rows []*table.Column) {
	return foldColumns([]*Score{s}), []*table.Column{
		table.Numbers("observed", s.Observed), table.Numbers("mean", s.Mean), table.Numbers("sd", s.SD),
		table.Numbers("lower", s.Lower), table.Numbers("upper", s.Upper),
	}
}

func foldColumns(scores []*Score) []*table.Column {
	column := func(name string, f func(*Score) float64) *table.Column { return table.Numbers(name, apply(scores, f)) }
	return []*table.Column{
		column("rows", func(s *Score) float64 { return float64(len(s.Observed)) }),
		column("RMSE", func(s *Score) float64 { return s.RMSE }),
		column("log score", func(s *Score) float64 { return s.LogScore }),
		column("coverage of "+percent(scores[0].level), func(s *Score) float64 { return math.Round(1000*s.Coverage) / 1000 }),
	}
}

func (s *Score) report() report {
	summary, _ := s.model.view().scoreColumns(s)
	return report{table: tabulate(nil, summary...), warnings: s.warnings}
}

// String returns the scores as text.
func (s *Score) String() string { return s.report().text() }

// HTML returns the scores as a notebook shows them.
func (s *Score) HTML() string { return s.report().html() }

// Plot draws the predictions against the observations or, for classes, the
// confusion matrix and the calibration curve.
func (s *Score) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	return s.model.view().plotScore(s), err
}

func (numberView) plotScore(s *Score) *figure.Figure { return s.plotAgainstObserved() }

func (s *Score) plotAgainstObserved() *figure.Figure {
	f := figure.New(figure.Diagonal().Dark().Dashed())
	points := figure.Points(s.Observed, s.Mean)
	if len(s.Observed) <= 200 { // more bars would be a blur
		f, points = f.Add(intervalBars(s.Observed, s.Lower, s.Upper).Thin()), points.Label("mean and "+percent(s.level)+" interval")
	}
	return f.Add(points).XLabel("observed " + s.model.output).YLabel(s.title + " " + s.model.output)
}
