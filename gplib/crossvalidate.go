package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/gplib/table"
)

const defaultFolds = 5

// Folds sets the number of parts into which CrossValidate deals the rows. The default is 5.
func Folds(k int) Option {
	return Option{"Folds", func(s *settings) error {
		if s.tasks.folds = k; k < 2 {
			return fmt.Errorf("gp.Folds(%d): give at least 2", k)
		}
		return nil
	}}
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
	return m.crossValidate(ctx, modelFolds, 0, opts)
}

// A folding is what the folds share.
type folding struct {
	Draft   draft
	Level   float64
	Variant int
}

type foldResult struct {
	Score    *Score
	Warnings []string
}

// A foldKind's task is the rows that it holds out.
type foldKind = task.Kind[folding, []int, foldResult]

var modelFolds = defineFolds("fold", func(_ context.Context, m *Model, _ int) (*Model, []string, error) {
	return m, m.Warnings(), nil
})

// defineFolds makes the tasks for one kind of model. From one GP that is fitted to
// the training rows, build makes the model to score, and gives its warnings.
func defineFolds(name string, build func(ctx context.Context, m *Model, variant int) (*Model, []string, error)) foldKind {
	return task.Define(name, func(ctx context.Context, f folding, held []int) (r foldResult, err error) {
		m, test := f.Draft.model(), f.Draft.Data.pick(held)
		m.data = m.data.pick(slices.DeleteFunc(sequence(m.Len()), func(i int) bool {
			_, out := slices.BinarySearch(held, i)
			return out
		}))
		if err := m.fit(ctx, f.Draft.Cov, f.Draft.Columns); err != nil {
			return r, err
		}
		if m.cov.CheckLevels(test.x) != nil {
			return r, errors.New("it holds every row of some level of a group term, which then cannot be predicted; leave out the rare levels")
		}
		if m, r.Warnings, err = build(ctx, m, f.Variant); err != nil {
			return r, err
		}
		if r.Score, err = m.score(ctx, test, f.Level); err != nil {
			return r, err
		}
		// The fold's model is let go, with its matrix.
		r.Warnings, r.Score.model = slices.Concat(r.Warnings, r.Score.warnings), nil
		return r, nil
	})
}

