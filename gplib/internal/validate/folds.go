package validate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A Folding says how to cross-validate.
type Folding struct {
	Kind    FoldKind
	Variant int          // handed to the kind's builder
	Folds   int          // 0 for the default
	By      model.Labels // whose groups stay whole, or along which blocks are cut; may be empty
	Blocks  bool
	Seed    uint64
	Level   float64
	On      task.Cluster
}

// A FoldKind makes the predictor of each fold. Its task is the rows that it holds out.
type FoldKind = task.Kind[foldShared, []int, foldResult]

type foldShared struct {
	Request model.Request
	Level   float64
	Variant int
}

// A foldResult lets go of the fold's model, with its matrix.
type foldResult struct {
	Predicted *model.Predictive
	Warnings  []string
}

// A Builder makes the predictor to score from one fit to the training rows, and gives its warnings.
type Builder func(ctx context.Context, f *model.Fit, variant int) (model.Predictor, []string, error)

// Plain scores the fit itself.
var Plain = DefineFolds("fold", func(_ context.Context, f *model.Fit, _ int) (model.Predictor, []string, error) {
	return f, f.Warnings(), nil
})

// DefineFolds makes a kind, as [task.Define] does.
func DefineFolds(name string, build Builder) FoldKind {
	return task.Define(name, func(ctx context.Context, s foldShared, held []int) (r foldResult, err error) {
		all := s.Request.Rows
		test := all.Pick(held)
		training := all.Pick(list.Where(all.Len(), func(i int) bool {
			_, out := slices.BinarySearch(held, i)
			return !out
		}))
		f, err := s.Request.On(training).Fit(ctx)
		if err != nil {
			return r, err
		}
		if f.Cov.CheckPoints(test.X) != nil {
			return r, errors.New("it holds every row of some level of a group or of noise[column], which then cannot be predicted; " +
				"leave out the rare levels, or write iid for group")
		}
		predictor, warnings, err := build(ctx, f, s.Variant)
		if err != nil {
			return r, err
		}
		if err := f.CheckPoints(test.X); err != nil {
			warnings = append(warnings, fmt.Sprintf("some rows are predicted without their part of the mean: %v", err))
		}
		score, err := Test(ctx, predictor, test, s.Level)
		if err != nil {
			return r, err
		}
		return foldResult{Predicted: score.Predicted, Warnings: slices.Concat(warnings, score.Warnings)}, nil
	})
}

// A CrossValidation is the score of every row, as predicted by a fit that did not see it.
type CrossValidation struct {
	All        *Score
	Folds      []*Score
	Fold       []int // of each row
	LogScoreSE float64
	Deal       Deal
	Notes      []string
}

const heldOutTitle = "held-out prediction of"

// Run deals a fit's rows into folds, and fits afresh without each.
func (o Folding) Run(ctx context.Context, f *model.Fit) (*CrossValidation, error) {
	if err := f.CheckFunctions(); err != nil {
		return nil, err
	}
	deal, err := o.deal(f.Problem)
	if err != nil {
		return nil, err
	}
	folds, k := deal.Rows, len(deal.Rows)
	cost := f.Cost()
	job := task.Job[foldShared, []int]{
		Title:   "cross-validating",
		Shared:  foldShared{Request: f.Request(), Level: o.Level, Variant: o.Variant},
		Tasks:   folds,
		Seconds: func([]int) float64 { return cost.Seconds },
		Bytes:   cost.Bytes,
	}
	scores := make([]*Score, k)
	err = o.Kind.Run(ctx, o.On, job, func(i int, r foldResult, err error) error {
		if err != nil {
			return fmt.Errorf("fold %d of %d (counting from 0): %w", i, k, err)
		}
		scores[i] = judge(f.Estimate, f.Rows.Pick(folds[i]), r.Predicted, heldOutTitle)
		scores[i].Warnings = r.Warnings
		return nil
	})
	if err != nil {
		return nil, err
	}
	c := pool(f.Estimate, folds, scores)
	c.Deal = deal
	c.Notes = seenLevels(f.Problem, c.Fold)
	return c, nil
}

// pool puts the folds' predictions back in the order of the rows, and judges them together.
func pool(e *model.Estimate, folds [][]int, scores []*Score) *CrossValidation {
	c := &CrossValidation{Folds: scores, Fold: make([]int, e.Len())}
	for k, rows := range folds {
		for _, i := range rows {
			c.Fold[i] = k
		}
	}
	type part = *model.Predictive
	all := &model.Predictive{
		X:          e.Rows.X,
		Level:      scores[0].Predicted.Level,
		LogDensity: unfold(c, func(p part) []float64 { return p.LogDensity }),
		Median:     unfold(c, func(p part) []float64 { return p.Median }),
		Observed: model.Band{
			Mean:  unfold(c, func(p part) []float64 { return p.Observed.Mean }),
			SD:    unfold(c, func(p part) []float64 { return p.Observed.SD }),
			Lower: unfold(c, func(p part) []float64 { return p.Observed.Lower }),
			Upper: unfold(c, func(p part) []float64 { return p.Observed.Upper }),
		},
		Classes: model.ClassPredictive{
			Likeliest:   unfold(c, func(p part) []string { return p.Classes.Likeliest }),
			Probability: unfold(c, func(p part) [][]float64 { return p.Classes.Probability }),
		},
	}
	c.All = judge(e, e.Rows, all, heldOutTitle)
	c.All.Warnings = foldWarnings(scores)
	logScores := list.Map(scores, func(s *Score) float64 { return s.LogScore })
	c.LogScoreSE = stat.StdDev(logScores, nil) / math.Sqrt(float64(len(folds)))
	return c
}

// unfold returns a field of the folds in the order of the rows; nil if they lack it.
func unfold[T any](c *CrossValidation, field func(*model.Predictive) []T) []T {
	if field(c.Folds[0].Predicted) == nil {
		return nil
	}
	taken := make([]int, len(c.Folds))
	values := make([]T, len(c.Fold))
	for i, k := range c.Fold {
		values[i] = field(c.Folds[k].Predicted)[taken[k]]
		taken[k]++
	}
	return values
}

// foldWarnings says once what every fold says, and a few of the rest.
func foldWarnings(folds []*Score) (warnings []string) {
	const most = 5
	others := 0
	for k, fold := range folds {
		for _, w := range fold.Warnings {
			everywhere := !slices.ContainsFunc(folds, func(f *Score) bool { return !slices.Contains(f.Warnings, w) })
			if everywhere {
				if k == 0 {
					warnings = append(warnings, "every fold: "+w)
				}
				continue
			}
			others++
			if others <= most {
				warnings = append(warnings, fmt.Sprintf("fold %d: %s", k, w))
			}
		}
	}
	if others > most {
		warnings = append(warnings, fmt.Sprintf("the Folds have %s more", phrase.Count(others-most, "warning")))
	}
	return warnings
}
