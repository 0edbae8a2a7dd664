package mcmc

import (
	"math"
	"math/rand/v2"
	"testing"
)

// ar1 returns four stationary chains of unit variance with lag-one correlation phi.
func ar1(phi float64, n int) [][]float64 {
	random := rand.New(rand.NewPCG(1, 2))
	chains := make([][]float64, 4)
	for c := range chains {
		v := random.NormFloat64()
		for range n {
			v = phi*v + math.Sqrt(1-phi*phi)*random.NormFloat64()
			chains[c] = append(chains[c], v)
		}
	}
	return chains
}

func TestESSOfAR1(t *testing.T) {
	const n = 10_000
	for _, phi := range []float64{-0.3, 0, 0.5, 0.9} {
		chains := ar1(phi, n)
		if got, want := ESS(chains), 4*n*(1-phi)/(1+phi); math.Abs(got/want-1) > 0.12 {
			t.Errorf("phi = %g: ESS = %.0f, want %.0f", phi, got, want)
		}
		if got := RHat(chains); math.Abs(got-1) > 0.01 {
			t.Errorf("phi = %g: R-hat = %g", phi, got)
		}
	}
}

func TestESSDependsOnlyOnRanks(t *testing.T) {
	chains := ar1(0.5, 501)
	want := ESS(chains)
	for _, chain := range chains {
		for i, v := range chain {
			chain[i] = math.Exp(20 * v)
		}
	}
	if got := ESS(chains); got != want {
		t.Errorf("ESS = %g after a rising transformation, %g before", got, want)
	}
}

func TestRHatSeesFaults(t *testing.T) {
	for name, spoil := range map[string]func(chain, i int, v float64) float64{
		"one chain shifted": func(c, _ int, v float64) float64 { return v + float64(c/3) },
		"one chain wider":   func(c, _ int, v float64) float64 { return v * float64(1+2*(c/3)) },
		"all drifting":      func(_, i int, v float64) float64 { return v + float64(i)/500 },
		"all stuck":         func(c, _ int, _ float64) float64 { return float64(c % 2) },
	} {
		chains := ar1(0, 1000)
		for c, chain := range chains {
			for i, v := range chain {
				chain[i] = spoil(c, i, v)
			}
		}
		if got := RHat(chains); !(got > 1.05) {
			t.Errorf("%s: R-hat = %g", name, got)
		}
	}
}

func TestDrawsThatCannotBeJudged(t *testing.T) {
	for _, chains := range [][][]float64{
		nil,
		{{1, 2, 3}},
		{{1, 2, 3, 4}, {1, 2, 3, 4, 5}},
		{{1, 1, 1, 1}, {1, 1, 1, 1}},
		{{1, 2, math.NaN(), 4}},
	} {
		if rHat, ess := RHat(chains), ESS(chains); !math.IsNaN(rHat) || !math.IsNaN(ess) {
			t.Errorf("%v: R-hat = %g and ESS = %g, want NaN", chains, rHat, ess)
		}
	}
}
