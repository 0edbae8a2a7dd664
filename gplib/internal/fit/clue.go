package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// A Clue is what a model's residuals show along one column.
type Clue struct {
	// Strength is about the nats that a line or a wave in the column would gain.
	Strength float64
	Cycles   []float64 // frequencies
	Changes  []float64 // places where the level or the spread seems to shift
}

// Clues returns a clue for each column, from the residuals at theta.
func (w *Warm) Clues(ctx context.Context, theta []float64) ([]Clue, error) {
	residuals, err := w.full.residuals(ctx, w.space.Point(theta), true)
	clues := make([]Clue, len(w.problem.X))
	if err != nil || residuals == nil {
		return clues, err
	}
	floats.Scale(1/floats.Norm(residuals, math.Inf(1)), residuals)
	mean, sd := stat.PopMeanStdDev(residuals, nil)
	if !(sd > 0) {
		return clues, nil
	}
	floats.AddConst(-mean, residuals)
	floats.Scale(1/sd, residuals)
	for j, a := range w.space.data.bulk.axes {
		if a.Min() == a.Max() {
			continue
		}
		for _, s := range w.space.data.newSpectra(j) {
			clues[j].add(s, residuals)
		}
	}
	return clues, nil
}

// add takes in what one spectrum shows of standardised residuals.
func (c *Clue) add(s *spectrum, residuals []float64) {
	r := cov.Pick(residuals, s.order)
	slope, power := stat.Correlation(s.x, r, nil), s.periodogram(r)
	// The best of m frequencies gains about log m nats from noise alone.
	c.Strength = max(c.Strength, float64(len(r))*slope*slope/2, slices.Max(power)-math.Log(float64(len(power))))
	c.Cycles = append(c.Cycles, s.residualCandidates(residuals)...)
	c.Changes = append(c.Changes, changes(s.values, r)...)
}

// changes returns the places that best split standardised residuals by their
// mean, and by their variance. The x are sorted.
func changes(x, r []float64) []float64 {
	const margin = 4 // rows on each side
	var places, best [2]float64
	var sum, squares float64
	n := float64(len(r))
	for i, v := range r[:max(0, len(r)-margin)] {
		sum, squares = sum+v, squares+v*v
		before := float64(i + 1)
		if before < margin || x[i] == x[i+1] {
			continue
		}
		after := n - before
		for k, gain := range [2]float64{math.Abs(sum), -before*math.Log(squares/before) - after*math.Log((n-squares)/after)} {
			if gain > best[k] {
				places[k], best[k] = (x[i]+x[i+1])/2, gain
			}
		}
	}
	if best[0] == 0 || best[1] == 0 {
		return nil
	}
	return places[:]
}
