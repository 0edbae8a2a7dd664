package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/root"
)

var poisson = Kind{
	Name:          "poisson",
	Doc:           "a count whose mean and variance are exp f",
	Support:       Counts,
	Link:          logLink,
	LogConcave:    true,
	Centre:        countCentre,
	Method:        countMethod,
	Overdispersed: `the counts seem to vary more than a Poisson's (overdispersion); use "negbin", or add "+noise"`,
	New:           func([]float64) Density { return poissonDensity{} },
}

// poissonDensity is p(y|f) = exp(y f − exp f)/y!.
type poissonDensity struct{}

func (poissonDensity) Log(d Datum, f float64) Taylor {
	rate := math.Exp(f)
	return Taylor{Value: d.Y*f - rate - logFactorial(d.Y), D1: d.Y - rate, D2: -rate, D3: -rate}
}

func (poissonDensity) Knee(d Datum) (centre, width float64) {
	return math.Log(d.Y + 1), 1.5 / math.Sqrt(d.Y+1)
}

func (poissonDensity) Guess(d Datum) (f, precision float64) { return math.Log(d.Y + 0.3), d.Y + 0.3 }

func (poissonDensity) expect(d Datum, mean, variance float64) Expected {
	rate := math.Exp(mean + variance/2)
	return Expected{Value: d.Y*mean - rate - logFactorial(d.Y), Slope: d.Y - rate, Precision: rate}
}

// Settle implements [Settler]. The best q has an expected rate λ with
//
//	log λ = mean + variance·(y − λ) + ½ variance/(1 + λ·variance).
func (poissonDensity) Settle(d Datum, mean, variance, guess float64) (f float64, e Expected) {
	u := math.Log(guess)
	bracket := root.Unbounded()
	for k := range 100 {
		rate := math.Exp(u)
		v := variance / (1 + rate*variance)
		excess := u - mean - variance*(d.Y-rate) - v/2
		step := -excess / (1 + rate*(variance+v*v/2))
		if math.Abs(step) < 1e-9 {
			u += step
			break
		}
		u = bracket.Step(u, excess, min(step, 2*float64(k+1)))
	}
	rate := math.Exp(u)
	return u - variance/(1+rate*variance)/2, Expected{Slope: d.Y - rate, Precision: rate}
}

func (poissonDensity) Moments(_ Datum, mean, variance float64) (float64, float64) {
	expected, ofRate := rateMoments(mean, variance)
	return expected, expected + ofRate
}

func (poissonDensity) CDF(d Datum, f float64) float64 {
	switch {
	case d.Y < 0:
		return 0
	case d.Y > 1000: // Wilson and Hilferty's cube root, good to 1e-5 here
		a := d.Y + 1
		return math.Erfc((math.Cbrt(rate(f)/a)-1+1/(9*a))*math.Sqrt(4.5*a)) / 2
	}
	return mathext.GammaIncRegComp(d.Y+1, rate(f))
}

func (poissonDensity) Rand(_ Datum, f float64, random *rand.Rand) float64 {
	return distuv.Poisson{Lambda: rate(f), Src: random}.Rand()
}
