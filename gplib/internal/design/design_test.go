package design

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func closestPair(points [][]float64) float64 {
	closest := math.Inf(1)
	for i, u := range points {
		closest = min(closest, Gap(u, points[:i]))
	}
	return closest
}

func TestLatinHasOnePointInEachSliceAndKeepsThemApart(t *testing.T) {
	const n, d = 20, 3
	for seed := range uint64(5) {
		points := Latin(n, d, rand.New(rand.NewPCG(seed, 1)))
		for j := range d {
			seen := make([]bool, n)
			for _, u := range points {
				seen[int(u[j]*n)] = true
			}
			if slices.Contains(seen, false) {
				t.Errorf("input %d has an empty slice", j)
			}
		}
		// Independent points come within about 0.09 of each other.
		if gap := closestPair(points); gap < 0.25 {
			t.Errorf("two points are %.2f apart", gap)
		}
	}
}

func TestHaltonAveragesFarBetterThanChance(t *testing.T) {
	const n = 2000 // chance errs by 0.003
	total := 0.0
	for _, u := range Halton(n, 3, rand.New(rand.NewPCG(1, 1))) {
		total += u[0] * u[1] * u[2] / n
	}
	if math.Abs(total-0.125) > 5e-4 {
		t.Errorf("the average of xyz is %g", total)
	}
}

func TestTheCornersMapExactly(t *testing.T) {
	b := Box{[]float64{-0.1, 1e-9}, []float64{0.3, 0.7}}
	if !slices.Equal(b.At([]float64{1, 1}), b.Hi) || !slices.Equal(b.At([]float64{0, 0}), b.Lo) || !slices.Equal(b.Unit(b.Hi), []float64{1, 1}) {
		t.Error("a corner moved")
	}
}
