package gplib_test

import (
	"bytes"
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
	"time"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/table"
)

func monthStarts(n int) []time.Time {
	return list.Make(n, func(i int) time.Time { return time.Date(2015, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC) })
}

func everySoLong(n int, step time.Duration) []time.Time {
	monday := time.Date(2021, 1, 4, 0, 0, 0, 0, time.UTC)
	return list.Make(n, func(i int) time.Time { return monday.Add(time.Duration(i) * step) })
}

// growingSales has a December peak that grows with it.
func growingSales(i float64) float64 {
	peak := math.Floor(math.Mod(i, 12) / 11)
	return 100 * math.Exp(i/80+0.15*math.Sin(2*math.Pi*i/12)+0.3*peak)
}

func monthlySales(n int) []float64 {
	return each(noisy(steps(n, 1), 0.02, func(i float64) float64 { return math.Log(growingSales(i)) }), math.Exp)
}

func forecastOf(t *testing.T, x, y any, opts ...gp.Option) *gp.ForecastResult {
	t.Helper()
	f, err := gp.Forecast(t.Context(), x, y, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func ratios(got, want []float64) []float64 { return floats.DivTo(make([]float64, len(got)), got, want) }

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func TestAForecastFollowsTrendAndSeason(t *testing.T) {
	ctx := t.Context()
	f := forecastOf(t, monthStarts(72), monthlySales(72), gp.Horizon("18mo"))
	if !slices.Equal(f.Times, monthStarts(90)[72:]) || f.Models[0].Transform != "log" || len(f.Warnings()) > 0 {
		t.Fatal(f)
	}
	allNear(t, "median over truth", ratios(f.Median, each(steps(90, 1)[72:], growingSales)), ones(18), 0.06)
	allNear(t, "quantile", ratios(must(f.Quantile(ctx, 0.975)), f.Upper), ones(18), 1e-6)
	near(t, "chance", must(f.Above(ctx, f.Lower[3]))[3], 0.975, 1e-4)

	total := must(f.Total(ctx))
	near(t, "total", total.Mean, floats.Sum(f.Mean), 1e-9)
	if total.SD < floats.Norm(f.SD, 2) || total.SD > floats.Sum(f.SD) || total.Lower > total.Mean || total.Upper < total.Mean {
		t.Errorf("the errors are correlated, but not wholly:\n%v", total)
	}
	parts := must(f.Components(ctx))
	season := parts.Parts[1]
	if season.Name != "season of 1 year" || season.X[floats.MaxIdx(season.Median)] != 12 || len(season.X) != 12 {
		t.Errorf("the season does not peak in December:\n%v", parts)
	}
	near(t, "trend", parts.Parts[0].Median[40]/(100*math.Exp(40.0/80+0.3/12)), 1, 0.03)

	b := must(f.Backtest(ctx, gp.Horizon(6)))
	if len(b.Cuts) != 10 || len(b.Leads) != 6 || b.N != 60 || b.MAE > b.NaiveMAE/3 || b.Coverage < 0.85 {
		t.Error(b)
	}
	for _, picture := range []any{must(f.Plot(ctx)).Save, must(parts.Plot(ctx)).Save, must(b.Plot(ctx)).Save} {
		must(0, picture.(func(string) error)(filepath.Join(t.TempDir(), "picture.svg")))
	}
}

func TestABacktestSeesOnlyThePast(t *testing.T) {
	dates, y := monthStarts(50), monthlySales(50)
	b := must(forecastOf(t, dates, y, gp.Horizon(2)).Backtest(t.Context(), gp.Cuts(dates[40])))
	past := forecastOf(t, dates[:40], y[:40], gp.Horizon(2))
	allNear(t, "errors", []float64{b.Leads[1].MAE, b.Leads[1].NaiveMAE}, []float64{math.Abs(past.Median[1] - y[41]), math.Abs(y[29] - y[41])}, 1e-9)
}

func TestRowsThatWereHeldOutAreScoredAndDrawn(t *testing.T) {
	ctx, y := t.Context(), monthlySales(43)
	y[41] = math.NaN()
	all := must(table.New(table.Times("month", monthStarts(43)), table.Numbers("sales", y)))
	train, test := all.Head(40), all.Tail(3)
	f := forecastOf(t, must(train.Col("month")), must(train.Col("sales")), gp.At(test))
	mae := (math.Abs(f.Median[0]-y[40]) + math.Abs(f.Median[2]-y[42])) / 2
	naive := (math.Abs(y[28]-y[40]) + math.Abs(y[30]-y[42])) / 2
	later := must(f.Forecast(ctx, gp.Horizon(1)))
	for _, s := range []*gp.ForecastScore{f.HeldOut, must(later.Score(ctx, test, y[40:]))} {
		allNear(t, "the score", []float64{float64(s.N), s.MAE, s.NaiveMAE}, []float64{2, mae, naive}, 1e-9)
		near(t, "the last observation", must(must(s.Table().Col("observed")).Floats())[2], y[42], 0)
		wantWords(t, s, nil, "held out")
	}
	wantWords(t, later, nil, "!held out")
	if text := f.String(); !strings.HasPrefix(text, "sales: 40 rows") || !strings.Contains(text, "on 2 rows held out") || !strings.Contains(text, f.Cov()) {
		t.Errorf("the answer does not come first, with the model after it:\n%s", text)
	}
	_, err := f.Score(ctx, test, y[:2])
	wantError(t, err, "3 rows but y has 2")
	_, err = f.Score(ctx, monthStarts(42)[41:], y[41:42])
	wantError(t, err, "nothing to score")
}

func TestABacktestNeedsNoFutureRegressors(t *testing.T) {
	ctx, price := t.Context(), noisy(steps(30, 1), 1, func(float64) float64 { return 5 })
	x := must(table.New(table.Numbers("day", steps(30, 1)), table.Numbers("price", price)))
	y := each(price, func(p float64) float64 { return -3*p + math.Sin(1000*p)/10 })
	if _, err := gp.Forecast(ctx, x, y); !errors.Is(err, gp.ErrNoFuture) {
		t.Errorf("the forecast's error is %v", err)
	}
	got := must(gp.BacktestForecast(ctx, x, y, gp.Horizon(1), gp.Cuts(25)))
	want := must(forecastOf(t, x, y, gp.At([]float64{30, 5})).Backtest(ctx, gp.Cuts(25)))
	if got.LeadScore != want.LeadScore || got.MAE > 0.5 {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func TestADriftingWeekIsDrawnOnAverageAndAsItEnds(t *testing.T) {
	const n = 420
	y := noisy(steps(n, 1), 1, func(day float64) float64 { return (1 + 3*day/n) * math.Cos(2*math.Pi*day/7) })
	parts := must(forecastOf(t, everySoLong(n, 24*time.Hour), y, gp.Seasons("1w")).Components(t.Context()))
	week := parts.Parts[1]
	allNear(t, "Monday", []float64{week.Median[0], week.Latest[0]}, []float64{2.5, 4}, 0.2)
	wantWords(t, parts, nil, "Mon", "Sun", "at the last row")
}

func TestTheForecastsModelIsOneThatAUserCouldWrite(t *testing.T) {
	ctx := t.Context()
	const n, ahead = 120, 5
	random := rand.New(rand.NewPCG(1, 1))
	price := list.Make(n+ahead, func(int) float64 { return random.Float64() })
	kind := list.Make(n+ahead, func(i int) string { return []string{"plain", "plain", "plain", "offer"}[i%11%4] })
	y := list.Make(n, func(i int) float64 {
		offer := map[string]float64{"offer": 0.2}[kind[i]]
		return math.Exp(3 + float64(i%7)/20 - price[i]/2 + offer + float64(i/80) + random.NormFloat64()/50)
	})
	y[30] *= 3
	all := must(table.New(table.Numbers("unit price", price), table.Times("day", everySoLong(n+ahead, 24*time.Hour)), table.Texts("kind", kind)))
	f := forecastOf(t, all.Head(n), y, gp.At(all.Tail(ahead)), gp.Transform("log"))
	wantMessage(t, f.Warnings(), "1 outlier", "2021-02-03")
	wantMessage(t, f.Notes(), "shifts at 2021-03-25")

	m := must(f.Model(ctx))
	p := must(m.Predict(ctx, all.Tail(ahead)))
	allNear(t, "the general engine", slices.Concat(p.Mean, p.SD, p.Lower, p.Median), slices.Concat(f.Mean, f.SD, f.Lower, f.Median), 1e-4)

	y[30] = math.NaN()
	own := f.Models[0]
	again := must(fit(t, own.Cov, all.Head(n), y, gp.Mean(own.Mean), gp.Transform(own.Transform), gp.BestFit()).Predict(ctx, all.Tail(ahead)))
	allNear(t, "the string, fitted", ratios(again.Median, f.Median), ones(ahead), 0.01)

	awaiting := forecastOf(t, all, slices.Concat(y, slices.Repeat([]float64{math.NaN()}, ahead)), gp.Transform("log"))
	allNear(t, "rows without a y", ratios(awaiting.Median, f.Median), ones(ahead), 0.01)
	_, err := gp.Forecast(ctx, all.Head(n), y)
	wantError(t, err, "future values", "unit price", "gp.At")
}

func TestABentEffectGetsItsSquare(t *testing.T) {
	temperature := noisy(steps(60, 1), 6, func(float64) float64 { return 15 })
	demand := each(temperature, func(v float64) float64 { return (v-18)*(v-18)/10 - 40 + math.Sin(1000*v) })
	x := must(table.New(table.Numbers("day", steps(60, 1)), table.Numbers("temp", temperature), table.Numbers("strike", make([]float64, 60))))
	f := forecastOf(t, x, demand, gp.At([]float64{61, 28, 0}))
	if f.Models[0].Mean != "temp + temp^2" || math.Abs(f.Mean[0]+30) > 3 || !says(f.Warnings(), `ignored: "strike"`) {
		t.Error(f)
	}
	wantMessage(t, f.Notes(), `its square too: "temp"`)
}

func TestForecastsDoNotDependOnUnitsOrderOrThreads(t *testing.T) {
	dates, y := monthStarts(40), monthlySales(40)
	f := forecastOf(t, dates, y)
	tiny := forecastOf(t, dates, each(y, func(v float64) float64 { return v * 1e-20 }))
	allNear(t, "other units", ratios(each(tiny.Median, func(v float64) float64 { return v * 1e20 }), f.Median), ones(20), 0.01)
	counted := forecastOf(t, nil, y)
	allNear(t, "no dates", ratios(counted.Median, f.Median), ones(20), 0.02)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	slices.Reverse(dates)
	slices.Reverse(y)
	allNear(t, "reversed, on one thread", forecastOf(t, dates, y).Upper, f.Upper, 0)
}

func TestHoursHaveADayAndAWeek(t *testing.T) {
	const n, week = 3 * 168, 168
	load := func(hour float64) float64 {
		working := 1 - math.Floor(math.Mod(hour, week)/120)
		return -5 + (2+3*working)*math.Exp(-math.Pow(math.Mod(hour, 24)/4-3, 2))
	}
	f := forecastOf(t, everySoLong(n, time.Hour), noisy(steps(n, 1), 0.1, load), gp.Horizon("1w"))
	allNear(t, "median", f.Median, each(steps(n+week, 1)[n:], load), 0.25)
	parts := must(f.Components(t.Context())).Parts
	if day := parts[1]; day.Along != "hour of the day" || day.X[floats.MaxIdx(day.Median)] != 12 || parts[2].Name != "season of 1 week" {
		t.Errorf("the parts are %v and %v", day, parts[2].Name)
	}
}

func TestAwkwardSeries(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	series := func(n int, at func(i float64) float64) []float64 { return each(steps(n, 1), at) }
	for name, test := range map[string]struct {
		y     []float64
		holds func(f *gp.ForecastResult, last int) bool
		says  string
	}{
		"constant": {y: series(30, func(float64) float64 { return 7 }), says: "never changes",
			holds: func(f *gp.ForecastResult, i int) bool { return f.Lower[i] == 7 && f.Upper[i] == 7 }},
		"zeros": {y: make([]float64, 300), says: "never changes",
			holds: func(f *gp.ForecastResult, i int) bool { return f.Mean[i] == 0 }},
		"three points": {y: []float64{10, 12, 14}, says: "3 rows",
			holds: func(f *gp.ForecastResult, i int) bool {
				return f.Lower[0] < 15.5 && f.Median[0] > 14 && f.Upper[0] > 16.5
			}},
		"a line": {y: series(200, func(i float64) float64 { return 3*i - 50 }),
			holds: func(f *gp.ForecastResult, i int) bool { return math.Abs(f.Median[i]-(3*float64(200+i)-50)) < 0.1 }},
		"falling to nothing": {y: series(20, func(i float64) float64 { return 20.5 - i + random.Float64()/5 }),
			holds: func(f *gp.ForecastResult, i int) bool { return f.Lower[i] > 0 && f.Median[i] < 1 }},
		"intermittent": {y: series(80, func(float64) float64 { return math.Floor(1.25*random.Float64()) * float64(1+random.IntN(4)) }),
			holds: func(f *gp.ForecastResult, i int) bool {
				return f.Median[i] == 0 && f.Mean[i] > 0.2 && f.Mean[i] < 1 && f.Upper[i] >= 3 && f.Upper[i] == math.Trunc(f.Upper[i])
			}},
		"rain": {y: series(80, func(float64) float64 { return max(0, 9*random.NormFloat64()) }),
			holds: func(f *gp.ForecastResult, i int) bool { return f.Lower[i] == 0 && f.Upper[i] > 10 && f.Upper[i] < 35 }},
		"a slip of the pen": {y: series(60, func(i float64) float64 { return 50 + random.NormFloat64() + 5000*math.Floor(1/(1+math.Abs(i-5))) }), says: "1 outlier",
			holds: func(f *gp.ForecastResult, i int) bool { return f.Lower[i] > 45 && f.Upper[i] < 55 }},
		"three wild points": {y: []float64{1, 5, 2},
			holds: func(f *gp.ForecastResult, i int) bool { return f.Mean[0] < f.Upper[0] && f.Upper[0] < 100 }},
		"over many decades": {y: series(12, func(i float64) float64 { return math.Exp(5 * math.Sin(i*i)) }), says: "use the median",
			holds: func(f *gp.ForecastResult, i int) bool { return f.Mean[0] < 1e9 }},
		"exponential": {y: series(40, func(i float64) float64 { return math.Round(100*math.Pow(1.3, i)) / 100 }),
			holds: func(f *gp.ForecastResult, i int) bool {
				return math.Abs(f.Median[i]/math.Pow(1.3, float64(40+i))-1) < 0.01
			}},
		"one step": {y: series(36, func(i float64) float64 { return 7 + 2*math.Floor(i/20) }),
			holds: func(f *gp.ForecastResult, i int) bool { return math.Abs(f.Median[i]-9) < 0.3 && f.SD[i] > 0.3 }},
		"a large offset": {y: series(60, func(float64) float64 { return 1e12 + random.NormFloat64() }),
			holds: func(f *gp.ForecastResult, i int) bool { return math.Abs(f.Upper[i]-1e12-2.5) < 1.5 }},
	} {
		t.Run(name, func(t *testing.T) {
			f := forecastOf(t, monthStarts(len(test.y)), test.y, gp.Horizon(6))
			total := must(f.Total(t.Context()))
			if !test.holds(f, 5) || test.says != "" && !says(f.Warnings(), test.says) || !(total.Lower <= total.Median && total.Median <= total.Upper) {
				t.Errorf("%v\n%v", f, total)
			}
			must(must(must(f.Components(t.Context())).Plot(t.Context())).PNG())
			must(f.Model(t.Context()))
		})
	}
}

func TestForecastBandsCoverRandomWalks(t *testing.T) {
	const series, n, ahead = 150, 40, 4
	random, inside := rand.New(rand.NewPCG(3, 3)), 0.0
	for range series {
		level := -100.0
		y := list.Make(n+ahead, func(int) float64 {
			level += random.NormFloat64()
			return level + random.NormFloat64()
		})
		f := forecastOf(t, everySoLong(n, 7*24*time.Hour), y[:n], gp.Horizon(ahead), gp.Level(0.8))
		inside += float64(len(list.Where(ahead, func(i int) bool { return f.Lower[i] < y[n+i] && y[n+i] < f.Upper[i] })))
	}
	near(t, "coverage", inside/series/ahead, 0.8, 0.06)
}

func TestTheBandFollowsNoiseThatHasGrown(t *testing.T) {
	y := noisy(steps(400, 1), 1, func(float64) float64 { return 0 })
	floats.Scale(3, y[300:])
	f := forecastOf(t, nil, y)
	wantMessage(t, f.Notes(), "changed in size")
	near(t, "sd", f.SD[0], 3, 0.5)
}

func TestForecastMistakes(t *testing.T) {
	ctx, dates, y := t.Context(), monthStarts(24), monthlySales(24)
	for want, opts := range map[string][]gp.Option{
		"is no length":             {gp.Horizon("6 moons")},
		"ends before the next row": {gp.Horizon("1d")},
		"the limit is 50,000":      {gp.Horizon(1e9)},
		"whole number":             {gp.Horizon(2.5)},
		"leave one out":            {gp.Horizon(3), gp.At("2030-01-01")},
		"not after the last row":   {gp.At("2016-01-01")},
		"under two steps":          {gp.Seasons("1w")},
		"fits no parameter":        {gp.Transform("boxcox")},
		"logit":                    {gp.Transform("logit")},
		"carry the level":          {gp.Mean("zero")},
		"not an option":            {gp.Bayes()},
	} {
		_, err := gp.Forecast(ctx, dates, y, opts...)
		wantError(t, err, want)
	}
	_, err := gp.Forecast(ctx, nil, y, gp.Horizon("6w"))
	wantError(t, err, "needs dates")
	_, err = gp.Forecast(ctx, dates[:2], y[:2])
	wantError(t, err, "only 2 times")
	_, err = gp.Forecast(ctx, []string{"a", "b", "c"}, y[:3])
	wantError(t, err, "dates or numbers")
	stopped, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := gp.Forecast(stopped, dates, y); !errors.Is(err, context.Canceled) {
		t.Errorf("a forecast that was stopped gave %v", err)
	}
}

func TestAForecastIsSavedAndUpdated(t *testing.T) {
	ctx, dates, y := t.Context(), monthStarts(40), monthlySales(40)
	path := filepath.Join(t.TempDir(), "f.gpnb")
	f := forecastOf(t, dates[:36], y[:36], gp.Horizon(5), gp.Level(0.8), gp.Seasons(12), gp.Seed(4))
	must(0, f.Save(path))
	loaded := must(gp.LoadForecast(path))
	if loaded.String() != f.String() {
		t.Errorf("saved:\n%v\nloaded:\n%v", f, loaded)
	}
	allNear(t, "further ahead", must(loaded.Forecast(ctx, gp.Horizon(9))).Upper[:5], f.Upper, 0)
	whole := forecastOf(t, dates, y, gp.Horizon(5), gp.Level(0.8), gp.Seasons(12), gp.Seed(4))
	allNear(t, "updated", must(loaded.Add(ctx, dates[34:], y[34:])).Upper, whole.Upper, 0)
	_, err := gp.Load(path)
	wantError(t, err, "gp.LoadForecast")

	content := must(store.Unseal(must(os.ReadFile(path))))
	for old, changed := range map[string]string{
		`"harmonics":6`: `"harmonics":-1`, `"mode":[`: `"mode":[1,`, `"y":[`: `"y":[1,`, `"models"`: `"outliers":[99],"models"`, `"level":0.8`: `"level":8`,
	} {
		must(0, store.Save(path, rawJSON(bytes.Replace(content.JSON, []byte(old), []byte(changed), 1))))
		_, err := gp.LoadForecast(path)
		wantError(t, err, "damaged")
	}
}

type rawJSON []byte

func (r rawJSON) MarshalJSON() ([]byte, error) { return r, nil }

func TestForecastByOutlivesABadSeries(t *testing.T) {
	ctx := t.Context()
	y := monthlySales(30)
	dates := slices.Concat(monthStarts(30), monthStarts(28), monthStarts(2), monthStarts(3))
	values := slices.Concat(y, y[:28], y[:2], []float64{1, math.Inf(1), 2})
	shops := table.Texts("shop", strings.Split(strings.Repeat("a", 30)+strings.Repeat("b", 28)+"ccddd", ""))
	all := must(gp.ForecastBy(ctx, dates, values, shops, gp.Horizon(3)))
	listed := all.List()
	allNear(t, "a", listed[0].Upper, forecastOf(t, monthStarts(30), y, gp.Horizon(3)).Upper, 0)
	wantError(t, listed[2].Err, "only 2 times")
	wantError(t, listed[3].Err, "not a finite number")
	if all.Table().Len() != 6 || !says(all.Warnings(), `shop "c" failed`) {
		t.Error(all)
	}
	must(must(all.Plot(ctx)).PNG())

	path := filepath.Join(t.TempDir(), "f.gpnb")
	must(0, all.Save(path))
	loaded := must(gp.LoadForecasts(path))
	if loaded.String() != all.String() {
		t.Errorf("saved:\n%v\nloaded:\n%v", all, loaded)
	}
	grown := must(loaded.Add(ctx, monthStarts(30)[28:], y[28:], []string{"b", "b"}))
	allNear(t, "b, once it has a's rows", must(grown.Series(ctx, "b")).Upper, listed[0].Upper, 0)

	at := must(table.New(table.Texts("shop", []string{"b"}), table.Times("x", monthStarts(29)[28:])))
	own := must(all.Forecast(ctx, gp.At(at))).List()
	wantError(t, own[0].Err, "none of this series")
	allNear(t, "b at its own row", own[1].Upper, listed[1].Upper[:1], 0)
}
