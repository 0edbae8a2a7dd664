// Package validate judges a model by rows that it has not seen: test rows, rows
// left out one at a time or in folds, and the future of a series.
package validate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A Score says how well some rows were predicted.
type Score struct {
	Of        *model.Estimate
	Rows      obs.Rows
	Predicted *model.Predictive
	Title     string // how they were predicted, before the name of y
	Warnings  []string

	LogScore        float64
	RMSE, Coverage  float64 // of numbers
	Accuracy, Brier float64 // of classes
	Confusion       [][]int // rows counted by observed class, then by predicted class
}

// Test predicts some rows and compares.
func Test(ctx context.Context, from model.Predictor, rows obs.Rows, level float64) (*Score, error) {
	q := model.QueryOf(rows, level)
	q.Brief = from.About().Classifies()
	p, err := from.Predict(ctx, q)
	if err != nil {
		return nil, err
	}
	return newScore(from.About(), rows, p, "predicted"), nil
}

// LeaveOneOut predicts each row of the data from all the others.
func LeaveOneOut(ctx context.Context, from model.Predictor, level float64) (*Score, error) {
	p, err := from.LeftOut(ctx, level)
	if err != nil {
		return nil, err
	}
	e := from.About()
	return newScore(e, e.Rows, p, "leave-one-out prediction of"), nil
}

func newScore(e *model.Estimate, rows obs.Rows, p *model.Predictive, title string) *Score {
	s := judge(e, rows, p, title)
	s.Warnings = slices.Concat(p.Warnings(), check.WildMeans(e, p))
	return s
}

func judge(e *model.Estimate, rows obs.Rows, p *model.Predictive, title string) *Score {
	s := &Score{Of: e, Rows: rows, Predicted: p, Title: title, LogScore: stat.Mean(p.LogDensity, nil)}
	if e.Classifies() {
		s.judgeClasses()
	} else {
		s.judgeNumbers()
	}
	return s
}

func (s *Score) judgeNumbers() {
	y, band := s.Rows.Y, s.Predicted.Observed
	inside := list.Where(len(y), func(i int) bool { return y[i] >= band.Lower[i] && y[i] <= band.Upper[i] })
	s.RMSE = floats.Distance(y, band.Mean, 2) / math.Sqrt(float64(len(y)))
	s.Coverage = float64(len(inside)) / float64(len(y))
}

func (s *Score) judgeClasses() {
	classes, predicted := s.Of.Spec.Classes, s.Predicted.Classes
	s.Confusion = list.Make(len(classes), func(int) []int { return make([]int, len(classes)) })
	n := float64(s.Rows.Len())
	right := 0.0
	for i, y := range s.Rows.Y {
		truth := int(y)
		guess := slices.Index(classes, predicted.Likeliest[i])
		s.Confusion[truth][guess]++
		if truth == guess {
			right++
		}
		for c, miss := range predicted.Probability[i] {
			if c == truth {
				miss--
			}
			s.Brier += miss * miss / n
		}
	}
	s.Accuracy = right / n
}
