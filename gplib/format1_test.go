package gplib_test

import (
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

// Every release must open these files of format 1, and predict what the release
// that wrote them did. Never write them again.
func TestFormat1Opens(t *testing.T) {
	for name, want := range map[string][]float64{
		"point":   {-18.22358875, 0.6134366452, 1.292171606, -1.919173164},
		"sampled": {-24.62328083, 0.05330243441, 2.417704853, -4.404396978},
	} {
		m := must(gp.Load("testdata/format1-" + name + ".gpnb"))
		p := must(m.Predict(t.Context(), []any{"2021-06-01", 1.5, "süd"}))
		allNear(t, name, []float64{m.LogEvidence(), p.Mean[0], p.SD[0], p.Lower[0]}, want, 1e-6)
		wantMessage(t, m.Warnings(), "1 row dropped")
		wantMessage(t, []string{m.String()}, "periodic[day](p=1y,", `levels=["north","süd"]`, "15 rows of yield", "mean: linear")
	}
}
