package gplib_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/optimize/functions"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

const reactorSpace = "heat in [20,100], layers in 1..8, rate in log[1e-4,1], solvent in {water, ethyl acetate, 007}"

var reactorGoals = gp.Goals("min cost, max yield, purity >= 0.9")

func reactor(heat float64, layers int, rate float64, solvent string) (cost, yield, purity float64) {
	size := map[string]float64{"water": 0.7, "ethyl acetate": 1, "007": 0.5}[solvent]
	miss := math.Log10(rate) + 2
	return heat/20 + float64(layers), size * heat * math.Sqrt(float64(layers)) / (3 + miss*miss), 1 - heat*heat/64000
}

func column(t *table.Table, name string) []float64 { return must(must(t.Col(name)).Floats()) }

func sheet(t *testing.T, text string) gp.Option {
	return gp.Resume(must(table.ReadFrom(t.Context(), strings.NewReader(text), "lab.csv")))
}

func TestNoWholeSettingIsTriedTwice(t *testing.T) {
	f := func(a, b int) float64 { return float64((a-4)*(a-4)+2*(b-2)*(b-2)) + math.Sin(float64(a*b)) }
	s := minimize(t, f, "a in 1..8, b in 1..6", 30)
	if s.Setting["a"] != 5 || s.Setting["b"] != 2 || s.Value != f(5, 2) || closestPoints(s.X) < 1 {
		t.Error(s)
	}
}

func TestAFiniteSpaceRunsOut(t *testing.T) {
	const space = "size in {64, 16, 32}, stirred in {true, false}"
	ctx := t.Context()
	f := func(size int, stirred bool) float64 {
		return float64(size) * map[bool]float64{true: 1, false: 3}[stirred]
	}
	s := must(gp.Minimize(ctx, f, space))
	if len(s.X) != 6 || s.Setting["size"] != 16 || s.Setting["stirred"] != true || len(s.Warnings()) > 0 || !strings.Contains(s.String(), "only 6 settings") {
		t.Error(s)
	}
	_, err := s.Ask(ctx, 1)
	wantError(t, err, "every setting")
	if batch := must(must(gp.NewStudy(ctx, space)).Ask(ctx, 9)); len(batch.X) != 6 {
		t.Error(batch)
	}
	minimize(t, f, space, 9, gp.Noisy(true))
}

func TestAMeasuredConstraintIsFollowedToItsEdge(t *testing.T) {
	f := func(a, b float64) (sum, wave, disc float64) {
		return a + b, 1.5 - a - 2*b - 0.5*math.Sin(2*math.Pi*(a*a-2*b)), a*a + b*b
	}
	s := minimize(t, f, unitSquare, 40, gp.Goals("min sum, wave <= 0, disc <= 1.5"))
	near(t, "the minimum", s.Value, 0.599788, 1e-3)
	allNear(t, "its place", s.Best, []float64{0.19513, 0.40466}, 0.01)
	feasible := must(s.Table().Col("feasible")).Strings()
	for i, x := range s.X {
		if _, wave, disc := f(x[0], x[1]); (feasible[i] == "true") != (wave <= 0 && disc <= 1.5) {
			t.Errorf("at %v, feasible is %s", x, feasible[i])
		}
	}
	must(must(s.Plot(t.Context())).PNG())
}

// The best tank has the thinnest wall that holds, and its neighbours in wall have quite other shapes.
func TestWholeNumbersMoveWithRealsAlongALimit(t *testing.T) {
	f := func(wall int, radius, height float64) (metal, stress, volume float64) {
		return float64(wall)*radius*(radius+height) + 40*height, radius / float64(wall), radius * radius * height
	}
	least := math.Inf(1)
	for wall := 1; wall <= 30; wall++ {
		for _, radius := range steps(1501, 0.01) {
			if metal, stress, _ := f(wall, radius, 2000/radius/radius); stress <= 0.75 && radius > 0 {
				least = min(least, metal)
			}
		}
	}
	s := minimize(t, f, "wall in 1..30, radius in [2,15], height in [5,60]", 26, gp.Goals("min metal, stress <= 0.75, volume >= 2000"))
	near(t, "the minimum", s.Value/least, 1, 1e-3)
}

func TestASmallFeasibleRegionIsSoughtFirst(t *testing.T) {
	f := func(x []float64) []float64 { return []float64{x[0], bowl(x)} }
	goals := gp.Goals("max reach, gap in [0.0016, 0.0025]")
	early := minimize(t, f, unitSquare, 7, goals)
	if wantMessage(t, early.Warnings(), "no trial has met"); early.Best != nil || early.Pareto().Len() != 0 {
		t.Error(early)
	}
	must(must(early.Plot(t.Context())).PNG())
	near(t, "the maximum", minimize(t, f, unitSquare, 26, goals).Value, 0.35, 0.005)
}

