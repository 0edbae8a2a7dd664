package gplib_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
)

// The front is b = 0.6, with y = √a.
func strength(a, b float64) float64 { return math.Sqrt(a) - (b-0.6)*(b-0.6) }

func TestAnInputIsAGoalWithNoResult(t *testing.T) {
	goals, journal := gp.Goals("max y, min X0"), gp.Journal(filepath.Join(t.TempDir(), "run.csv"))
	minimize(t, strength, unitSquare, 9, goals, journal)
	s := minimize(t, strength, unitSquare, 18, goals, journal)
	front := s.Pareto()
	a, y := column(front, "x0"), column(front, "y")
	if !slices.Equal(front.Names(), []string{"x0", "x1", "y"}) || front.Len() < 9 || slices.Min(a) > 0.1 || slices.Max(a) < 0.9 {
		t.Fatal(s)
	}
	if ridge := slices.DeleteFunc(column(front, "x1"), func(b float64) bool { return math.Abs(b-0.6) > 0.1 }); len(ridge) < 7 {
		t.Error(s)
	}
	must(must(s.Plot(t.Context())).PNG())

	resumed := must(gp.NewStudy(t.Context(), unitSquare, goals, gp.Resume(s.Table()), gp.Noisy(false)))
	told := must(resumed.Tell(t.Context(), []float64{0.5, 0.5}, 2))
	allNear(t, "the resumed front", column(resumed.Pareto(), "y"), y, 0)
	allNear(t, "the best", told.Best, []float64{0.5, 0.5}, 0)
}

func TestTheLeastInputThatMeetsAMeasuredLimit(t *testing.T) {
	s := minimize(t, strength, "a in [0,1], b in [0,1]", 18, gp.Goals("min a, y >= 0.7"))
	near(t, "the least a", s.Value, 0.49, 0.005)
	must(must(s.Plot(t.Context())).PNG())
}

func TestNoPointBreaksALimitOnTheInputs(t *testing.T) {
	for name, c := range map[string]struct {
		space, limits string
		holds         func(x []float64) bool
		most          float64 // of Σ (j+1) √xⱼ
	}{
		"a corner": {"a in [0,9], b in [0,9], c in [0,9]", "a + b + c <= 1", func(x []float64) bool { return floats.Sum(x) <= 1 }, math.Sqrt(14)},
		"a thin band": {"a in [0,1], b in [0,1], c in [0,1]", "a + b + c in [0.9999,1]",
			func(x []float64) bool { return floats.Sum(x) <= 1 && floats.Sum(x) >= 0.9999 }, math.Sqrt(14)},
		"whole numbers": {"a in 0..99, b in 0..99, c in 0..99", "a + b + c <= 56", func(x []float64) bool { return floats.Sum(x) <= 56 }, 28},
		"a curve and a choice": {"a in [0,9], b in [0,9], c in {off, on}", "a^2 + 100*c[on] <= 4, b <= 1",
			func(x []float64) bool { return x[0]*x[0] <= 4 && x[1] <= 1 && x[2] == 0 }, math.Sqrt2 + 2},
	} {
		t.Run(name, func(t *testing.T) {
			f := func(x []float64) float64 {
				if !c.holds(x) {
					t.Errorf("%v was tried", x)
				}
				return math.Sqrt(x[0]) + 2*math.Sqrt(x[1]) + 3*math.Sqrt(x[2])
			}
			goals, journal := gp.Goals("max y, "+c.limits), gp.Journal(filepath.Join(t.TempDir(), "run.csv"))
			minimize(t, f, c.space, 3, goals, journal)
			s := minimize(t, f, c.space, 22, goals, journal)
			near(t, "the maximum", s.Value/c.most, 1, 0.005)
			if closestPoints(s.X) == 0 {
				t.Error(s)
			}
			for _, x := range must(must(s.Ask(t.Context(), 3)).Round(t.Context())).X {
				f(x)
			}
		})
	}
}

func TestTheOpeningDoesNotCrowdOnALimit(t *testing.T) {
	s := must(gp.NewStudy(t.Context(), slices.Repeat([][]float64{{0, 1}}, 5), gp.Goals("max y, x0 + x1 + x2 + x3 + x4 <= 1")))
	sums := column(must(s.Ask(t.Context(), 40)).Expected(), "x0 + x1 + x2 + x3 + x4")
	near(t, "the mean sum", floats.Sum(sums)/40, 5.0/6, 0.1) // as if they were uniform in the simplex
}

