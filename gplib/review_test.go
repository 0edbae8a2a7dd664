package gplib_test

import (
	"math"
	"slices"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// Inputs that would otherwise give a wrong answer in silence.

func months(n int) (dates []time.Time) {
	for i := range n {
		dates = append(dates, time.Date(2015, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC))
	}
	return dates
}

func TestASteepTrendDoesNotHideTheNoise(t *testing.T) {
	x := steps(100, 1)
	for _, slope := range []float64{1, 100, 120} {
		y := noisy(x, 0.05, func(v float64) float64 { return slope*v + math.Sin(v/3) })
		m := fit(t, "se+noise", x, y, gp.Mean("linear"))
		near(t, "noise", must(m.Param("1.sn")), 0.05, 0.01)
		near(t, "coverage", must(m.LeaveOneOut(t.Context())).Coverage, 0.95, 0.05)
	}
	steep := fit(t, "se+noise", x, noisy(x, 0.05, func(v float64) float64 { return 1000 * v }), gp.Mean("linear"))
	wantMessage(t, steep.Notes(), "as small as rounding allows")
	wantMessage(t, []string{must(steep.Predict(t.Context(), 50.5)).String()}, "50500.0")
}

func TestTermsThatCannotSuitTheirColumns(t *testing.T) {
	x := steps(40, 1)
	y := noisy(x, 0.1, func(v float64) float64 { return v + math.Sin(v/2) })
	for message, m := range map[string]*gp.Model{
		"one amplitude for columns":        fit(t, "linear+noise", []any{x, each(x, func(v float64) float64 { return 1e-4 * math.Sin(v) })}, y),
		"polynomial about x = 0":           fit(t, "poly+noise", each(x, func(v float64) float64 { return 1980 + v }), y),
		"starts exactly at the prior mean": fit(t, "brownian+noise", x, y, gp.Mean("centre")),
		"cannot pass through the data":     fit(t, "linear", x, y),
		"write 2016-01-01":                 fit(t, "changepoint(se,se,at=2016)+noise", months(40), y),
		"y = 1000000 lies far":             fit(t, "se+noise", x, slices.Concat(y[1:], []float64{1e6})),
		"fixing l=1d in term 0 (se) costs": fit(t, "se(l=1)+noise", months(40), y),
	} {
		wantMessage(t, m.Warnings(), message)
	}
}

func TestAYearIsNotTakenForADayInSilence(t *testing.T) {
	m := fit(t, "se+noise", months(40), noisy(steps(40, 0.3), 0.1, math.Sin))
	wantMessage(t, must(m.Predict(t.Context(), 2030)).Warnings(), "gives 1975-07-24", "write 2030-01-01")
	_, err := m.Plot(t.Context(), gp.Range(2015, 2025))
	wantError(t, err, "write 2015-01-01, in quotes")
}

func TestNamesDecideWhichColumnIsWhich(t *testing.T) {
	x, z, y := table.Numbers("x", toyX), table.Numbers("Blood Pressure", steps(6, 1)), table.Numbers("y", toyY)
	m := fit(t, "se[x](1,1)*se[blood_pressure](9,1)+noise(0.3)", []any{x, z}, y)
	allNear(t, "swapped", must(m.Predict(t.Context(), []any{z, x})).Mean, must(m.Predict(t.Context(), []any{x, z})).Mean, 0)
	_, err := fit(t, "se+noise", x, y).Predict(t.Context(), y)
	wantError(t, err, `"y" is what the model predicts`)
}

func TestLevelsThatLookLikeNumbers(t *testing.T) {
	m := fit(t, "group(w=0,kappa=1)+noise(0.01)", []string{"1.1", "1.10", "007"}, []float64{1, 2, 3})
	allNear(t, "by text", must(m.Predict(t.Context(), []string{"1.10", "1.1"})).Mean, []float64{2, 1}, 1e-3)
	near(t, "by number", must(m.Predict(t.Context(), 7)).Mean[0], 3, 1e-3)
	_, err := m.Predict(t.Context(), 1.1)
	wantError(t, err, "give it as text")
}

func TestErrorBarsAreNotForgotten(t *testing.T) {
	sd := table.Numbers("sd", []float64{0.3, 0.2, 0.3, 0.1, 0.3, 0.2})
	m := fit(t, "se", must(table.New(table.Numbers("x", toyX), sd)), toyY, gp.Errors(sd))
	wantMessage(t, m.Warnings(), `"sd" holds the errors`)
	wantMessage(t, must(m.Score(t.Context(), toyX, toyY)).Warnings(), "give gp.Errors")
}

func TestAddWarnsOfAnImpossibleRow(t *testing.T) {
	x := steps(30, 0.3)
	m := fit(t, "se+noise", x, noisy(x, 0.01, math.Sin))
	wantMessage(t, must(m.Add(t.Context(), 3.1, 1)).Warnings(), "x=3.1 has y = 1", "fit again")
	if w := must(m.Add(t.Context(), 3.1, math.Sin(3.1))).Warnings(); w != nil {
		t.Errorf("warnings: %q", w)
	}
}

func TestAPriorPlotsOnAnAxisThatSuitsIt(t *testing.T) {
	for _, cov := range []string{"periodic(p=1y)", "brownian(c=0)"} {
		must(must(must(gp.Cov(cov)).Plot(t.Context())).PNG())
	}
}

func TestAModelNoticesThatItsFunctionsChanged(t *testing.T) {
	scale, level := 1.0, 0.0
	term := gp.Term("ou(l)", func(x, z, p []float64) float64 { return scale * ornsteinUhlenbeck(x, z, p) })
	m := fit(t, "ou+noise", toyX, toyY, term, gp.MeanFunc(func([]float64) float64 { return level }))
	m = must(m.Add(t.Context(), 0.3, 1))
	for _, changed := range []*float64{&scale, &level} {
		must(m.Predict(t.Context(), 0.2))
		*changed++
		_, err := m.Predict(t.Context(), 0.2)
		wantError(t, err, "other values than when it was fitted")
		*changed--
	}
}

func TestATermMayKeepACacheAndIsCalledSparingly(t *testing.T) {
	calls := map[[2]float64]int{} // the race detector sees any overlap
	term := gp.Term("ou(l)", func(x, z, p []float64) float64 {
		calls[[2]float64{x[0], z[0]}]++
		return ornsteinUhlenbeck(x, z, p)
	})
	x := steps(300, 0.1)
	fit(t, "ou(l=1,sf=1)+noise(sn=1)", x, each(x, math.Sin), term)
	if n := calls[[2]float64{x[200], x[100]}]; n != 1 {
		t.Errorf("a fixed model asked for one pair %d times", n)
	}
}