func TestTheFrontOfAMixedSpace(t *testing.T) {
	journal := gp.Journal(filepath.Join(t.TempDir(), "run.csv"))
	minimize(t, reactor, reactorSpace, 12, reactorGoals, journal)
	s := minimize(t, reactor, reactorSpace, 34, reactorGoals, journal)
	front := s.Pareto()
	cost, yield := column(front, "cost"), column(front, "yield")
	if front.Len() < 7 || !slices.IsSorted(cost) || !slices.IsSorted(yield) || slices.Min(column(front, "purity")) < 0.9 || s.Value != cost[0] {
		t.Errorf("the front is\n%v", s)
	}
	if _, most, _ := reactor(80, 8, 0.01, "ethyl acetate"); slices.Max(yield) < 0.85*most {
		t.Errorf("the front stops short of a yield of %.1f:\n%v", most, s)
	}
	must(must(s.Plot(t.Context())).PNG())
}

func TestBatchesOfNoisyGoalsWithFailures(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 1))
	s := must(gp.NewStudy(ctx, "x in [0,1], tool in {good, poor, broken}", gp.Goals("min near, min far"), gp.Noisy(true)))
	for range 6 {
		batch := must(s.Ask(ctx, 4))
		if gap := closestPoints(batch.X); gap < 0.02 {
			t.Errorf("two points of a batch are %.2g apart", gap)
		}
		var y [][]float64
		for _, setting := range batch.Settings {
			x, extra := setting["x"].(float64), map[any]float64{"poor": 0.5, "broken": math.NaN()}[setting["tool"]]
			y = append(y, []float64{x*x + extra + 0.02*random.NormFloat64(), (1-x)*(1-x) + extra + 0.02*random.NormFloat64()})
		}
		s = must(must(s.Await(batch)).Tell(ctx, batch, y))
	}
	tools := must(s.Pareto().Col("tool")).Strings()
	if len(s.X) != 24 || len(tools) < 10 || slices.Contains(tools, "poor") || s.SD == 0 {
		t.Error(s, s.Table())
	}
}

func TestANoisyFrontHasEachSettingOnceWithItsEstimate(t *testing.T) {
	var x, y [][]float64
	for i := range 24 {
		at := float64(i%6) / 5
		x = append(x, []float64{at})
		y = append(y, []float64{at + []float64{0.3, -0.3, 0.1, -0.1}[(i+i/6)%4]})
	}
	s := must(gp.NewStudy(t.Context(), "x in [0,1]", gp.Goals("min x, max y")))
	front := must(s.Tell(t.Context(), x, y)).Pareto()
	allNear(t, "the settings", column(front, "x"), []float64{0, 0.2, 0.4, 0.6, 0.8, 1}, 0)
	allNear(t, "the estimates", column(front, "y estimate"), column(front, "x"), 0.1)
}

// The best model's own 95% intervals hold under 80% of these results.
func TestABatchsIntervalsHoldItsResults(t *testing.T) {
	ctx := t.Context()
	var inside, all float64
	for seed := range 4 {
		s := must(gp.NewStudy(ctx, "a in [-5,10], b in [0,15]", gp.Goals("min y"), gp.Seed(seed)))
		for range 7 {
			batch := must(s.Ask(ctx, 4))
			var y []float64
			for i, x := range batch.X {
				y = append(y, functions.BraninHoo{}.Func(x))
				if len(s.X) < 7 { // the opening
					continue
				}
				all++
				if e := batch.Expected(); column(e, "y lower")[i] <= y[i] && y[i] <= column(e, "y upper")[i] {
					inside++
				}
			}
			s = must(s.Tell(ctx, batch, y))
		}
	}
	if inside < 0.88*all {
		t.Errorf("%g of %g results are in their intervals", inside, all)
	}
}

func TestTheBestOfManyBasinsIsFound(t *testing.T) {
	if s := minimize(t, functions.Levy{}.Func, slices.Repeat([][]float64{{-10, 10}}, 4), 60); s.Value > 0.5 { // the basins far from the best are above 1
		t.Error(s.Best, s.Value)
	}
}

func TestAFewInputsAreFoundAmongMany(t *testing.T) {
	if s := minimize(t, bowl, slices.Repeat([][]float64{{0, 1}}, 24), 36); s.Value > 1e-3 {
		t.Error(s.Value)
	}
}

