package gplib_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	gp "github.com/gpnb/gpnb/gplib"
)

var (
	dose       = steps(8, 1)
	doseTrials = []float64{200, 200, 5, 200, 5, 200, 200, 200}
	doseDead   = []float64{0, 2, 2, 52, 2, 178, 198, 200}
	binomial   = gp.Likelihood("binomial")
)

// The reference is a binomial GLM, whose coefficients are a mode.
func TestABinomialIsAGLM(t *testing.T) {
	m := fit(t, "const(sf=0.001)", dose, doseDead, binomial, gp.Trials(doseTrials), gp.Mean("linear"), gp.Method("laplace"))
	p := must(m.Predict(t.Context(), []float64{0, 2, 7}))
	allNear(t, "the probability", p.Median, []float64{0.0022, 0.059, 0.9965}, 5e-4)
	if p.Lower[0] <= 0 || p.Upper[2] >= 1 || p.Upper[1]-p.Lower[1] > 0.06 {
		t.Errorf("the prediction is\n%v", p)
	}
	shares := must(m.Predict(t.Context(), []float64{0, 2, 7}, gp.Trials(20)))
	allNear(t, "the mean share", shares.Mean, p.Mean, 1e-9)
	allNear(t, "the upper share", shares.Upper, []float64{0.05, 0.2, 1}, 0)
	allNear(t, "the observed shares", must(m.LeaveOneOut(t.Context())).Observed[:4], []float64{0, 0.01, 0.4, 0.26}, 0)
}

func TestABinomialIsItsTrialsOneByOne(t *testing.T) {
	const cov = "se(l=2,sf=2)"
	trials, successes := []float64{4, 1, 6, 3}, []float64{0, 1, 4, 3}
	var x, outcomes []float64
	coefficients := 0.0
	for i, n := range trials {
		coefficients += combin.LogGeneralizedBinomial(n, successes[i])
		for k := range int(n) {
			x = append(x, dose[i])
			outcomes = append(outcomes, max(0, min(1, successes[i]-float64(k))))
		}
	}
	for _, method := range []string{"laplace", "variational"} {
		m := fit(t, cov, dose[:4], successes, binomial, gp.Trials(trials), gp.Mean("zero"), gp.Method(method))
		single := fit(t, cov, x, outcomes, gp.Likelihood("logit"), gp.Mean("zero"), gp.Method(method))
		near(t, "the evidence", m.LogEvidence(), single.LogEvidence()+coefficients, 1e-5)
		near(t, "the probability", must(m.Predict(t.Context(), 1.5)).Mean[0], must(single.Predict(t.Context(), 1.5)).Probability[0][1], 1e-4)
		untold := fit(t, cov, x, outcomes, binomial, gp.Mean("zero"), gp.Method(method))
		near(t, "the evidence of single trials", untold.LogEvidence(), single.LogEvidence(), 1e-5)

		first := fit(t, cov, dose[:2], successes[:2], binomial, gp.Trials(trials[:2]), gp.Mean("zero"), gp.Method(method))
		grown := must(first.Add(t.Context(), dose[2:4], successes[2:], gp.Trials(trials[2:])))
		allNear(t, "added rows", fingerprint(t, reloaded(t, grown)), fingerprint(t, m), 1e-5)
	}
}

func TestOverdispersedSharesAreNamed(t *testing.T) {
	x := steps(60, 0.1)
	src := rand.NewPCG(3, 4)
	for _, sd := range []float64{0, 1} {
		y := each(noisy(x, sd, math.Sin), func(f float64) float64 {
			return distuv.Binomial{N: 80, P: 1 / (1 + math.Exp(-f)), Src: src}.Rand()
		})
		m := fit(t, "se", x, y, binomial, gp.Trials(80), gp.BestFit())
		if says(m.Warnings(), "overdispersion") != (sd > 0) {
			t.Errorf("with noise of %g the warnings are %q", sd, m.Warnings())
		}
		folds := must(fit(t, "se+noise", x, y, binomial, gp.Trials(80), gp.BestFit()).CrossValidate(t.Context(), gp.Folds(3)))
		near(t, "the coverage", folds.Coverage, 0.95, 0.06)
	}
}

func TestBadSuccessesNameTheirRow(t *testing.T) {
	ctx := t.Context()
	with := func(values []float64, v float64) []float64 { return slices.Replace(slices.Clone(values), 2, 3, v) }
	for _, c := range []struct {
		dead, trials float64
		words        string
	}{
		{6, 5, "6 successes cannot come of 5 trials"}, {2, 0, "of 0 trials"}, {0.4, 5, "multiply a share"}, {-1, 5, "not a number of successes"},
		{2, 4.5, "not a number of trials"}, {2, -5, "not a number of trials"},
	} {
		_, err := gp.Fit(ctx, "se", dose, with(doseDead, c.dead), binomial, gp.Trials(with(doseTrials, c.trials)))
		wantError(t, err, "row 2", c.words)
	}
	m := fit(t, "se(l=3,sf=4)", dose, with(doseDead, 0), binomial, gp.Trials(with(doseTrials, 0)))
	wantMessage(t, m.Warnings(), "1 row dropped for having no trials")
	near(t, "the rows", float64(m.Len()), 7, 0)

	_, err := gp.Fit(ctx, "se", dose, doseDead, binomial)
	wantError(t, err, "gp.Trials")
	_, err = m.Score(ctx, 1, 1)
	wantError(t, err, "gp.Trials")
	_, err = m.Predict(ctx, 1, gp.Trials(0))
	wantError(t, err, "0 trials")
	_, err = gp.Fit(ctx, "se", dose, doseDead, gp.Trials(doseTrials))
	wantError(t, err, "trials mean nothing", `"binomial"`)
}
