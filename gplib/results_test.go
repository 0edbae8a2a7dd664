package gplib_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
)

func TestComponentsAddUp(t *testing.T) {
	x := steps(48, 1)
	wave := func(v float64) float64 { return math.Sin(2 * math.Pi * v / 12) }
	y := each(x, func(v float64) float64 { return 0.1*v + wave(v) })
	for _, m := range []*gp.Model{fit(t, "linear+periodic(p=12)+noise", x, y), fit(t, "periodic(p=12)+noise", x, y, gp.Mean("linear"))} {
		c := must(m.Components(t.Context(), gp.Range(0, 60)))
		total := slices.Clone(c.PriorMean)
		for _, part := range c.Parts {
			floats.Add(total, part.Mean)
		}
		allNear(t, "the sum", total, must(m.Predict(t.Context(), c.X)).Mean, 1e-6)
		cycle := slices.Clone(c.Parts[1].Mean)
		floats.AddConst(-cycle[0], cycle)
		allNear(t, "the cycle", cycle, each(slices.Concat(c.X...), wave), 1e-3)
	}
}

// With one observation y at 0, f′(x) has mean k′(x) y/K and variance sf²/l² − k′(x)²/K.
func TestDerivativeMatchesItsClosedForm(t *testing.T) {
	const l, sf, x, k = 300.0, 2.0, 1.7e9 + 200, 4.25
	m := fit(t, "se(l=300,sf=2)+noise(sn=0.5)", 1.7e9, 3, gp.Mean("zero"))
	slope := -200 / (l * l) * sf * sf * math.Exp(-200*200/(2*l*l))
	d := must(m.Derivative(t.Context(), gp.At(x)))
	near(t, "mean", d.Mean[0]/(slope*3/k), 1, 1e-6)
	near(t, "sd", d.SD[0]/math.Sqrt(sf*sf/(l*l)-slope*slope/k), 1, 1e-6)
	_, err := fit(t, "matern12+noise", toyX, toyY).Derivative(t.Context())
	wantError(t, err, "no derivative")
}

func TestSamplesHaveThePredictedMoments(t *testing.T) {
	at := []float64{0.2, 0.2, 1}
	m := fit(t, "se+noise(sn=0.3)", toyX, toyY)
	p, k := must(m.Predict(t.Context(), at, gp.Joint())), must(must(gp.Cov(m.Cov())).Matrix(t.Context(), at))
	check := func(s *gp.Samples, mean []float64, cov [][]float64) {
		column := func(j int) []float64 {
			return each(steps(len(s.Values), 1), func(i float64) float64 { return s.Values[int(i)][j] })
		}
		for i := range at {
			near(t, "mean", stat.Mean(column(i), nil), mean[i], 0.03)
			for j := range at {
				near(t, "covariance", stat.Covariance(column(i), column(j), nil), cov[i][j], 0.04)
			}
		}
	}
	check(must(m.Sample(t.Context(), at, 20_000)), p.Mean, p.LatentCov)
	check(must(must(gp.Cov(m.Cov())).Sample(t.Context(), at, 20_000)), make([]float64, 3), k.Rows())
	near(t, "the noise in Cov", p.Cov[0][0]-p.Cov[0][1], 0.09, 1e-12)
	if a, b := must(m.Sample(t.Context(), at, 1)), must(m.Sample(t.Context(), at, 1, gp.Seed(2))); a.Values[0][0] == b.Values[0][0] {
		t.Error("the seed changes nothing")
	}
}

func TestBandsCoverDataDrawnFromTheModel(t *testing.T) {
	x := uneven(300, 30)
	draws := must(must(gp.Cov("matern52(l=2,sf=3)+noise(sn=0.4)")).Sample(t.Context(), x, 30)).Values
	third := func(v []float64, k int) (part []float64) {
		for i := k; i < len(v); i += 3 {
			part = append(part, v[i])
		}
		return part
	}
	coverage := 0.0
	for _, y := range draws {
		m := fit(t, "matern52+noise", third(x, 0), third(y, 0))
		coverage += must(m.Score(t.Context(), third(x, 1), third(y, 1))).Coverage / float64(len(draws))
	}
	near(t, "coverage", coverage, 0.95, 0.02)
}

