package gplib_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
)

// These are kinds of data on which a Gaussian process is easily wrong, or falsely sure.

func TestTheLevelOfALineIsNotKnown(t *testing.T) {
	x, y := []float64{1, 2, 3, 4, 5, 6}, []float64{2.1, 3.9, 6.0, 8.1, 9.9, 12.1}
	m := fit(t, "linear+noise", x, y)
	near(t, "the latent sd, as by least squares", must(fit(t, m.Cov(), x, y).Predict(t.Context(), 3.5)).LatentSD[0], 0.0448, 5e-4)

	p := must(fit(t, "linear(c=0)+noise", x, y).Predict(t.Context(), []float64{0, 10}))
	allNear(t, "a line through x = 0", p.Mean, []float64{0, 20.04}, 0.02)

	budgets := [][]float64{{50, 30}, {60, 35}, {55, 40}, {70, 45}, {65, 30}, {80, 50}, {75, 35}, {52, 44}}
	m = fit(t, "linear+noise", budgets, []float64{20.1, 24.9, 15.1, 24.9, 35.1, 29.9, 40.0, 8.1})
	near(t, "the noise, as by least squares", must(m.Param("1.sn")), 0.082, 1e-3)
	if says(m.Warnings(), "converged") {
		t.Errorf("got %q", m.Warnings())
	}
}

func TestTheLevelIsIntegratedOutWhereNoSummandCarriesOne(t *testing.T) {
	x := steps(20, 0.5)
	y := noisy(x, 0.2, func(v float64) float64 { return 5 + math.Sin(v) })
	for cov, mean := range map[string]string{
		"se+noise": "centre", "periodic+noise": "centre", "linear+const+noise": "centre", "poly+noise": "centre",
		"noise": "constant", "cosine+noise": "constant", "linear*se+noise": "constant", "brownian+noise": "constant",
		"linear+const(sf=0)+noise": "constant", "changepoint(linear,se)+noise": "constant",
	} {
		near(t, cov, fit(t, cov, x, y).LogEvidence(), fit(t, cov, x, y, gp.Mean(mean)).LogEvidence(), 1e-12)
	}
}

// scatter returns standard normal points.
func scatter(random *rand.Rand, rows, columns int) [][]float64 {
	x := make([][]float64, rows)
	for i := range x {
		for range columns {
			x[i] = append(x[i], random.NormFloat64())
		}
	}
	return x
}

func TestAClassifierReturnsToTheClassShares(t *testing.T) {
	x := scatter(rand.New(rand.NewPCG(3, 3)), 100, 2)
	label := func(classes int) (y []string) {
		for _, p := range x {
			switch {
			case math.Hypot(p[0]-1, p[1]-1) < 0.6:
				y = append(y, "fault")
			case classes > 2 && math.Hypot(p[0]+0.5, p[1]+0.5) < 0.7:
				y = append(y, "worn")
			default:
				y = append(y, "ok")
			}
		}
		return y
	}
	for _, c := range []struct {
		likelihood, method string
		classes            int
	}{{"probit", "ep", 2}, {"logit", "laplace", 2}, {"probit", "sparse", 2}, {"softmax", "variational", 3}, {"softmax", "sparse", 3}} {
		y := label(c.classes)
		m := must(gp.Classify(t.Context(), "se", x, y, gp.Likelihood(c.likelihood), gp.Method(c.method)))
		p := must(m.Predict(t.Context(), [][]float64{{50, 50}, {1, 1}}))
		for k, class := range p.Classes {
			rows := len(slices.DeleteFunc(slices.Clone(y), func(s string) bool { return s != class }))
			near(t, fmt.Sprint(c, class), p.Probability[0][k], float64(rows)/100, 0.015)
		}
		if among := p.Probability[1][0]; among < 3*p.Probability[0][0] || says(m.Warnings(), "converge") {
			t.Errorf("%v: a fault has probability %.2f among the faults, and %q", c, among, m.Warnings())
		}
		allNear(t, "once saved", must(reopened(t, m).Predict(t.Context(), []float64{50, 50})).Probability[0], p.Probability[0], 1e-6)
	}
}

func reopened(t *testing.T, m *gp.Model) *gp.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.gpnb")
	must(0, m.Save(path))
	return must(gp.Load(path))
}

func TestColumnsThatTheRowsCannotJudgeAreNamed(t *testing.T) {
	var x [][]float64
	var y []float64
	for i := range 18 {
		a, b, c := float64(i%3-1), float64(i/3%3-1), float64(i/9*2-1)
		x = append(x, []float64{a, b, c, 7})
		y = append(y, a*a+b*b+c*c)
	}
	notes := fit(t, "se(ard)+noise", x, y).Notes()
	wantMessage(t, notes, "x2 has only two values", "x3 is constant")
	if says(notes, "no effect") {
		t.Errorf("got %q", notes)
	}
}

