package gplib_test

import (
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	gp "github.com/gpnb/gpnb/gplib"
)

func TestASmallRegressionHasAboutStudentsIntervals(t *testing.T) {
	for _, n := range []int{5, 10, 30} {
		x := steps(n, 1)
		m := fit(t, "noise", x, noisy(x, 1, func(x float64) float64 { return x }), gp.Mean("x"))
		c := must(m.Coefficients(t.Context()))
		slope := func(column string) float64 { return must(must(c.Col(column)).Floats())[1] }
		student := distuv.StudentsT{Sigma: slope("sd"), Nu: float64(n - 2)}
		near(t, "the coverage", 2*student.CDF(slope("upper")-slope("estimate"))-1, 0.95, 0.02)
	}
}

func TestAMeanThatLeavesNoRowsIsWarnedOf(t *testing.T) {
	x, y := []float64{1, 2, 3}, []float64{1, 3, 2}
	wantMessage(t, fit(t, "noise", x, y, gp.Mean("x + x^2")).Warnings(), "beside the mean's 3 coefficients")
	if m := fit(t, "noise", x, y, gp.Mean("x")); says(m.Warnings(), "cannot determine") {
		t.Errorf("a line through three rows gives %q", m.Warnings())
	}
}

func TestAPointWithNoValueIsNamed(t *testing.T) {
	x := steps(12, 1)[1:]
	y := noisy(x, 0.1, func(x float64) float64 { return x })
	_, err := fit(t, "noise", x, y, gp.Mean("log(x)"), gp.BestFit()).Predict(t.Context(), []float64{0, 1})
	wantError(t, err, "row 0", "the log of 0")
	_, err = fit(t, "se[sqrt(x)]+noise", x, y, gp.BestFit()).Derivative(t.Context(), gp.At(0.0))
	wantError(t, err, "no derivative at x=0")
}
