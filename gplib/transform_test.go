package gplib_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
)

var (
	flareDay  = []float64{0, 2, 4, 6, 8, 10, 12, 14, 18, 22, 26, 30, 36, 42}
	flareFlux = []float64{.11, .09, .14, 2.1, 19, 46, 31, 14, 3.2, .9, .31, .16, .12, .1}
)

// The reference is scikit-learn on the logs.
func TestALogTransformPredictsInTheUnitsOfY(t *testing.T) {
	m := fit(t, "se+noise", flareDay, flareFlux, gp.Transform("log"), gp.BestFit())
	p := must(m.Predict(t.Context(), 33))
	allNear(t, "the median and interval", []float64{p.Median[0], p.Lower[0], p.Upper[0]}, []float64{0.138, 0.052, 0.366}, 6e-4)
	near(t, "the evidence", m.LogEvidence(), -20.7, 1e-3)
	variance := floats.Sum(squares([]float64{p.LatentSD[0], must(m.Param("1.sn"))}))
	near(t, "the expectation", p.Mean[0], math.Exp(p.LatentMean[0]+variance/2), 1e-12)

	plain := fit(t, "se+noise", flareDay, flareFlux)
	wantMessage(t, plain.Notes(), `gp.Transform("log")`)
	wantMessage(t, must(plain.Predict(t.Context(), 33)).Warnings(), "goes below zero")
	c := must(gp.Compare(plain, m))
	if c.Models[0] != m || c.Warnings() != nil || m.Warnings() != nil || p.Warnings() != nil {
		t.Errorf("the comparison is\n%v\nof\n%v\n%v", c, m, p)
	}
	for _, sample := range must(m.Sample(t.Context(), []float64{10, 33}, 20)).Values {
		if sample[0] < 20 || sample[1] <= 0 || sample[1] > 1 {
			t.Errorf("a sample is %v", sample)
		}
	}
	surface := must(m.Surface(t.Context(), "0.l", "0.sf"))
	near(t, "the top of the surface", slices.Max(slices.Concat(surface.LogEvidence...)), m.LogEvidence(), 1e-6)
}

func TestTheAveragedMeanOfALogNormalStaysFinite(t *testing.T) {
	for _, name := range []string{"log", "boxcox"} {
		m := fit(t, "se+noise", flareDay[:7], flareFlux[:7], gp.Transform(name))
		p := must(m.Predict(t.Context(), []float64{5, 9, 100}))
		for i, mean := range p.Mean {
			if !(mean > p.Median[i]/2 && mean < p.Upper[i]) {
				t.Errorf("under %s the prediction is\n%v", name, p)
			}
		}
	}
	wide := fit(t, "se(l=1,sf=3)+noise(sn=0.1)", flareDay, flareFlux, gp.Transform("log"))
	wantMessage(t, must(wide.Predict(t.Context(), 100)).Warnings(), "trust the median")
}

func TestBoxCoxFindsThePower(t *testing.T) {
	x := steps(120, 0.1)
	z := noisy(x, 0.15, func(v float64) float64 { return 4 + 2.5*math.Sin(v) })
	for _, lambda := range []float64{-1, 0.5, 1.5} {
		y := each(z, func(v float64) float64 { return 1000 * math.Pow(v, 1/lambda) })
		var evidences []float64
		for _, method := range []string{"exact", "statespace", "sparse"} {
			m := fit(t, "matern52+noise", x, y, gp.Transform("boxcox"), gp.Method(method))
			errs := must(m.StandardErrors(t.Context()))
			got, sd := must(m.Param("warp.lambda")), errs.SE[len(errs.SE)-1]
			if !(math.Abs(got-lambda) < 3*sd && sd < 0.25) {
				t.Errorf("%s finds λ = %g ± %g, not %g", method, got, sd, lambda)
			}
			near(t, "the BIC", must(gp.Compare(m)).BIC[0], -2*m.LogEvidence()+4*math.Log(120), 1e-12)
			evidences = append(evidences, m.LogEvidence())
		}
		near(t, "the spread of the evidences", slices.Max(evidences)-slices.Min(evidences), 0, 0.1)
		held := fit(t, "matern52+noise", x, y, gp.Transform(fmt.Sprintf("boxcox(%g)", lambda)), gp.BestFit())
		if gain := evidences[0] - held.LogEvidence(); gain < 0 || gain > 4 {
			t.Errorf("fitting λ gains %g nats over the true %g", gain, lambda)
		}
	}
}

