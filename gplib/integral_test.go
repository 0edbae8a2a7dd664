package gplib_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestQuadratureReference(t *testing.T) {
	type reference struct {
		Name, Model, Mean string
		Interval, Y       []float64
		X                 [][]float64
		Expected          struct {
			Mean     float64 `json:"integral_mean"`
			Variance float64 `json:"integral_var"`
		}
	}
	for _, c := range readCases[reference]("quadrature.json") {
		m := fit(t, c.Model, c.X, c.Y, gp.Mean(strings.Replace(c.Mean, "sample", "centre", 1)))
		r := must(m.Integral(t.Context(), c.Interval))
		near(t, c.Name+": the mean", r.Mean, c.Expected.Mean, 1e-12)
		near(t, c.Name+": the variance", r.SD*r.SD, c.Expected.Variance, 1e-12)
		near(t, c.Name+": the upper end", r.Upper, r.Mean+1.959963985*r.SD, 1e-9)
	}
}

// Whatever the engine, the integral is a weighted sum of the joint prediction.
func TestIntegralAgreesWithPredict(t *testing.T) {
	x := steps(30, 0.2)
	slices.Reverse(x)
	y, bounds := noisy(x, 0.1, func(v float64) float64 { return v + math.Sin(2*v) }), []float64{0.7, 6.5}
	nodes, weights := make([]float64, 120), make([]float64, 120)
	quad.Legendre{}.FixedLocations(nodes, weights, bounds[0], bounds[1])
	const smooth = "matern52(l=1.5,sf=1)+noise(sn=0.1)"
	bell := func(x, z, p []float64) float64 { return math.Exp(-(x[0] - z[0]) * (x[0] - z[0]) / p[0]) }
	for name, m := range map[string]*gp.Model{
		"a quadratic mean": fit(t, smooth, x, y, gp.Mean("quadratic")),
		"a mean function":  fit(t, smooth, x, y, gp.MeanFunc(func(x []float64) float64 { return math.Exp(x[0] / 4) })),
		"error bars":       fit(t, "rq(l=1,alpha=2,sf=1)", x, y, gp.Errors(0.2)),
		"a cycle":          fit(t, "linear(c=0,sf=1)+se(l=9,sf=1)*periodic(p=3,l=2,sf=1)+noise(sn=0.1)", x, y),
		"a changepoint":    fit(t, "changepoint(se(l=1,sf=2),se(l=2,sf=2),at=3,width=0.3)+noise(sn=0.1)", x, y),
		"a term in Go":     fit(t, "bell(l=2,sf=2)+noise(sn=0.1)", x, y, gp.Term("bell(l)", bell)),
		"statespace":       fit(t, smooth, x, y, gp.Method("statespace"), gp.Mean("linear")),
		"sparse":           fit(t, smooth, x, y, gp.Inducing(9)),
		"student":          fit(t, smooth, x, y, gp.Likelihood("student(df=4)")),
		"bayes":            fit(t, "se(l,sf=2)+noise(sn=0.1)", x, y, gp.Draws(10)),
	} {
		r, p := must(m.Integral(t.Context(), bounds)), must(m.Predict(t.Context(), nodes, gp.Joint()))
		variance := 0.0
		for i, row := range p.LatentCov {
			variance += weights[i] * floats.Dot(row, weights)
		}
		near(t, name+": the mean", r.Mean, floats.Dot(p.LatentMean, weights), 1e-8)
		near(t, name+": the sd", r.SD, math.Sqrt(variance), 1e-6)
	}
}

func TestIntegralOverDatesAndGroups(t *testing.T) {
	var dates []time.Time
	var sites []string
	var y []float64
	for i := range 40 {
		dates = append(dates, time.Date(2024, 1, 1+i/2, 0, 0, 0, 0, time.UTC))
		sites, y = append(sites, []string{"north", "south"}[i%2]), append(y, float64(3+4*(i%2)))
	}
	x := must(table.New(table.Times("day", dates), table.Texts("site", sites)))
	m, tenDays := fit(t, "se[day](l=30d,sf=3)*group[site](w=[0.1,0.1],kappa=[1,1])+noise(sn=0.01)", x, y), []string{"2024-01-05", "2024-01-15"}
	r := must(m.Integral(t.Context(), tenDays, gp.At("south")))
	near(t, "the integral", r.Mean, 70, 1e-3)
	wantMessage(t, []string{r.String()}, "day from 2024-01-05 to 2024-01-15, site=south", "counts days")
	near(t, "the other level", must(m.Integral(t.Context(), []time.Time{dates[8], dates[28]}, gp.At("north"))).Mean, 30, 1e-3)
	must(must(r.Plot(t.Context())).PNG())

	_, err := m.Integral(t.Context(), tenDays)
	wantError(t, err, `each level of "site"`, `gp.At("north")`)
	_, err = m.Integral(t.Context(), []int{2024, 2025}, gp.At("south"))
	wantError(t, err, "write 2024-01-01")
}

func TestIntegralRefusesAndWarns(t *testing.T) {
	m := fit(t, "se(l=1,sf=1)+noise(sn=0.3)", toyX, toyY)
	_, err := m.Integral(t.Context(), [][]float64{{0, 1}, {0, 1}})
	wantError(t, err, "2 inputs", "1 numeric input")
	_, err = m.Integral(t.Context(), []string{"2020-01-01", "2021-01-01"})
	wantError(t, err, "are dates")
	_, err = fit(t, "se(l=1,sf=1)", toyX, []int{0, 1, 2, 1, 4, 3}, gp.Likelihood("poisson")).Integral(t.Context(), []int{0, 1})
	wantError(t, err, "poisson", "Sample")
	wantMessage(t, must(m.Integral(t.Context(), []int{0, 50})).Warnings(), "x=50 is about 50 length scales from any data")
}

