package acquire

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func TestExpectedImprovementKeepsItsDigitsInTheTail(t *testing.T) {
	const sd = 3
	for _, z := range []float64{-1e4, -300, -40, -5.1, -4.9, -1, 0, 2, 7.9, 8.1} {
		// E max(0, z − u) = φ(z) ∫₀^∞ t exp(zt − t²/2) dt
		area := quad.Fixed(func(t float64) float64 { return t * math.Exp(z*t-t*t/2) }, 0, max(0, z)+40/max(4, -z), 100, nil, 0)
		want := math.Log(sd*area) - z*z/2 - math.Log(2*math.Pi)/2
		if got := ExpectedImprovement(z*sd, sd); !(math.Abs(got-want) < 1e-10*max(1, -want)) {
			t.Errorf("at z = %g the log is %.14g, want %.14g", z, got, want)
		}
	}
}

func TestConfidenceBound(t *testing.T) {
	rule := ConfidenceBound(2)
	if got := math.Exp(rule(-1, 3)); math.Abs(got-5) > 1e-4 {
		t.Errorf("the gain is %g, want 5", got)
	}
	if far, farther := rule(-100, 1), rule(-101, 1); !(farther < far) || math.IsInf(farther, 0) {
		t.Errorf("with no gain the scores are %g and %g, which give no slope", far, farther)
	}
}

func TestMaximiseFindsANarrowPeakOnAFace(t *testing.T) {
	f := func(_ context.Context, us [][]float64) (values []float64, _ error) {
		for _, u := range us {
			values = append(values, 3*u[0]-math.Log1p(1e4*(u[1]-0.3)*(u[1]-0.3))-50*(u[2]-0.6)*(u[2]-0.6))
		}
		return values, nil
	}
	u, value, err := maximise(t.Context(), f, candidates(3, [][]float64{{0, 0, 0}}, rand.New(rand.NewPCG(1, 1))))
	if err != nil || u[0] != 1 || value < 3-1e-3 {
		t.Errorf("the top is %g at %v: %v", value, u, err)
	}
}
