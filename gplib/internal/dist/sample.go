// Package dist summarises distributions: those of samples, and mixtures of normals.
package dist

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Constant reports whether all the values are equal.
func Constant(v []float64) bool {
	return !slices.ContainsFunc(v, func(x float64) bool { return x != v[0] })
}

// TwoValued reports whether v has exactly two distinct values.
func TwoValued(v []float64) bool {
	k := slices.IndexFunc(v, func(u float64) bool { return u != v[0] })
	return k > 0 && !slices.ContainsFunc(v[k:], func(u float64) bool { return u != v[0] && u != v[k] })
}

// Mean is exact for constant values, which must leave exactly nothing to fit.
func Mean(v []float64) float64 {
	if Constant(v) {
		return v[0]
	}
	return stat.Mean(v, nil)
}

// SD is the standard deviation of the values themselves: it divides by n.
func SD(v []float64) float64 {
	if Constant(v) {
		return 0
	}
	return stat.PopStdDev(v, nil)
}

// Sorted returns the values in rising order, and leaves them as they are.
func Sorted(v []float64) []float64 {
	sorted := slices.Clone(v)
	slices.Sort(sorted)
	return sorted
}

// Median returns the middle value, or the mean of the two in the middle.
func Median(v []float64) float64 {
	sorted := Sorted(v)
	return sorted[(len(v)-1)/2]/2 + sorted[len(v)/2]/2
}

// Mode returns the value that most rows have, and their share. That is 0 if all differ.
func Mode(v []float64) (value, share float64) {
	sorted := Sorted(v)
	first, longest := 0, 0
	for i := 1; i <= len(v); i++ {
		if i < len(v) && sorted[i] == sorted[first] {
			continue
		}
		if i-first > longest {
			value, longest = sorted[first], i-first
		}
		first = i
	}
	if longest == 1 {
		return value, 0
	}
	return value, float64(longest) / float64(len(v))
}

// Autocorrelation returns the correlation at a lag of a series whose mean is 0.
func Autocorrelation(z []float64, lag int) float64 {
	var product, square float64
	for i, v := range z {
		square += v * v
		if i >= lag {
			product += v * z[i-lag]
		}
	}
	return product / square
}

// Select returns what sorting would put at place n, in linear time, and reorders v (Hoare's Find).
func Select(v []float64, n int) float64 {
	for lo, hi := 0, len(v)-1; lo < hi; {
		pivot := v[n]
		i, j := lo, hi
		for i <= j {
			for v[i] < pivot {
				i++
			}
			for pivot < v[j] {
				j--
			}
			if i <= j {
				v[i], v[j] = v[j], v[i]
				i++
				j--
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
	return v[n]
}

// Random returns the random numbers of a seed, for samples, folds and subsets of rows.
func Random(seed uint64) *rand.Rand {
	const stream = 0x73616d706c65 // any other would change what a seed gives
	return rand.New(rand.NewPCG(seed, stream))
}

// Interpolate returns the height at some place of the line through points whose x are sorted. Beyond them it is NaN.
func Interpolate(x, y []float64, at float64) float64 {
	switch i, found := slices.BinarySearch(x, at); {
	case found:
		return y[i]
	case i > 0 && i < len(x):
		return y[i-1] + (y[i]-y[i-1])*(at-x[i-1])/(x[i]-x[i-1])
	}
	return math.NaN()
}
