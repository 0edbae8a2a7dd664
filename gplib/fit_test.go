package gplib_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/progress"
)

// uneven returns n sorted random places in [0, span).
func uneven(n int, span float64) []float64 {
	random := rand.New(rand.NewPCG(3, 3))
	return slices.Sorted(slices.Values(each(make([]float64, n), func(float64) float64 { return span * random.Float64() })))
}

func trendAndCycle(v float64) float64 { return 0.02*v*v + math.Sin(2*math.Pi*v/1.7) }

func TestUnitsChangeOnlyTheUnitsOfTheAnswer(t *testing.T) {
	x := uneven(70, 20)
	y := noisy(x, 0.2, trendAndCycle)
	const xScale, xShift, yScale, yShift = 86400, 1.7e9, 1e-6, 3e-3
	moved := func(v float64) float64 { return xShift + xScale*v }
	for _, cov := range []string{"se+noise", "se+periodic+noise", "linear+matern52*cosine+noise", "changepoint(se,rq)+noise"} {
		a := fit(t, cov, x, y)
		b := fit(t, cov, each(x, moved), each(y, func(v float64) float64 { return yShift + yScale*v }))
		near(t, cov+": evidence", b.LogEvidence()+70*math.Log(yScale)-a.LogEvidence(), 0, 1e-4)
		p, q := must(a.Predict(t.Context(), 10.5)), must(b.Predict(t.Context(), moved(10.5)))
		allNear(t, cov+": mean and sd", []float64{(q.Mean[0] - yShift) / yScale, q.SD[0] / yScale}, []float64{p.Mean[0], p.SD[0]}, 1e-4)
	}
}

func TestThePrintedStringGivesTheSameModel(t *testing.T) {
	x := uneven(50, 20)
	y := noisy(x, 0.2, trendAndCycle)
	for _, cov := range []string{"poly+se*periodic(p)+noise", "brownian+2*cosine+linear*noise+noise"} {
		m := fit(t, cov, x, y)
		if again := fit(t, m.Cov(), x, y); again.Cov() != m.Cov() || again.LogEvidence() != m.LogEvidence() || again.Evaluations() != 1 {
			t.Errorf("%v\nbecomes\n%v", m, again)
		}
	}
}

func TestThreadsDoNotChangeTheAnswer(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	answer := func(threads, n int, cov string, opts ...gp.Option) string {
		runtime.GOMAXPROCS(threads)
		x := uneven(n, 20)
		m := fit(t, cov, x, noisy(x, 0.2, trendAndCycle), opts...)
		return m.Cov() + m.String() + must(m.Predict(t.Context(), 3)).String()
	}
	for _, threads := range []int{2, 5} {
		if answer(threads, 90, "se+periodic+noise") != answer(1, 90, "se+periodic+noise") ||
			answer(threads, 700, "se+noise") != answer(1, 700, "se+noise") ||
			answer(threads, 15, "se+noise", gp.Draws(50)) != answer(1, 15, "se+noise", gp.Draws(50)) {
			t.Errorf("%d threads give another answer than 1", threads)
		}
	}
}

func TestCyclesAreFound(t *testing.T) {
	x := uneven(150, 100)
	// The second cycle is shorter than two mean spacings.
	y := noisy(x, 0.1, func(v float64) float64 {
		return 0.1*v + math.Exp(math.Sin(2*math.Pi*v/13)) + 0.5*math.Sin(2*math.Pi*v/1.1)
	})
	m := fit(t, "linear+periodic(p)+periodic(p)+noise", x, y)
	allNear(t, "periods", slices.Sorted(slices.Values([]float64{must(m.Param("1.p")), must(m.Param("2.p"))})), []float64{1.1, 13}, 0.005)
	near(t, "the period within bounds", must(fit(t, "se+periodic(p in [1,1.5])+noise", x, y).Param("1.p")), 1.1, 0.005)
}

func TestColumnsOfWildlyDifferentScale(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	x, y := make([][]float64, 80), make([]float64, 80)
	for i := range x {
		a, b := random.Float64(), random.Float64()
		x[i], y[i] = []float64{1e-6 * a, 1e9 + 1e7*b, random.Float64()}, math.Sin(5*a)+b*b+0.02*random.NormFloat64()
	}
	m := fit(t, "se(ard)+noise", x, y)
	near(t, "noise", must(m.Param("1.sn")), 0.02, 0.005)
	if wantMessage(t, m.Notes(), "no effect on y was found for x2"); m.Warnings() != nil {
		t.Errorf("warnings: %q", m.Warnings())
	}
	r := must(m.Relevance(t.Context()))
	if !slices.Equal(r.Inputs, []string{"x0", "x1", "x2"}) || r.Effect[0] < 0.8 || r.Effect[2] > 0.01 || !(r.Lower[0] < r.Length[0] && r.Length[0] < r.Upper[0]) {
		t.Errorf("relevance:\n%v", r)
	}
	summary, length := m.Table(), m.Params()[0]
	if r.Lower[0] != length.Lower[0] || r.Upper[0] != length.Upper[0] ||
		must(r.Table().Col("upper")).Strings()[0] != must(summary.Col("97.5%")).Strings()[0] {
		t.Errorf("the intervals differ:\n%v\n%v\n%v", r, summary, length)
	}
	near(t, "the lower end", length.Lower[0], must(strconv.ParseFloat(must(summary.Col("2.5%")).Strings()[0], 64)), 0.05)
	wantMessage(t, fit(t, "se+noise", x, y).Warnings(), "try se(ard)")
}