func TestLimitsLeaveFewSettings(t *testing.T) {
	s := must(gp.Minimize(t.Context(), strength, "a in 1..5, b in 1..5", gp.Goals("max y, a + b <= 4")))
	if wantMessage(t, s.Notes(), "only 6 settings"); len(s.X) != 6 {
		t.Error(s)
	}
}

func TestAFormulaIsComputedForASheet(t *testing.T) {
	s := must(gp.NewStudy(t.Context(), "a in [0,1], b in [0,1]", gp.Goals("max y, min 3*a + b, a + b <= 0.3"), gp.Noisy(true),
		sheet(t, "a,b,y\n0.1,0.2,5\n0,0.1,1\n0.2,0.2,9\n0.1,0.1,\n")))
	allNear(t, "the costs on the front", column(s.Pareto(), "3*a + b"), []float64{0.5, 0.1}, 0)
	if text := s.String(); !strings.Contains(text, "1 pending") || strings.Contains(text, "best point") {
		t.Error(s)
	}
}

func TestMistakesInKnownGoals(t *testing.T) {
	for goals, want := range map[string]string{
		"min heat":                   "nothing to measure",
		"max y, y + heat <= 3":       `"y" is no input`,
		"max y, min solvent":         "solvent[water] is 1",
		"max y, min solvent[oil]":    `no choice "oil"`,
		"max y, min heat[2]":         "heat is a number",
		"max y, min 2*3":             "a constant",
		"max y, heat + layers <= 20": "no setting in the space was found for heat + layers <= 20",
		"max y, min log(-heat)":      "no setting",
	} {
		_, err := gp.NewStudy(t.Context(), reactorSpace, gp.Goals(goals))
		wantError(t, err, want)
	}
}

func TestABatchSaysWhatIsExpected(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 1))
	s := must(gp.NewStudy(ctx, "a in [0,1], b in [0,1]", gp.Goals("max y, min a + b"), gp.Noisy(true)))
	opening := must(s.Ask(ctx, 25))
	if names := opening.Expected().Names(); !slices.Equal(names, []string{"a", "b", "a + b"}) {
		t.Errorf("with no results it expects %v", names)
	}
	var y []float64
	for _, x := range opening.X {
		y = append(y, 3*x[0]-x[1]+0.1*random.NormFloat64())
	}
	batch := must(must(s.Tell(ctx, opening, y)).Ask(ctx, 3))
	expected := batch.Expected()
	p := must(fit(t, "se[a]+noise", opening, y).Predict(ctx, batch))
	for i, x := range batch.X {
		want, lower, upper := 3*x[0]-x[1], column(expected, "y lower")[i], column(expected, "y upper")[i]
		if math.Abs(column(expected, "y")[i]-want) > 0.2 || want < lower || want > upper || upper-lower < 0.25 || upper-lower > 1.3 {
			t.Errorf("at %v, y is %.2f ± 0.1:\n%v", x, want, batch)
		}
	}
	if len(p.Mean) != 3 || strings.Count(batch.String(), " to ") != 4 {
		t.Error(p, batch)
	}
}

func TestABatchIsRoundedForALaboratory(t *testing.T) {
	ctx := t.Context()
	s := must(gp.NewStudy(ctx, "heat in [20,100], tilt in [-0.0123,0.0123], rate in log[1e-4,1], day in [2020-01-01,2021-01-01]"))
	batch := must(s.Ask(ctx, 12))
	for i, x := range must(batch.Round(ctx)).X {
		exact := batch.X[i]
		want := fmt.Sprintf("%.1f %.4f %.3g %.0f", exact[0], exact[1], exact[2], exact[3])
		for j, text := range strings.Fields(want) {
			if x[j] != must(strconv.ParseFloat(text, 64)) {
				t.Errorf("%v is rounded to %v", exact, x)
			}
		}
	}

	// The search closes in on a point that rounds to one already tried.
	s = minimize(t, func(x float64) float64 { return (x - 0.3) * (x - 0.3) }, "x in [0,1]", 5)
	for range 6 {
		next := must(must(s.Ask(ctx, 1)).Round(ctx))
		x := next.X[0][0]
		s = must(s.Tell(ctx, next, (x-0.3002)*(x-0.3002)))
	}
	if closestPoints(s.X) == 0 {
		t.Error(s)
	}
}
