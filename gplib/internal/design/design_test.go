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
	s := Space{{Lo: -0.1, Hi: 0.3}, {Lo: 1e-9, Hi: 0.7, Log: true}, {Lo: -2, Hi: 4, Count: 7}, {Lo: 1, Hi: 8, Count: 3, Values: []float64{1, 2, 8}}}
	b := s.Box()
	if !slices.Equal(s.At([]float64{1, 1, 1, 1}), b.Hi) || !slices.Equal(s.At(make([]float64, 4)), b.Lo) || !slices.Equal(s.Unit(b.Hi)[:2], []float64{1, 1}) {
		t.Error("a corner moved")
	}
	for _, u := range s.Snap(Uniform(50, 4, rand.New(rand.NewPCG(1, 1)))) {
		if back := s.Unit(s.At(u)); SquaredDistance(u, back) > 1e-28 {
			t.Errorf("%v comes back as %v", u, back)
		}
	}
}
