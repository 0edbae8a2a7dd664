package gplib_test

import (
	"math"
	"math/rand/v2"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

// The references are celerite2's, for SHOTerm(sigma=1.5, rho=1.3, Q=q) and yerr=0.3.
func TestOscillatorsEqualCelerites(t *testing.T) {
	for cov, want := range map[string]float64{
		"sho(1.3, 0.2, 1.5)": -6.902966294446885,
		"sho(1.3, 4, 1.5)":   -8.35985682482354,
	} {
		for _, method := range []string{"exact", "statespace"} {
			m := fit(t, cov, toyX, toyY, gp.Errors(0.3), gp.Mean("zero"), gp.Method(method))
			near(t, cov+" by "+method, m.LogEvidence(), want, 1e-10)
		}
	}
	critical := fit(t, "sho(6.283185307179586, 0.5, 1)+noise(0.3)", toyX, toyY)
	matern := fit(t, "matern32(1.7320508075688772, 1)+noise(0.3)", toyX, toyY)
	near(t, "the evidence at q = ½", critical.LogEvidence(), matern.LogEvidence(), 1e-12)
	slopes := func(m *gp.Model) []float64 { return must(m.Derivative(t.Context(), gp.At(toyX))).Mean }
	allNear(t, "the slope at q = ½", slopes(critical), slopes(matern), 1e-6)
}

// ringing returns noise of unit variance that has passed through a resonator, at steps of 1.
func ringing(n int, period, q float64, random *rand.Rand) []float64 {
	omega := 2 * math.Pi / period
	keep := math.Exp(-omega / (2 * q))
	y := make([]float64, n)
	var a, b float64
	for i := range y {
		sin, cos := math.Sincos(omega)
		a, b = keep*(cos*a-sin*b), keep*(sin*a+cos*b)
		a += math.Sqrt(2*(1-keep*keep)) * random.NormFloat64()
		y[i] = a
	}
	return y
}

func TestASumOfOscillatorsIsFoundByTheFilter(t *testing.T) {
	const n = 3000
	random := rand.New(rand.NewPCG(1, 1))
	y := ringing(n, 150, 2, random)
	for i, v := range ringing(n, 6, 40, random) {
		y[i] += 0.4*v + 0.3*random.NormFloat64()
	}
	m := fit(t, "sho+sho+noise", steps(n, 1), y)
	if m.Method() != "statespace" {
		t.Errorf("the method is %s", m.Method())
	}
	started := fit(t, "sho(p~150,q~2)+sho(p~6,q~40)+noise", steps(n, 1), y)
	near(t, "the evidence", m.LogEvidence(), started.LogEvidence(), 1e-5)
	near(t, "the sharp period", min(m.Params()[0].Values[0], m.Params()[3].Values[0]), 6, 0.01)
}
