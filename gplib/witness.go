package gplib

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A Go function in a model may read a variable, or call a function, that a later
// cell changes. The posterior would then be combined with another covariance or
// mean than its own, so a model checks a few values before it answers.

// probeFunctions returns the covariance and the mean at a few rows, if the user wrote either.
func (m *Model) probeFunctions() ([]float64, error) {
	if !m.cov.HasCustom() && m.mean.function == nil {
		return nil, nil
	}
	rows := min(4, m.Len())
	x, k := m.data.x.Pick(evenSample(m.Len(), rows)), linalg.New(rows, rows)
	e := m.cov.Evaluator(linalg.NewWorker(1), x)
	e.Set(m.theta)
	if err := e.Fill(context.Background(), k); err != nil || m.mean.function == nil {
		return k.Data, err
	}
	mean, err := m.mean.at(x)
	return append(k.Data, mean...), err
}

func (m *Model) checkFunctions() error {
	now, err := m.probeFunctions()
	if err == nil && !slices.EqualFunc(now, m.witness, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }) {
		return errors.New("a Go function in the model gives other values than when it was fitted, as something that it uses has changed; fit again")
	}
	return err
}
