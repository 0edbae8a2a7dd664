package axis

import (
	"math"
	"slices"
)

// A Rule says which values are wild: those beyond a gap that is over Factor times
// the range of the rest, if there are at most Most of them at an end.
type Rule struct {
	Factor int
	Most   int
}

// ForInputs is the rule for a column of x with n rows.
func ForInputs(n int) Rule { return Rule{Factor: 10, Most: max(1, n/10)} }

// ForOutputs is the rule for y, where a run of large values is more likely a peak than a slip.
func ForOutputs(n int) Rule { return Rule{Factor: 5, Most: min(3, n/10)} }

const (
	fewestRows = 6 // below which any spacing may be chance
	// sparseFactor serves a column that is nearly all one value. Its few others say
	// little about its range.
	sparseFactor = 1000
)

// Wild returns the wild values in rising order, and the range of the rest.
func Wild(values []float64, r Rule) (wild []float64, lo, hi float64) {
	lo, hi = slices.Min(values), slices.Max(values)
	if lo == hi || !r.crowded(values, lo, hi) {
		return nil, lo, hi
	}
	sorted := slices.Sorted(slices.Values(values))
	tame := r.tame(sorted)
	lo, hi = tame[0], tame[len(tame)-1]
	return slices.DeleteFunc(sorted, func(v float64) bool { return v >= lo && v <= hi }), lo, hi
}

// crowded spares most columns a sort. If any value is wild, the rest lie within
// 1/Factor of the range, and so in two neighbouring bins of that width.
func (r Rule) crowded(values []float64, lo, hi float64) bool {
	counts := make([]int, r.Factor+1)
	for _, v := range values {
		counts[int((v-lo)/(hi-lo)*float64(r.Factor))]++
	}
	for k := range r.Factor {
		if counts[k]+counts[k+1] >= len(values)-2*r.Most {
			return true
		}
	}
	return false
}

// tame returns the values that are not wild. It grows outwards from the middle
// ones, always across the smaller gap.
func (r Rule) tame(sorted []float64) []float64 {
	if len(sorted) < fewestRows {
		return sorted
	}
	first, last := r.Most, len(sorted)-1-r.Most
	factor := float64(r.Factor)
	if sorted[first] == sorted[last] {
		factor = sparseFactor
	}
	for first > 0 || last < len(sorted)-1 {
		below, above := math.Inf(1), math.Inf(1)
		if first > 0 {
			below = sorted[first] - sorted[first-1]
		}
		if last < len(sorted)-1 {
			above = sorted[last+1] - sorted[last]
		}
		span := sorted[last] - sorted[first]
		switch {
		case span > 0 && min(below, above) > factor*span:
			return sorted[first : last+1]
		case below < above:
			first--
		default:
			last++
		}
	}
	return sorted
}