func TestALowRankCovarianceNeedsNoNoise(t *testing.T) {
	parabola := func(x float64) float64 { return x*x - 3*x }
	for _, c := range []struct {
		cov, mean string
		rows      int
		f         func(float64) float64
	}{
		{"linear*linear", "constant", 10, parabola},
		{"linear*linear", "centre", 10, parabola},
		{"linear*linear", "centre", 100, parabola},
		{"linear*linear*linear", "constant", 10, func(x float64) float64 { return x*x*x - 4*x*x + x + 2 }},
		{"cosine", "constant", 20, func(x float64) float64 { return 3 * math.Sin(2.2*x+1) }},
	} {
		x, at := steps(c.rows, 5/float64(c.rows-1)), []float64{0, 5, 7}
		m := fit(t, c.cov, x, each(x, c.f), gp.Mean(c.mean))
		allNear(t, c.cov, must(m.Predict(t.Context(), at)).Mean, each(at, c.f), 1e-3)
		if says(m.Warnings(), "cannot pass") {
			t.Errorf("%s: got %q", c.cov, m.Warnings())
		}
	}
	x := steps(10, 0.5)
	wantMessage(t, fit(t, "linear", x, each(x, parabola)).Warnings(), "cannot pass through the data")
}

func TestASeasonThatReplaysTheDataIsDoubted(t *testing.T) {
	x := steps(110, 1)
	random := rand.New(rand.NewPCG(1, 1))
	weather := each(steps(60, 1), func(float64) float64 { return random.NormFloat64() })
	replayed := noisy(x, 0.2, func(v float64) float64 { return weather[int(v)%60] })
	wantMessage(t, fit(t, "periodic(p=60)+noise", x, replayed).Warnings(), "periodic (term 0) is so rough", "1.8 cycles")

	weekly := noisy(x, 0.2, func(v float64) float64 { return weather[int(v)%7] })
	smooth := noisy(x, 0.2, func(v float64) float64 { return math.Sin(2 * math.Pi * v / 60) })
	for cov, y := range map[string][]float64{"periodic(p=7,l in [0.05,0.1])+noise": weekly, "periodic(p=60)+noise": smooth} {
		if w := fit(t, cov, x, y).Warnings(); says(w, "rough") {
			t.Errorf("%s: got %q", cov, w)
		}
	}
}

func rmse(got, want []float64) float64 {
	total := 0.0
	for i, v := range got {
		total += (v - want[i]) * (v - want[i])
	}
	return math.Sqrt(total / float64(len(got)))
}

func TestCopiedRowsDoNotDriveTheNoiseToNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	x := scatter(random, 100, 3)
	var y []float64
	for _, p := range x {
		y = append(y, p[0]+0.5*random.NormFloat64())
	}
	once := fit(t, "se(ard)+noise", x, y)
	m := fit(t, "se(ard)+noise", slices.Concat(x, x[:30]), slices.Concat(y, y[:30]))
	wantMessage(t, m.Warnings(), "30 repeated rows dropped")
	near(t, "the noise", must(m.Param("1.sn")), must(once.Param("1.sn")), 1e-6)

	at := [][]float64{{0.1, 0.2, 0.3}, x[50]}
	want := must(once.Predict(t.Context(), at))
	for _, model := range []*gp.Model{m, reopened(t, m)} {
		p := must(model.Predict(t.Context(), at))
		allNear(t, "the function", p.LatentMean, want.LatentMean, 1e-6)
		near(t, "a new row", p.SD[0], want.SD[0], 1e-6)
		near(t, "a row at a known x", p.Mean[1], y[50]+(want.Mean[1]-y[50])/31, 1e-3)
	}
}

func TestAFewCopiesAreDroppedIfTheyMislead(t *testing.T) {
	x := steps(12, 1)
	y := noisy(x, 1, func(float64) float64 { return 0 })
	m := fit(t, "se+noise", slices.Concat(x, x[:3]), slices.Concat(y, y[:3]))
	wantMessage(t, m.Warnings(), "3 repeated rows dropped")
	near(t, "the evidence", m.LogEvidence(), fit(t, "se+noise", x, y).LogEvidence(), 1e-9)
}

func TestReadingsThatAgreeByChanceAreKept(t *testing.T) {
	x := each(steps(60, 1), func(v float64) float64 { return math.Floor(v / 3) })
	y := each(noisy(x, 0.6, func(v float64) float64 { return v / 5 }), math.Round)
	if m := fit(t, "se+noise", x, y); m.Len() != 60 {
		t.Errorf("%d rows are left: %q", m.Len(), m.Warnings())
	}
	if m := fit(t, "se(l=1,sf=1)+noise(sn=0.001)", []float64{1, 1, 2}, []float64{3, 3, 4}); m.Len() != 3 {
		t.Errorf("with a fixed noise, %d rows are left", m.Len())
	}
}

