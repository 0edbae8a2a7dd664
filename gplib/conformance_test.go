package gplib_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/mean"
)

// These tests walk the catalogs, so a new member is covered as soon as it is listed.

// A combination is one likelihood, method and mean, with data that suit them.
type combination struct {
	likelihood        *likelihood.Kind
	method            *infer.Kind
	mean              testedMean
	transform, trials gp.Option
	x, y              []float64
}

const testTrials = 5

func combine(t *testing.T, l *likelihood.Kind, method *infer.Kind, m testedMean, n int) combination {
	c := combination{likelihood: l, method: method, mean: m, x: steps(n, 6/float64(n))}
	switch {
	case l.PerClass:
		c.y = each(steps(n, 1), func(i float64) float64 { return math.Mod(math.Floor(i/2), 3) })
	case l.Support == likelihood.Classes:
		c.y = each(steps(n, 1), func(i float64) float64 { return math.Mod(math.Floor(i/3), 2) })
	case l.Support == likelihood.Counts:
		c.y = poissonCounts(c.x, func(v float64) float64 { return 2 * math.Exp(math.Sin(v)) })
	case l.Support == likelihood.Successes:
		c.y = each(noisy(c.x, 0.3, math.Sin), func(f float64) float64 { return math.Round(testTrials / (1 + math.Exp(-2*f))) })
		c.trials = gp.Trials(testTrials)
	case l.Support == likelihood.Reals:
		c.y = noisy(c.x, 0.5, math.Sin)
	default:
		t.Fatalf("there are no test data for the %s likelihood", l.Name)
	}
	return c
}

// cov has a term that every method takes, with those arguments.
func (c combination) cov(arguments string) string {
	if c.likelihood.ScaleFromNoise {
		return "matern32(" + arguments + ")+noise(sn=0.7)"
	}
	return "matern32(" + arguments + ")"
}

// options fixes the likelihood's parameters at their starts, if asked to.
func (c combination) options(fixed bool) []gp.Option {
	name := c.likelihood.Name
	if fixed && c.likelihood.Params != nil {
		var values []string
		for _, p := range c.likelihood.Params {
			values = append(values, fmt.Sprint(p.Start))
		}
		name += "(" + strings.Join(values, ",") + ")"
	}
	opts := []gp.Option{gp.Likelihood(name), gp.Method(c.method.Name), gp.Mean(c.mean.Name), c.transform, c.trials}
	if c.method.Place != nil { // with a point at every row, the bound loses nothing
		opts = append(opts, gp.Inducing(c.x))
	}
	if fixed {
		return c.quickly(opts)
	}
	return opts
}

// quickly leaves out the average over the parameters where each evidence is an iteration.
func (c combination) quickly(opts []gp.Option) []gp.Option {
	if c.likelihood.Conjugate {
		return opts
	}
	return append(opts, gp.BestFit())
}

// joint asks for the latent covariance, which a model with many functions gives unasked.
func (c combination) joint() []gp.Option {
	if c.likelihood.PerClass {
		return nil
	}
	return []gp.Option{gp.Joint()}
}

func (c combination) works() bool { return c.method.Takes(c.likelihood) == nil }

// eachMethod runs a test for every likelihood with every method that takes it, unless the mean is refused.
func eachMethod(t *testing.T, m testedMean, n int, test func(t *testing.T, c combination)) {
	for _, l := range likelihood.Catalog {
		for _, method := range infer.Catalog {
			c := combine(t, l, method, m, n)
			switch {
			case !c.works():
			case m.oneFunction && l.PerClass:
				_, err := gp.Fit(t.Context(), c.cov("l=1.5,sf=1"), c.x, c.y, c.options(true)...)
				wantError(t, err, "every class alike", l.Name)
			case m.kind.Shares && l.Support != likelihood.Classes:
				_, err := gp.Fit(t.Context(), c.cov("l=1.5,sf=1"), c.x, c.y, c.options(true)...)
				wantError(t, err, m.Name, l.Name)
			default:
				t.Run(l.Name+" "+method.Name+" "+m.Name, func(t *testing.T) { test(t, c) })
			}
		}
	}
}

// A testedMean is a word of the catalog, or a formula.
type testedMean struct {
	Name string
	kind *mean.Kind
	// oneFunction says that a model with a function for each class refuses it.
	oneFunction bool
}

const hill = "0 + offset(x/20) + height/sqrt(1+(rate*x)^2) where height in [-1,1], rate prior lognormal(0,0.3)"

func meanNamed(text string) testedMean { return testedMean{Name: text, kind: must(mean.Find(text))} }

// testedMeans returns the catalog, and a formula of each sort.
func testedMeans() (all []testedMean) {
	for _, kind := range mean.Catalog {
		all = append(all, meanNamed(kind.Name))
	}
	curve := meanNamed(hill)
	curve.oneFunction = true
	return append(all, meanNamed("sqrt(x+1)"), curve)
}

