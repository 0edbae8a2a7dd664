package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/progress"
)

func ExampleSearch() {
	months := steps(60, 1)
	sales := noisy(months, 0.3, func(t float64) float64 { return 0.2*t + 2*math.Sin(2*math.Pi*t/12) })
	r := must(gp.Search(context.Background(), table.Numbers("month", months), sales, gp.Bases("se", "linear", "periodic")))
	fmt.Println(r.Rows[0].Form)
	fmt.Println(r.Rows[0].Components[0], "and", r.Rows[0].Components[1])
	// Output:
	// linear+periodic+noise
	// a straight line in month and a cycle of 12.0 months
}

// searched runs a search, and checks what must hold of every ranking.
func searched(ctx context.Context, t *testing.T, x, y any, opts ...gp.Option) *gp.Ranking {
	t.Helper()
	r, err := gp.Search(ctx, x, y, opts...)
	if err != nil {
		t.Fatal(err)
	}
	if best := r.Best(); best.Cov() != r.Rows[0].Cov || best.LogEvidence() != r.Rows[0].LogEvidence {
		t.Errorf("the best model is %s, but the first row %s", best.Cov(), r.Rows[0].Cov)
	}
	near(t, "BIC", r.Rows[0].BIC, must(gp.Compare(r.Best())).BIC[0], 1e-12)
	same := slices.DeleteFunc(slices.Clone(opts), func(o gp.Option) bool { return o.String() != "gp.Mean" && o.String() != "gp.Errors" })
	for k, row := range r.Rows {
		if k > 0 && row.BIC < r.Rows[k-1].BIC || slices.ContainsFunc(r.Rows[:k], func(c gp.Candidate) bool { return c.Form == row.Form }) {
			t.Errorf("row %d is out of order, or a repeat:\n%s", k+1, r)
		}
		if k < 3 {
			near(t, "the evidence of the pasted "+row.Cov, fit(t, row.Cov, x, y, same...).LogEvidence(), row.LogEvidence, 1e-10)
		}
	}
	return r
}

func weeklyRise(n int) (x, y []float64) {
	x = steps(n, 1)
	return x, noisy(x, 0.3, func(t float64) float64 { return 0.1*t + 2*math.Sin(2*math.Pi*t/7) })
}

func TestSearchMatchesTheHandPickedModelOfAirline(t *testing.T) {
	x, y := dataset("airline", []string{"year"}, "passengers")
	r := searched(t.Context(), t, x, y, gp.Bases("se", "periodic"), gp.Budget(10))
	if best := r.Rows[0]; best.LogEvidence < -568.089-2 || !strings.Contains(best.Description(), "a cycle of 1.00 years") {
		t.Errorf("it found\n%s", r)
	}
	if r.Tried != 10 || r.Ended != gp.OutOfCandidates {
		t.Errorf("it ended %s after %d", r.Ended, r.Tried)
	}
	wantMessage(t, r.Warnings(), "used up its 10 candidates")
}

func TestSearchIsTheSameOnAnyThreadsAndInAnyUnits(t *testing.T) {
	x, y := weeklyRise(50)
	few := gp.Bases("linear", "periodic", "changepoint")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := searched(t.Context(), t, x, y, few)
	runtime.GOMAXPROCS(3)
	if three := must(gp.Search(t.Context(), x, y, few)); fmt.Sprintf("%#v", three.Rows) != fmt.Sprintf("%#v", one.Rows) {
		t.Errorf("one thread gave\n%s\nand three\n%s", one, three)
	}
	near(t, "the backtest", one.Rows[0].BacktestRMSE, must(one.Best().Backtest(t.Context())).RMSE, 0.01)
	for _, unit := range []float64{1e-30, 1e30} {
		scaled := searched(t.Context(), t, each(x, func(v float64) float64 { return (v + 1e4) * unit }), each(y, func(v float64) float64 { return v / unit }), few)
		if scaled.Rows[0].Form != "linear+periodic+noise" || one.Rows[0].Form != scaled.Rows[0].Form {
			t.Errorf("in units of %g it found %s, and else %s", unit, scaled.Rows[0].Form, one.Rows[0].Form)
		}
		near(t, "the evidence", scaled.Rows[0].LogEvidence-50*math.Log(unit), one.Rows[0].LogEvidence, 1e-3)
	}
}

