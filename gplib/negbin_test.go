package gplib_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	gp "github.com/gpnb/gpnb/gplib"
)

// negbinCounts draws a Poisson count about a gamma multiple of each mean.
func negbinCounts(means []float64, size float64) []float64 {
	random := rand.NewPCG(5, 5)
	return each(means, func(mean float64) float64 {
		rate := distuv.Gamma{Alpha: size, Beta: size / mean, Src: random}.Rand()
		return distuv.Poisson{Lambda: rate, Src: random}.Rand()
	})
}

func TestNegbinFindsItsSize(t *testing.T) {
	x := steps(150, 0.1)
	for _, c := range []struct{ level, size float64 }{{20, 3}, {1.5, 0.7}, {3e9, 40}} {
		y := negbinCounts(each(x, func(v float64) float64 { return c.level * math.Exp(math.Sin(v)) }), c.size)
		m := fit(t, "se", x, y, gp.Likelihood("negbin"))
		if size := must(m.Param("lik.size")); size < c.size/1.6 || size > c.size*1.6 {
			t.Errorf("the size is %g, and the model\n%v", c.size, m)
		}
		if s := must(m.Score(t.Context(), x, y)); s.Coverage < 0.93 {
			t.Errorf("at the level %g it scores\n%v", c.level, s)
		}
	}
}

// With f known, the reference is scipy.stats.nbinom(3, 3/13).
func TestNegbinIsTheTextbookDistribution(t *testing.T) {
	m := fit(t, "se(l=1,sf=1e-6)", []int{0, 1}, []int{9, 11}, gp.Likelihood("negbin(size=3)"))
	p := must(m.Predict(t.Context(), 0.5))
	allNear(t, "the mean, sd and interval", slices.Concat(p.Mean, p.SD, p.Lower, p.Upper), []float64{10, math.Sqrt(10 + 100.0/3), 1, 26}, 1e-6)
	near(t, "the evidence", m.LogEvidence(), -5.68126569, 1e-6)
}

func TestNegbinTendsToThePoisson(t *testing.T) {
	x := steps(30, 0.3)
	for _, y := range [][]float64{
		poissonCounts(x, func(v float64) float64 { return 5 + 4*math.Sin(v) }),
		poissonCounts(x, func(v float64) float64 { return 300 * math.Exp(-(v-5)*(v-5)*2) }),
	} {
		a, b := fit(t, "se", x, y, gp.Likelihood("poisson")), fit(t, "se", x, y, gp.Likelihood("negbin(size=1e6)"))
		near(t, "the evidence", b.LogEvidence(), a.LogEvidence(), 1e-3)
	}
}
