package likelihood

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

type testCase struct {
	name string
	Likelihood
	Datum
}

// cases has every likelihood of one function, with observations from its support.
var cases = func() (all []testCase) {
	data := map[Support][]Datum{
		Reals:     {{Y: 1.5, Scale: 0.3}},
		Counts:    {{Y: 0}, {Y: 1}, {Y: 400}},
		Successes: {{Y: 0, Trials: 1}, {Y: 0.4, Trials: 5}, {Y: 1, Trials: 200}},
		Classes:   {{Y: 0}, {Y: 1}},
	}
	for _, k := range Catalog {
		if k.PerClass || k.Conjugate {
			continue
		}
		multiples := []float64{1}
		if k.Params != nil {
			multiples = []float64{0.2, 1, 20}
		}
		for _, multiple := range multiples {
			var psi []float64
			for _, p := range k.Params {
				psi = append(psi, max(p.Lo, min(p.Hi, multiple*p.Start)))
			}
			for _, d := range data[k.Support] {
				all = append(all, testCase{fmt.Sprint(k.Name, psi, " at ", d.Y), k.At(psi), d})
			}
		}
	}
	return all
}()

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.12g, want %.12g within %g", what, got, want, tolerance)
	}
}

func TestDerivatives(t *testing.T) {
	const h = 1e-5
	for _, c := range cases {
		for _, f := range []float64{-300, -20, -5, -4.9, -1, 0.1, 1.4, 5, 6.5, 20} {
			at, above, below := c.Log(c.Datum, f), c.Log(c.Datum, f+h), c.Log(c.Datum, f-h)
			near(t, c.name+" D1", at.D1, (above.Value-below.Value)/(2*h), 1e-6)
			near(t, c.name+" D2", at.D2, (above.D1-below.D1)/(2*h), 1e-6)
			near(t, c.name+" D3", at.D3, (above.D2-below.D2)/(2*h), 1e-6)
		}
	}
}

// bruteForce integrates g over the line, in panels that grow away from each of the centres.
func bruteForce(g func(float64) float64, centres ...float64) (sum float64) {
	for f := -2e4; f < 2e4; {
		width := math.Inf(1)
		for _, c := range centres {
			width = min(width, 0.005+math.Abs(f-c)/20)
		}
		sum += quad.Fixed(g, f, f+width, 6, nil, 0)
		f += width
	}
	return sum
}

// A small miss here points to the centre or the width that Knee gives.
func TestIntegralsAtEveryWidth(t *testing.T) {
	for _, c := range cases {
		for _, q := range []distuv.Normal{{Mu: 0.3, Sigma: 0.05}, {Mu: -2, Sigma: 1}, {Mu: 4, Sigma: 6}, {Mu: -60, Sigma: 30}, {Mu: 700, Sigma: 1000}} {
			name := fmt.Sprintf("%s under N(%g, %g²):", c.name, q.Mu, q.Sigma)
			knee, _ := c.Knee(c.Datum)
			got := c.Tilt(c.Datum, q.Mu, q.Sigma*q.Sigma)
			mean, sd := q.Mu+got.Shift, math.Sqrt(got.Variance)
			moment := func(power float64) float64 {
				return bruteForce(func(f float64) float64 {
					return math.Exp(c.Log(c.Datum, f).Value+q.LogProb(f)-got.LogMass) * math.Pow((f-mean)/sd, power)
				}, knee, q.Mu, mean)
			}
			near(t, name+" mass", moment(0), 1, 1e-6)
			near(t, name+" mean", moment(1), 0, 1e-6)
			near(t, name+" variance", moment(2), 1, 1e-6)

			if c.Kind == &poisson && q.Sigma > 6 {
				continue // the expected rate overflows
			}
			e := c.Expect(c.Datum, q.Mu, q.Sigma*q.Sigma)
			exact := bruteForce(func(f float64) float64 {
				if q.Prob(f) == 0 {
					return 0
				}
				return c.Log(c.Datum, f).Value * q.Prob(f)
			}, knee, q.Mu)
			if c.Kind.LogConcave {
				near(t, name+" expectation", e.Value, exact, 1e-7)
			} else if e.Value > exact {
				t.Errorf("%s: the bound %g is above the expectation %g", name, e.Value, exact)
			}
			h := 1e-4 * min(q.Sigma, 10)
			at := func(dMean, dVariance float64) float64 {
				return c.Expect(c.Datum, q.Mu+dMean, q.Sigma*q.Sigma+dVariance).Value
			}
			near(t, name+" slope", e.Slope, (at(h, 0)-at(-h, 0))/(2*h), 1e-4)
			near(t, name+" precision", e.Precision, (at(0, -h*q.Sigma)-at(0, h*q.Sigma))/(h*q.Sigma), 1e-4)
		}
	}
}

