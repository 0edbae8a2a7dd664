package dist

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/root"
)

// Z returns the number of sds, each way from its mean, that hold that share of a normal.
func Z(level float64) float64 { return distuv.UnitNormal.Quantile((1 + level) / 2) }

// A Summary describes a distribution by its moments and a central interval.
type Summary struct{ Mean, SD, Lower, Upper float64 }

// A Mixture is a weighted sum of normals. Its weights add up to 1.
type Mixture struct{ Weights, Means, SDs []float64 }

// leastSD keeps the density of a certain value finite.
const leastSD = 1e-150

// Summary returns the moments, and the quantiles that a normal has z sds from its mean.
func (m Mixture) Summary(z float64) Summary {
	mean, sd := m.Moments()
	if len(m.Means) == 1 || z == 0 {
		return Summary{Mean: mean, SD: sd, Lower: mean - z*sd, Upper: mean + z*sd}
	}
	return Summary{Mean: mean, SD: sd, Lower: m.quantile(-z, mean-z*sd), Upper: m.quantile(z, mean+z*sd)}
}

// Moments returns the mean and the standard deviation.
func (m Mixture) Moments() (mean, sd float64) {
	if len(m.Means) == 1 {
		return m.Means[0], m.SDs[0]
	}
	// Sums are taken about the heaviest normal, so that a large offset costs no digits.
	centre := m.Means[floats.MaxIdx(m.Weights)]
	shift := 0.0
	for k, mu := range m.Means {
		shift += m.Weights[k] * (mu - centre)
	}
	mean = centre + shift
	variance := 0.0
	for k, mu := range m.Means {
		variance += m.Weights[k] * (m.SDs[k]*m.SDs[k] + (mu-mean)*(mu-mean))
	}
	return mean, math.Sqrt(variance)
}

// Slice returns the mixture of some of the normals.
func (m Mixture) Slice(lo, hi int) Mixture {
	if hi-lo == len(m.Weights) {
		return m
	}
	weights := floats.ScaleTo(make([]float64, hi-lo), 1/floats.Sum(m.Weights[lo:hi]), m.Weights[lo:hi])
	if len(weights) == 1 { // even if its weight was 0
		weights[0] = 1
	}
	return Mixture{Weights: weights, Means: m.Means[lo:hi], SDs: m.SDs[lo:hi]}
}

// Quantile implements [Distribution].
func (m Mixture) Quantile(z float64) float64 {
	mean, sd := m.Moments()
	if len(m.Means) == 1 {
		return mean + z*sd
	}
	return m.quantile(z, mean+z*sd)
}

// Above implements [Distribution].
func (m Mixture) Above(v float64) (chance float64) {
	for k, mu := range m.Means {
		chance += m.Weights[k] * math.Erfc((v-mu)/max(m.SDs[k], leastSD)/math.Sqrt2) / 2
	}
	return min(1, chance)
}

// LogDensity returns the log density at v.
func (m Mixture) LogDensity(v float64) float64 {
	logs := make([]float64, len(m.Means))
	for k, mu := range m.Means {
		logs[k] = math.Log(m.Weights[k]) + distuv.Normal{Mu: mu, Sigma: max(m.SDs[k], leastSD)}.LogProb(v)
	}
	return floats.LogSumExp(logs)
}

// quantile solves cdf(v) = Φ(z) by Newton's method. The answer lies between the
// normals' own quantiles. Their widths may differ by any factor, so it ends on
// the error in probability, which a narrow one cannot make look small.
func (m Mixture) quantile(z, guess float64) float64 {
	const tolerance = 1e-5 // of the tail's probability; the last step squares it
	p := distuv.UnitNormal.CDF(z)
	tail := min(p, 1-p)
	bracket := root.Bracket{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for k, mu := range m.Means {
		if m.Weights[k] > 1e-12*tail {
			bracket.Lo = min(bracket.Lo, mu+z*m.SDs[k])
			bracket.Hi = max(bracket.Hi, mu+z*m.SDs[k])
		}
	}
	v := max(bracket.Lo, min(bracket.Hi, guess))
	for range 100 {
		cdf, density := m.at(v)
		step := (p - cdf) / density
		next := bracket.Step(v, cdf-p, step)
		if math.Abs(cdf-p) < tolerance*tail || next == v {
			if next != v+step { // no better than where it stands
				return v
			}
			return next
		}
		v = next
	}
	return v
}

func (m Mixture) at(v float64) (cdf, density float64) {
	for k, mu := range m.Means {
		sd := max(m.SDs[k], leastSD)
		t := (v - mu) / sd
		cdf += m.Weights[k] * math.Erfc(-t/math.Sqrt2) / 2
		density += m.Weights[k] * math.Exp(-t*t/2) / sd
	}
	return cdf, density / math.Sqrt(2*math.Pi)
}
