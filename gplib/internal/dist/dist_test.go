package dist

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestAMixturesIntervalHoldsItsLevelAtAnyWidths(t *testing.T) {
	for _, m := range []Mixture{
		{Weights: []float64{0.5, 0.5}, Means: []float64{0, 0.1}, SDs: []float64{1, 1.1}},
		{Weights: []float64{0.97, 0.03}, Means: []float64{1, -40}, SDs: []float64{1e-6, 30}},
		{Weights: []float64{0.2, 0.3, 0.5}, Means: []float64{-100, 0, 100}, SDs: []float64{0.01, 5, 0.001}},
	} {
		cdf := func(v float64) (p float64) {
			for k, w := range m.Weights {
				p += w * distuv.Normal{Mu: m.Means[k], Sigma: m.SDs[k]}.CDF(v)
			}
			return p
		}
		s := m.Summary(Z(0.9))
		if math.Abs(cdf(s.Lower)-0.05) > 1e-8 || math.Abs(cdf(s.Upper)-0.95) > 1e-8 {
			t.Errorf("%v: the interval runs from %v to %v in probability", m, cdf(s.Lower), cdf(s.Upper))
		}
	}
}

func TestAMixturesMomentsAreThoseOfItsDensity(t *testing.T) {
	m := Mixture{Weights: []float64{0.25, 0.75}, Means: []float64{-1, 2}, SDs: []float64{0.5, 1.5}}
	moment := func(power float64) float64 {
		return quad.Fixed(func(v float64) float64 { return math.Pow(v, power) * math.Exp(m.LogDensity(v)) }, -15, 15, 300, nil, 0)
	}
	mean, sd := m.Moments()
	if math.Abs(moment(0)-1) > 1e-9 || math.Abs(moment(1)-mean) > 1e-9 || math.Abs(moment(2)-mean*mean-sd*sd) > 1e-9 {
		t.Errorf("mean %v and sd %v, against the moments %v, %v and %v", mean, sd, moment(0), moment(1), moment(2))
	}
}

func TestSampleStatistics(t *testing.T) {
	v := []float64{5, 1, 4, 1, 9, 2}
	for n, want := range Sorted(v) {
		if got := Select(slices.Clone(v), n); got != want {
			t.Errorf("place %d holds %v, want %v", n, got, want)
		}
	}
	if value, share := Mode(v); value != 1 || share != 2.0/6 || Median(v) != 3 {
		t.Errorf("mode %v with share %v, median %v", value, share, Median(v))
	}
	if tenths := []float64{0.1, 0.1, 0.1}; Mean(tenths) != 0.1 || SD(tenths) != 0 {
		t.Errorf("constant values have mean %v and sd %v", Mean(tenths), SD(tenths))
	}
}
