package gplib_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
)

// roughSine returns n rows of a sine, a third apart, with noise of about 0.07.
func roughSine(n int) (x, y []float64) {
	for i := range n {
		x = append(x, float64(i)/3)
		y = append(y, math.Sin(float64(i)/3)+0.1*math.Sin(float64(i*i)))
	}
	return x, y
}

func TestAWildXLeavesTheFitAlone(t *testing.T) {
	x, y := roughSine(30)
	m := fit(t, "se+noise", append(x, 99999999), append(y, 0), gp.BestFit())
	p := must(m.Predict(t.Context(), 1.5))
	near(t, "the evidence", m.LogEvidence(), 13.56, 1e-3)
	allNear(t, "the prediction", []float64{p.Mean[0], p.SD[0]}, []float64{0.956, 0.08}, 0.005)
	if w := m.Warnings(); len(w) != 1 || !strings.HasPrefix(w[0], "x = 99999999 lies far from every other row (0 to 9.67)") {
		t.Errorf("the warnings are %q", w)
	}
}

// Each fit is held to one that is told where to start.
func TestFitsFindTheScalesBesideLongGaps(t *testing.T) {
	x, y := roughSine(60)
	moved := func(place func(i int, v float64) float64) []float64 {
		places := slices.Clone(x)
		for i, v := range places {
			places[i] = place(i, v)
		}
		return places
	}
	layouts := map[string][]float64{
		"wild at both ends": slices.Concat([]float64{-9999}, x[1:58], []float64{1e5, 1e9}),
		"two clusters":      moved(func(i int, v float64) float64 { return v + 1.7e9*float64(i/30) }),
		"five bursts":       moved(func(i int, v float64) float64 { return v + 1e8*float64(i/12) }),
		"a long tail":       moved(func(i int, v float64) float64 { return v * math.Pow(3, float64(max(0, i-44))) }),
	}
	for name, x := range layouts {
		for open, started := range map[string]string{
			"se+noise":            "se(l~2)+noise(sn~0.1)",
			"matern52+rq+noise":   "matern52(l~3)+rq(l~3)+noise(sn~0.1)",
			"se*cosine+noise":     "se(l~20)*cosine(nu~0.16)+noise(sn~0.1)",
			"matern32(ard)+noise": "matern32(l~[4,1000])+noise(sn~0.1)",
		} {
			inputs := []any{x}
			if strings.Contains(open, "ard") {
				inputs = append(inputs, moved(func(i int, _ float64) float64 { return float64(i % 7) }))
			}
			got, want := fit(t, open, inputs, y).LogEvidence(), fit(t, started, inputs, y).LogEvidence()
			if got < want-0.1 || got < fit(t, "noise", x, y).LogEvidence()+30 {
				t.Errorf("%s, %s: the evidence is %.2f, and %.2f from a good start", name, open, got, want)
			}
		}
	}
}

func TestDefaultPriorsSuitDataWithLongGaps(t *testing.T) {
	x, y := roughSine(30)
	length := func(x, y []float64) float64 {
		chains := must(fit(t, "se+noise", x, y, gp.Draws(100)).Chains())
		return stat.Mean(slices.Concat(chains.Draws[0]...), nil)
	}
	want := length(x, y)
	near(t, "the length beside a wild x", length(append(slices.Clone(x), 1e8), append(slices.Clone(y), 0))/want, 1, 0.1)
	far := slices.Clone(x)
	for i := range far {
		far[i] += 1e8
	}
	near(t, "the length in two clusters", length(slices.Concat(x, far), slices.Concat(y, y))/want, 1, 0.15)
}

func TestASearchNamesAWildValueAndSeesPastIt(t *testing.T) {
	x, y := roughSine(60)
	x[59] = 99999999
	r := must(gp.Search(t.Context(), x, y, gp.Bases("se", "matern32")))
	wantMessage(t, r.Warnings(), "x = 99999999 lies far")
	near(t, "the best evidence", r.Rows[0].LogEvidence, fit(t, "se(l~2)+noise", x, y).LogEvidence(), 1e-3)

	x, y = roughSine(30)
	y[3], y[20] = -9999, -9999
	r = must(gp.Search(t.Context(), x, y, gp.Bases("se")))
	wantMessage(t, r.Warnings(), "y = -9999 lies far from all but 1 of the other rows")
}

func TestAnEmbeddingNamesAWildValue(t *testing.T) {
	x, y := roughSine(30)
	z := slices.Clone(y)
	z[7] = -9999
	e := must(gp.Embed(t.Context(), "", []any{x, y, z}, 1, gp.Iterations(5)))
	wantMessage(t, e.Warnings(), "y2 = -9999 lies far")
}

func dailyDates(n, step int) []time.Time {
	dates := make([]time.Time, n)
	for i := range dates {
		dates[i] = time.Date(2020, 1, 1+i*step, 0, 0, 0, 0, time.UTC)
	}
	return dates
}

func TestAWildDateIsNamedAsADate(t *testing.T) {
	_, y := roughSine(30)
	dates := dailyDates(30, 1)
	dates[29] = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)
	wantMessage(t, fit(t, "se+noise", dates, y).Warnings(), "x = 9999-12-31 lies far from every other row (2020-01-01 to 2020-01-29)")
}

func TestACycleThatTheSpacingHidesIsNamed(t *testing.T) {
	x, y := roughSine(40)
	daily, monthly := dailyDates(40, 1), dailyDates(40, 1)
	var uneven []time.Time
	for i := range monthly {
		monthly[i] = daily[0].AddDate(0, i, 0)
		uneven = append(uneven, daily[0].AddDate(0, 0, i*i))
	}
	for _, c := range []struct {
		term string
		x    any
		want string // "" for no such warning
	}{
		{"periodic(p=1)", daily, "a cycle of 1d, which the data cannot show: x steps by 1d, and every row falls at the same point of it; on dates a bare number counts days, so try p=1y or p=7d"},
		{"cosine(nu=1)", daily, "p=1y or p=7d"},
		{"periodic(p~1)", daily, "p=1y or p=7d"},
		{"periodic(p=1)", uneven, "the same point"},
		{"periodic(p=12)", monthly, "looks like a slower one; on dates a bare number counts days, so try p=1y"},
		{"periodic(p in [0.1,0.5])", x, "give a period of two steps or more"},
		{"periodic(p=2)", daily, ""},
		{"periodic(p=7)", uneven, ""},
		{"periodic(p=1y)", monthly, ""},
		{"periodic", daily, ""},
	} {
		warnings := fit(t, c.term+"+noise", c.x, y).Warnings()
		if says(warnings, "cannot show") != (c.want != "") || c.want != "" && !says(warnings, c.want) {
			t.Errorf("%s: the warnings are %q, want %q", c.term, warnings, c.want)
		}
	}
}

// All that is allocated bounds what is ever held, and does not depend on the collector.
func TestManyTermsOnFewRowsTakeLittleMemory(t *testing.T) {
	x, y := roughSine(20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := fit(t, strings.Repeat("se+", 99)+"noise", x, y)
	runtime.ReadMemStats(&after)
	if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 200 {
		t.Errorf("the fit allocated %d MB", megabytes)
	}
	if one := fit(t, "se+noise", x, y); m.LogEvidence() < one.LogEvidence()-0.01 {
		t.Errorf("the evidence is %v, and %v with one term", m.LogEvidence(), one.LogEvidence())
	}
}
