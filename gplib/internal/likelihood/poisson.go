package likelihood

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// Poisson is p(y|f) = exp(y f − exp f)/y!, for counts.
type Poisson struct{}

// maxCount keeps the rounding in y f − exp f − log y! far below one nat.
const maxCount = 1e10

// maxLogRate keeps squares of rates finite.
const maxLogRate = 150

// MaxRate is the value at which rates and expected counts are clamped.
var MaxRate = math.Exp(maxLogRate)

// Log implements [Likelihood].
func (Poisson) Log(d Datum, f float64) Taylor {
	rate := math.Exp(f)
	return Taylor{d.Y*f - rate - logFactorial(d.Y), d.Y - rate, -rate, -rate}
}

func logFactorial(y float64) float64 {
	if y < 2 {
		return 0
	}
	v, _ := math.Lgamma(y + 1)
	return v
}

// Knee implements [Likelihood].
func (Poisson) Knee(d Datum) (centre, width float64) {
	return math.Log(d.Y + 1), 1.5 / math.Sqrt(d.Y+1)
}

// Guess implements [Likelihood].
func (Poisson) Guess(d Datum) (f, precision float64) { return math.Log(d.Y + 0.3), d.Y + 0.3 }

func (Poisson) expect(d Datum, mean, variance float64) Expected {
	rate := math.Exp(mean + variance/2)
	return Expected{d.Y*mean - rate - logFactorial(d.Y), d.Y - rate, rate}
}

// Settle implements [Settler]. The best q has an expected rate λ with
//
//	log λ = mean + variance·(y − λ) + ½ variance/(1 + λ·variance).
func (Poisson) Settle(d Datum, mean, variance, guess float64) (f float64, e Expected) {
	u, lo, hi := math.Log(guess), math.Inf(-1), math.Inf(1)
	for k := range 100 {
		rate := math.Exp(u)
		v := variance / (1 + rate*variance)
		excess := u - mean - variance*(d.Y-rate) - v/2
		step := -excess / (1 + rate*(variance+v*v/2))
		if excess > 0 {
			hi = u
		} else {
			lo = u
		}
		if u += min(step, 2*float64(k+1)); math.Abs(step) < 1e-9 {
			break
		}
		if !(u > lo && u < hi) {
			u = (lo + hi) / 2
		}
	}
	rate := math.Exp(u)
	return u - variance/(1+rate*variance)/2, Expected{Slope: d.Y - rate, Precision: rate}
}

// Check implements [Numeric].
func (Poisson) Check(y float64) error {
	switch {
	case y < 0 || y != math.Trunc(y):
		return fmt.Errorf("%v is not a count; the poisson likelihood needs whole numbers from 0 up", y)
	case y > maxCount:
		return fmt.Errorf("%g is beyond the limit of %g for a count; fit its logarithm with the gaussian likelihood", y, maxCount)
	}
	return nil
}

// Centre is the log of the mean count. No events at all count as half of one.
func (Poisson) Centre(y []float64) float64 {
	return math.Log(max(0.5, floats.Sum(y)) / float64(len(y)))
}

// Level implements [Numeric].
func (Poisson) Level(f float64) float64 { return math.Exp(min(f, maxLogRate)) }

// Moments implements [Numeric].
func (p Poisson) Moments(mean, variance, _ float64) (float64, float64) {
	rate := p.Level(mean + variance/2)
	return rate, rate + rate*rate*math.Expm1(min(variance, maxLogRate))
}

// CDF implements [Numeric].
func (p Poisson) CDF(d Datum, f float64) float64 {
	rate := p.Level(f)
	switch {
	case d.Y < 0:
		return 0
	case d.Y > 1000: // Wilson and Hilferty's cube root, good to 1e-5 here
		a := d.Y + 1
		return math.Erfc((math.Cbrt(rate/a)-1+1/(9*a))*math.Sqrt(4.5*a)) / 2
	}
	return mathext.GammaIncRegComp(d.Y+1, rate)
}

// Whole implements [Numeric].
func (Poisson) Whole() bool { return true }
