package likelihood

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Support is the values that y may take.
type Support int

// The supports.
const (
	Reals     Support = iota
	Counts            // whole numbers from 0 up
	Successes         // whole numbers up to a row's trials, held as a share of those
	Classes           // places among some labels
)

// Counted reports whether y comes of counting.
func (s Support) Counted() bool { return s == Counts || s == Successes }

// A Link ties the function to the mean of y.
type Link struct {
	Function string                     // what f is called; "" if it is in the units of y
	Mean     string                     // what E(y|f) is called
	Inverse  func(f float64) float64    // E(y|f), which rises with f; nil for classes
	Of       func(mean float64) float64 // the inverse of that
}

// Identity reports whether f is in the units of y.
func (l Link) Identity() bool { return l.Function == "" }

var (
	identityLink = Link{Mean: "the function", Inverse: func(f float64) float64 { return f }, Of: func(y float64) float64 { return y }}
	logLink      = Link{Function: "log rate", Mean: "the rate", Inverse: rate, Of: math.Log}
	classLink    = Link{Function: "latent function"}
)

// maxLogRate keeps squares of rates finite.
const maxLogRate = 150

// MaxRate is the value at which rates and expected counts are clamped.
var MaxRate = math.Exp(maxLogRate)

func rate(f float64) float64 { return math.Exp(min(f, maxLogRate)) }

// rateMoments returns the mean and variance of exp f, for a Gaussian f.
func rateMoments(mean, variance float64) (float64, float64) {
	expected := rate(mean + variance/2)
	return expected, expected * expected * math.Expm1(min(variance, maxLogRate))
}

// maxCount keeps the rounding in y f − exp f − log y! far below one nat.
const maxCount = 1e10

// Check reports a number that cannot occur as y.
func (k *Kind) Check(y float64) error {
	switch {
	case k.Support != Counts:
	case y < 0 || y != math.Trunc(y):
		return fmt.Errorf("%v is not a count; the %s likelihood needs whole numbers from 0 up", y, k.Name)
	case y > maxCount:
		return fmt.Errorf("%g is beyond the limit of %g for a count; fit its logarithm with the gaussian likelihood", y, maxCount)
	}
	return nil
}

// CheckTrials reports a number that cannot be one of trials.
func CheckTrials(n float64) error {
	if n < 0 || n > maxCount || n != math.Trunc(n) {
		return fmt.Errorf("%v is not a number of trials; they are whole numbers from 0 to %g", n, maxCount)
	}
	return nil
}

// CheckSuccesses reports a number that cannot be that of the successes among some trials.
func CheckSuccesses(successes, trials float64) error {
	switch {
	case successes < 0 || successes != math.Trunc(successes):
		return fmt.Errorf("%v is not a number of successes; y must count them, so multiply a share by its trials, and round", successes)
	case successes > trials:
		return fmt.Errorf("%v successes cannot come of %v trials; the trials count successes and failures together", successes, trials)
	}
	return nil
}

// countCentre takes no events at all as half of one.
var countCentre = Centre{
	Name: "the log of the mean count",
	Of: func(y, offset []float64) float64 {
		events := max(0.5, floats.Sum(y))
		if offset == nil {
			return math.Log(events / float64(len(y)))
		}
		return math.Log(events) - floats.LogSumExp(offset)
	},
}

// countMethod is a [Kind.Method] for counts. A zero bounds the log rate on one side
// only. Over a run of them Laplace's method keeps the prior's variance on both, so
// that its expected count, exp(mean + variance/2), soars.
func countMethod(y []float64) string {
	if slices.Contains(y, 0) {
		return "variational"
	}
	return "laplace"
}

// additiveCentre is the centre of y = f + noise, by a statistic such as the mean.
func additiveCentre(name string, statistic func([]float64) float64) Centre {
	return Centre{Name: name, Of: func(y, offset []float64) float64 {
		if offset != nil {
			y = floats.SubTo(make([]float64, len(y)), y, offset)
		}
		return statistic(y)
	}}
}

func logGamma(v float64) float64 {
	value, _ := math.Lgamma(v)
	return value
}

func logFactorial(y float64) float64 {
	if y < 2 {
		return 0
	}
	return logGamma(y + 1)
}
