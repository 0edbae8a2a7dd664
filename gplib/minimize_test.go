package gplib_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	gp "github.com/gpnb/gpnb/gplib"
)

var unitSquare = [][]float64{{0, 1}, {0, 1}}

func bowl(x []float64) float64 { return (x[0]-0.3)*(x[0]-0.3) + (x[1]-0.6)*(x[1]-0.6) }

func minimize(t *testing.T, f, bounds any, budget int, opts ...gp.Option) *gp.Study {
	t.Helper()
	s, err := gp.Minimize(t.Context(), f, bounds, append(opts, gp.Budget(budget))...)
	if err != nil {
		t.Fatal(err)
	}
	if len(s.X) != budget {
		t.Errorf("%d evaluations, want %d", len(s.X), budget)
	}
	return s
}

func closestPoints(x [][]float64) float64 {
	closest := math.Inf(1)
	for i, a := range x {
		for _, b := range x[:i] {
			closest = min(closest, floats.Distance(a, b, 2))
		}
	}
	return closest
}

// bench/minimize has the medians over many seeds and functions.
func TestMinimizeBranin(t *testing.T) {
	for _, rule := range []string{"ei", "bound"} {
		s := minimize(t, functions.BraninHoo{}.Func, [][]float64{{-5, 10}, {0, 15}}, 40, gp.Acquisition(rule))
		near(t, rule+": the minimum", s.Value, 5/(4*math.Pi), 0.01)
		if s.SD != 0 || s.Value != floats.Min(s.Y) {
			t.Errorf("the result is not the least value seen:\n%v", s)
		}
	}
}

func TestASlantedBowlIsSettledSoonAfterItsCoefficientsAre(t *testing.T) {
	f := func(a, b, c float64) float64 {
		return floats.Dot([]float64{1, 3, 0.2, 0.1}, squares([]float64{a + b - 0.9, a - c - 0.1, b + c - 0.8, c - 0.3}))
	}
	if s := minimize(t, f, slices.Repeat([][]float64{{0, 1}}, 3), 19); s.Value > 1e-5 {
		t.Error(s)
	}
}

func TestValuesOfManyMagnitudesKeepTheirDetailNearTheBest(t *testing.T) {
	s := minimize(t, func(x []float64) float64 { return math.Exp(30 * bowl(x)) }, unitSquare, 22)
	near(t, "the minimum", s.Value, 1, 1e-3)
}

func TestAMinimumOnTheBoundaryIsFoundOnce(t *testing.T) {
	for _, surrogate := range []string{"matern52+noise", "se", ""} {
		s := minimize(t, func(x float64) float64 { return 3*x + 1 }, []float64{2, 5}, 15, gp.Surrogate(surrogate))
		if s.Best[0] != 2 || s.Value != 7 || closestPoints(s.X) < 1e-3 || !strings.Contains(s.String(), "x is at its bound") {
			t.Errorf("under %q:\n%v", surrogate, s)
		}
	}
}

func TestMinimizeIsIndifferentToUnits(t *testing.T) {
	for _, size := range []float64{1e-200, -1e200} {
		opts := []gp.Option{{}}
		if size < 0 {
			opts[0] = gp.Maximize()
		}
		f := func(a, b float64) float64 { return size * (1 + bowl([]float64{a * 1e12, (b - 1.7e9) / 100})) }
		s := minimize(t, f, [][2]float64{{0, 1e-12}, {1.7e9, 1.7e9 + 100}}, 16, opts...)
		near(t, "the best value", s.Value/size, 1, 1e-4)
	}
}

func TestFailuresSteerTheSearchAway(t *testing.T) {
	s := minimize(t, func(x []float64) (float64, error) {
		switch {
		case x[0] > 0.6:
			return 0, errors.New("the solver\ndiverged")
		case x[1] < 0.2:
			return math.Inf(-1), nil
		}
		return bowl(x), nil
	}, unitSquare, 22)
	near(t, "the minimum", s.Value, 0, 1e-3)
	if late := floats.Count(math.IsNaN, s.Y[7:]); late > 4 { // half of the box fails
		t.Errorf("%d of the 15 chosen points failed:\n%v", late, s)
	}
	wantMessage(t, must(s.Table().Col("status")).Strings(), "failed: the solver diverged")
	wantMessage(t, s.Warnings(), "of 22 evaluations failed")
	must(must(s.Plot(t.Context())).PNG())

	_, err := gp.Minimize(t.Context(), math.Log, []int{-2, -1}, gp.Budget(8))
	wantError(t, err, "8 of 8 evaluations failed", "NaN")
}

