package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Go function in a model may read a variable, or call a function, that a later
// cell changes. The posterior would then be combined with another covariance or
// mean than its own, so a fit checks a few values before it answers.

// funcFingerprint returns the covariance and the mean at a few rows, if the user wrote either.
func (e *Estimate) funcFingerprint() ([]float64, error) {
	if !e.Cov.HasGoTerm() && e.Mean.User == nil {
		return nil, nil
	}
	x := e.Rows.X.Pick(list.Even(e.Len(), 4))
	k := linalg.New(x.Len(), x.Len())
	evaluator := e.Cov.Evaluator(linalg.NewWorker(1), x)
	evaluator.Set(e.Theta)
	if err := evaluator.Fill(context.Background(), k); err != nil {
		return nil, err
	}
	mean, err := e.PriorMean(x)
	return append(k.Data, mean...), err
}

// CheckFunctions refuses to go on if the user's functions have changed since the fit.
func (f *Fit) CheckFunctions() error {
	now, err := f.funcFingerprint()
	if err != nil {
		return err
	}
	if !slices.EqualFunc(now, f.fingerprint, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }) {
		return errors.New("a Go function in the model gives other values than when it was fitted, " +
			"as something that it uses has changed; fit again")
	}
	return nil
}
