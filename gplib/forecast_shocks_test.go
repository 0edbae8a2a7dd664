package gplib_test

import (
	"path/filepath"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

func TestAnOddLastRowIsNotBlamedOnItsNeighbours(t *testing.T) {
	for _, factor := range []float64{0.3, 2} {
		y := monthlySales(58)
		y[57] *= factor
		warnings := forecastOf(t, monthStarts(58), y).Warnings()
		wantMessage(t, warnings, "the last row, 2019-10-01")
		if says(warnings, "outlier") {
			t.Errorf("sound rows are left out: %q", warnings)
		}
	}
}

func TestAfterAnOddLastRowTheBandAllowsForBothFutures(t *testing.T) {
	// A level that wanders, so that a model which keeps the last row follows it.
	y := noisy(steps(61, 1), 1, func(float64) float64 { return 0 })
	y[0] += 100
	for i := 1; i < len(y); i++ {
		y[i] += y[i-1]
	}
	y[60] = y[59] - 30
	f := forecastOf(t, nil, y)
	if !(f.Lower[0] < y[60] && f.Upper[0] > y[59]) {
		t.Errorf("after %.1f and %.1f, the band runs from %.1f to %.1f", y[59], y[60], f.Lower[0], f.Upper[0])
	}
	path := filepath.Join(t.TempDir(), "odd.gpnb")
	must(0, f.Save(path))
	allNear(t, "once saved", must(gp.LoadForecast(path)).Upper, f.Upper, 0)

	for _, m := range forecastOf(t, nil, y[:60]).Models {
		if m.SkipsLast {
			t.Error("an ordinary last row is doubted")
		}
	}
}