func TestSearchReportsNoCycleInNoise(t *testing.T) {
	for seed := range 9 {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		x := each(steps(15+5*seed, 1), func(v float64) float64 { return v + float64(seed%3)*3*random.Float64() })
		r := searched(t.Context(), t, x, each(x, func(float64) float64 { return random.NormFloat64() }), gp.Bases("se", "periodic"))
		if slices.ContainsFunc(r.Rows, func(c gp.Candidate) bool { return strings.Contains(c.String(), "cycle") }) {
			t.Errorf("seed %d:\n%s", seed, r)
		}
	}
}

func TestSearchIsNotFooledByPosingTerms(t *testing.T) {
	x := steps(80, 1)
	r := searched(t.Context(), t, x, noisy(x, 0.1, func(t float64) float64 { return math.Sin(t) + math.Sin(t/2.7) }), gp.Bases("se", "periodic"))
	if r.Rows[0].Form != "periodic+periodic+noise" {
		t.Errorf("two cycles gave\n%s", r)
	}
}

func TestSearchFindsAStepOnDatesWithMissingRows(t *testing.T) {
	y := noisy(steps(60, 1), 0.2, func(day float64) float64 { return math.Sin(2*math.Pi*day/7) + math.Copysign(2, day-24.5) })
	y[3] = math.NaN()
	var dates []time.Time
	for day := range y {
		dates = append(dates, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC))
	}
	r := searched(t.Context(), t, dates, y, gp.Bases("const", "periodic", "changepoint"))
	wantMessage(t, r.Rows[0].Components, "a cycle of 7.0", " days", "a step at 2024-01-25")
	wantMessage(t, r.Warnings(), "1 row dropped")
}

func TestSearchChoosesAmongColumns(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	column := func() []float64 { return each(steps(70, 1), func(float64) float64 { return 6 * random.Float64() }) }
	a, b, site, y := column(), column(), make([]string, 70), make([]float64, 70)
	for i := range y {
		site[i], y[i] = []string{"north", "south"}[i%2], math.Sin(a[i])+0.5*b[i]+float64(2*(i%2))+0.1*random.NormFloat64()
	}
	x := []*table.Column{table.Numbers("idle", column()), table.Numbers("<a> b", a), table.Numbers("b", b), table.Texts("site", site), table.Numbers("flat", make([]float64, 70))}
	r := searched(t.Context(), t, x, y, gp.Bases("se", "linear", "group"), gp.Budget(70))
	if form := r.Rows[0].Form; form != `linear[b]+se["<a> b"]+group[site]+noise` || !math.IsNaN(r.Rows[0].BacktestRMSE) {
		t.Errorf("it found\n%s", r)
	}
	wantMessage(t, r.Warnings(), `"flat" is the same in every row`)
	if strings.Contains(r.HTML(), "<a>") {
		t.Error("a column's name became markup")
	}
}

func TestSearchTakesAMeanAndErrors(t *testing.T) {
	x, y := weeklyRise(40)
	r := searched(t.Context(), t, x, y, gp.Mean("linear"), gp.Errors(0.2), gp.Bases("linear", "periodic"))
	if r.Rows[0].Form != "periodic+noise" || r.Table().Len() != len(r.Rows) {
		t.Errorf("it found\n%s", r)
	}
	must(must(r.Plot(t.Context())).PNG())
}

