package gplib_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
)

var asCounts, asStudent = gp.Likelihood("poisson"), gp.Likelihood("student")

// drawn returns a figure as SVG, in which its words and colours can be read.
func drawn(t *testing.T, f *figure.Figure) string {
	path := filepath.Join(t.TempDir(), "figure.svg")
	must(0, f.Save(path))
	return string(must(os.ReadFile(path)))
}

func TestRunsOfZeroCounts(t *testing.T) {
	ctx, x := t.Context(), steps(60, 1)
	y := poissonCounts(x, func(v float64) float64 { return 200 * math.Exp(-(v-45)*(v-45)/20) })
	m := fit(t, "se", x, y, asCounts)
	if p := must(m.Predict(ctx, x[:25])); slices.Max(p.Mean) > 0.5 || p.Warnings() != nil {
		t.Errorf("over the zeros, got\n%v\nunder\n%v", p, m)
	}
	if peak := poissonCounts(x, func(v float64) float64 { return 3000 * math.Exp(-(v-30)*(v-30)/7) }); says(fit(t, "se(l=27,sf=68)", x, peak, asCounts).Warnings(), "converge") {
		t.Error("the posterior of a tall, narrow peak does not converge")
	}
	laplace := fit(t, "se(l=8,sf=15)", x, y, asCounts, gp.Method("laplace"))
	p := must(laplace.Predict(ctx, x[:25]))
	wantMessage(t, p.Warnings(), "rare huge rates dominate the mean")
	wantMessage(t, must(laplace.Score(ctx, x, y)).Warnings(), "rare huge rates dominate the mean")
	wantMessage(t, must(fit(t, "se(l=8,sf=30)", x, y, asCounts).Predict(ctx, 500)).Warnings(), "overflows")
	for _, f := range []*figure.Figure{must(laplace.Plot(ctx)), must(p.Plot(ctx))} {
		if strings.Contains(drawn(t, f), "×10") {
			t.Error("the y axis runs to powers of ten")
		}
	}
}

func TestStudentDoesNotCollapseInSilence(t *testing.T) {
	x, random := steps(40, 0.25), rand.New(rand.NewPCG(1, 1))
	y := each(x, func(v float64) float64 { return math.Round(0.4*math.Sin(v) + 0.4*random.NormFloat64()) })
	m := fit(t, "se+noise", x, y, asStudent)
	if wantMessage(t, m.Warnings(), "y is exactly 0 in"); must(m.Param("1.sn")) < 0.1 {
		t.Errorf("got\n%v", m)
	}
	wantMessage(t, fit(t, "const+noise", x, y, gp.Likelihood("student(df=1)")).Warnings(), "the fit has collapsed")
}

func TestOverdispersionIsPointedOut(t *testing.T) {
	x, random := steps(60, 1), rand.New(rand.NewPCG(1, 1))
	counts := func(sd float64) []float64 {
		return poissonCounts(each(x, func(v float64) float64 { return 3 + 0.4*math.Sin(v/9) + sd*random.NormFloat64() }), math.Exp)
	}
	y := counts(0.7)
	wantMessage(t, fit(t, "se", x, y, asCounts).Warnings(), `below the spacing of the rows`, `add "+noise"`)
	wantMessage(t, fit(t, "se", each(x, func(v float64) float64 { return math.Floor(v / 6) }), y, asCounts).Warnings(), "overdispersion")
	for _, m := range []*gp.Model{fit(t, "se+noise", x, y, asCounts), fit(t, "se", x, counts(0), asCounts)} {
		if says(m.Warnings(), "overdispersion") {
			t.Errorf("got\n%v", m)
		}
	}
}

func TestAdviceSuitsTheKindOfY(t *testing.T) {
	x := steps(12, 0.5)
	y := classesOf(x, 2)
	wantMessage(t, fit(t, "se+noise", x, y).Notes(), "gp.Classify")
	_, err := gp.Fit(t.Context(), "se", x, y, gp.Method("ep"))
	wantError(t, err, `gp.Likelihood("poisson")`, "gp.Classify")
	p := must(classify(t, "se(l=1,sf=2)", x, y).Predict(t.Context(), 50))
	if text := p.String(); strings.Contains(text, "trend") || !strings.Contains(text, "likeliest class means little") || !strings.Contains(text, "probability lower") {
		t.Errorf("got\n%v", p)
	}
}

func TestMeanComponentHoldsTheLevel(t *testing.T) {
	x := steps(30, 1)
	y := noisy(x, 0.1, func(v float64) float64 { return 100 + 2*v + math.Sin(v) })
	c := must(fit(t, "se+noise", x, y, gp.Mean("linear")).Components(t.Context(), gp.At([]float64{0, 10})))
	allNear(t, "the linear mean and the prior mean", slices.Concat(c.Parts[0].Mean, c.PriorMean), []float64{100, 120, 0, 0}, 0.02)
}