func TestScore(t *testing.T) {
	m := fit(t, "noise(sn=2)", toyX, toyY, gp.Mean("zero"))
	s := must(m.Score(t.Context(), steps(3, 1), []float64{3, math.NaN(), -5}))
	allNear(t, "scores", []float64{s.RMSE, s.Coverage, s.LogScore}, []float64{math.Sqrt(17), 0.5, -17.0/8 - math.Log(2*math.Sqrt(2*math.Pi))}, 1e-12)
	wantMessage(t, s.Warnings(), "1 row dropped")
}

func TestBacktestSeesOnlyThePast(t *testing.T) {
	x := steps(40, 0.5)
	y := noisy(x, 0.1, math.Sin)
	b := must(fit(t, "se+noise", x, y).Backtest(t.Context(), gp.Cuts(15, 18)))
	want := must(fit(t, "se+noise", x[:30], y[:30]).Score(t.Context(), x[30:36], y[30:36]))
	allNear(t, "the first forecast", b.Folds[0].Mean, want.Mean, 1e-6)
	near(t, "RMSE", b.RMSE, math.Sqrt(0.6*want.RMSE*want.RMSE+0.4*b.Folds[1].RMSE*b.Folds[1].RMSE), 1e-6)
	_, err := fit(t, "se+noise", x, y).Backtest(t.Context(), gp.Cuts(99))
	wantError(t, err, "choose gp.Cuts inside the data")
}

// For noise alone, log sn has the standard error 1/√(2n).
func TestStandardErrors(t *testing.T) {
	x := steps(50, 1)
	e := must(fit(t, "noise+const(sf=0)", x, noisy(x, 3, math.Sin), gp.Mean("centre")).StandardErrors(t.Context()))
	allNear(t, "relative error and upper end", []float64{e.SE[0] / e.Value[0], e.Upper[0] / e.Value[0]}, []float64{0.1, math.Exp(0.1959964)}, 1e-5)
	if !math.IsNaN(e.SE[1]) {
		t.Errorf("a fixed value has the error %v", e.SE[1])
	}
	if e = must(fit(t, "noise+noise", x, noisy(x, 3, math.Sin), gp.Mean("centre")).StandardErrors(t.Context())); !math.IsInf(e.SE[0], 1) && e.SE[0] < e.Value[0] {
		t.Errorf("two noises cannot be told apart, but have\n%v", e)
	}
}

func TestSurfaceIsTheEvidence(t *testing.T) {
	m := fit(t, "se+noise(sn=0.3)", toyX, toyY)
	s := must(m.Surface(t.Context(), "0.l", "1.sn", gp.Range(0.1, 10)))
	cov := fmt.Sprintf("se(l=%v,sf=%v)+noise(sn=%v)", s.X[7], must(m.Param("0.sf")), s.Y[40])
	near(t, "evidence", s.LogEvidence[40][7], fit(t, cov, toyX, toyY).LogEvidence(), 1e-9)
	_, err := m.Surface(t.Context(), "0.l", "1.l")
	wantError(t, err, "it has 0.l, 0.sf, 1.sn")
}

func TestCompare(t *testing.T) {
	poor, good := fit(t, "noise", toyX, toyY), fit(t, "se+noise", toyX, toyY)
	c := must(gp.Compare(poor, good))
	if near(t, "BIC", c.BIC[0], -2*good.LogEvidence()+3*math.Log(6), 1e-12); c.Models[0] != good || c.Warnings() != nil {
		t.Errorf("got\n%v", c)
	}
	wantMessage(t, must(gp.Compare(good, fit(t, "se+noise", toyX, toyX, gp.Draws(20)))).Warnings(), "different values of y", "different kinds")
}

