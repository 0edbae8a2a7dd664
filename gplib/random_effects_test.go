package gplib_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/table"
)

// rents has four flats from each of five owners.
func rents() (*table.Table, []float64) {
	owners := strings.Split("AAAABBBBCCCCDDDDEEEE", "")
	x := must(table.New(table.Numbers("area", slices.Repeat([]float64{40, 60, 80, 100}, 5)), table.Texts("owner", owners)))
	return x, []float64{560, 728, 868, 1050, 638, 794, 972, 1109, 714, 875, 1019, 1201, 584, 747, 920, 1058, 608, 760, 912, 1092}
}

func flats(areas []float64, owners ...string) *table.Table {
	return must(table.New(table.Numbers("area", areas), table.Texts("owner", owners)))
}

// subjects follows each for some days, with a level of sd 2, a slope of sd 0.5 about 1, and noise of sd 1.
func subjects(count, days int) (*table.Table, []float64) {
	random := rand.New(rand.NewPCG(3, 3))
	var day, y []float64
	var id []string
	for s := range count {
		level, slope := 2*random.NormFloat64(), 1+0.5*random.NormFloat64()
		for d := range days {
			day = append(day, float64(d))
			id = append(id, fmt.Sprint("s", s))
			y = append(y, 10+level+slope*float64(d)+random.NormFloat64())
		}
	}
	return must(table.New(table.Numbers("day", day), table.Texts("id", id))), y
}

// The references are statsmodels' MixedLM, by REML.
func TestARandomEffectPredictsANewLevel(t *testing.T) {
	x, y := rents()
	m := fit(t, "iid[owner]+noise", x, y, gp.Mean("linear"), gp.BestFit())
	near(t, "the owners' sd", must(m.Param("0.sf")), 58.2, 2e-3)
	near(t, "the noise", must(m.Param("1.sn")), 9.8, 5e-3)
	p := must(m.Predict(t.Context(), flats([]float64{70, 70, 70, 70}, "F", "G", "F", "C"), gp.Joint()))
	near(t, "the mean", p.Mean[0], 860.45, 1e-5)
	near(t, "the sd", p.SD[0], 64.5, 2e-3)
	wantMessage(t, []string{p.String()}, "a fresh draw, as at area=70, owner=F (3 points in all)")
	variance := must(m.Param("0.sf")) * must(m.Param("0.sf"))
	near(t, "what two flats of one new owner share beyond those of two", p.LatentCov[0][2]-p.LatentCov[0][1], variance, 1e-8)
	if got := must(p.Table().Col("owner")).Strings(); !slices.Equal(got, []string{"F", "G", "F", "C"}) {
		t.Errorf("the table names the owners %q", got)
	}
}

func TestANewLevelIsAddedScoredAndSaved(t *testing.T) {
	const cov = "iid[owner](sf=58)+linear[area](c=0,sf=9)+noise(sn=10)"
	x, y := rents()
	whole := fit(t, cov, x, y, gp.Mean("zero"))
	first := fit(t, cov, x.Head(12), y[:12], gp.Mean("zero"))
	rest := flats(slices.Repeat([]float64{40, 60, 80, 100}, 2), strings.Split("DDDDEEEE", "")...)
	if s := must(first.Score(t.Context(), rest, y[12:])); math.IsNaN(s.LogScore) {
		t.Errorf("the score is\n%v", s)
	}
	grown := must(gp.Load(saved(t, must(first.Add(t.Context(), rest, y[12:])))))
	at := flats([]float64{70, 70, 70}, "E", "A", "Z")
	allNear(t, "the prediction", summaryOf(must(grown.Predict(t.Context(), at))), summaryOf(must(whole.Predict(t.Context(), at))), 1e-8)
}

func TestNumericLevelsTakeNewNumbersAndNames(t *testing.T) {
	x := must(table.New(table.Numbers("id", []float64{1, 1, 2, 2, 7, 7})))
	m := fit(t, "iid[id](sf=1)+noise(sn=0.2)", x, []float64{1, 1.2, 3, 3.1, 2, 2.2})
	byName := must(m.Predict(t.Context(), []string{"new"}))
	allNear(t, "a new name", summaryOf(byName), summaryOf(must(m.Predict(t.Context(), 1.5))), 0)
	_, err := m.Add(t.Context(), []string{"new"}, []float64{2})
	wantError(t, err, `column "id" are numbers`, `"new"`)
}