func TestAConstantFunctionFillsTheBox(t *testing.T) {
	s := minimize(t, func([]float64) float64 { return 7 }, unitSquare, 16)
	if wantMessage(t, s.Warnings(), "7 at every point"); s.Value != 7 || closestPoints(s.X) < 0.15 {
		t.Error(s)
	}
}

func TestTheLuckiestDrawOfANoisyFunctionIsNotTheBest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := minimize(t, func(x float64) float64 { return x*x + 0.1*random.NormFloat64() }, []int{-1, 1}, 30)
	if math.Abs(s.Best[0]) > 0.2 || !(math.Abs(s.Value-s.Best[0]*s.Best[0]) < 3*s.SD) || s.Value < floats.Min(s.Y)+0.05 {
		t.Error(s)
	}
}

func TestFineDetailIsNotTakenForNoise(t *testing.T) {
	s := minimize(t, func(x float64) float64 { return x*x + 0.1*math.Sin(1e6*x) }, []int{-1, 1}, 25)
	if gap := closestPoints(s.X); s.SD != 0 || s.Value != floats.Min(s.Y) || gap == 0 || gap > 1e-8 {
		t.Errorf("want a probe that is no repeat, and the least value seen:\n%v", s)
	}
}

func TestAnInterruptedRunResumesAsIfItWereNot(t *testing.T) {
	whole, journal := minimize(t, bowl, unitSquare, 12), gp.Journal(filepath.Join(t.TempDir(), "run.csv"))
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	f := func(x []float64) float64 {
		switch calls++; calls {
		case 9:
			cancel()
		case 11:
			panic("a slip")
		}
		defer clear(x)
		return bowl(x)
	}
	part, err := gp.Minimize(ctx, f, unitSquare, journal)
	if err != nil || len(part.X) != 9 || part.Value != floats.Min(whole.Y[:9]) {
		t.Fatal(part, err)
	}
	wantMessage(t, part.Warnings(), "interrupted")
	allNear(t, "the next point", must(part.Ask(t.Context(), 1)).X[0], whole.X[9], 0)
	func() {
		defer func() {
			if r := recover(); r != "a slip" {
				t.Errorf("the panic arrived as %v", r)
			}
		}()
		minimize(t, f, unitSquare, 12, journal)
	}()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	allNear(t, "from the journal", minimize(t, f, unitSquare, 12, journal).Y, whole.Y, 0)
	allNear(t, "from the table", minimize(t, bowl, unitSquare, 12, gp.Resume(part.Table())).Y, whole.Y, 0)
	if calls != 13 {
		t.Errorf("%d calls, want 12 and the one that panicked", calls)
	}
}

func TestAskAndTellInBatches(t *testing.T) {
	ctx := t.Context()
	s := must(gp.NewStudy(ctx, unitSquare))
	for range 5 {
		batch := must(s.Ask(ctx, 4))
		if gap := closestPoints(batch.X); gap < 0.02 {
			t.Errorf("two points of a batch are %.2g apart", gap)
		}
		y := make([]float64, 4)
		for i, x := range batch.X {
			y[i] = bowl(x)
		}
		s = must(s.Tell(ctx, batch, y))
	}
	near(t, "the minimum", s.Value, 0, 1e-3)

	first := must(s.Ask(ctx, 2))
	waiting := must(s.Await(first))
	if second := must(waiting.Ask(ctx, 2)); closestPoints(slices.Concat(first.X, second.X)) < 0.02 || len(s.X) != 20 {
		t.Errorf("while %v are pending it asks for %v", first.X, second.X)
	}
	rounded := each(first.X[1], func(v float64) float64 { return math.Round(100*v) / 100 })
	told := must(must(waiting.Tell(ctx, rounded, 5)).Tell(ctx, [][]float64{s.X[0], s.X[1], {2, 2}}, []float64{s.Y[0], math.NaN(), -1}))
	if got := must(told.Table().Col("status")).Strings()[20:]; !slices.Equal(got, []string{"pending", "done", "done", "failed: the value is NaN", "done"}) || told.Value != s.Value {
		t.Error(got, told)
	}
	wantMessage(t, told.Warnings(), "outside the bounds")
}