func TestAddEqualsAFitToAllTheRows(t *testing.T) {
	x := uneven(90, 10)
	y, sd := noisy(x, 0.2, math.Sin), each(x, func(v float64) float64 { return 0.01 * v })
	first := fit(t, "matern52+linear*noise+noise", x[:70], y[:70], gp.Errors(sd[:70]), gp.BestFit())
	before := first.LogEvidence()
	grown := must(must(first.Add(t.Context(), x[70:89], y[70:89], gp.Errors(sd[70:89]))).Add(t.Context(), x[89], y[89], gp.Errors(sd[89])))
	whole := fit(t, first.Cov(), x, y, gp.Errors(sd))
	near(t, "evidence", grown.LogEvidence(), whole.LogEvidence(), 1e-9)
	p, q := must(grown.Predict(t.Context(), x)), must(whole.Predict(t.Context(), x))
	allNear(t, "predictions", slices.Concat(p.Mean, p.SD), slices.Concat(q.Mean, q.SD), 1e-9)
	if first.Len() != 70 || first.LogEvidence() != before {
		t.Error("Add changed the first model")
	}
}

func TestBatchesDoNotChangePredictions(t *testing.T) {
	m := fit(t, "se+noise", toyX, toyY)
	at := steps(40_000, 1e-4)
	all, last := must(m.Predict(t.Context(), at)), must(m.Predict(t.Context(), at[39_999]))
	allNear(t, "the last point", []float64{all.Mean[39_999], all.SD[39_999]}, []float64{last.Mean[0], last.SD[0]}, 1e-12)
}

func TestBoundedParametersAreSampledWithinTheirBounds(t *testing.T) {
	// With sf = 0 the data say nothing of l, so its posterior is its prior.
	m := fit(t, "se(l prior uniform(2,5),sf=0)+noise(sn in [0.9,inf])", toyX, toyY, gp.Bayes())
	c := must(m.Chains())
	l, sn := slices.Concat(c.Draws[0]...), slices.Concat(c.Draws[1]...)
	allNear(t, "the moments of l", []float64{stat.Mean(l, nil), stat.Variance(l, nil)}, []float64{3.5, 0.75}, 0.05)
	if slices.Min(l) < 2 || slices.Max(l) > 5 || slices.Min(sn) < 0.9 {
		t.Error("a draw left its bounds")
	}
}

type shown interface {
	String() string
	HTML() string
	Plot(context.Context, ...gp.Option) (*figure.Figure, error)
}

func TestEveryResultShowsAndPlots(t *testing.T) {
	ctx := t.Context()
	iris, _, _ := must(gp.Data("iris")).Split(0.25, 1)
	for cov, inputs := range map[string][]string{
		"se+noise":                   {"petal_length"},
		"se*group[species]+noise":    {"sepal_width", "species"},
		"se[0]+se(ard)+noise":        {"petal_length", "sepal_width"},
		"se[0]+linear[1,2]+rq+noise": {"petal_length", "sepal_width", "sepal_length"},
	} {
		x, y := must(iris.Select(inputs...)), must(iris.Col("petal_width"))
		m := fit(t, cov, x, y)
		results := []shown{m, must(m.Predict(ctx, x)), must(m.Components(ctx)), must(m.Derivative(ctx)), must(m.Backtest(ctx))}
		figures := []*figure.Figure{must(m.Diagnose(ctx))}
		if len(inputs) == 1 {
			prior, chains := must(gp.Cov(cov)), must(fit(t, cov, x, y, gp.Draws(20)).Chains())
			results = append(results, prior, must(prior.Matrix(ctx, x)), chains, must(m.Score(ctx, x, y)), must(m.Sample(ctx, x, 2)),
				must(m.Relevance(ctx)), must(m.Surface(ctx, "0.l", "0.sf")), must(gp.Compare(m)))
			figures = append(figures, must(chains.Pairs(ctx)))
		}
		for _, r := range results {
			if figures = append(figures, must(r.Plot(ctx))); r.String() == "" || !says([]string{r.HTML()}, "</") {
				t.Errorf("%s: %T shows as %q", cov, r, r)
			}
		}
		for i, f := range figures {
			if err := f.Save(fmt.Sprintf("%s/%d.svg", t.TempDir(), i)); err != nil {
				t.Errorf("%s: figure %d: %v", cov, i, err)
			}
		}
	}
}
