package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/validate"
	"github.com/gpnb/gpnb/gplib/table"
)

// Folds sets the number of parts into which CrossValidate deals the rows. The default is 5.
func Folds(k int) Option {
	return within("Folds", k, 2, math.MaxInt, "", func(s *settings) *int { return &s.folds })
}

// A CrossValidation is the [Score] of every row, as predicted by a fit that did not see it.
type CrossValidation struct {
	Score

	Folds []*Score
	Fold  []int // of each row
	// LogScoreSE is the standard error of LogScore, from the scatter between the folds.
	LogScoreSE float64
}

// CrossValidate deals the rows at random into folds, and predicts each fold from
// a fresh fit to the others, parameters and all. Classes are dealt evenly. With
// one seed, models of the same rows get the same folds, so their scores compare.
// In a series it tests interpolation only; [Model.Backtest] tests forecasts.
//
// Options: [Folds], [Seed] (of the dealing), [Level], [On], [Jobs], [JobFolder].
func (m *Model) CrossValidate(ctx context.Context, opts ...Option) (*CrossValidation, error) {
	return crossValidate(ctx, m.fit, validate.Folding{Kind: validate.Plain}, opts)
}

func crossValidate(ctx context.Context, f *model.Fit, folding validate.Folding, opts []Option) (*CrossValidation, error) {
	s, err := newSettings("Model.CrossValidate", opts)
	if err != nil {
		return nil, err
	}
	folding.Folds = s.folds
	folding.Seed = s.Spec.Seed
	folding.Level = s.Level
	folding.On, err = s.tasks.cluster(f.Spec.Functions)
	if err != nil {
		return nil, err
	}
	c, err := folding.Run(ctx, f)
	if err != nil {
		return nil, err
	}
	return &CrossValidation{Score: *newScore(c.All), Folds: list.Map(c.Folds, newScore), Fold: c.Fold, LogScoreSE: c.LogScoreSE}, nil
}

// Table returns each row with its fold, its observation and its prediction.
func (c *CrossValidation) Table() *table.Table { return c.tableAfter(report.Integers("fold", c.Fold)) }

func (c *CrossValidation) report() report.Report {
	names := append(list.Make(len(c.Folds), strconv.Itoa), "all")
	scores := scoreColumns(append(slices.Clip(c.Folds), &c.Score)...)
	line := fmt.Sprintf("%d-fold cross-validation of %s: log score %.4g ± %.2g", len(c.Folds), c.score.Of.Spec.Output, c.LogScore, c.LogScoreSE)
	return report.Report{Lines: []string{line}, Table: report.Table([]*table.Column{table.Texts("fold", names)}, scores...), Warnings: c.Warnings()}
}

// String returns the scores of each fold and of all, as text.
func (c *CrossValidation) String() string { return c.report().Text() }

// HTML returns the scores as a notebook shows them.
func (c *CrossValidation) HTML() string { return c.report().HTML() }