func TestAStudyLivesInASpreadsheet(t *testing.T) {
	ctx, path, bounds := t.Context(), filepath.Join(t.TempDir(), "lab.csv"), [][]float64{{20, 80}, {1, 9}}
	s := must(gp.NewStudy(ctx, bounds, gp.Names("heat", "hours", "yield")))
	if err := must(s.Await(must(s.Ask(ctx, 3)))).Table().Save(path); err != nil {
		t.Fatal(err)
	}
	wantMessage(t, []string{must(gp.NewStudy(ctx, bounds, gp.Resume(must(gp.Read(path))))).String()}, "no result yet, for heat from 20 to 80", "3 pending")

	if err := os.WriteFile(path, []byte("by,hours,heat,yield,Status\nA,2,30,61,pending\nB,5,70,74,\nA,8,50,,Failed\nB,3,60,,\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	edited := gp.Resume(must(gp.Read(path)))
	_, err := gp.NewStudy(ctx, bounds, edited)
	wantError(t, err, "gp.Names")
	_, err = gp.Minimize(ctx, bowl, bounds, gp.Journal(path), gp.Names("heat", "hours", "yield"))
	wantError(t, err, "not this run's journal")
	s = must(gp.NewStudy(ctx, bounds, edited, gp.Names("heat", "hours", "yield"), gp.Maximize()))
	wantMessage(t, []string{s.String()}, "the highest yield is 74, at heat=70, hours=5", "3 evaluations, and 1 pending", "1 of 3 evaluations failed")
}

func TestMinimizeRefusesBeforeItEvaluates(t *testing.T) {
	never, unit := func([]float64) float64 { panic("called") }, []float64{0, 1}
	for want, c := range map[string]struct {
		f, bounds any
		option    gp.Option
	}{
		"the bounds are empty":           {f: never},
		"give the lower first":           {f: never, bounds: []int{2, 1}},
		"input 1 (counting from 0) are":  {f: never, bounds: [][]float64{unit, {3, 3}}},
		"give finite ones":               {f: never, bounds: []float64{0, math.Inf(1)}},
		"NaN and 1":                      {f: never, bounds: []float64{math.NaN(), 1}},
		"have 3 values, not 2":           {f: never, bounds: [][]int{{0, 0, 0}, {1, 1, 1}}},
		"too close together":             {f: never, bounds: []float64{1e15, 1e15 + 1}},
		"the limit is 50":                {f: never, bounds: slices.Repeat([][]float64{unit}, 51)},
		"the function is nil":            {bounds: unit},
		"is a func(int) float64":         {f: func(int) float64 { return 0 }, bounds: unit},
		"takes 1 number, but the bounds": {f: math.Sin, bounds: unitSquare},
		"the limit is 2,000":             {never, unit, gp.Budget(1e6)},
		"matern52":                       {never, unit, gp.Surrogate("matern25")},
		"3 names for 1 input":            {never, unit, gp.Names("a", "b", "c")},
		"must differ":                    {never, unitSquare, gp.Names("a", "A")},
		"run.csv":                        {never, unit, gp.Journal(filepath.Join(t.TempDir(), "missing", "run.csv"))},
	} {
		_, err := gp.Minimize(t.Context(), c.f, c.bounds, c.option)
		wantError(t, err, want)
	}
}

func TestAnyTableGivesABatchInsideTheBounds(t *testing.T) {
	ctx, odd := t.Context(), []float64{math.NaN(), math.Inf(1), 0, 1, -1e300, 1e300, 1e-300, 5e-324, 1e10}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		d, oddShare := 1+random.IntN(3), random.Float64()
		var x [][]float64
		var y []float64
		for range 1 + random.IntN(14) {
			x, y = append(x, each(make([]float64, d), func(float64) float64 { return float64(random.IntN(6)) / 4 })), append(y, random.NormFloat64())
			if random.Float64() < oddShare {
				y[len(y)-1] = odd[random.IntN(len(odd))]
			}
		}
		option := []gp.Option{{}, gp.Maximize(), gp.Noisy(true), gp.Surrogate("se"), gp.Acquisition("bound")}[seed%5]
		s, err := must(gp.NewStudy(ctx, slices.Repeat([][]float64{{0, 1}}, d), option)).Tell(ctx, x, y)
		if err != nil {
			t.Errorf("%v at %v, with %v: %v", y, x, option, err)
			continue
		}
		batch, err := s.Ask(ctx, 2)
		outside := func(v float64) bool { return !(v >= 0 && v <= 1) }
		if err != nil || slices.ContainsFunc(slices.Concat(batch.X...), outside) || closestPoints(batch.X) < 0.02 || s.Best != nil && math.IsNaN(s.Value+s.SD) {
			t.Errorf("seed %d: %v\nasks for %v: %v", seed, s, batch, err)
		}
	}
}
