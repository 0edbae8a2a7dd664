package gplib_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestTimesKeepTheOffsetOfTheLatestRow(t *testing.T) {
	ctx := t.Context()
	csv := "when,y\n2024-01-31T00:00+01:00,1\n2024-02-29T00:00+01:00,3\n2024-05-31T00:00+02:00,4\n" +
		"2024-03-31T00:00+01:00,2\n2024-04-30T00:00+02:00,5\n"
	data := must(gp.Read(fileWith(t, "zoned.csv", csv)))
	x, y := must(data.Col("when")), must(data.Col("y"))
	m := fit(t, "se(l=30,sf=1)+noise(sn=1)", x, y)
	p := must(must(gp.Load(saved(t, m))).Predict(ctx, "2024-06-01T12:00Z"))
	path := filepath.Join(t.TempDir(), "p.csv")
	must(0, p.Save(path))
	for name, c := range map[string]struct {
		of   *table.Table
		want string
	}{
		"the data":       {data, "2024-01-31 01:00:00+02:00"},
		"a summary":      {must(data.Summarize("max(when)")), "2024-05-31 00:00:00+02:00"},
		"a prediction":   {p.Table(), "2024-06-01 14:00:00+02:00"},
		"its file":       {must(gp.Read(path)), "2024-06-01 14:00:00+02:00"},
		"a forecast":     {must(gp.Forecast(ctx, x, y)).Table(), "2024-06-30 00:00:00+02:00"},
		"times in UTC":   {must(gp.Forecast(ctx, must(x.Times()), y, gp.At("2024-07-01"))).Table(), "2024-07-01"},
		"a Z is no zone": {must(gp.Read(fileWith(t, "z.csv", "when,y\n2024-01-31T09:00Z,1\n"))), "2024-01-31 09:00:00"},
		"winter in London": {
			must(gp.Read(fileWith(t, "uk.csv", "when,y\n2024-07-01T09:00+01:00,1\n2024-12-01T09:00Z,1\n"))), "2024-07-01 08:00:00+00:00",
		},
	} {
		if got := c.of.Columns()[0].Strings()[0]; got != c.want {
			t.Errorf("%s begins at %s, want %s", name, got, c.want)
		}
	}
	if picture := must(m.Plot(ctx)).String(); !strings.Contains(picture, "when (UTC)") {
		t.Errorf("the axis is not marked in %s", picture)
	}
}

func TestWorkingDaysAreForecastForWholeWeeks(t *testing.T) {
	var dates []time.Time
	for day := range 42 {
		if day%7 < 5 {
			dates = append(dates, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.FixedZone("JST", 9*3600)))
		}
	}
	f := must(gp.Forecast(t.Context(), dates, noisy(steps(len(dates), 1), 0.1, math.Sin)))
	got := f.Table().Columns()[0].Strings()
	if want := []string{"2024-02-12 00:00:00+09:00", "2024-02-23 00:00:00+09:00"}; len(got) != 10 || !slices.Equal([]string{got[0], got[9]}, want) {
		t.Errorf("the forecast is for %q", got)
	}
	if got := f.Times[0].Weekday(); got != time.Monday {
		t.Errorf("it begins on a %s", got)
	}
}
