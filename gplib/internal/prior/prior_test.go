package prior

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func TestCutPriorsAreDensitiesWithTheirSlopes(t *testing.T) {
	for _, f := range families {
		args := []float64{1.2, 3}
		if f.name == "halfnormal" {
			args = args[:1]
		}
		whole, err := New(f.name, args)
		if err != nil {
			t.Fatal(err)
		}
		p := whole.Within(0.5, 2.5)
		density := func(x float64) float64 { v, _ := p.LogDensity(x); return math.Exp(v) }
		if all, half := quad.Fixed(density, p.Lo, p.Hi, 60, nil, 0), quad.Fixed(density, p.Lo, p.Median(), 60, nil, 0); math.Abs(all-1)+math.Abs(half-0.5) > 1e-8 {
			t.Errorf("%s has mass %v, and %v below its median", f.name, all, half)
		}
		const x, h = 1.7, 1e-6
		if _, slope := p.LogDensity(x); math.Abs(slope-math.Log(density(x+h)/density(x-h))/(2*h)) > 1e-7 {
			t.Errorf("%s has the wrong slope, %v", f.name, slope)
		}
	}
}
