package gplib_test

import (
	"math"
	"math/rand/v2"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

// terrain returns the heights of a rough surface at the nodes of a grid with so many to a side.
func terrain(side int) (x [][]float64, y []float64) {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range side * side {
		x = append(x, []float64{float64(i / side), float64(i % side)})
		y = append(y, 0.1*random.NormFloat64())
	}
	for range 100 {
		scale := 0.1 / math.Abs(random.NormFloat64())
		u, v, phase := scale*random.NormFloat64(), scale*random.NormFloat64(), 7*random.Float64()
		for i, p := range x {
			y[i] += 0.14 * math.Cos(u*p[0]+v*p[1]+phase)
		}
	}
	return x, y
}

var terrainPoints = [][]float64{{3.5, 7.25}, {4, 7.5}, {20.5, 11}, {-2, 30}}

func TestVecchiaIsNearExactInferenceOnManyRows(t *testing.T) {
	ctx := t.Context()
	x, y := terrain(26)
	opts := []gp.Option{gp.Mean("linear"), gp.BestFit()}
	m := fit(t, "matern12+noise", x, y, append(opts, gp.Method("vecchia"))...)
	wantMethod(t, m, "vecchia", gp.Approximate)
	dense := fit(t, m.Cov(), x, y, opts...)
	near(t, "the evidence", m.LogEvidence(), dense.LogEvidence(), 0.5)
	near(t, "the best evidence", m.LogEvidence(), fit(t, "matern12+noise", x, y, opts...).LogEvidence(), 0.5)

	for name, ask := range map[string]func(*gp.Model) []float64{
		"a prediction": func(m *gp.Model) []float64 { return summaryOf(must(m.Predict(ctx, terrainPoints))) },
		"a total": func(m *gp.Model) []float64 {
			total := must(must(m.Predict(ctx, terrainPoints)).Total(ctx))
			return []float64{total.Mean, total.SD}
		},
		"an integral": func(m *gp.Model) []float64 {
			r := must(m.Integral(ctx, [][]float64{{2, 12}, {20, 28}}))
			return []float64{r.Mean / 80, r.SD / 80}
		},
		"leave-one-out": func(m *gp.Model) []float64 { return []float64{must(m.LeaveOneOut(ctx)).RMSE} },
		"an added row": func(m *gp.Model) []float64 {
			return summaryOf(must(must(m.Add(ctx, terrainPoints[:1], []float64{1})).Predict(ctx, terrainPoints[:3])))
		},
	} {
		allNear(t, name, ask(m), ask(dense), 0.01)
	}
}

// A file holds no neighbours, so they must follow from its parameters.
func TestVecchiaLoadsAsItWasSaved(t *testing.T) {
	x, y := terrain(21)
	for name, c := range map[string]struct {
		y    []float64
		opts []gp.Option
	}{
		"a fitted transform": {each(y, math.Exp), []gp.Option{gp.Transform("boxcox")}},
		"a fitted mean":      {y, []gp.Option{gp.Mean("a*sin(x0/9) where a")}},
		"counts":             {each(y, func(f float64) float64 { return math.Floor(3 * math.Exp(f)) }), []gp.Option{gp.Likelihood("poisson")}},
	} {
		m := fit(t, "matern12(ard)+noise(sn=0.1)", x, c.y, append(c.opts, gp.Method("vecchia"), gp.BestFit())...)
		loaded := must(gp.Load(saved(t, m)))
		near(t, name, loaded.LogEvidence(), m.LogEvidence(), 0)
		allNear(t, name, summaryOf(must(loaded.Predict(t.Context(), terrainPoints))), summaryOf(must(m.Predict(t.Context(), terrainPoints))), 0)
	}
}

func TestAutoTakesNeighboursForARoughSurface(t *testing.T) {
	x, y := terrain(101)
	m := fit(t, "matern12(l=10,sf=1)+noise(sn=0.1)", x, y)
	wantMethod(t, m, "vecchia", gp.Approximate)
	wantMessage(t, m.Warnings(), "so the vecchia method was used")
}

// On a small patch, an angle on the sphere is one on a flat map in km.
func TestAnAngleOnTheSphere(t *testing.T) {
	const kmPerDegree = 111.195
	flat, y := terrain(9)
	var lon, lat []float64
	for _, p := range flat {
		lon = append(lon, math.Remainder(180+(p[0]-4)/kmPerDegree/0.5, 360))
		lat = append(lat, 60+(p[1]-4)/kmPerDegree)
	}
	round := fit(t, "matern32[sphere(lon,lat)](l=[6,2],angle=30,sf=1)+noise(sn=0.3)", lonLat(lon, lat), y)
	near(t, "the evidence", round.LogEvidence(), fit(t, "matern32(l=[6,2],angle=30,sf=1)+noise(sn=0.3)", flat, y).LogEvidence(), 0.05)
}

// Every release must open this file, and predict what the release that wrote it did.
func TestAVecchiaModelOfFormat2Opens(t *testing.T) {
	m := must(gp.Load("testdata/format2-vecchia.gpnb"))
	got := append(summaryOf(must(m.Predict(t.Context(), terrainPoints[0]))), m.LogEvidence())
	allNear(t, "the fingerprint", got, []float64{-0.529243728853, 0.279048283956, -154.757859846}, 1e-6)
}

func TestNeighboursThatSayLittleGetAWarning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var x [][]float64
	var plane, rough []float64
	var side []bool
	for range 800 {
		a, b, c := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		x = append(x, []float64{a, b, c})
		plane = append(plane, a+2*b-c+2*random.NormFloat64())
		rough = append(rough, math.Sin(4*a)*math.Cos(3*b)+0.1*random.NormFloat64())
		side = append(side, a+b > 0)
	}
	for covariance, c := range map[string]struct {
		y    any
		like string
		poor bool
	}{
		"linear(c=0,sf=1)+noise(sn=2)":              {plane, "gaussian", true},
		"se[0,1](l=3,sf=30)":                        {side, "probit", true},
		"matern32[0,1](l=0.7,sf=0.7)+noise(sn=0.1)": {rough, "gaussian", false},
	} {
		warnings := fit(t, covariance, x, c.y, gp.Likelihood(c.like), gp.Method("vecchia")).Warnings()
		if says(warnings, "the vecchia method loses") != c.poor {
			t.Errorf("%s has the warnings %q", covariance, warnings)
		}
	}
}
