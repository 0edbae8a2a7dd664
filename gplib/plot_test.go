package gplib_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/table"
)

type plotted interface {
	Plot(context.Context, ...gp.Option) (*figure.Figure, error)
}

// wantWords checks that a picture has each text or, after a "!", lacks it.
func wantWords(t *testing.T, of plotted, opts []gp.Option, texts ...string) {
	t.Helper()
	f, err := of.Plot(t.Context(), opts...)
	if err != nil {
		t.Fatalf("%v: %v", opts, err)
	}
	path := filepath.Join(t.TempDir(), "plot.svg")
	must(0, f.Save(path))
	svg := string(must(os.ReadFile(path)))
	for _, text := range texts {
		text, unwanted := strings.CutPrefix(text, "!")
		if strings.Contains(svg, text) == unwanted {
			t.Errorf("%v: whether the picture says %q is %v", opts, text, unwanted)
		}
	}
}

func with(opts ...gp.Option) []gp.Option { return opts }

// visits are five days of each subject, who has a dose, an arm, and a level and a slope of their own.
func visits(subjects int) (x *table.Table, y *table.Column) {
	random := rand.New(rand.NewPCG(3, 3))
	var day, dose, score []float64
	var id, arm []string
	for s := range subjects {
		level, slope, given := 2*random.NormFloat64(), 0.3*random.NormFloat64(), 1+3*random.Float64()
		for d := range 5 {
			day, dose = append(day, float64(d)), append(dose, given)
			id, arm = append(id, fmt.Sprint("s", s)), append(arm, []string{"drug", "placebo"}[s%2])
			score = append(score, 10+level+(given+slope)*float64(d)+float64(3*(s%2))+0.5*random.NormFloat64())
		}
	}
	x = must(table.New(table.Numbers("day", day), table.Texts("id", id), table.Numbers("dose", dose), table.Texts("arm", arm)))
	return x, table.Numbers("score", score)
}

const mixedCov = "iid[id](2)+linear[day](c=0,sf=0.3)*iid[id]+noise(0.5)"

func mixedModel(t *testing.T, subjects int) *gp.Model {
	x, y := visits(subjects)
	return fit(t, mixedCov, must(x.Select("day", "id")), y, gp.Mean("day"), gp.BestFit())
}

func TestAProfileIsThePosteriorAlongALine(t *testing.T) {
	x, y := visits(12)
	for _, method := range []string{"exact", "grouped"} {
		m := fit(t, mixedCov, x, y, gp.Mean("day*dose + day + arm"), gp.BestFit(), gp.Method(method))
		p := model.Profile{Values: []float64{1, 6}, Held: map[int]float64{2: 3, 3: 1}, Rows: list.Indices(x.Len())}
		at := must(table.New(
			table.Numbers("day", p.Values), table.Texts("id", []string{"s0", "s0"}),
			table.Numbers("dose", []float64{3, 3}), table.Texts("arm", []string{"placebo", "placebo"})))

		population := must(m.Unwrap().Profiles(t.Context(), 0.95, p))[0]
		mean := must(m.Components(t.Context(), gp.At(at))).Parts[0]
		allNear(t, "the population", slices.Concat(population.Mean, population.SD), slices.Concat(mean.Mean, mean.SD), 1e-6)

		subject := must(m.Unwrap().Profiles(t.Context(), 0.95, p.Holding(1, 0)))[0]
		predicted := must(m.Predict(t.Context(), at))
		allNear(t, "a subject", slices.Concat(subject.Mean, subject.SD), slices.Concat(predicted.LatentMean, predicted.LatentSD), 1e-6)
	}
}

func TestAnAverageIsThatOfTheJointPosterior(t *testing.T) {
	for subjects, methods := range map[int][]string{10: {"exact", "statespace", "sparse"}, 80: {"exact"}} {
		all, y := visits(subjects)
		x, n := must(all.Select("day", "dose")), all.Len()
		for _, method := range methods {
			m := fit(t, "matern32[day](3,1)+noise(2)", x, y, gp.Mean("day*dose"), gp.BestFit(), gp.Method(method))
			p := model.Profile{Values: steps(9, 0.5), Rows: list.Indices(n), Average: true}
			got := must(m.Unwrap().Profiles(t.Context(), 0.95, p))[0]
			joint := must(m.Predict(t.Context(), must(x.With(table.Numbers("day", slices.Repeat([]float64{3}, n)))), gp.Joint()))
			near(t, method+": the average", got.Mean[6], stat.Mean(joint.LatentMean, nil), 1e-6)
			near(t, method+": its sd", got.SD[6], math.Sqrt(stat.Mean(slices.Concat(joint.LatentCov...), nil)), 2e-3)
		}
	}
}