func TestErrorBarsGoThroughATransform(t *testing.T) {
	const cov = "se(l=4.5,sf=2)"
	bars := each(flareFlux, func(y float64) float64 { return y / 10 })
	m := fit(t, cov, flareDay, flareFlux, gp.Transform("log"), gp.Errors(bars))
	want := fit(t, cov+"+noise(sn=0.1)", flareDay, flareFlux, gp.Transform("log"))
	near(t, "the evidence", m.LogEvidence(), want.LogEvidence(), 1e-9)
	p := must(want.Predict(t.Context(), 11))
	near(t, "the upper end", must(m.Predict(t.Context(), 11, gp.Errors(p.Median[0]/10))).Upper[0], p.Upper[0], 1e-9)
	near(t, "the score", must(m.Score(t.Context(), 11, 40, gp.Errors(4))).LogScore, must(want.Score(t.Context(), 11, 40)).LogScore, 1e-9)
	wantMessage(t, fit(t, cov, flareDay, flareFlux, gp.Transform("log"), gp.Errors(0.1)).Warnings(), "too wide to be carried")
}

func TestAddingRowsUnderATransformIsFittingThemAll(t *testing.T) {
	const cov = "se(l=4.5,sf=2)+noise(sn=0.2)"
	for _, name := range []string{"log", "sqrt", "boxcox(0.2)"} {
		grown := must(fit(t, cov, flareDay[:9], flareFlux[:9], gp.Transform(name)).Add(t.Context(), flareDay[9:], flareFlux[9:]))
		allNear(t, name, fingerprint(t, reloaded(t, grown)), fingerprint(t, fit(t, cov, flareDay, flareFlux, gp.Transform(name))), 1e-9)
	}
}

func TestATransformNamesTheRowThatItCannotTake(t *testing.T) {
	x := []float64{1, 2, 3}
	for _, c := range []struct {
		name string
		y    float64
		mend string
	}{{"log", 0, `"sqrt"`}, {"boxcox", -1, `"sqrt"`}, {"sqrt", -1, "leave it out"}, {"logit", 1, `"binomial"`}} {
		_, err := gp.Fit(t.Context(), "se+noise", x, []float64{0.5, c.y, 0.2}, gp.Transform(c.name))
		wantError(t, err, "row 1", c.name, c.mend)
		_, err = fit(t, "se+noise", x, []float64{0.5, 0.4, 0.2}, gp.Transform(c.name)).Score(t.Context(), 1, c.y)
		wantError(t, err, c.name, c.mend)
	}
	zeros := fit(t, "se+noise", flareDay, each(flareFlux, math.Floor), gp.Transform("sqrt"))
	if score := must(zeros.LeaveOneOut(t.Context())); math.IsInf(zeros.LogEvidence()+score.LogScore, 0) || score.Coverage < 0.8 {
		t.Errorf("the root of zeros gives\n%v\n%v", zeros, score)
	}
}

func TestThePowerHasASlider(t *testing.T) {
	e := must(gp.Explore(t.Context(), "se(l=4.5,sf=2)+noise(sn=0.2)", flareDay, flareFlux, gp.Transform("boxcox")))
	if err := e.Move(t.Context(), map[string]float64{"warp.lambda": 0.3}); err != nil {
		t.Fatal(err)
	}
	held := fit(t, e.Cov(), flareDay, flareFlux, gp.Transform("boxcox(0.3)"))
	wantMessage(t, []string{e.String()}, "boxcox(lambda=0.3)", fmt.Sprintf("log evidence %.2f", held.LogEvidence()))
}
