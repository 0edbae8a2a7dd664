package gplib

import (
	"context"
	"errors"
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
	return within("Folds", k, 2, math.MaxInt, "", func(s *settings) *int { return &s.folds.count })
}

// By makes CrossValidate leave out whole groups, such as subjects. Each column is the
// name of an input, or has a value for each row of the data. Unless [Folds] says otherwise,
// up to 30 groups are left out one at a time, and more in 10 folds.
func By(columns ...any) Option {
	return listOption("By", columns, func(s *settings, columns []any) error {
		if len(columns) == 0 {
			return errors.New(`gp.By needs a column, as in gp.By("subject")`)
		}
		s.folds.by = columns
		return nil
	})
}

// Blocks makes each fold of CrossValidate a stretch of time or a box in space. They are
// cut along the columns of [By], or else a date, or else the numbers that the covariance reads.
func Blocks() Option { return set("Blocks", nil, func(s *settings) { s.folds.blocks = true }) }

type foldSettings struct {
	count  int
	by     []any
	blocks bool
}

// A CrossValidation is the [Score] of every row, as predicted by a fit that did not see it.
type CrossValidation struct {
	Score

	Folds []*Score
	Fold  []int // of each row
	// LogScoreSE is the standard error of LogScore, from the scatter between the folds.
	LogScoreSE float64

	deal  validate.Deal
	notes []string
}

// CrossValidate deals the rows at random into folds, and predicts each fold from
// a fresh fit to the others, parameters and all. Classes are dealt evenly. With
// one seed, models of the same rows get the same folds, so their scores compare.
// Such folds test interpolation among rows like those seen: [By] tests new groups,
// [Blocks] new regions, and [Model.Backtest] forecasts.
//
// Options: [Folds], [By], [Blocks], [Seed] (of the dealing), [Level], [On], [Jobs], [JobFolder].
func (m *Model) CrossValidate(ctx context.Context, opts ...Option) (*CrossValidation, error) {
	return crossValidate(ctx, m.fit, validate.Folding{Kind: validate.Plain}, opts)
}

func crossValidate(ctx context.Context, f *model.Fit, folding validate.Folding, opts []Option) (*CrossValidation, error) {
	s, err := newSettings("Model.CrossValidate", opts)
	if err != nil {
		return nil, err
	}
	folding.By, err = f.ReadLabels(s.folds.by)
	if err != nil {
		return nil, fmt.Errorf("gp.By: %w", err)
	}
	folding.Folds = s.folds.count
	folding.Blocks = s.folds.blocks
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
	return &CrossValidation{
		Score: *newScore(c.All), Folds: list.Map(c.Folds, newScore), Fold: c.Fold, LogScoreSE: c.LogScoreSE, deal: c.Deal, notes: c.Notes,
	}, nil
}

// Notes says what the folds do not measure.
func (c *CrossValidation) Notes() []string { return slices.Clone(c.notes) }

// Table returns each row with its fold, its observation and its prediction.
func (c *CrossValidation) Table() *table.Table { return c.tableAfter(report.Integers("fold", c.Fold)) }

func (c *CrossValidation) report() report.Report {
	names := append(list.Make(len(c.Folds), strconv.Itoa), "all")
	scores := scoreColumns(append(slices.Clip(c.Folds), &c.Score)...)
	what := c.score.Of.Spec.Output
	if c.deal.About != "" {
		what += ", leaving out " + c.deal.About
	}
	labels := []*table.Column{table.Texts("fold", names)}
	if c.deal.Names != nil {
		labels = append(labels, table.Texts("group", append(slices.Clip(c.deal.Names), "")))
	}
	line := fmt.Sprintf("%d-fold cross-validation of %s: log score %.4g ± %.2g", len(c.Folds), what, c.LogScore, c.LogScoreSE)
	return report.Report{Lines: []string{line}, Table: report.Table(labels, scores...), Warnings: c.Warnings(), Notes: c.notes}
}

// String returns the scores of each fold and of all, as text.
func (c *CrossValidation) String() string { return c.report().Text() }

// HTML returns the scores as a notebook shows them.
func (c *CrossValidation) HTML() string { return c.report().HTML() }
