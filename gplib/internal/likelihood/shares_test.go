package likelihood

import (
	"math"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func TestLevelsGiveTheShares(t *testing.T) {
	for _, k := range Catalog {
		if k.Support != Classes {
			continue
		}
		all := [][]float64{{0.97, 0.03}, {0.3, 0.7}}
		if k.PerClass {
			all = append(all, []float64{0.2, 0.02, 0.6, 0.09, 0.09})
		}
		for _, shares := range all {
			for _, variance := range []float64{1e-4, 1, 10, 1e4} {
				for c, got := range priorShares(k, k.Levels(shares), variance) {
					if math.Abs(got/shares[c]-1) > 0.1 {
						t.Errorf("%s, variance %g: class %d of %v gets %.4f", k.Name, variance, c, shares, got)
					}
				}
			}
		}
	}
}

func priorShares(k *Kind, levels []Level, variance float64) []float64 {
	n := len(levels)
	means, covariance := make([]float64, n), make([]float64, n*n)
	for c, level := range levels {
		means[c], _ = level.At(variance)
		covariance[c*n+c] = variance
	}
	if k.PerClass {
		s := NewSimplex(n, 1<<15)
		return s.Average(means, covariance, linalg.New(n, s.Points()))
	}
	second := math.Exp(k.At(nil).Tilt(Datum{Y: 1}, means[0], variance).LogMass)
	return []float64{1 - second, second}
}
