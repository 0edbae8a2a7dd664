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

func TestNegbinIsNoWiderThanThePoissonItMeets(t *testing.T) {
	x := steps(40, 0.2)
	for _, level := range []float64{3, 1e4, 1e8} {
		y := negbinCounts(slices.Repeat([]float64{level}, len(x)), 1e14)
		m := fit(t, "const", x, y, gp.Likelihood("negbin"), gp.Mean("centre"))
		p := must(m.Predict(t.Context(), 2))
		if width := (p.Upper[0] - p.Lower[0]) / math.Sqrt(level); width < 3.3 || width > 5.2 {
			t.Errorf("at %g the interval spans %g of a Poisson's sds, under\n%v", level, width, m)
		}
	}
	spike := append(make([]float64, 39), 5000)
	wantMessage(t, fit(t, "se", x, spike, gp.Likelihood("negbin")).Notes(), "dwarf the rest")
}

// With no covariance, a mean's own parameters are those of a GLM. Here that has a closed form.
func TestCountsFitAMeanUnderNoCovariance(t *testing.T) {
	x := []float64{0, 0, 0, 0, 1, 1, 1, 1}
	y := []float64{0, 1, 2, 9, 4, 30, 11, 3}
	for _, method := range []string{"laplace", "grouped", "ep", "variational"} {
		m := fit(t, "none", x, y, gp.Likelihood("negbin"), gp.Mean("0 + (a + b*x) where a~1, b~1"), gp.Method(method), gp.BestFit())
		allNear(t, method, []float64{must(m.Param("mean.a")), must(m.Param("mean.b"))}, []float64{math.Log(3), math.Log(4)}, 1e-3)
	}
}
