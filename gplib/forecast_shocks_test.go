package gplib_test

import (
	"testing"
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