func TestNestedEffectsHaveTwoSpellings(t *testing.T) {
	x := [][]float64{{0, 0}, {0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 1}}
	y := []float64{1, 1.2, 3, 3.1, 2, 2.2}
	product := fit(t, "iid[0]*iid[1]+noise", x, y, gp.BestFit())
	near(t, "the evidence", fit(t, "iid[0,1]+noise", x, y, gp.BestFit()).LogEvidence(), product.LogEvidence(), 1e-8)
}

func TestAGroupOfManyLevelsPointsToIID(t *testing.T) {
	x, y := subjects(10, 2)
	m := fit(t, "group[id]+noise(sn=1)", x, y, gp.BestFit())
	wantMessage(t, m.Warnings(), "write iid[id]")
	wantMessage(t, must(gp.Compare(m, fit(t, "iid[id]+noise(sn=1)", x, y, gp.BestFit()))).Warnings(), "go by BIC", "write iid[id]")
	x, y = subjects(501, 1)
	_, err := gp.Fit(t.Context(), "group[id]+noise", x, y)
	wantError(t, err, "iid[id] any number")
}

func TestEachLevelHasItsNoiseOnEveryEngine(t *testing.T) {
	const n = 240
	random := rand.New(rand.NewPCG(5, 5))
	times, sites, y := steps(n, 0.05), make([]string, n), make([]float64, n)
	for i, v := range times {
		sites[i] = []string{"fine", "rough"}[i%2]
		y[i] = math.Sin(v) + math.Hypot(0.1, []float64{0.2, 1}[i%2])*random.NormFloat64()
	}
	x := must(table.New(table.Numbers("t", times), table.Texts("site", sites)))
	var want []float64
	for _, method := range []string{"exact", "statespace", "sparse"} {
		m := fit(t, "matern52+noise[site]", x, y, gp.Errors(0.1), gp.Method(method), gp.BestFit())
		got := []float64{must(m.Param("1.sn[fine]")), must(m.Param("1.sn[rough]"))}
		allNear(t, "the noise", got, []float64{0.2, 1}, 0.1)
		got = append(got, must(m.Predict(t.Context(), x.Head(2))).SD...)
		if want == nil {
			want = got
		}
		allNear(t, "the noise and the sds by "+method, got, want, 2e-3)
		near(t, "the printed string's evidence", fit(t, m.Cov(), x, y, gp.Errors(0.1), gp.Method("exact")).LogEvidence(), m.LogEvidence(), 1e-3)
		_, err := m.Predict(t.Context(), must(table.New(table.Numbers("t", []float64{1}), table.Texts("site", []string{"other"}))))
		wantError(t, err, `no level "other"`)
	}
}

func TestManySubjectsAreFittedInBlocks(t *testing.T) {
	const cov = "iid[id]+linear[day](c=0)*iid[id]+noise"
	x, y := subjects(2000, 6)
	m := fit(t, cov, x, y, gp.Mean("linear"))
	wantMethod(t, m, "grouped", gp.Exact)
	allNear(t, "the sds", []float64{must(m.Param("0.sf")), must(m.Param("1.sf")), must(m.Param("3.sn"))}, []float64{2, 0.5, 1}, 0.04)
	near(t, "the coverage", must(m.LeaveOneOut(t.Context())).Coverage, 0.95, 0.01)

	x, y = subjects(30, 6)
	blocks, dense := fit(t, cov, x, y, gp.BestFit()), fit(t, cov, x, y, gp.BestFit(), gp.Method("exact"))
	wantMethod(t, blocks, "grouped", gp.Exact)
	near(t, "the evidence", blocks.LogEvidence(), dense.LogEvidence(), 1e-7)
}

func TestInducingPointsAreNotGivenManyLevels(t *testing.T) {
	x, y := subjects(2001, 5)
	wantMethod(t, fit(t, "se(l=3,sf=2)+iid[id](sf=2)+noise(sn=1)", x, y), "grouped", gp.Exact)
	x = must(x.With(table.Numbers("day", steps(len(y), 1))))
	_, err := gp.Fit(t.Context(), "se+iid[id]+noise", x, y)
	wantError(t, err, "10,005 rows", "cannot hold the levels of iid[id]")
	_, err = gp.Fit(t.Context(), "iid[id]+noise", x, y, gp.Inducing(100))
	wantError(t, err, "iid[id] has more levels than 100 inducing points")
}

