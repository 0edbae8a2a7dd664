package gplib_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	gp "github.com/gpnb/gpnb/gplib"
)

func TestAboveAndQuantileOfALogNormal(t *testing.T) {
	ctx := t.Context()
	p := must(fit(t, "se(l=4.5,sf=2)+noise(sn=0.3)", flareDay, flareFlux, gp.Transform("log")).Predict(ctx, 16))
	want := distuv.LogNormal{Mu: p.LatentMean[0], Sigma: math.Hypot(p.LatentSD[0], 0.3)}
	for _, v := range []float64{1, 7, 30} {
		near(t, "the chance", must(p.Above(ctx, v))[0], want.Survival(v), 1e-9)
	}
	allNear(t, "the chance above no y", slices.Concat(must(p.Above(ctx, 0)), must(p.Above(ctx, -1))), []float64{1, 1}, 0)
	near(t, "the quantile", must(p.Quantile(ctx, 0.99))[0], want.Quantile(0.99), 1e-9)
	_, err := p.Quantile(ctx, 90)
	wantError(t, err, "between 0 and 1")
}

func TestATotalAllowsForCorrelation(t *testing.T) {
	ctx := t.Context()
	x := steps(30, 0.3)
	y := noisy(x, 0.2, math.Sin)
	at := []float64{4, 9.5, 10, 10, 10.5, 11}
	for _, method := range []string{"exact", "statespace", "sparse"} {
		p := must(fit(t, "matern32+noise", x, y, gp.Method(method), gp.Mean("linear")).Predict(ctx, at, gp.Joint(), gp.Errors(0.1)))
		total := must(p.Total(ctx))
		want := []float64{floats.Sum(p.Mean), math.Sqrt(floats.Sum(slices.Concat(p.Cov...)))}
		allNear(t, method, []float64{total.Mean, total.SD}, want, 1e-6)
	}
}

// The variance of a sum of log-normals is Σ mᵢ mⱼ (exp Σᵢⱼ − 1).
func TestASampledTotalHasItsExactMoments(t *testing.T) {
	ctx := t.Context()
	m := fit(t, "se(l=4.5,sf=0.5)+noise(sn=0.2)", flareDay, flareFlux, gp.Transform("log"))
	p := must(m.Predict(ctx, []float64{44, 46, 48, 50, 52}, gp.Joint()))
	variance := 0.0
	for i, row := range p.LatentCov {
		row[i] += 0.2 * 0.2
		for j, c := range row {
			variance += p.Mean[i] * p.Mean[j] * math.Expm1(c)
		}
	}
	total := must(p.Total(ctx))
	near(t, "the sd", total.SD/math.Sqrt(variance), 1, 0.03)
	if again, other := must(p.Total(ctx)), must(p.Total(ctx, gp.Seed(2))); *again != *total || *other == *total {
		t.Errorf("the totals are\n%v\n%v\nand with another seed\n%v", total, again, other)
	}
	_, err := must(m.Predict(ctx, steps(5001, 0.01))).Total(ctx)
	wantError(t, err, "limit of 5,000 points")
}

func TestTheSummariesOfGroupsAndMixtures(t *testing.T) {
	ctx := t.Context()
	x := steps(40, 0.25)
	y := noisy(x, 0.1, func(v float64) float64 { return math.Sin(v) + 5*math.Floor(v/5) })
	groups := must(gp.FitBy(ctx, "se+noise", x, y, each(x, func(v float64) float64 { return math.Floor(v / 5) })))
	got := must(groups.Predict(ctx, gp.Range(5, 6))).Predictions[1]
	want := must(must(groups.Model(ctx, 1)).Predict(ctx, gp.Range(5, 6)))
	near(t, "a group's total", must(got.Total(ctx)).Upper, must(want.Total(ctx)).Upper, 1e-9)

	p := must(must(gp.Mix(ctx, "se+noise", x, y, gp.Experts(2))).Predict(ctx, 4.9))
	allNear(t, "a mixture's chance", slices.Concat(must(p.Above(ctx, p.Upper[0])), must(p.Above(ctx, p.Median[0]))), []float64{0.025, 0.5}, 1e-5)
	_, err := p.Total(ctx)
	wantError(t, err, "mixture")
}

func TestPredictTakesARange(t *testing.T) {
	ctx := t.Context()
	m := fit(t, "se(l=4.5,sf=20)+noise(sn=1)", flareDay, flareFlux)
	p := must(m.Predict(ctx, gp.Range(-5, 50), gp.Level(0.5)))
	ends := must(m.Predict(ctx, []float64{-5, 50}, gp.Level(0.5)))
	allNear(t, "the ends", []float64{p.Upper[0], p.Upper[len(p.Upper)-1]}, ends.Upper, 1e-9)
	_, err := m.Predict(ctx, 3, gp.Range(0, 1))
	wantError(t, err, "leave one out")

	plane := fit(t, "se(l=2,sf=1)+noise(sn=0.1)", [][]float64{{0, 0}, {1, 0}, {0, 1}}, []float64{1, 2, 3})
	corner := must(plane.Predict(ctx, gp.Range(0, 2), gp.Range(1, 3))).Mean
	near(t, "the last corner", corner[len(corner)-1], must(plane.Predict(ctx, []float64{2, 3})).Mean[0], 1e-9)
	_, err = plane.Predict(ctx, gp.Range(0, 2))
	wantError(t, err, "a gp.Range for each")
}
