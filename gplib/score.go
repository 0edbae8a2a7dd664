package gplib

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/validate"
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

	score *validate.Score
}

func newScore(s *validate.Score) *Score {
	if s.Of.Classifies() {
		return &Score{
			LogScore: s.LogScore, Accuracy: s.Accuracy, LogLoss: -s.LogScore, Brier: s.Brier,
			Classes: slices.Clone(s.Of.Spec.Classes), Confusion: s.Confusion,
			Class: s.Predicted.Classes.Likeliest, Probability: s.Predicted.Classes.Probability,
			score: s,
		}
	}
	y := s.Predicted.Observed
	return &Score{
		LogScore: s.LogScore, RMSE: s.RMSE, Coverage: s.Coverage,
		Observed: slices.Clone(s.Rows.Y), Mean: y.Mean, SD: y.SD, Lower: y.Lower, Upper: y.Upper,
		score: s,
	}
}

// Score predicts test data and compares. Rows with a missing value are dropped.
//
// Options: [Level], [Errors], [Trials] (those of the test rows).
func (m *Model) Score(ctx context.Context, x, y any, opts ...Option) (*Score, error) {
	return score(ctx, m.fit, x, y, opts)
}

func score(ctx context.Context, from model.Predictor, x, y any, opts []Option) (*Score, error) {
	s, err := newSettings("Model.Score", opts)
	if err != nil {
		return nil, err
	}
	e := from.About()
	test, warnings, err := e.ReadRows(x, y, s.Extras)
	if err != nil {
		return nil, err
	}
	if e.Rows.Errors() != nil && test.Errors() == nil {
		warnings = append(warnings, "the model has error bars and the test rows none, so they are judged as if measured exactly; give gp.Errors")
	}
	result, err := validate.Test(ctx, from, test, s.Level)
	if err != nil {
		return nil, err
	}
	result.Warnings = append(warnings, result.Warnings...)
	return newScore(result), nil
}

// LeaveOneOut predicts each row of the data from all the others, in closed form.
// The draws of the parameters are those of the whole fit, weighted as if the row
// had not been seen; the centre of y stays as it is. In a series it tests
// interpolation only; [Model.Backtest] tests forecasts. Under a likelihood
// other than the Gaussian it is an approximation.
//
// Options: [Level].
func (m *Model) LeaveOneOut(ctx context.Context, opts ...Option) (*Score, error) {
	return leaveOneOut(ctx, m.fit, opts)
}

func leaveOneOut(ctx context.Context, from model.Predictor, opts []Option) (*Score, error) {
	s, err := newSettings("Model.LeaveOneOut", opts)
	if err != nil {
		return nil, err
	}
	result, err := validate.LeaveOneOut(ctx, from, s.Level)
	if err != nil {
		return nil, err
	}
	return newScore(result), nil
}

// Warnings returns what was done on the user's behalf.
func (s *Score) Warnings() []string { return slices.Clone(s.score.Warnings) }

// Table returns each row with its observation and prediction.
func (s *Score) Table() *table.Table { return s.tableAfter() }

// tableAfter puts some columns between the inputs and the rest.
func (s *Score) tableAfter(columns ...*table.Column) *table.Table {
	rows := s.score.Rows
	if s.Classes != nil {
		observed := list.Map(rows.Y, func(y float64) string { return s.Classes[int(y)] })
		columns = append(columns, table.Texts("observed", observed), table.Texts("class", s.Class))
		columns = append(columns, report.Columns(s.Classes, s.Probability)...)
	} else {
		columns = append(columns, table.Numbers("observed", s.Observed), table.Numbers("mean", s.Mean), table.Numbers("sd", s.SD),
			table.Numbers("lower", s.Lower), table.Numbers("upper", s.Upper))
	}
	return report.Table(report.Inputs(s.score.Of.Cov.Columns, rows.X), columns...)
}

// scoreColumns has a row for each of some scores of one model.
func scoreColumns(scores ...*Score) []*table.Column {
	column := func(name string, of func(*Score) float64) *table.Column {
		return table.Numbers(name, list.Map(scores, of))
	}
	rows := report.Integers("rows", list.Map(scores, func(s *Score) int { return s.score.Rows.Len() }))
	if scores[0].Classes != nil {
		return []*table.Column{
			rows,
			column("accuracy", func(s *Score) float64 { return s.Accuracy }),
			column("log loss", func(s *Score) float64 { return s.LogLoss }),
			column("Brier score", func(s *Score) float64 { return s.Brier }),
		}
	}
	coverages := list.Map(scores, func(s *Score) float64 { return s.Coverage })
	return []*table.Column{
		rows,
		column("RMSE", func(s *Score) float64 { return s.RMSE }),
		column("log score", func(s *Score) float64 { return s.LogScore }),
		report.Rounded("coverage of "+phrase.Percent(scores[0].score.Predicted.Level), coverages, 3),
	}
}

func (s *Score) report() report.Report {
	return report.Report{Table: report.Table(nil, scoreColumns(s)...), Warnings: s.score.Warnings}
}

// String returns the scores as text.
func (s *Score) String() string { return s.report().Text() }

// HTML returns the scores as a notebook shows them.
func (s *Score) HTML() string { return s.report().HTML() }

// Plot draws the predictions against the observations or, for classes, the
// confusion matrix and the calibration curve.
func (s *Score) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	return chart.Score(s.score), noOptions("Plot", opts)
}
