package gplib_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/store"
)

// Every release must open these files of format 2, and predict what the release
// that wrote them did. Never write them again.
func TestFormat2Opens(t *testing.T) {
	ctx := t.Context()
	function := must(gp.Load("testdata/format2-function.gpnb", tenth))
	allNear(t, "function", fingerprint(t, function), []float64{-34.60565328, 0.07566210765, 0.7160258017}, 1e-6)
	for name, want := range map[string][]float64{
		"averaged":        {-2.505281962, -0.05173985253, 2.083614569},
		"binomial":        {-24.52829775, 0.2855814351, 0.03200386436},
		"boxcox":          {-20.72147475, 0.103097685, 0.02927858412},
		"formula":         {-9.828486913, 2.60422927, 0.1843666912},
		"negbin":          {-83.33338239, 7.320744081, 6.706646612},
		"student-sampled": {-26.94514602, -0.02876926661, 0.4643775511},
	} {
		allNear(t, name, fingerprint(t, must(gp.Load("testdata/format2-"+name+".gpnb"))), want, 1e-6)
	}

	south := must(must(gp.LoadGroups("testdata/format2-student-groups.gpnb")).Model(ctx, "south"))
	allNear(t, "groups", fingerprint(t, south), []float64{-16.99811801, 0.03297160394, 0.3024362199}, 1e-6)

	mix := must(gp.LoadMixture("testdata/format2-mixture.gpnb"))
	p := must(mix.Predict(ctx, 3.1))
	allNear(t, "mixture", []float64{mix.LogEvidence(), p.Mean[0], p.SD[0]}, []float64{-39.03049464, 2.306970126, 1.569512383}, 1e-6)

	f := must(gp.LoadForecast("testdata/format2-forecast.gpnb"))
	allNear(t, "forecast", []float64{f.Mean[0], f.SD[0], f.Upper[1]}, []float64{74.26542231, 1.107961238, 88.65004959}, 1e-6)

	e := must(gp.LoadEmbedding("testdata/format2-embedding.gpnb"))
	got := append([]float64{e.LogLikelihood()}, must(e.Reconstruct(ctx, 0.5)).Mean[0]...)
	allNear(t, "embedding", got, []float64{-9.518466725, 0.8200399038, 0.6184369766, 0.6544671176}, 1e-6)
}

// A field from a later release may change the predictions, so it must not be passed over.
func TestFormat2RefusesWhatItDoesNotKnow(t *testing.T) {
	content := must(store.Unseal(must(os.ReadFile("testdata/format2-negbin.gpnb"))))
	for message, field := range map[string]string{
		"use a newer gpnb": `"warp":"log"`,
		"exposure":         `"extras":{"exposure":[1` + strings.Repeat(",1", 23) + "]}",
		"an older format":  `"errors":[1]`,
	} {
		changed := content
		changed.JSON = bytes.Replace(content.JSON, []byte("{"), []byte("{"+field+","), 1)
		_, err := gp.DecodeModel(t.Context(), changed)
		wantError(t, err, message)
	}
}
