package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/progress"
)

// The values were computed in 50-digit arithmetic.
func TestSparseReference(t *testing.T) {
	type reference struct {
		Name, Model, Mean string
		Inducing, X       [][]float64
		Y                 []float64
		TestX             [][]float64 `json:"test_x"`
		Expected          struct {
			Bound     float64
			Grad      map[string]numbers
			Mean      []float64
			LatentVar []float64 `json:"latent_var"`
			ObsVar    []float64 `json:"obs_var"`
		}
	}
	for _, c := range readCases[reference]("sparse.json") {
		t.Run(c.Name, func(t *testing.T) {
			m := fit(t, c.Model, c.X, c.Y, gp.Inducing(c.Inducing), gp.Mean(strings.Replace(c.Mean, "sample", "centre", 1)))
			near(t, "bound", m.LogEvidence(), c.Expected.Bound, 1e-8)
			grad := must(m.Gradient(t.Context()))
			for key, g := range c.Expected.Grad {
				allNear(t, "gradient in "+key, grad[key], g, 1e-8)
			}
			p := must(m.Predict(t.Context(), c.TestX))
			allNear(t, "mean", p.Mean, c.Expected.Mean, 1e-8)
			allNear(t, "latent variance", squares(p.LatentSD), c.Expected.LatentVar, 1e-8)
			allNear(t, "variance", squares(p.SD), c.Expected.ObsVar, 1e-8)
		})
	}
}

func wantMethod(t *testing.T, m *gp.Model, method string, kind gp.EvidenceKind) {
	t.Helper()
	if m.Method() != method || m.EvidenceKind() != kind || !strings.Contains(m.String(), fmt.Sprintf("(%s)", kind)) {
		t.Errorf("want the %s method and an evidence that is %s; got\n%v", method, kind, m)
	}
}

func TestStateSpaceSortsInsideAndAllowsTies(t *testing.T) {
	m := fit(t, "matern32(l=2,sf=1)+noise(sn=0.2)", []float64{3, 1, 2, 2, 0}, []float64{0.5, 1, -1, -0.8, 0.3}, gp.Mean("zero"), gp.Method("statespace"))
	wantMethod(t, m, "statespace", gp.Exact)
	p := must(m.Predict(t.Context(), []float64{2.5, 0.5}))
	allNear(t, "results", slices.Concat(p.Mean, p.LatentSD, []float64{m.LogEvidence()}), []float64{-0.381430, 0.740973, 0.214189, 0.229097, -10.398246}, 1e-6)
}

func TestInducingPointsAreCappedAtTheDistinctRows(t *testing.T) {
	x, y := []float64{0, 0, 1, 1, 2, 2, 3, 3}, []float64{0, 0.1, 1, 0.9, 0, 0.1, -1, -0.9}
	const cov = "se(l=1,sf=1)+noise(sn=0.1)"
	m, dense := fit(t, cov, x, y, gp.Inducing(20)), fit(t, cov, x, y)
	wantMethod(t, m, "sparse", gp.LowerBound)
	wantMessage(t, m.Warnings(), "capped at 4, not 20")
	near(t, "points", float64(m.InducingPoints().Len()), 4, 0)
	near(t, "bound", m.LogEvidence(), dense.LogEvidence(), 1e-8)
	a, b := must(m.Predict(t.Context(), toyX)), must(dense.Predict(t.Context(), toyX))
	allNear(t, "predictions", slices.Concat(a.Mean, a.SD), slices.Concat(b.Mean, b.SD), 1e-8)
}

func wave(x float64) float64 { return math.Sin(x / 50) }

func TestAutoSwitchesAndSaysSo(t *testing.T) {
	x := steps(10_001, 0.05)
	y := noisy(x, 0.1, wave)
	for _, c := range []struct {
		cov    string
		rows   int
		method string
		kind   gp.EvidenceKind
	}{
		{"matern32(l=90,sf=1)", 500, "exact", gp.Exact},
		{"matern32(l=90,sf=1)", 2001, "statespace", gp.Exact},
		{"se(l=90,sf=1)", 10_001, "statespace", gp.Approximate},
		{"rq(l=90,alpha=3,sf=1)", 10_001, "sparse", gp.LowerBound},
	} {
		m := fit(t, c.cov+"+noise(sn=0.1)", x[:c.rows], y[:c.rows])
		if wantMethod(t, m, c.method, c.kind); says(m.Warnings(), "too many for a dense matrix") != (c.kind != gp.Exact) {
			t.Errorf("%s has the warnings %q", c.cov, m.Warnings())
		}
		near(t, "mean", must(m.Predict(t.Context(), 12)).Mean[0], wave(12), 0.03)
	}
}

// A dense matrix for these rows would take 80 GB.
func TestHundredThousandRowsWithoutNoise(t *testing.T) {
	x := steps(100_000, 1)
	m := fit(t, "se(l=100,sf=1)+noise(sn=0.0001)", x, each(x, wave))
	wantMessage(t, m.Warnings(), "the statespace method was used", "the approximation of se (term 0) shows")
	at := []float64{77_777.5, 0.5}
	allNear(t, "mean", must(m.Predict(t.Context(), at)).Mean, each(at, wave), 1e-4)
}

