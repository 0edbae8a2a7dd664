package gplib_test

import (
	"math"
	"path/filepath"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// doses are spread evenly over five powers of ten.
func doses() (conc *table.Column, y []float64) {
	logs := each(steps(60, 0.2), func(v float64) float64 { return v - 5 })
	return table.Numbers("conc", each(logs, math.Exp)), noisy(logs, 0.1, math.Sin)
}

func TestAnExpressionIsAsGoodAsItsColumn(t *testing.T) {
	conc, y := doses()
	logs := each(must(conc.Floats()), math.Log)
	at := []float64{0.02, 3, 0.5, 400}
	for _, opts := range [][]gp.Option{
		{gp.Method("exact")},
		{gp.Method("statespace")},
		{gp.Method("sparse"), gp.Inducing(20)},
		{gp.Likelihood("student")},
	} {
		opts = append(opts, gp.BestFit())
		m := fit(t, "matern52[log(conc)]+noise", conc, y, opts...)
		plain := fit(t, "matern52+noise", logs, y, opts...)
		near(t, "the evidence", m.LogEvidence(), plain.LogEvidence(), 1e-4)

		path := filepath.Join(t.TempDir(), "doses.gpnb")
		if err := m.Save(path); err != nil {
			t.Fatal(err)
		}
		got := must(must(gp.Load(path)).Predict(t.Context(), at, gp.Joint()))
		want := must(plain.Predict(t.Context(), each(at, math.Log), gp.Joint()))
		allNear(t, "the means", got.Mean, want.Mean, 1e-3)
		allNear(t, "the covariances", got.LatentCov[1], want.LatentCov[1], 1e-3)

		slope := must(m.Derivative(t.Context(), gp.At(3.0))).Mean[0]
		near(t, "the slope, by the chain rule", slope, must(plain.Derivative(t.Context(), gp.At(math.Log(3)))).Mean[0]/3, 1e-3)
	}
}

func TestAnExpressionIsIntegratedAlongItsColumn(t *testing.T) {
	conc, y := doses()
	m := fit(t, "se[log(conc)]+noise", conc, y, gp.BestFit())
	total := 0.0
	for _, v := range must(m.Predict(t.Context(), each(steps(900, 0.01), func(v float64) float64 { return v + 1.005 }))).Mean {
		total += 0.01 * v
	}
	near(t, "the integral", must(m.Integral(t.Context(), [][2]float64{{1, 10}})).Mean, total, 1e-4)
}

func TestFaultyInputsAreNamed(t *testing.T) {
	conc, y := doses()
	for cov, want := range map[string]string{
		"se[log(conk)]":           `did you mean "conc"`,
		"se[log(conc-1)]":         "takes the log of -0.99",
		"se[2*pi]":                "reads no column",
		"se[exp(conc/4)]":         "past the limit",
		"iid[log(conc)]":          "needs a column and not an expression",
		"se[log(conc),log(conc)]": "named twice",
	} {
		_, err := gp.Fit(t.Context(), cov+"+noise", conc, y)
		wantError(t, err, want)
	}
	_, err := fit(t, "se[log(conc)]+noise", conc, y).Predict(t.Context(), 0.0)
	wantError(t, err, "where conc=0", "takes the log of 0")
}

// Each formula must find the optimum of the term that it spells out, whatever the units of x.
func TestACustomTermFitsAsTheBuiltInOne(t *testing.T) {
	for _, unit := range []float64{1e-4, 1e4} {
		x := steps(50, 0.4*unit)
		y := noisy(x, 0.2, func(v float64) float64 { return math.Sin(v / unit) })
		for custom, builtIn := range map[string]string{
			"custom(exp(-r/l) where l)":                      "matern12",
			"custom(exp(-g*(x-z)^2) where g)":                "se",
			"custom((1+r^2/(2*a*s^2))^-a where a=0.5, s)":    "rq(alpha=0.5)",
			"custom(exp(-2*sin(pi*r/p)^2/l^2) where p, l=2)": "periodic(p, l=2)",
		} {
			m := fit(t, custom+"+noise", x, y, gp.BestFit())
			want := fit(t, builtIn+"+noise", x, y, gp.BestFit()).LogEvidence()
			near(t, custom, m.LogEvidence(), want, 1e-3)
			near(t, m.Cov(), fit(t, m.Cov(), x, y).LogEvidence(), m.LogEvidence(), 1e-9)
		}
	}
}

func TestAFormulaThatIsNoCovarianceIsRefused(t *testing.T) {
	x := steps(40, 0.5)
	y := noisy(x, 0.2, math.Sin)
	for cov, want := range map[string]string{
		"custom(r)":                       "negative variance",
		"custom(exp(-(r/l)^3) where l=2)": "no covariance at l=2",
		"custom(x*exp(-r))":               "x and z change places",
		"custom(sin(r)/r)":                "no finite value",
		"custom(exp(-r/l))":               `as in "where l"`,
		"custom(exp(-r) where l)":         "does not use l",
		"custom(exp(-r/x) where x)":       "x is a variable",
		"custom":                          "takes a formula",
	} {
		_, err := gp.Fit(t.Context(), cov+"+noise", x, y)
		wantError(t, err, want)
	}
}

func TestOnlyASmoothFormulaHasADerivative(t *testing.T) {
	x := steps(40, 0.5)
	y := noisy(x, 0.05, math.Sin)
	_, err := fit(t, "custom(exp(-r/l) where l)+noise", x, y).Derivative(t.Context(), gp.At(3.2))
	wantError(t, err, "no derivative")
	slope := must(fit(t, "custom(exp(-(r/l)^2) where l)+noise", x, y).Derivative(t.Context(), gp.At(3.2)))
	near(t, "the slope", slope.Mean[0], math.Cos(3.2), 0.05)
}