// Five levels say little of their sd, however many rows each has.
func TestFewLevelsWidenANewOne(t *testing.T) {
	x, y := subjects(5, 60)
	at := must(table.New(table.Numbers("day", []float64{0}), table.Texts("id", []string{"new"})))
	sd := func(opts ...gp.Option) float64 {
		return must(fit(t, "iid[id]+linear[day](c=0)*iid[id]+noise", x, y, append(opts, gp.Mean("linear"))...).Predict(t.Context(), at)).LatentSD[0]
	}
	if averaged, best := sd(), sd(gp.BestFit()); averaged < 1.2*best || averaged > 3*best {
		t.Errorf("a new level's sd is %g, and %g at the best fit", averaged, best)
	}
}

func TestEachLevelsEffectIsListed(t *testing.T) {
	x, y := subjects(6, 5)
	for _, method := range []string{"exact", "grouped"} {
		m := fit(t, "iid[id](sf=2)+iid[id]*linear[-2*day](c=1,sf=0.25)+se[day](l=1,sf=0.1)*iid[id]+noise", x, y,
			gp.Mean("linear"), gp.Method(method), gp.BestFit())
		effects := must(m.RandomEffects(t.Context(), gp.Level(0.6827)))
		column := func(name string) []float64 { return must(must(effects.Col(name)).Floats()) }
		if effects.Len() != 12 || must(effects.Col("level")).Strings()[7] != "s1" || column("rows")[7] != 5 {
			t.Fatalf("the effects are\n%v", effects)
		}
		// Where the line's input is c + 1, it is as high as its slope.
		at := must(table.New(table.Numbers("day", []float64{-1}), table.Texts("id", []string{"s1"})))
		parts := must(m.Components(t.Context(), gp.At(at), gp.Level(0.6827))).Parts
		for k, row := range []int{1, 7} {
			p := parts[1+k]
			got := []float64{column("estimate")[row], column("sd")[row], column("lower")[row], column("upper")[row]}
			allNear(t, p.Name, got, slices.Concat(p.Mean, p.SD, p.Lower, p.Upper), 1e-8)
		}
	}
	_, err := fit(t, "se+noise", toyX, toyY, gp.BestFit()).RandomEffects(t.Context())
	wantError(t, err, "iid[col]")
}

func TestTheSummaryHasOneSDForARandomEffect(t *testing.T) {
	x, y := subjects(8, 5)
	m := fit(t, "iid[id]+linear[day](c=0)*iid[id]+noise", x, y, gp.Mean("linear"), gp.BestFit())
	wantMessage(t, []string{m.String()},
		fmt.Sprintf("random intercept by id (8 levels): sd %.5g\n", must(m.Param("0.sf"))),
		fmt.Sprintf("random slope by id (8 levels): sd %.5g for each unit of day", must(m.Param("1.sf"))))
	if strings.Contains(m.String(), "pinned") {
		t.Errorf("the summary is\n%v", m)
	}
}

func TestAnEffectThatTheLevelsCannotShowIsNamed(t *testing.T) {
	x, y := subjects(30, 1)
	wantMessage(t, fit(t, "iid[id]+noise", x, y, gp.BestFit()).Warnings(), "cannot be told from the noise")
	x, y = subjects(3, 4)
	wantMessage(t, fit(t, "iid[id]+noise", x, y, gp.BestFit()).Notes(), "only 3 levels")
}

func TestFormat1IgnoredTheColumnsOfNoise(t *testing.T) {
	content := must(store.Unseal(must(os.ReadFile("testdata/format1-line.gpnb"))))
	want := must(gp.DecodeModel(t.Context(), content))
	changed := bytes.Replace(content.JSON, []byte("noise"), []byte("noise[0]"), 1)
	if bytes.Equal(changed, content.JSON) {
		t.Fatal("the file has no noise")
	}
	content.JSON = changed
	allNear(t, "the prediction", fingerprint(t, must(gp.DecodeModel(t.Context(), content))), fingerprint(t, want), 0)
}