// Rows in tight families, whose members agree, show a detail that no few inducing points can hold.
func TestTheSparseMethodIsNoWorseThanALine(t *testing.T) {
	const columns = 3
	random := rand.New(rand.NewPCG(4, 4))
	var x [][]float64
	var y []float64
	for _, centre := range scatter(random, 800, columns) {
		level := centre[0] + 1.5*random.NormFloat64()
		for _, d := range scatter(random, 3, columns) {
			x = append(x, floats.AddScaledTo(d, centre, 0.001, d))
			y = append(y, level+0.05*random.NormFloat64())
		}
	}
	at := scatter(random, 200, columns)
	var truth []float64
	for _, p := range at {
		truth = append(truth, p[0])
	}
	p := must(fit(t, "se(ard)+noise", x, y, gp.Inducing(40)).Predict(t.Context(), at))
	if miss := rmse(p.Mean, truth); miss > 0.5 {
		t.Errorf("the RMSE is %.2f, where the average of y has 1", miss)
	}
}

// star returns a few readings a night of a spotted star, with a weak wobble of period 0.37 days.
func star(seed uint64) (x, y []float64) {
	random := rand.New(rand.NewPCG(seed, 5))
	for night := range 60 {
		if random.Float64() > 0.4 {
			continue
		}
		for range 3 {
			time := float64(night) + 0.3*random.Float64()
			spots := 25 * math.Sin(time/1.5+math.Sin(time/9))
			x = append(x, time)
			y = append(y, spots+5*math.Sin(2*math.Pi*time/0.37)+2*random.NormFloat64())
		}
	}
	return x, y
}

func TestAWeakCycleIsFoundOnUnevenTimes(t *testing.T) {
	for seed := range uint64(6) {
		x, y := star(seed)
		known := fit(t, "se(l=2.5,sf=25)+cosine(p~0.37)+noise", x, y)
		usual := fit(t, "se(l=2.5,sf=25)+cosine(p in [0.2,1])+noise", x, y)
		thorough := fit(t, "se(l=2.5,sf=25)+cosine(p in [0.2,1])+noise", x, y, gp.Thorough())
		if usual.LogEvidence() < known.LogEvidence()-0.01 || thorough.LogEvidence() < usual.LogEvidence()-1e-9 {
			t.Errorf("seed %d: %.3f from the true period, %.3f as usual and %.3f thoroughly",
				seed, known.LogEvidence(), usual.LogEvidence(), thorough.LogEvidence())
		}
	}
}

func TestANoiseForEachGroupHasNoRedundantParameter(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	var x [][]float64
	var y []float64
	for i := range 200 {
		x = append(x, []float64{float64(i % 2)})
		y = append(y, 1000*float64(1+2*(i%2))*random.NormFloat64())
	}
	for _, cov := range []string{"group[0](w=0)*noise", "group[0]*noise"} {
		m := fit(t, cov, x, y)
		free := slices.DeleteFunc(m.Params(), func(p gp.Param) bool { return p.Fixed })
		if len(free) != 1 || free[0].Key != "0.kappa" {
			t.Fatalf("%s fits %v", cov, free)
		}
		allNear(t, cov, each(free[0].Values, func(v float64) float64 { return math.Sqrt(v) / 1000 }), []float64{1, 3}, 0.3)
	}
}

func TestFixedValuesAreJudgedWhenTheWarningsAreRead(t *testing.T) {
	x := steps(70, 0.1)
	y := noisy(x, 0.1, math.Sin)
	const cov = "se(l=0.05,sf=1)+noise(sn=0.1)"
	unread := testing.AllocsPerRun(3, func() { fit(t, cov, x, y).LogEvidence() })
	read := testing.AllocsPerRun(3, func() { fit(t, cov, x, y).Warnings() })
	if unread > 0.8*read {
		t.Errorf("a fit allocates %v times, and %v with its warnings", unread, read)
	}
	wantMessage(t, fit(t, cov, x, y).Warnings(), "nats of evidence")
	wantMessage(t, []string{fit(t, cov, x, y).String()}, "nats of evidence")
	wantMessage(t, reopened(t, fit(t, cov, x, y)).Warnings(), "nats of evidence")
	wantMessage(t, must(fit(t, cov, x, y).Add(t.Context(), 7.1, 0.7)).Warnings(), "nats of evidence")
}

// The files are of format 1, from before the level was integrated out and before a group took its noise's amplitude.
func TestASavedModelKeepsItsMeanAndItsAmplitudes(t *testing.T) {
	line := must(must(gp.Load("testdata/format1-line.gpnb")).Predict(t.Context(), 10))
	allNear(t, "the line", []float64{line.Mean[0], line.LatentSD[0]}, []float64{20.03345072, 0.1525317047}, 1e-6)

	m := must(gp.Load("testdata/format1-unpinned.gpnb"))
	for _, model := range []*gp.Model{m, reopened(t, m)} {
		p := must(model.Predict(t.Context(), []any{3.1, "b"}))
		allNear(t, "the groups", []float64{p.Mean[0], p.SD[0]}, []float64{-0.02512304008, 0.2595741944}, 1e-6)
	}
}
