package axis

import (
	"math"
	"math/cmplx"
)

// InStep reports whether the values all fall at one point of a cycle, though they
// span several. The cycle is then a constant to them.
func (a Axis) InStep(period float64) bool {
	const agreement = 0.99
	if a.Max()-a.Min() < 2*period {
		return false
	}
	var sum complex128
	for _, v := range a.Sorted {
		sum += cmplx.Rect(1, 2*math.Pi*(v-a.Min())/period)
	}
	return cmplx.Abs(sum) > agreement*float64(len(a.Sorted))
}

// Aliases reports whether the values are evenly spaced, and so far apart that a
// cycle looks like a slower one.
func (a Axis) Aliases(period float64) bool {
	const (
		even   = 0.9  // months count: 28 days are 0.903 of 31
		margin = 0.95 // so that two steps, give or take such differences, are enough
		fewest = 6    // values, below which even gaps may be chance
	)
	regular := len(a.Sorted) >= fewest && a.Min() < a.Max() && a.SmallGap >= even*a.Gap
	return regular && period < 2*margin*a.SmallGap
}
