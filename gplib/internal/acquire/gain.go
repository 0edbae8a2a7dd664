package acquire

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// A Rule returns the logarithm of what is to be gained at a point where f is
// expected to lie below the best so far by margin, give or take sd. Logarithms keep
// a slope far from any gain, where the gain itself rounds to 0 (Ament and others 2023).
type Rule func(margin, sd float64) float64

// ExpectedImprovement is E max(0, best − f) = sd (z Φ(z) + φ(z)), with z = margin/sd.
func ExpectedImprovement(margin, sd float64) float64 {
	z := margin / sd
	if z > 8 {
		return math.Log(margin)
	}
	// With r = φ/Φ, log Φ has the derivatives r and −r (z + r).
	t := logCDF(z)
	return math.Log(sd) + t.Value + math.Log(-t.D2/t.D1)
}

// ConfidenceBound is how far mean − width·sd lies below the best. Where it does
// not, the gain is kept just above 0.
func ConfidenceBound(width float64) Rule {
	return func(margin, sd float64) float64 {
		// (g + √(g² + ε²))/2, for ε = sd/100
		half := sd / 200
		return math.Log(half) + math.Asinh((margin+width*sd)/(2*half))
	}
}

func logCDF(z float64) likelihood.Taylor { return likelihood.LogNormalCDF(z) }