func TestEveryMethodServesALikelihoodOrSaysWhyNot(t *testing.T) {
	for _, l := range likelihood.Catalog {
		for _, method := range infer.Catalog {
			c := combine(t, l, method, meanNamed("centre"), 6)
			m, err := gp.Fit(t.Context(), c.cov("l=1.5,sf=1"), c.x, c.y, c.options(true)...)
			if !c.works() && err == nil && must(infer.Find(m.Method())).StandsIn != nil {
				continue // the name of this method means that one here
			}
			if !c.works() {
				wantError(t, err, "the "+method.Name+" method", "the "+l.Name+" likelihood")
				continue
			}
			if err != nil || m.Method() != method.Name {
				t.Fatalf("%s by %s gives %v, %v", l.Name, method.Name, m, err)
			}
		}
		c := combine(t, l, infer.Catalog[0], meanNamed("centre"), 6)
		if _, err := gp.Fit(t.Context(), c.cov("l=1.5,sf=1"), c.x, c.y, gp.Likelihood(l.Name), c.trials); err != nil {
			t.Errorf("the method that %s prefers does not take it: %v", l.Name, err)
		}
	}
}

// sampledEvidence averages the likelihood over draws from the prior. It also returns
// the posterior mean of the first function at the first row.
func sampledEvidence(c combination) (logEvidence, first float64) {
	const draws = 100_000
	n := len(c.x)
	k := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range n {
			r := math.Sqrt(3) * math.Abs(c.x[i]-c.x[j]) / 1.5
			k.SetSym(i, j, (1+r)*math.Exp(-r))
		}
	}
	prior, _ := distmv.NewNormal(make([]float64, n), k, rand.NewPCG(1, 2))
	var psi []float64
	for _, p := range c.likelihood.Params {
		psi = append(psi, p.Start)
	}
	logDensity := func(f []float64) (sum float64) {
		l := c.likelihood.At(psi)
		for i, y := range c.y {
			d := likelihood.Datum{Y: y, Scale: 0.7}
			if l.Kind.Support == likelihood.Successes {
				d = likelihood.Datum{Y: y / testTrials, Trials: testTrials}
			}
			sum += l.Log(d, f[i]).Value
		}
		return sum
	}
	if c.likelihood.PerClass {
		logDensity = func(f []float64) (sum float64) {
			second, third := prior.Rand(nil), prior.Rand(nil)
			for i, y := range c.y {
				row := []float64{f[i], second[i], third[i]}
				sum += row[int(y)] - floats.LogSumExp(row)
			}
			return sum
		}
	}
	var mass float64
	for range draws {
		f := prior.Rand(nil)
		weight := math.Exp(logDensity(f))
		mass += weight
		first += weight * f[0]
	}
	return math.Log(mass / draws), first / mass
}

// How far each kind of evidence may lie from the truth, in nats, on six rows. The sampling errs by 0.02.
var evidenceGaps = map[gp.EvidenceKind]struct{ below, above float64 }{
	gp.Exact:       {0.04, 0.04},
	gp.Approximate: {0.3, 0.3},
	gp.LowerBound:  {0.8, 0.04},
}

func firstLatent(p *gp.Prediction) float64 {
	if p.FunctionMean != nil {
		return p.FunctionMean[0][0]
	}
	return p.LatentMean[0]
}

func TestEveryMethodIsNearExactInference(t *testing.T) {
	type reference struct{ evidence, first float64 }
	references := map[*likelihood.Kind]reference{}
	eachMethod(t, meanNamed("zero"), 6, func(t *testing.T, c combination) {
		want, known := references[c.likelihood]
		if !known {
			want.evidence, want.first = sampledEvidence(c)
			references[c.likelihood] = want
		}
		m := fit(t, c.cov("l=1.5,sf=1"), c.x, c.y, c.options(true)...)
		gap := evidenceGaps[m.EvidenceKind()]
		if got := m.LogEvidence(); got < want.evidence-gap.below || got > want.evidence+gap.above {
			t.Errorf("the evidence (%s) is %g, and the true one %g", m.EvidenceKind(), got, want.evidence)
		}
		near(t, "the posterior mean", firstLatent(must(m.Predict(t.Context(), c.x[0], c.joint()...))), want.first, 0.15)
	})
}

func TestTheMethodsAgreeUnderEveryMean(t *testing.T) {
	for _, kind := range testedMeans() {
		first := map[*likelihood.Kind][]float64{}
		eachMethod(t, kind, 18, func(t *testing.T, c combination) {
			m := fit(t, c.cov("l=1.5,sf=1"), c.x, c.y, c.options(true)...)
			got := summaryOf(must(m.Predict(t.Context(), []float64{1.1, 4.2})))
			if first[c.likelihood] == nil {
				first[c.likelihood] = got
			}
			tolerance := 0.15 // Laplace's mode is not the mean
			if c.likelihood.Conjugate {
				tolerance = 1e-4
			}
			allNear(t, "the prediction", got, first[c.likelihood], tolerance)
		})
	}
}

// summaryOf returns the numbers of a prediction that every likelihood of its sort has.
func summaryOf(p *gp.Prediction) []float64 {
	return slices.Concat(p.Mean, p.SD, slices.Concat(p.Probability...))
}