func TestSearchRanksLargeDataOnAllItsRows(t *testing.T) {
	x := steps(1001, 1)
	r := searched(t.Context(), t, x, noisy(x, 1, func(t float64) float64 { return t / 100 }), gp.Bases("linear"), gp.Budget(2))
	if r.Rows[0].Form != "linear+noise" || r.Best().Len() != len(x) {
		t.Errorf("it found\n%s", r)
	}
	wantMessage(t, r.Warnings(), "on 800 of the 1,001 rows")
}

func TestAnInterruptedSearchKeepsTheBestSoFar(t *testing.T) {
	x, y := weeklyRise(50)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r := searched(progress.With(ctx, func(u progress.Update) {
		if lines := strings.Split(u.Detail, "\n"); len(lines) > 2 && strings.HasSuffix(lines[1], "periodic+noise") {
			interrupt()
		}
	}), t, x, y)
	if r.Ended != gp.Interrupted || !strings.HasSuffix(r.Rows[0].Form, "periodic+noise") {
		t.Errorf("it ended %s with\n%s", r.Ended, r)
	}
	wantMessage(t, r.Warnings(), "interrupted")
	if _, err := gp.Search(ctx, x, y); !errors.Is(err, context.Canceled) {
		t.Errorf("a search that never began gave %v", err)
	}
	if r := searched(t.Context(), t, x, y, gp.TimeLimit(time.Millisecond)); r.Ended != gp.OutOfTime {
		t.Errorf("it ended %s", r.Ended)
	}
}

func TestSearchOnOddData(t *testing.T) {
	wantMessage(t, searched(t.Context(), t, toyX, toyY).Warnings(), "6 rows can show only")
	wantMessage(t, searched(t.Context(), t, toyX, slices.Repeat([]float64{7}, 6)).Warnings(), "no structure")
	wantMessage(t, searched(t.Context(), t, make([]float64, 6), toyY).Warnings(), "the same in every row")
	exact := searched(t.Context(), t, steps(30, 1), steps(30, 2), gp.Budget(30))
	if wantMessage(t, exact.Notes(), "the least that a search allows"); exact.Rows[0].Form != "linear+noise" {
		t.Errorf("a straight line gave\n%s", exact)
	}
	for want, call := range map[string]struct {
		x, y any
		opt  gp.Option
	}{
		"a search needs 5":              {x: toyX[:4], y: toyY[:4]},
		"up to 100,000 rows":            {x: steps(100_001, 1), y: steps(100_001, 1)},
		"up to 30 columns":              {x: slices.Repeat([][]float64{steps(31, 1)}, 6), y: toyY},
		`no base term "sine"`:           {toyX, toyY, gp.Bases("se", "sine")},
		"a term other than noise":       {toyX, toyY, gp.Bases()},
		"at least 1":                    {toyX, toyY, gp.Budget(0)},
		"as in 30*time.Second":          {toyX, toyY, gp.TimeLimit(30)},
		"gp.Likelihood is not an optio": {toyX, toyY, gp.Likelihood("poisson")},
	} {
		_, err := gp.Search(t.Context(), call.x, call.y, call.opt)
		wantError(t, err, want)
	}
}

func TestSearchPlacesAStepWithinASecond(t *testing.T) {
	x := make([]time.Time, 60)
	for i := range x {
		x[i] = time.Date(2020, 1, 1, 0, 0, 0, i*1e7, time.UTC)
	}
	y := noisy(steps(60, 1), 0.1, func(i float64) float64 { return math.Floor(i / 40) })
	r := must(gp.Search(t.Context(), x, y, gp.Bases("const", "changepoint")))
	wantMessage(t, []string{r.String()}, "at=2020-01-01T00:00:00.39", "a step at 2020-01-01 00:00:00.39")
}

func TestSearchSaysWhenNoBaseApplies(t *testing.T) {
	wantMessage(t, must(gp.Search(t.Context(), toyX, toyY, gp.Bases("group"))).Warnings(), "make no form")
}