func TestSubjectsAtAnyNumber(t *testing.T) {
	wantWords(t, mixedModel(t, 4), nil, ">s3<", "band of new data")
	wantWords(t, mixedModel(t, 18), nil, ">id s17<", "dashed, the population")
	m := mixedModel(t, 200)
	wantWords(t, m, nil, "12 of the 200 levels of id", "range of a new id")
	wantWords(t, m, with(gp.Panels("id", "s7", []string{"s150"})), ">id s7<", ">id s150<", "!of the 200")
	wantWords(t, m, with(gp.Along("id")), "id, ranked", "at day = 2")
	wantWords(t, m, with(gp.Along("day")), "for a typical id", "partial residuals")
	wantWords(t, m, with(gp.Hold("id", "s7")), "at id = s7")
}

func TestNestedEffects(t *testing.T) {
	x, y := visits(40)
	m := fit(t, "iid[arm](2)+iid[arm,id](2)+noise(3)", must(x.Drop("dose")), y, gp.Mean("day"))
	wantWords(t, m, nil, ">arm drug<")
	wantWords(t, m, with(gp.Panels("id")), "12 of the 40", "!partial residuals")
	wantWords(t, m, with(gp.Along("id"), gp.Hold("arm", "drug")), "id, ranked")
	_, err := m.Plot(t.Context(), gp.Along("id"))
	wantError(t, err, `within those of "arm"`)
}

func TestARegressionIsDrawnAlongEachInput(t *testing.T) {
	all, y := visits(12)
	x := must(all.Drop("id"))
	m := fit(t, "noise", x, y, gp.Mean("day + arm + offset(log(dose))"), gp.BestFit())
	wantWords(t, m, nil, ">day<", ">arm placebo<", "other inputs typical of each", "!>dose<")
	wantWords(t, m, with(gp.Hold("dose", 1)), "at dose = 1")
	wantWords(t, fit(t, "noise", x, y, gp.Mean("day + arm + dose"), gp.BestFit()), nil, ">day<", ">placebo<", ">dose<")
	wantWords(t, m, with(gp.Along("ARM"), gp.Hold("day", 3), gp.Average()), "at day = 3; averaged over dose")
	wantWords(t, m, with(gp.Panels("arm")), ">arm drug<", ">day<")
	wantWords(t, m, with(gp.Panels("day", 0.5, 3), gp.Along("dose")), ">day 0.5<")
	for want, opts := range map[string][]gp.Option{
		`no input "dy"; the inputs are`: {gp.Along("dy")},
		`no level "pill"`:               {gp.Hold("arm", "pill")},
		`"x" is not a finite number`:    {gp.Hold("day", "x")},
		"two values":                    {gp.Hold("day", 1), gp.Hold("day", 2)},
		"both drawn along and held":     {gp.Hold("day", 1), gp.Along("day")},
		"both held and given panels":    {gp.Hold("arm", "drug"), gp.Panels("arm")},
		"no input is left":              {gp.Hold("arm", "drug"), gp.Hold("day", 1)},
		"holds levels":                  {gp.Along("arm"), gp.Range(0, 1)},
		"dose=-1":                       {gp.Along("dose"), gp.Range(-1, 1)},
		"finds no cycle":                {gp.Phase()},
		"needs a date column":           {gp.Phase("7d")},
		"give a number above 0":         {gp.Phase(-1)},
		"does not go with":              {gp.Phase(2), gp.Average()},
	} {
		_, err := m.Plot(t.Context(), opts...)
		wantError(t, err, want)
	}
}

func TestLogarithmsGetLogAxes(t *testing.T) {
	dose := each(steps(12, 1), func(k float64) float64 { return 0.01 * math.Pow(3, k) })
	y := each(noisy(dose, 0.1, math.Log), math.Exp)
	wantWords(t, fit(t, "noise", dose, y, gp.Mean("log(x)"), gp.Transform("log"), gp.BestFit()), nil, ">0.1<", "!>1500<")
	// The margin would reach where the root has no value.
	wantWords(t, fit(t, "se[sqrt(x)]+noise", steps(12, 1), steps(12, 1), gp.BestFit()), nil, "band of new data")
}

func TestNoResultIsDrawnAgainstItsRow(t *testing.T) {
	ctx := t.Context()
	x, y := visits(12)
	m := fit(t, mixedCov, x, y, gp.Mean("day + dose + arm"), gp.BestFit())
	one := x.Head(5)
	firstDay := must(x.Filter(func(r table.Row) bool { return r.Float("day") == 0 }))
	wantWords(t, must(m.Predict(ctx, one)), nil, ">day<", ">data<", "!>row<")
	wantWords(t, must(m.Predict(ctx, x)), nil, ">day<", "a line for each id")
	wantWords(t, must(m.Predict(ctx, firstDay)), nil, ">dose<")
	wantWords(t, must(m.Predict(ctx, firstDay)), with(gp.Along("arm")), ">placebo<")
	wantWords(t, must(m.Predict(ctx, x.Head(1))), nil, ">day<")
	wantWords(t, must(m.Sample(ctx, one, 3)), nil, ">day<")
	wantWords(t, must(m.Components(ctx)), nil, ">id<", ">day<")
	wantWords(t, must(m.Derivative(ctx, gp.Along("dose"))), nil, ">dose<")
}