func TestIntegrateCoversTheTruth(t *testing.T) {
	unit, pole := []float64{0, 1}, 0
	for _, c := range []struct {
		name         string
		f, bounds    any
		want, within float64
	}{
		{"smooth", math.Sin, []float64{0, math.Pi}, 2, 1e-5},
		{"a kink", math.Abs, []int{-1, 2}, 2.5, 5e-3},
		{"tiny values", func(x float64) float64 { return 1e-200 * math.Exp(x) }, unit, 1e-200 * (math.E - 1), 1e-205},
		{"odd units", func(a, b float64) float64 { return 1e9 * a * math.Cos(b-1.7e9) }, [][2]float64{{0, 1e-9}, {1.7e9, 1.7e9 + 1}}, 1e-9 * math.Sin(1) / 2, 1e-13},
		{"one failure", func(x float64) float64 {
			if pole++; pole == 3 {
				return math.Inf(1)
			}
			return x * x
		}, unit, 1.0 / 3, 1e-5},
	} {
		r := must(gp.Integrate(t.Context(), c.f, c.bounds, gp.Budget(30)))
		if !(math.Abs(r.Mean-c.want) <= 3*r.SD && r.SD < c.within) || len(r.X) != 30 || says(r.Warnings(), "failed") != (c.name == "one failure") {
			t.Errorf("%s: want %g from 30 points, with an sd under %g:\n%v", c.name, c.want, c.within, r)
		}
	}
}

func TestIntegrateOfAwkwardFunctions(t *testing.T) {
	r := must(gp.Integrate(t.Context(), func([]float64) float64 { return 7 }, []int{1, 3}, gp.Budget(20)))
	near(t, "the integral of 7", r.Mean, 14, 1e-12)
	wantMessage(t, r.Warnings(), "7 at every point")
	wantMessage(t, must(gp.Integrate(t.Context(), func(x float64) float64 { return 1 / x }, []int{0, 1}, gp.Budget(30))).Warnings(), "pole", "near x=0.0")
	_, err := gp.Integrate(t.Context(), math.Sqrt, []int{-1, 1})
	wantError(t, err, "evaluations failed", "NaN", "narrow the bounds")
	_, err = gp.Integrate(t.Context(), math.Sqrt, []int{0, 1}, gp.Budget(2))
	wantError(t, err, "at least 5")
}

func TestIntegrateResumesFromItsJournal(t *testing.T) {
	opts := []gp.Option{gp.Budget(15), gp.Surrogate("se(l=1,sf=1)"), gp.Journal(filepath.Join(t.TempDir(), "run.csv"))}
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	f := func(x float64) float64 {
		if calls++; calls == 12 {
			cancel()
		}
		return math.Sin(x)
	}
	if _, err := gp.Integrate(ctx, f, []int{0, 9}, opts...); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	resumed, whole := must(gp.Integrate(t.Context(), f, []int{0, 9}, opts...)), must(gp.Integrate(t.Context(), math.Sin, []int{0, 9}, opts[:2]...))
	if calls != 15 || resumed.Mean != whole.Mean {
		t.Errorf("%d calls gave %v, and a run with no interrupt %v", calls, resumed, whole)
	}
}

// With evenly spread points, the model is too sure of what it extrapolates into the corner.
func TestTheErrorBarHoldsAtASteepCorner(t *testing.T) {
	for seed := range 8 {
		a := float64(8 + seed)
		r := must(gp.Integrate(t.Context(), func(x float64) float64 { return math.Pow(1+a*x, -2) }, []int{0, 1}, gp.Budget(35), gp.Seed(seed)))
		if miss := math.Abs(r.Mean-1/(1+a)) / r.SD; miss > 3 {
			t.Errorf("with seed %d the truth is %.1f sds away", seed, miss)
		}
	}
}

func TestAnIntegralShowsTheDigitsThatItKnows(t *testing.T) {
	for want, c := range map[string]struct {
		y     float64
		noise string
	}{"1000 ± 40;": {999.7, "40"}, "2.000000 ± 1.2e-05;": {2, "0.000012"}, "3.0000e+12 ± 2.0e+09;": {3e12, "2e9"}} {
		m := fit(t, "const(sf="+c.noise+")+noise(sn=1e30)", 0, c.y)
		wantMessage(t, []string{must(m.Integral(t.Context(), []int{0, 1})).String()}, "the integral is "+want)
	}
}

func TestAJournalFromTighterBoundsIsDoubted(t *testing.T) {
	square := func(x float64) float64 { return x * x }
	opts := []gp.Option{gp.Budget(10), gp.Surrogate("se(l=1,sf=1)"), gp.Journal(filepath.Join(t.TempDir(), "run.csv"))}
	must(gp.Integrate(t.Context(), square, []float64{0, 1}, opts...))
	if again := must(gp.Integrate(t.Context(), square, []float64{0, 1}, opts...)); says(again.Warnings(), "span only") {
		t.Errorf("the same bounds give %q", again.Warnings())
	}
	wantMessage(t, must(gp.Integrate(t.Context(), square, []float64{0, 3}, opts...)).Warnings(), "span only 3", "raise gp.Budget")
}