// crossValidate folds m's rows for a kind of model, whose build is handed variant.
func (m *Model) crossValidate(ctx context.Context, kind foldKind, variant int, opts []Option) (*CrossValidation, error) {
	s, err := newSettings("CrossValidate", opts, withTaskOptions("Folds", "Seed", "Level")...)
	if err != nil {
		return nil, err
	}
	if err := m.checkFunctions(); err != nil {
		return nil, err
	}
	k, n := cmp.Or(s.tasks.folds, min(defaultFolds, m.Len())), m.Len()
	if n < 2 || k > n {
		return nil, fmt.Errorf("%s cannot fill %d folds; each needs a row", count(n, "row"), max(2, k))
	}
	folds, shared := m.dealFolds(k, s.seed), folding{m.draft(), s.level, variant}
	s.fitSettings = m.settings
	on, err := s.cluster()
	if err != nil {
		return nil, err
	}
	c := &CrossValidation{Folds: make([]*Score, k), Fold: make([]int, n)}
	job := task.Job[folding, []int]{
		Title: "cross-validating", Shared: shared, Tasks: folds,
		Seconds: func([]int) float64 { return shared.Draft.seconds() }, Bytes: shared.Draft.bytes(),
	}
	err = kind.Run(ctx, on, job, func(i int, r foldResult, err error) error {
		if err != nil {
			return fmt.Errorf("fold %d of %d (counting from 0): %w", i, k, err)
		}
		f := r.Score
		f.model, f.data, f.level, f.title, f.warnings = m, m.data.pick(folds[i]), s.level, "held-out prediction of", r.Warnings
		c.Folds[i] = f
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.pool(m, folds, s.level)
	return c, nil
}

// dealFolds returns the sorted rows of each fold. Their numbers differ by one at most, as do those of each class.
func (m *Model) dealFolds(k int, seed uint64) [][]int {
	rows, folds := newRandom(seed).Perm(m.Len()), make([][]int, k)
	if m.traits().classes != nil {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(m.data.y[a], m.data.y[b]) })
	}
	for place, row := range rows {
		folds[place%k] = append(folds[place%k], row)
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// pool puts the folds' predictions back in the order of the rows, and judges them together.
func (c *CrossValidation) pool(m *Model, folds [][]int, level float64) {
	c.Score = Score{model: m, data: m.data, level: level, title: "held-out prediction of", warnings: foldWarnings(c.Folds)}
	for k, rows := range folds {
		c.LogScore += c.Folds[k].LogScore * float64(len(rows)) / float64(m.Len())
		for _, i := range rows {
			c.Fold[i] = k
		}
	}
	c.LogScoreSE = stat.StdDev(apply(c.Folds, func(f *Score) float64 { return f.LogScore }), nil) / math.Sqrt(float64(len(folds)))
	m.view().judge(&c.Score, &Prediction{
		Mean: unfold(c, func(f *Score) []float64 { return f.Mean }), SD: unfold(c, func(f *Score) []float64 { return f.SD }),
		Lower: unfold(c, func(f *Score) []float64 { return f.Lower }), Upper: unfold(c, func(f *Score) []float64 { return f.Upper }),
		Classes: m.Classes(), Class: unfold(c, func(f *Score) []string { return f.Class }),
		Probability: unfold(c, func(f *Score) [][]float64 { return f.Probability }),
	})
}

// unfold returns a field of the folds in the order of the rows; nil if they lack it.
func unfold[T any](c *CrossValidation, field func(*Score) []T) []T {
	if field(c.Folds[0]) == nil {
		return nil
	}
	taken := make([]int, len(c.Folds))
	return apply(c.Fold, func(k int) T {
		taken[k]++
		return field(c.Folds[k])[taken[k]-1]
	})
}

// foldWarnings says once what every fold says, and a few of the rest.
func foldWarnings(folds []*Score) (warnings []string) {
	const most = 5
	others := 0
	for k, fold := range folds {
		for _, w := range fold.warnings {
			switch everywhere := !slices.ContainsFunc(folds, func(f *Score) bool { return !slices.Contains(f.warnings, w) }); {
			case everywhere && k == 0:
				warnings = append(warnings, "every fold: "+w)
			case !everywhere:
				if others++; others <= most {
					warnings = append(warnings, fmt.Sprintf("fold %d: %s", k, w))
				}
			}
		}
	}
	if others > most {
		warnings = append(warnings, fmt.Sprintf("the Folds have %s more", count(others-most, "warning")))
	}
	return warnings
}

// Table returns each row with its fold, its observation and its prediction.
func (c *CrossValidation) Table() *table.Table {
	_, rows := c.model.view().scoreColumns(&c.Score)
	fold := table.Numbers("fold", apply(c.Fold, func(k int) float64 { return float64(k) }))
	return tabulate(inputColumns(c.model.cov.Columns, c.data.x), slices.Insert(rows, 0, fold)...)
}

func (c *CrossValidation) report() report {
	names := append(apply(sequence(len(c.Folds)), func(k int) string { return fmt.Sprint(k) }), "all")
	scores := apply(append(slices.Clone(c.Folds), &c.Score), func(s *Score) *table.Table { return s.report().table })
	return report{
		lines: []string{fmt.Sprintf("%d-fold cross-validation of %s: log score %.4g ± %.2g", len(c.Folds), c.model.output, c.LogScore, c.LogScoreSE)},
		table: stack("fold", names, scores), warnings: c.warnings,
	}
}

// String returns the scores of each fold and of all, as text.
func (c *CrossValidation) String() string { return c.report().text() }

// HTML returns the scores as a notebook shows them.
func (c *CrossValidation) HTML() string { return c.report().html() }
