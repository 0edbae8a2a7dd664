package experts

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Density is a weighted sum of normals.
type Density struct{ LogWeights, Means, SDs []float64 }

// leastSD keeps the density of a certain value finite.
const leastSD = 1e-150

// Moments returns the mean and the standard deviation.
func (d Density) Moments() (mean, sd float64) {
	mean = d.Means[floats.MaxIdx(d.LogWeights)]
	shift := 0.0 // about the heaviest normal, so that a large offset costs no digits
	for k, mu := range d.Means {
		shift += math.Exp(d.LogWeights[k]) * (mu - mean)
	}
	mean += shift
	for k, mu := range d.Means {
		sd = math.Hypot(sd, math.Exp(d.LogWeights[k]/2)*math.Hypot(d.SDs[k], mu-mean))
	}
	return mean, sd
}

// Log returns the log density at v.
func (d Density) Log(v float64) float64 {
	logs := make([]float64, len(d.Means))
	for k, mu := range d.Means {
		logs[k] = d.LogWeights[k] + distuv.Normal{Mu: mu, Sigma: max(d.SDs[k], leastSD)}.LogProb(v)
	}
	return floats.LogSumExp(logs)
}

// Quantile returns the value below which lies the probability p. It is between the
// normals' own quantiles, and is found by bisection: their widths may differ by
// any factor, and Newton's method would step over the narrow ones.
func (d Density) Quantile(p float64) float64 {
	z := distuv.UnitNormal.Quantile(p)
	lo, hi, narrowest := math.Inf(1), math.Inf(-1), math.Inf(1)
	weights := make([]float64, len(d.Means))
	for k, mu := range d.Means {
		if w := math.Exp(d.LogWeights[k]); w > 1e-12*min(p, 1-p) {
			weights[k], lo, hi, narrowest = w, min(lo, mu+z*d.SDs[k]), max(hi, mu+z*d.SDs[k]), min(narrowest, d.SDs[k])
		}
	}
	for step := 0; step < 100 && hi-lo > 1e-9*narrowest; step++ {
		mid, below := (lo+hi)/2, 0.0
		for k, w := range weights {
			below += w * math.Erfc((d.Means[k]-mid)/max(d.SDs[k], leastSD)/math.Sqrt2) / 2
		}
		if below < p {
			lo = mid
		} else {
			hi = mid
		}
	}
	return (lo + hi) / 2
}
