package model

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A column with two values, at which y is alike, gets a long length, and so the fit is sure that
// nothing happens between them. The rows cannot show that: y may be c² at c = ±1. So an average
// adds to the function β φ(x), where φ is a parabola that is 0 at both values and β has the variance of y.
// The data say nothing of β, so its posterior is its prior.

// A gap is a column of which the rows have only two values.
type gap struct {
	column    int
	low, high float64
}

// gaps returns those that the fit takes to have no effect.
func (e *Estimate) gaps() (gaps []gap) {
	const idle = 3 // a length of so many times the gap
	if e.Average == nil || !e.Likelihood.Link.Identity() {
		return nil
	}
	for i, p := range e.Cov.Params {
		if p.Role != param.Length || p.Element < 0 || p.Fixed || p.Term.Turned() || p.Columns()[0] >= len(e.Rows.X) {
			continue
		}
		j := p.Columns()[0]
		x := e.Rows.X[j]
		if !dist.TwoValued(x) {
			continue
		}
		g := gap{column: j, low: slices.Min(x), high: slices.Max(x)}
		if e.Theta[i] > idle*(g.high-g.low) && !slices.Contains(gaps, g) {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// unseen returns sd(β) φ at each of x, for each gap. The gaps share the variance of y.
func (e *Estimate) unseen(x cov.Points) [][]float64 {
	gaps := e.gaps()
	if gaps == nil {
		return nil
	}
	sd := dist.SD(e.Modelled.Y) / math.Sqrt(float64(len(gaps)))
	return list.Map(gaps, func(g gap) []float64 {
		return list.Map(x[g.column], func(v float64) float64 {
			u := (v - g.low) / (g.high - g.low)
			return sd * max(-1, 4*u*(1-u))
		})
	})
}

// addUnseen widens the marginals of a batch of points, of which the first is given.
func addUnseen(unseen [][]float64, first int, parts []cov.Marginals) {
	for _, part := range parts {
		for _, phi := range unseen {
			for j := range part.Variance {
				part.Variance[j] += phi[first+j] * phi[first+j]
			}
		}
	}
}