func TestCDFSumsTheDensity(t *testing.T) {
	for _, c := range cases {
		if c.Kind.Support != Counts || c.Y != 0 {
			continue
		}
		for _, mean := range []float64{1, 7.2} {
			sum, last := 0.0, math.Round(1.1*math.Exp(mean))
			for y := 0.0; y <= last; y++ {
				sum += math.Exp(c.Tilt(Datum{Y: y}, mean, 0.04).LogMass)
			}
			near(t, c.Kind.Name, c.CDF(Datum{Y: last}, mean, 0.2), sum, 1e-5)
		}
	}
	for _, df := range []float64{1, 7} {
		l := student.At([]float64{df})
		density := func(y float64) float64 { return math.Exp(l.Tilt(Datum{Y: y, Scale: 0.3}, 1, 0.25).LogMass) }
		near(t, "student", l.CDF(Datum{Y: 2, Scale: 0.3}, 1, 0.5), 0.5+quad.Fixed(density, 1, 2, 20, nil, 0), 1e-6)
	}
}

func TestMomentsOfCountsSumTheDensity(t *testing.T) {
	for _, c := range cases {
		if c.Kind.Support != Counts || c.Y != 0 {
			continue
		}
		var first, second float64
		for y := range 400 {
			p := math.Exp(c.Tilt(Datum{Y: float64(y)}, 1, 0.09).LogMass)
			first += p * float64(y)
			second += p * float64(y*y)
		}
		mean, variance := c.Moments(c.Datum, 1, 0.09)
		near(t, c.Kind.Name+" mean", mean, first, 1e-6)
		near(t, c.Kind.Name+" variance", variance, second-first*first, 1e-6)
	}
}

func TestSoftmaxBound(t *testing.T) {
	for _, scale := range []float64{0, 1, 30, 1000} {
		for _, mean := range [][]float64{{0, 0.1, -0.2}, {3, -20, 1}, {400, 0, -400}} {
			covariance, p := []float64{2 * scale, scale / 2, 0, scale / 2, scale, 0, 0, 0, 3 * scale}, make([]float64, 3)
			at := func(shift float64) float64 {
				return ExpectSoftmax(1, []float64{mean[0] + shift, mean[1], mean[2]}, covariance, p)
			}
			slope, bound := (at(1e-4)-at(-1e-4))/2e-4, at(0)
			near(t, "the slope", -p[0], slope, 1e-5)
			if known := mean[1] - floats.LogSumExp(mean); scale == 0 {
				near(t, "the bound for a known f", bound, known, 1e-12)
			} else if bound > known {
				t.Errorf("the bound %g is above Jensen's, %g", bound, known)
			}
		}
	}
}

func TestSimplex(t *testing.T) {
	average := func(mean, covariance []float64) []float64 {
		s := NewSimplex(len(mean), 4096)
		return s.Average(mean, covariance, linalg.New(len(mean), s.Points()))
	}
	for _, share := range average([]float64{0, 0, 0}, []float64{50, 0, 0, 0, 50, 0, 0, 0, 50}) {
		near(t, "a share under the prior", share, 1.0/3, 1e-9)
	}
	// Two classes are the logit of their difference, and a third far below changes nothing.
	want := math.Exp(logit.At(nil).Tilt(Datum{Y: 1}, 1.5, 9+4-2).LogMass)
	near(t, "two classes", average([]float64{2, 0.5}, []float64{9, 1, 1, 4})[0], want, 1e-4)
	near(t, "three classes", average([]float64{2, 0.5, -99}, []float64{9, 1, 0, 1, 4, 0, 0, 0, 7})[0], want, 1e-3)
	// Beyond the reach of the points, a share is still that of the Gaussian's tail.
	tail := average([]float64{0, -5000}, []float64{5e5, 0, 0, 5e5})[1]
	near(t, "a rare class", tail/distuv.UnitNormal.CDF(-5), 1, 1e-3)
}

func TestTheBinomialIsGonums(t *testing.T) {
	l := binomial.At(nil)
	for _, trials := range []float64{1, 7, 300, 9000} {
		for _, f := range []float64{-3, 0.4} {
			want := distuv.Binomial{N: trials, P: 1 / (1 + math.Exp(-f))}
			for _, sds := range []float64{-2, 0, 1} {
				successes := max(0, math.Round(want.Mean()+sds*want.StdDev()))
				d := Datum{Y: successes / trials, Trials: trials}
				near(t, "the log probability", l.Log(d, f).Value, want.LogProb(successes), 1e-9)
				near(t, "the cdf", l.CDF(d, f, 0), want.CDF(successes), 2e-5)
			}
		}
	}
}

func TestRandHasTheMomentsAndTheCDF(t *testing.T) {
	const n, f = 20_000, 0.7
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range append(cases, testCase{"gaussian", gaussian.At(nil), Datum{Y: 1, Scale: 0.3}}) {
		numeric, ok := c.Density.(Numeric)
		if !ok {
			continue
		}
		var sum, below float64
		for range n {
			y := numeric.Rand(c.Datum, f, random)
			sum += y
			if y <= c.Y {
				below++
			}
		}
		near(t, c.name+" cdf", below/n, numeric.CDF(c.Datum, f), 0.012)
		if mean, _ := numeric.Moments(c.Datum, f, 0); c.Kind.LogConcave {
			near(t, c.name+" mean", sum/n, mean, 0.03)
		}
	}
}