func TestPredictionsPrintTheDigitsThatMatter(t *testing.T) {
	x := steps(3, 1)
	for want, m := range map[string]*gp.Model{
		`
x  mean               sd  latent sd  lower        upper
0       0.5000  0.014142   0.010000       0.4723       0.5277
1    -200.0000  0.014142   0.010000    -200.0277    -199.9723
2  299999.9970  0.014142   0.010000  299999.9693  300000.0247`: fit(t, "se(l=0.1,sf=100)+noise(sn=0.01)", x, []float64{0.5, -200, 3e5}, gp.Mean("zero")),
		`
x  mean          sd        latent sd    lower    upper
0        2.6961     2.648   0.682681        0        9
1      300.59      24.539   0.057726      254      350
2  5000000       3162.3     0.000447  4993804  5006200`: fit(t, "se(l=0.1,sf=10)", x, []float64{2, 300, 5e6}, asCounts),
	} {
		if got := "\n" + must(m.Predict(t.Context(), x)).String(); got != want {
			t.Errorf("got%s\nwant%s", got, want)
		}
	}
}

// TestEveryMethodAnswersOrSaysWhy calls every method of Model, so a new one may need its arguments listed.
func TestEveryMethodAnswersOrSaysWhy(t *testing.T) {
	ctx, x := t.Context(), steps(6, 1.1)
	for _, c := range []struct {
		likelihood string
		y          []float64
		refused    string
	}{
		{"probit", classesOf(x, 2), "Backtest Chains Coefficients Integral RandomEffects Variogram"},
		{"softmax", classesOf(x, 3), "Backtest Chains Coefficients Components Derivative Effects Integral RandomEffects Sample Sobol Variogram"},
		{"poisson", classesOf(x, 8), "Chains Coefficients Integral RandomEffects Variogram"},
	} {
		arguments := map[string][]any{
			"Add": {x[:1], c.y[:1]}, "Score": {x, c.y}, "Predict": {x}, "Sample": {x, 2}, "Integral": {[]float64{0, 1}}, "Param": {"0.l"},
			"Sobol":   {[]float64{0, 5}},
			"Surface": {"0.l", "0.sf", gp.Range(1, 1.1), gp.Range(1, 1.1)}, "Save": {filepath.Join(t.TempDir(), "model")}, "CrossValidate": {gp.Folds(2)},
		}
		var refused []string
		for method, call := range reflect.ValueOf(fit(t, "se(sf=3)", x, c.y, gp.Likelihood(c.likelihood), gp.Method("laplace"))).Methods() {
			in := arguments[method.Name]
			if call.Type().NumIn() > 0 && call.Type().In(0) == reflect.TypeFor[context.Context]() {
				in = append([]any{ctx}, in...)
			}
			var values []reflect.Value
			for _, v := range in {
				values = append(values, reflect.ValueOf(v))
			}
			out := call.Call(values)
			if err, ok := out[len(out)-1].Interface().(error); ok {
				if refused = append(refused, method.Name); !strings.Contains(err.Error(), "; ") {
					t.Errorf("%s under the %s gives no remedy: %v", method.Name, c.likelihood, err)
				}
			} else if text := fmt.Sprint(out[0]); strings.Contains(text, "NaN") || strings.Contains(text, "PANIC") {
				t.Errorf("%s under the %s gives %s", method.Name, c.likelihood, text)
			}
		}
		if got := strings.Join(refused, " "); got != c.refused {
			t.Errorf("under the %s, %s refuse; want %s", c.likelihood, got, c.refused)
		}
	}
}

func TestPlotsOfLabels(t *testing.T) {
	x := steps(24, 0.3)
	top, _, _ := strings.Cut(drawn(t, must(classify(t, "se(l=1,sf=3)", x, classesOf(x, 3)).Plot(t.Context()))), "latent function")
	if strings.Contains(top, "−0.") {
		t.Error("the axis of probabilities has a negative tick")
	}
	labels := slices.Repeat([]string{"a", "", "b"}, 8)
	e := must(gp.Embed(t.Context(), "", []any{x, each(x, math.Sin), each(x, math.Cos)}, 1, gp.Iterations(2), gp.Labels(labels)))
	if svg := drawn(t, must(e.Plot(t.Context()))); strings.Index(svg, ">label missing<") <= strings.Index(svg, ">b<") {
		t.Error(`"label missing" does not end the legend`)
	}
}
