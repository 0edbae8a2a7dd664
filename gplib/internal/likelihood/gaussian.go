package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

var gaussian = Kind{
	Name:           "gaussian",
	Doc:            "f plus the covariance's noise",
	Link:           identityLink,
	Extras:         []string{obs.Errors},
	Conjugate:      true,
	LogConcave:     true,
	ScaleFromNoise: true,
	Centre:         additiveCentre("the average of y", dist.Mean),
	New:            func([]float64) Density { return gaussianDensity{} },
}

// gaussianDensity is p(y|f) = N(y; f, scale²).
type gaussianDensity struct{}

func (gaussianDensity) Log(d Datum, f float64) Taylor {
	z := (d.Y - f) / d.Scale
	return Taylor{Value: -z*z/2 - math.Log(d.Scale) - logRoot2Pi, D1: z / d.Scale, D2: -1 / (d.Scale * d.Scale)}
}

func (gaussianDensity) Knee(d Datum) (centre, width float64) { return d.Y, d.Scale }

func (gaussianDensity) Guess(d Datum) (f, precision float64) { return d.Y, 1 / (d.Scale * d.Scale) }

func (gaussianDensity) Moments(d Datum, mean, variance float64) (float64, float64) {
	return mean, variance + d.Scale*d.Scale
}

func (gaussianDensity) CDF(d Datum, f float64) float64 {
	return math.Erfc((f-d.Y)/d.Scale/math.Sqrt2) / 2
}

// reading has a closed form: a mixture of normals plus normal noise is another.
func (gaussianDensity) reading(f dist.Mixture, noise []float64, _ float64) dist.Distribution {
	return withNoise(f, noise)
}

// withNoise uses up the variances of the noise.
func withNoise(f dist.Mixture, noise []float64) dist.Mixture {
	for k, sd := range f.SDs {
		noise[k] = math.Sqrt(sd*sd + noise[k])
	}
	return dist.Mixture{Weights: f.Weights, Means: f.Means, SDs: noise}
}

func (gaussianDensity) Rand(d Datum, f float64, random *rand.Rand) float64 {
	return f + d.Scale*random.NormFloat64()
}