func TestEnginesRefuseWithTheCause(t *testing.T) {
	plane := [][]float64{{0, 1}, {1, 0}, {2, 2}}
	for _, c := range []struct {
		cov  string
		opts []gp.Option
		want string
	}{
		{"matern32[0]+rq[0]+noise", []gp.Option{gp.Method("statespace")}, "rq[0] (term 1) has no state-space form"},
		{"matern32+noise", []gp.Option{gp.Method("statespace")}, "matern32 (term 0) has a state-space form for one column, but reads 2"},
		{"matern32[0]+se[1]", []gp.Option{gp.Method("statespace")}, "run along different columns"},
		{"se[0]*periodic[0](l=0.05)", []gp.Option{gp.Method("statespace")}, "more than 400 numbers"},
		{"se+noise", []gp.Option{gp.Method("exact"), gp.Inducing(2)}, "has no inducing points"},
		{"se+noise", []gp.Option{gp.Inducing(0)}, "at least 1"},
		{"se+noise", []gp.Option{gp.Inducing([]float64{1, 2, 3})}, "gp.Inducing: the model takes rows of 2 values"},
	} {
		_, err := gp.Fit(t.Context(), c.cov, plane, []float64{1, 2, 0}, c.opts...)
		wantError(t, err, c.want)
	}
	x := steps(1_000_000, 1)
	_, err := gp.Fit(t.Context(), "se+noise", x, x, gp.Method("exact"))
	wantError(t, err, "1,000,000 rows needs 8", `gp.Method("statespace")`, `gp.Method("sparse")`)
}

func TestEveryEngineFitsAddsAndLoadsLikeTheDenseOne(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(5, 5))
	x := each(steps(150, 1), func(float64) float64 { return 600 * random.Float64() })
	y, at := noisy(x, 0.2, wave), []float64{650, 20, 333}
	for method, cov := range map[string]string{"statespace": "matern52+noise", "sparse": "se+noise"} {
		opts := []gp.Option{gp.Mean("linear"), gp.Errors(0.1)}
		m, dense := fit(t, cov, x, y, append(opts, gp.Method(method))...), fit(t, cov, x, y, opts...)
		results := func(m *gp.Model) []float64 {
			p, parts := must(m.Predict(ctx, at)), must(m.Components(ctx, gp.At(at))).Parts
			return slices.Concat([]float64{m.LogEvidence()}, p.Mean, p.SD, parts[1].Mean, must(m.LeaveOneOut(ctx)).Mean, must(m.Sample(ctx, at, 1)).Values[0])
		}
		allNear(t, method, results(m), results(dense), 5e-3)
		add := func(m *gp.Model) *gp.Model {
			return must(m.Add(ctx, []float64{700, 640}, []float64{1, 0.2}, gp.Errors(0.1)))
		}
		allNear(t, method+" after Add", results(add(m)), results(add(dense)), 5e-3)

		path := filepath.Join(t.TempDir(), "model")
		must(0, m.Save(path))
		loaded := must(gp.Load(path))
		if allNear(t, method+" after Load", results(loaded), results(m), 0); loaded.String() != m.String() {
			t.Errorf("saved\n%v\nbut loaded\n%v", m, loaded)
		}
	}
}

func TestInducingPointsGrowUntilTheBoundSettles(t *testing.T) {
	x := steps(900, 1)
	y := noisy(x, 0.1, func(x float64) float64 { return math.Sin(x / 3) })
	const cov = "se(l=5,sf=1)+noise(sn=0.1)"
	m, few := fit(t, cov, x, y, gp.Method("sparse")), fit(t, cov, x, y, gp.Inducing(100))
	if gap, points := fit(t, cov, x, y).LogEvidence()-m.LogEvidence(), m.InducingPoints().Len(); gap < 0 || gap > 0.5 || points > 600 {
		t.Errorf("%d points leave a gap of %g", points, gap)
	}
	wantMessage(t, few.Warnings(), "try gp.Inducing(200)")
}

// A series whose length scale is 2,000 times shorter than its span.
func TestLongSeriesRecoversItsParameters(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 2)), steps(40_000, 1)
	level, keep := 0.0, math.Exp(-1.0/20)
	y := each(x, func(float64) float64 {
		level = keep*level + math.Sqrt(1-keep*keep)*random.NormFloat64()
		return level + 0.5*random.NormFloat64()
	})
	m := fit(t, "matern12+noise", x, y)
	allNear(t, "parameters", []float64{must(m.Param("0.l")), must(m.Param("0.sf")), must(m.Param("1.sn"))}, []float64{20, 1, 0.5}, 0.1)
	if len(m.Warnings()) > 0 {
		t.Errorf("warnings: %q", m.Warnings())
	}
	_, whole := must(m.Plot(t.Context())).Size()
	if _, part := must(m.Plot(t.Context(), gp.Range(0, 500))).Size(); whole <= part {
		t.Errorf("the whole series is %d high and a part of it %d; want a second panel", whole, part)
	}
}

func TestLargeFitsReportProgressAndStop(t *testing.T) {
	x := steps(200, 2)
	y := noisy(x, 0.1, wave)
	for _, method := range []string{"statespace", "sparse"} {
		ctx, cancel := context.WithCancel(t.Context())
		ended := false
		_, err := gp.Fit(progress.With(ctx, func(u progress.Update) {
			if ended = u.Done; u.Fraction > 0.3 {
				cancel()
			}
		}), "matern32+noise", x, y, gp.Method(method))
		if cancel(); !errors.Is(err, context.Canceled) || !ended {
			t.Errorf("%s: the error is %v; the progress has ended: %v", method, err, ended)
		}
	}
}

func ExampleInducing() {
	x := steps(1000, 0.3)
	m := must(gp.Fit(context.Background(), "se+noise", x, noisy(x, 0.1, wave), gp.Inducing(8)))
	fmt.Printf("%s, %s, %d points, noise %.1f\n", m.Method(), m.EvidenceKind(), m.InducingPoints().Len(), must(m.Param("1.sn")))
	// Output: sparse, lower bound, 8 points, noise 0.1
}
