package gplib_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

func TestAVariogramByHand(t *testing.T) {
	x, y := [][]float64{{0, 0}, {1, 0}, {2, 0}, {0, 2}}, []float64{0, 1, 4, 6}
	v := must(gp.Variogram(t.Context(), x, y, gp.Cutoff(2), gp.Bins(2)))
	allNear(t, "gamma", v.Gamma, []float64{(1 + 9) / 4.0, (16 + 36) / 4.0}, 1e-15)
	allNear(t, "the distances", v.Distance, []float64{1, 2}, 1e-15)

	v = must(gp.Variogram(t.Context(), x, y, gp.Cutoff(2), gp.Bins(2), gp.Directions(0, 90)))
	allNear(t, "gamma by direction", v.Gamma, []float64{2.5, 8, 18}, 1e-15)
	if !slices.Equal(v.Direction, []float64{0, 0, 90}) || !slices.Equal(v.Pairs, []int{2, 1, 1}) {
		t.Errorf("got\n%v", v)
	}

	_, err := gp.Variogram(t.Context(), x, y, gp.Cutoff(0.5))
	wantError(t, err, "longer gp.Cutoff")
	_, err = gp.Variogram(t.Context(), y, y, gp.Directions(0))
	wantError(t, err, "two coordinates")
	_, err = gp.Variogram(t.Context(), []float64{1, 1, 1, 1}, y)
	wantError(t, err, "one place")
}

func TestAVariogramOnTheSphereIsInKilometres(t *testing.T) {
	const degree = 111.19508
	x := lonLat([]float64{179, -179, 179}, []float64{0, 0, 3})
	v := must(gp.Variogram(t.Context(), x, []float64{0, 2, 4}, gp.Cutoff(350), gp.Directions(0, 90)))
	allNear(t, "the distances", v.Distance, []float64{2 * degree, 3 * degree}, 1e-6)
	allNear(t, "gamma", v.Gamma, []float64{2, 8}, 1e-15)
	allNear(t, "the directions", v.Direction, []float64{0, 90}, 0)
}

// For y = x on a line, gamma is half the mean squared distance.
func TestALongTableIsSampled(t *testing.T) {
	x := steps(30_000, 1e-3)
	v := must(gp.Variogram(t.Context(), x, x))
	for k, d := range v.Distance {
		near(t, "the middle of a bin", d, (float64(k)+0.5)*2/3, 0.005)
		near(t, "gamma", v.Gamma[k], (d*d+1.0/27)/2, 0.001)
	}
	if len(v.Gamma) != 15 || !strings.Contains(v.String(), "random sample") {
		t.Errorf("got\n%v", v)
	}
}

func TestAModelsVariogramIsOfItsResiduals(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	x := steps(200, 1)
	y := each(x, func(v float64) float64 { return 5*v + random.NormFloat64() })
	m := fit(t, "matern12(l=4,sf=2)+noise(sn=0.5)", x, y, gp.Mean("linear"), gp.Errors(0.1))
	v := must(m.Variogram(t.Context(), gp.Cutoff(5), gp.Bins(5)))
	for k, lag := range v.Distance {
		near(t, "gamma", v.Gamma[k], 1, 0.25)
		near(t, "the model", v.Model[k], 4*(1-math.Exp(-lag/4))+0.25+0.01, 1e-12)
	}
}

func TestAVariogramShowsTheDirectionOfRidges(t *testing.T) {
	x, _, y := ridges(300, 45)
	v := must(fit(t, "se(l=[250,6],angle=45,sf=1)+noise(sn=0.05)", x, y).Variogram(t.Context(), gp.Directions(0, 45, 90, 135), gp.Cutoff(8), gp.Bins(1)))
	if slices.Min(v.Gamma) != v.Gamma[1] || slices.Max(v.Gamma) != v.Gamma[3] || slices.Min(v.Model) != v.Model[1] {
		t.Errorf("got\n%v", v)
	}
	wantDrawn(t, must(v.Plot(t.Context())), "135° ± 22.5°", "model")
}