func TestOneObjectiveOverAMixedSpace(t *testing.T) {
	s := minimize(t, func(heat float64, layers int, rate float64, solvent string) (float64, error) {
		if layers == 1 {
			return 0, errors.New("it leaked")
		}
		_, yield, _ := reactor(heat, layers, rate, solvent)
		return yield, nil
	}, reactorSpace, 24, gp.Maximize())
	if rate := s.Setting["rate"].(float64); s.Setting["solvent"] != "ethyl acetate" || s.Setting["layers"] != 8 || math.Abs(math.Log10(rate)+2) > 0.3 {
		t.Error(s)
	}
	must(must(s.Plot(t.Context())).PNG())
}

func TestMistakesInASheetAreGivenTheirRow(t *testing.T) {
	const head = "heat,layers,rate,solvent,cost,yield,purity\n50,2,0.1,Water,1,2,1\n"
	for row, want := range map[string]string{
		"50,2,0.1,wafer,1,2,1":   `no choice "wafer"`,
		"50,2.5,0.1,water,1,2,1": "not a whole number",
		"50,2,0,water,1,2,1":     "not above 0",
		"50,,0.1,water,1,2,1":    "layers",
		"50,2,0.1,water,1,low,1": "yield",
	} {
		_, err := gp.NewStudy(t.Context(), reactorSpace, reactorGoals, sheet(t, head+row))
		wantError(t, err, "row 3", want)
	}
	s := must(gp.NewStudy(t.Context(), reactorSpace, reactorGoals, sheet(t, head+"500,2,0.1,water,0,9,1\n60,3,0.1,water,4,,\n70,3,0.1,007,4,Failed,\n")))
	wantMessage(t, s.Warnings(), "1 of 3 evaluations failed")
	must(gp.NewStudy(t.Context(), "lot in {1, 007, new}", sheet(t, "lot,y\n007,1\n1,2\n")))
	wantMessage(t, s.Warnings(), "outside the bounds", `row 3, column "heat"`)
	if s.Pareto().Len() != 1 || !strings.Contains(s.String(), "1 pending") {
		t.Error(s)
	}
}

func TestGoalsAndSpacesAreRefusedBeforeAnEvaluation(t *testing.T) {
	ctx := t.Context()
	for want, c := range map[string]struct {
		f    any
		opts []gp.Option
	}{
		"returns 3 numbers, but the goals are for 1": {f: reactor},
		"for solvent must be of type string":         {f: func(a, b, c, d float64) float64 { return 0 }},
		"returns 2 numbers":                          {func([]float64) []float64 { return []float64{1, 2} }, []gp.Option{reactorGoals}},
		`write "max" in the goals`:                   {reactor, []gp.Option{reactorGoals, gp.Maximize()}},
		"must differ":                                {reactor, []gp.Option{gp.Goals("min status, max b, c > 0")}},
		"all limits":                                 {reactor, []gp.Option{gp.Goals("c > 0")}},
		"the choices of solvent":                     {reactor, []gp.Option{reactorGoals, gp.Surrogate("se")}},
	} {
		_, err := gp.Minimize(ctx, c.f, reactorSpace, c.opts...)
		wantError(t, err, want)
	}
	_, err := gp.Integrate(ctx, math.Sin, "x in 1..4")
	wantError(t, err, "x in [low,high]")
	near(t, "an integral over a space", must(gp.Integrate(ctx, math.Exp, "x in [0,1]", gp.Budget(10))).Mean, math.E-1, 1e-3)
}

func TestReleasedStudiesAndJournalsResume(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.csv")
	released := must(os.ReadFile("testdata/released-journal.csv"))
	if err := os.WriteFile(path, released, 0o600); err != nil {
		t.Fatal(err)
	}
	minimize(t, bowl, unitSquare, 11, gp.Journal(path))
	if now := string(must(os.ReadFile(path))); !strings.HasPrefix(now, string(released)) {
		t.Errorf("the journal has become\n%s", now)
	}
	earlier := must(gp.Read("testdata/released-study.csv"))
	for _, s := range []*gp.Study{
		minimize(t, bowl, unitSquare, 12, gp.Resume(earlier)),
		minimize(t, bowl, "heat in [0,1], hours in [0,1]", 12, gp.Resume(earlier), gp.Goals("min loss")),
	} {
		allNear(t, "the earlier points", column(s.Table(), "heat")[:11], column(earlier, "heat"), 0)
		wantMessage(t, s.Warnings(), "1 of 12 evaluations failed")
	}
}
