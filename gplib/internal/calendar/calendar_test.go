package calendar

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/days"
)

func dates(t *testing.T, text string) []float64 {
	t.Helper()
	return list.Map(strings.Fields(text), func(word string) float64 {
		date, err := time.Parse("2006-01-02T15:04"[:len(word)], word)
		if err != nil {
			t.Fatal(err)
		}
		return days.Of(date)
	})
}

func TestDatesGoOn(t *testing.T) {
	for past, want := range map[string]string{
		"2023-11-01 2023-12-01 2024-01-01":                                    "2024-02-01 2024-03-01",
		"2023-10-31 2023-11-30 2024-01-31":                                    "2024-02-29 2024-03-31",
		"2022-12-30 2023-01-30 2023-02-28":                                    "2023-03-30 2023-04-30",
		"2023-03-31 2023-06-30 2023-09-30":                                    "2023-12-31 2024-03-31",
		"2021-01-01 2022-01-01 2023-01-01":                                    "2024-01-01 2025-01-01",
		"2023-02-01 2023-03-01 2023-06-01 2023-08-01":                         "2023-09-01",
		"2023-07-31 2023-08-31 2023-09-29 2023-10-31 2023-11-30 2023-12-29":   "2024-01-31",
		"2024-01-07 2024-02-04 2024-03-03":                                    "2024-03-31 2024-04-28",
		"2024-01-01 2024-01-08 2024-01-22 2024-01-22":                         "2024-01-29",
		"2024-02-26 2024-02-27 2024-02-28":                                    "2024-02-29 2024-03-01",
		"2024-01-01T22:00 2024-01-01T22:30 2024-01-01T23:30":                  "2024-01-02T00:00 2024-01-02T00:30",
		"2024-03-29T23:00 2024-03-30T23:00 2024-03-31T22:00 2024-04-01T22:00": "2024-04-02T22:00",
	} {
		times, next := dates(t, past), dates(t, want)
		c := Read(times, true, "")
		if got := c.Next(times[len(times)-1], len(next)); !slices.Equal(got, next) {
			t.Errorf("%s, in %s, goes on with %v; want %s", past, c, list.Map(got, days.Time), want)
		}
	}
}

func TestWorkingDaysSkipTheWeekend(t *testing.T) {
	monday := dates(t, "2024-01-01")[0]
	times := list.Make(30, func(i int) float64 { return monday + float64(i/5*7+i%5) })
	times = slices.Delete(times, 7, 8) // a holiday
	c := Read(times, true, "")
	if got := c.Next(times[len(times)-1], 6); !slices.Equal(got, dates(t, "2024-02-12 2024-02-13 2024-02-14 2024-02-15 2024-02-16 2024-02-19")) {
		t.Errorf("the next days are %v", list.Map(got, days.Time))
	}
	if c.Span(5) != Week {
		t.Errorf("five working days take %g", c.Span(5))
	}
}

func TestPlainAndUnevenSteps(t *testing.T) {
	rounded := list.Make(40, func(i int) float64 { return math.Round(1000*(1949+float64(i)/12)) / 1000 })
	if c := Read(rounded, false, ""); c.Step != 1.0/12 || !slices.Equal(c.Periods(rounded), []float64{1}) {
		t.Errorf("years with fractions have %s and the periods %v", c, c.Periods(rounded))
	}
	if c := Read([]float64{0, 0.7, 1.4, 3.5}, false, ""); c.Step != 0.7 || c.Uneven {
		t.Errorf("a grid with a gap has %s", c)
	}
	if c := Read([]float64{0, 1, 2.5, 5.9, 7.6, 10}, false, ""); !c.Uneven || math.Abs(c.Step-1.7) > 1e-9 {
		t.Errorf("scattered times have %s", c)
	}
}

func TestPeriodsOfDates(t *testing.T) {
	for _, test := range []struct {
		step float64
		n    int
		want []float64
	}{
		{1.0 / 24, 100, []float64{Day}},
		{1.0 / 24, 20_000, []float64{Day, Week, Year}},
		{1, 400, []float64{Week}},
		{7, 120, []float64{Year}},
		{365, 30, nil},
	} {
		times := list.Make(test.n, func(i int) float64 { return 18_000 + test.step*float64(i) })
		if got := Read(times, true, "").Periods(times); !slices.Equal(got, test.want) {
			t.Errorf("%d steps of %g days have the periods %v, want %v", test.n, test.step, got, test.want)
		}
	}
}

func TestSeasonsAreFoundInCountedRows(t *testing.T) {
	random := dist.Random(1)
	times := list.Floats(150)
	c := Read(times, false, "")
	for _, period := range []float64{4, 9, 12} {
		y := list.Map(times, func(t float64) float64 { return t/5 + math.Mod(t, period) + random.NormFloat64()/2 })
		if got := c.Seasons(times, y); !slices.Equal(got, []float64{period}) {
			t.Errorf("a sawtooth of %g has the seasons %v", period, got)
		}
	}
	found := 0
	for range 100 {
		walk := 0.0
		found += len(c.Seasons(times, list.Map(times, func(float64) float64 {
			walk += random.NormFloat64()
			return walk
		})))
	}
	if line := c.Seasons(times, list.Map(times, func(t float64) float64 { return t / 10 })); found > 20 || line != nil {
		t.Errorf("100 random walks have %d seasons, and a line has %v", found, line)
	}
}

func TestLengths(t *testing.T) {
	for text, want := range map[string]Length{
		"18": {Steps: 18}, "6w": {Days: 42}, " 3 Months": {Days: 3 * Month}, "year": {Days: Year}, "52.18": {Steps: 52.18},
		"": {}, "0": {}, "-3": {}, "6m": {}, "1e999": {}, "NaN": {},
	} {
		if got, err := ParseLength(text); got != want || (err != nil) != (want == Length{}) {
			t.Errorf("%q is %+v, %v", text, got, err)
		}
	}
}
