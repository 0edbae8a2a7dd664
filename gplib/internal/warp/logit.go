package warp

import "math"

var logit = Kind{
	Name:   "logit",
	Doc:    "log(y/(1 − y))",
	Domain: "above 0 and below 1",
	Mend:   `divide percentages by 100; for successes among trials, use the likelihood "binomial"`,
	Takes:  func(y float64) bool { return y > 0 && y < 1 },
	New:    func([]float64) Family { return only(Logit{}) },
}

// Logit takes a probability to its log odds.
type Logit struct{}

// Forward implements [Func].
func (Logit) Forward(y float64) float64 { return math.Log(max(0, y)) - math.Log1p(-min(1, y)) }

// Back implements [Func].
func (Logit) Back(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// LogSlope implements [Func].
func (Logit) LogSlope(y float64) float64 { return -math.Log(y) - math.Log1p(-y) }

// Moments implements [Func].
func (g Logit) Moments(mean, sd float64) (float64, float64) {
	if mean > 0 { // near 1 the digits would be lost
		rest, spread := quadratureMoments(g, -mean, sd)
		return 1 - rest, spread
	}
	return quadratureMoments(g, mean, sd)
}