func TestBoundsTiesAndPriors(t *testing.T) {
	m := fit(t, "se(l in [2,5])+noise", toyX, toyY)
	near(t, "bounded l", must(m.Param("0.l")), 2, 1e-12)
	wantMessage(t, m.Warnings(), "0.l is at its bound, 2")

	m = fit(t, "se(l=@a)+matern32(l=@a,sf=1)+noise(sn=0.3)", toyX, toyY)
	grad := must(m.Gradient(t.Context()))
	near(t, "tied l", must(m.Param("1.l")), must(m.Param("0.l")), 0)
	near(t, "the tie's gradient", grad["0.l"][0]+grad["1.l"][0], 0, 1e-5)

	// At the mode, the evidence's slope in log l cancels the prior's, shape − rate·l.
	m = fit(t, "se(l prior gamma(20,5))+noise(sn=0.3)", toyX, toyY)
	near(t, "slope at the mode", must(m.Gradient(t.Context()))["0.l"][0]+20-5*must(m.Param("0.l")), 0, 1e-5)

	// A start holds the fit to its own optimum.
	x, y := dataset("airline", []string{"year"}, "passengers")
	near(t, "evidence from a long start", fit(t, "se(l~10,sf~200)+noise(sn~45)", x, y).LogEvidence(), -760.76, 1e-4)
}

func TestEveryOptimizerReachesTheOptimum(t *testing.T) {
	x := uneven(50, 12)
	y := noisy(x, 0.2, trendAndCycle)
	for _, cov := range []string{"matern52+noise", "se(l in [2,3])+cosine+noise"} {
		want := fit(t, cov, x, y).LogEvidence()
		for _, o := range []gp.Option{gp.Optimizer("cg"), gp.Optimizer("Nelder-Mead"), gp.Thorough()} {
			near(t, cov+" with "+o.String(), fit(t, cov, x, y, o).LogEvidence()-want, 0, 1e-3)
		}
	}
}

func TestMeanFunctions(t *testing.T) {
	x := steps(30, 1)
	truth := func(v float64) float64 { return 50 + 3*v - 0.1*v*v }
	y := noisy(x, 0.5, truth)
	// With noise alone, a wide prior on the coefficients is least squares.
	line := must(fit(t, "noise(sn=0.5)", x, y, gp.Mean("linear")).Predict(t.Context(), []float64{14.5, 44.5}))
	allNear(t, "sd of a fitted line", line.LatentSD, []float64{0.5 * math.Sqrt(1.0/30), 0.5 * math.Sqrt(1.0/30+900/2247.5)}, 1e-5)
	near(t, "sd of a fitted level", must(fit(t, "noise(sn=0.5)", x, y, gp.Mean("constant")).Predict(t.Context(), 99)).LatentSD[0], 0.5/math.Sqrt(30), 1e-5)
	p := must(fit(t, "se+noise", x, y, gp.Mean("quadratic")).Predict(t.Context(), 40))
	near(t, "a quadratic, in sds", (p.Mean[0]-truth(40))/p.LatentSD[0], 0, 3)

	m := fit(t, "se+noise", x, y, gp.MeanFunc(func(x []float64) float64 { return truth(x[0]) }))
	near(t, "a Go function", must(m.Predict(t.Context(), 500)).Mean[0], truth(500), 1e-4)
	near(t, "its slope", must(m.Derivative(t.Context(), gp.At(500))).Mean[0], 3-0.2*500, 1e-6)
	_, err := gp.Fit(t.Context(), "se+noise", x, y, gp.MeanFunc(func(x []float64) float64 { return 1 / x[0] }))
	wantError(t, err, "+Inf at x = [0]")
}