// orbit has two planets, a drift and two instruments, at uneven times.
func orbit() (x *table.Table, y []float64) {
	random := rand.New(rand.NewPCG(5, 5))
	times := list.Make(90, func(int) float64 { return 2450000 + 60*random.Float64() })
	scopes := list.Make(90, func(i int) string { return []string{"north", "south"}[i%2] })
	y = list.Make(90, func(i int) float64 {
		since := times[i] - 2450000
		return float64(500*(i%2)) + 0.1*since - 4*math.Sin(2*math.Pi*since/1.7) - 3*math.Sin(2*math.Pi*since/9.3) + 0.3*random.NormFloat64()
	})
	return must(table.New(table.Numbers("t", times), table.Texts("scope", scopes))), y
}

func TestAFoldKeepsOneCycleHoweverItIsWritten(t *testing.T) {
	x, y := orbit()
	const other = "cosine[t](p=9.3,sf=3)+noise(0.3)"
	for mean, cov := range map[string]string{
		"scope + t": "cosine[t](p=1.7,sf=3)+" + other,
		"scope + t + sin(2*pi*t/1.7) + cos(2*pi*t/1.7)":                                           other,
		"scope + t + K*kepler(t, P, tc, 0, 0) where K~4, P~1.7, tc~2450000":                       other,
		"scope + t + a*sin(w*(t-2450000)) - b*sin(2*pi*(t-2450000)/9.3) where a~-4, w~3.696, b~3": "noise(0.3)",
	} {
		m := fit(t, cov, x, y, gp.Mean(mean), gp.BestFit())
		cycles := m.Unwrap().Cycles()
		k := slices.IndexFunc(cycles, func(c model.Cycle) bool { return math.Abs(c.Period-1.7) < 0.01 })
		if k < 0 {
			t.Fatalf("%s has the cycles %v", mean, cycles)
		}
		cycles[k].Origin = 2450000
		fold := must(m.Unwrap().Fold(t.Context(), cycles[k], list.Indices(x.Len()), 0.95))
		allNear(t, mean, fold.Mean, each(fold.Phases, func(phase float64) float64 { return -4 * math.Sin(2*math.Pi*phase) }), 0.25)
		for i, time := range must(x.Columns()[0].Floats()) {
			near(t, mean+": a point", y[i]-fold.Fitted[i]+fold.Signal[i]+4*math.Sin(2*math.Pi*(time-2450000)/1.7), 0, 1.2)
		}
		wantWords(t, m, with(gp.Phase()), "period 9.3", ">residual<", ">south<")
		wantWords(t, m, with(gp.Phase(1.69, 2450001)), "phase, from t 2450001", "!period 9.3", "!no term")
		wantWords(t, m, with(gp.Phase(5)), "period 5, which no term has")
	}
}

func TestAFoldsBandIsThatOfTheCycleLessItsAverage(t *testing.T) {
	x := steps(30, 0.37)
	y := noisy(x, 0.3, func(v float64) float64 { return math.Exp(math.Sin(math.Pi * v)) })
	for cov, mean := range map[string]string{"periodic(p=2,l=1,sf=1)+noise(0.3)": "constant", "noise(0.3)": "sin(pi*x) + cos(2*pi*x/2)"} {
		m := fit(t, cov, x, y, gp.Mean(mean), gp.BestFit())
		fold := must(m.Unwrap().Fold(t.Context(), model.Cycle{Period: 2, Param: -1}, list.Indices(30), 0.95))
		k := must(m.Predict(t.Context(), steps(40, 0.05), gp.Joint())).LatentCov
		want := math.Sqrt(k[8][8] - 2*stat.Mean(k[8], nil) + stat.Mean(slices.Concat(k...), nil))
		near(t, cov+": the sd", fold.SD[40], want, 1e-5)
	}
}

func TestASeasonIsFoldedByTheCalendar(t *testing.T) {
	dates := make([]string, 60)
	for i := range dates {
		dates[i] = fmt.Sprintf("%d-%02d-15", 2010+i/12, 1+i%12)
	}
	x := table.Times("date", list.Map(dates, func(date string) time.Time { return must(table.ParseTime(date)) }))
	y := noisy(steps(60, 1), 0.1, func(month float64) float64 { return (1 + month/30) * math.Sin(math.Pi*month/6) })
	wantWords(t, fit(t, "periodic(p=1y,l=2,sf=2)+noise(0.3)", x, y), with(gp.Phase()), ">Jul<", "95% interval")
	wantWords(t, fit(t, "se(l=5y)*periodic(p=1y,l=2)+noise(0.1)", x, y, gp.BestFit()), with(gp.Phase("1y")), ">Jul<", "from 2014-01-01")
}
