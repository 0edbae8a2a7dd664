package gplib_test

import (
	"slices"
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

func TestFormat1OpensForEveryMethodAndLikelihood(t *testing.T) {
	for name, want := range map[string][]float64{
		"statespace": {-1.381733422, 0.02651904539, 0.1710282697},
		"sparse":     {-1.144895037, -0.001600559115, 0.1706794147},
		"counts":     {-77.79492432, 3.64961457, 2.033960764},
		"student":    {2.335288912, 0.006078830073, 0.1596504066},
		"classes":    {-34.37506282, 0.3007051703, 0.4893044375, 0.2099903923},
	} {
		m := must(gp.Load("testdata/format1-" + name + ".gpnb"))
		p := must(m.Predict(t.Context(), 3.1))
		allNear(t, name, slices.Concat([]float64{m.LogEvidence()}, p.Mean, p.SD, slices.Concat(p.Probability...)), want, 1e-6)
	}
}

func TestFormat1OpensForEveryKind(t *testing.T) {
	ctx := t.Context()
	south := must(must(gp.LoadGroups("testdata/format1-groups.gpnb")).Model(ctx, "süd"))
	allNear(t, "groups", []float64{south.LogEvidence(), must(south.Predict(ctx, 3.1)).Mean[0]}, []float64{-1.570829592, 0.01149402766}, 1e-6)

	mix := must(gp.LoadMixture("testdata/format1-mixture.gpnb"))
	p := must(mix.Predict(ctx, 4.9))
	allNear(t, "mixture", []float64{mix.LogEvidence(), p.Mean[0], p.SD[0]}, []float64{7.927599615, -0.6082425357, 0.7406388626}, 1e-6)
	if mix.EvidenceKind() != gp.Exact {
		t.Errorf("the mixture's evidence is %s", mix.EvidenceKind())
	}

	e := must(gp.LoadEmbedding("testdata/format1-embedding.gpnb"))
	got := append([]float64{e.LogLikelihood(), must(e.Param("0.l"))}, must(e.Reconstruct(ctx, 0.5)).Mean[0]...)
	allNear(t, "embedding", got, []float64{-20.97443791, 0.4847399854, 6.111490712, -0.0593206126, 4.566739718}, 1e-6)
}

func TestTheWrongLoaderNamesTheRightOne(t *testing.T) {
	_, err := gp.LoadMixture("testdata/format1-embedding.gpnb")
	wantError(t, err, "holds an embedding, not a mixture; open it with gp.LoadEmbedding")
}

// tenth is the mean function of the fixtures that have one.
var tenth = gp.MeanFunc(func(x []float64) float64 { return x[0] / 10 })

// fingerprint returns the evidence, and the mean and sd of a prediction.
func fingerprint(t *testing.T, m *gp.Model) []float64 {
	p := must(m.Predict(t.Context(), 3.1))
	return []float64{m.LogEvidence(), p.Mean[0], p.SD[0]}
}

func TestFormat1Migrates(t *testing.T) {
	m := must(gp.Load("testdata/format1-function.gpnb", tenth))
	allNear(t, "a function and errors", fingerprint(t, m), []float64{-29.06662269, 0.09047239522, 0.7083367799}, 1e-6)

	groups := must(gp.LoadGroups("testdata/format1-student-groups.gpnb"))
	m = reloaded(t, must(groups.Model(t.Context(), "south")))
	allNear(t, "a group's df", fingerprint(t, m), []float64{-16.99811801, 0.03297162579, 0.3024366666}, 1e-6)

	// The function is the same. Its noise now has each draw's df, and then had the optimum's.
	m = reloaded(t, must(gp.Load("testdata/format1-student-sampled.gpnb")))
	p := must(m.Predict(t.Context(), 3.1))
	allNear(t, "draws without a df", []float64{m.LogEvidence(), p.Mean[0], p.LatentSD[0]}, []float64{-25.56053596, -0.03711809306, 0.08495539765}, 1e-6)
	near(t, "their sd", p.SD[0], 0.3869446805, 0.01)
}