func TestChangepointGroupAndGrowingNoise(t *testing.T) {
	x := steps(120, 0.1)
	m := fit(t, "changepoint(se,se)+noise", x, noisy(x, 0.05, func(v float64) float64 {
		if v < 7.75 {
			return math.Sin(v / 2)
		}
		return math.Sin(6 * v)
	}))
	near(t, "the change", must(m.Param("0.at"))-7.75, 0, 0.3)

	unit := noisy(x, 1, func(float64) float64 { return 0 })
	y := slices.Clone(x)
	for i, v := range x {
		y[i] = math.Sin(v) + 0.05*(v+1)*unit[i]
	}
	p := must(fit(t, "se+linear*noise", x, y).Predict(t.Context(), []float64{1, 11}))
	allNear(t, "sd over the true noise", []float64{p.SD[0] / 0.1, p.SD[1] / 0.6}, []float64{1, 1}, 0.35)

	// Site b mirrors a, and is seen only at first.
	site := slices.Concat(slices.Repeat([]string{"a"}, 120), slices.Repeat([]string{"b"}, 60))
	y = slices.Concat(noisy(x, 0.05, math.Sin), noisy(x[:60], 0.05, func(v float64) float64 { return -2 * math.Sin(v) }))
	m = fit(t, "se*group[1]+noise", []any{slices.Concat(x, x[:60]), site}, y)
	near(t, "b where only a was seen", must(m.Predict(t.Context(), []any{11, "b"})).Mean[0], -2*math.Sin(11), 0.08)
	_, err := m.Predict(t.Context(), []any{11, "c"})
	wantError(t, err, `no level "c"`)
}

func ornsteinUhlenbeck(x, z, p []float64) float64 { return math.Exp(-math.Abs(x[0]-z[0]) / p[0]) }

func TestAUsersTermFitsAsTheBuiltInOne(t *testing.T) {
	x := uneven(30, 10)
	y := noisy(x, 0.2, math.Sin)
	near(t, "evidence", fit(t, "ou+noise", x, y, gp.Term("ou(l)", ornsteinUhlenbeck)).LogEvidence(), fit(t, "matern12+noise", x, y).LogEvidence(), 1e-6)

	_, err := gp.Fit(t.Context(), "bad", x, y, gp.Term("bad", func(x, z, _ []float64) float64 { return math.Abs(x[0] - z[0]) }))
	wantError(t, err, "not positive definite", "valid covariance")
	for _, optimizer := range []string{"lbfgs", "cg"} {
		var calls atomic.Int64
		broken := gp.Term("ou(l)", func(x, z, p []float64) float64 {
			if calls.Add(1) > 20_000 {
				panic("the user's own")
			}
			return ornsteinUhlenbeck(x, z, p)
		})
		func() {
			defer func() {
				if r := recover(); r != "the user's own" {
					t.Errorf("recovered %v", r)
				}
			}()
			fit(t, "ou+noise", x, y, broken, gp.Optimizer(optimizer))
		}()
	}
}

func TestTheSummarySaysWhenToDoubt(t *testing.T) {
	x := steps(100, 0.2)
	y := noisy(x, 0.1, trendAndCycle)
	wantMessage(t, fit(t, "linear+noise", x, y).Warnings(), "residuals are correlated")
	wantMessage(t, fit(t, "se(l=1)+noise", each(x, func(v float64) float64 { return 0.3 * v }), y).Warnings(), "fixing l=1 in term 0", "try l~1")
	slices.Reverse(x)
	slices.Reverse(y)
	wantMessage(t, fit(t, "linear+noise", x, y).Warnings(), "residuals are correlated")
	for _, m := range []*gp.Model{fit(t, "cosine+noise", x, y, gp.Mean("quadratic")), fit(t, "se+noise(sn=0.3)", toyX, toyY)} {
		if m.Warnings() != nil {
			t.Errorf("a good model has the warnings %q", m.Warnings())
		}
	}
	// Two cycles of about one size, and a term for one of them.
	y = each(x, func(v float64) float64 { return math.Sin(2*math.Pi*v) + 1.005*math.Sin(math.Pi*v*0.7) })
	wantMessage(t, fit(t, "cosine+noise", x, y).Warnings(), "a rival optimum")
}

func TestAFitReportsProgressAndStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last progress.Update
	ctx = progress.With(ctx, func(u progress.Update) { last = u; cancel() })
	x := uneven(200, 20)
	if _, err := gp.Fit(ctx, "se+noise", x, noisy(x, 0.1, math.Sin)); !errors.Is(err, context.Canceled) || !last.Done {
		t.Errorf("got %v after %+v", err, last)
	}
}

func TestGoroutinesShareAModel(t *testing.T) {
	x := steps(40, 0.25)
	y := noisy(x, 0.2, math.Sin)
	for _, method := range []string{"exact", "statespace", "sparse"} {
		m := fit(t, "matern32+noise", x, y, gp.Method(method))
		var means [4]float64
		var users sync.WaitGroup
		for k := range means {
			users.Go(func() {
				must(m.Add(t.Context(), 11.0, float64(k)))
				must(m.LeaveOneOut(t.Context()))
				means[k] = must(m.Predict(t.Context(), 3.1)).Mean[0]
			})
		}
		users.Wait()
		allNear(t, method, means[:], slices.Repeat(must(m.Predict(t.Context(), 3.1)).Mean, len(means)), 0)
	}
}
