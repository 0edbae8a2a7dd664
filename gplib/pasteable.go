package gplib

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// solvesQuickly reports whether another posterior takes only a moment, and little memory.
func (m *Model) solvesQuickly() bool {
	const denseRows, latentRows, stateCells = 2000, 500, 1e7
	switch {
	case m.cov.HasCustom():
		return false
	case !m.gaussian():
		return m.Len() <= latentRows
	case m.Method() == "statespace":
		size := typicalStateSize(m.cov)
		return m.Len()*size*size <= stateCells
	}
	return m.Len() <= denseRows
}

// pasteable writes the covariance at theta to at least so many digits, and to as
// many as it takes to read back with the same evidence.
func (m *Model) pasteable(theta []float64, least int) string {
	evidence := func(theta []float64) float64 {
		p, err := m.engine.solve(context.Background(), linalg.NewWorker(0), theta)
		if err != nil {
			return math.NaN()
		}
		return p.LogEvidence()
	}
	var digits cov.Digits
	switch {
	case !m.solvesQuickly():
		digits = m.cov.SafeDigits(least, m.Len())
	case slices.Equal(theta, m.theta):
		digits = m.cov.CheckedDigits(theta, least, m.posterior.LogEvidence(), evidence)
	default:
		digits = m.cov.CheckedDigits(theta, least, evidence(theta), evidence)
	}
	return strings.Join(apply(slices.Compact(m.classCovs()), func(c *cov.Covariance) string { return c.FormatTo(theta, digits) }), "; ")
}
