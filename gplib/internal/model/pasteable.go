package model

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// Pasteable writes the covariance at theta to at least so many digits, and to as
// many as it takes to read back with the same evidence.
func (f *Fit) Pasteable(theta []float64, least int) string {
	if f.Cov.HasGoTerm() || !f.Solver.Quick() {
		return f.formatTo(theta, f.Cov.SafeDigits(least, f.Len()))
	}
	evidence := func(theta []float64) float64 {
		p, err := f.Solver.Solve(context.Background(), linalg.NewWorker(0), theta)
		if err != nil {
			return math.NaN()
		}
		return p.LogEvidence()
	}
	want := f.Posterior.LogEvidence()
	if !slices.Equal(theta, f.Theta) {
		want = evidence(theta)
	}
	return f.formatTo(theta, f.Cov.CheckedDigits(theta, least, want, evidence))
}
