// Package axis measures the scales of one column of data, in ways that a wild
// value or a long gap does not spoil.
package axis

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// An Axis summarises some values. If they are all equal, it has a span of 1.
type Axis struct {
	Sorted         []float64
	Mean, SD, Span float64
	Gap, SmallGap  float64 // the median and the tenth percentile, between different values
}

// sampledRows is the size from which only a sample of the gaps is measured.
const sampledRows = 50_000

// New summarises a column.
func New(values []float64) Axis {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return summarise(values, sorted)
}

func summarise(values, sorted []float64) Axis {
	a := Axis{Sorted: sorted, Mean: stat.Mean(values, nil), SD: 1, Span: 1, Gap: 1, SmallGap: 1}
	gaps := sampleGaps(sorted)
	if len(gaps) > 0 {
		slices.Sort(gaps)
		a.SD = stat.PopStdDev(values, nil)
		a.Span = a.Max() - a.Min()
		a.Gap, a.SmallGap = gaps[len(gaps)/2], gaps[len(gaps)/10]
	}
	return a
}

// sampleGaps skips at random, as a fixed stride could fall in step with a pattern.
func sampleGaps(sorted []float64) []float64 {
	var gaps []float64
	random := rand.New(rand.NewPCG(1, 1))
	skip := 0
	for i, v := range sorted[1:] {
		if v == sorted[i] {
			continue
		}
		skip--
		if skip < 0 {
			gaps = append(gaps, v-sorted[i])
			skip = random.IntN(1 + len(sorted)/sampledRows*8)
		}
	}
	return gaps
}

// Min returns the least value.
func (a Axis) Min() float64 { return a.Sorted[0] }

// Max returns the greatest value.
func (a Axis) Max() float64 { return a.Sorted[len(a.Sorted)-1] }

// Holds reports whether v lies between the least value and the greatest.
func (a Axis) Holds(v float64) bool { return v >= a.Min() && v <= a.Max() }

// Quantile returns the value below which a share p of them lie.
func (a Axis) Quantile(p float64) float64 { return stat.Quantile(p, stat.LinInterp, a.Sorted, nil) }

// Nyquist returns the highest frequency that a grid can show. It goes further for
// uneven spacing, which has no aliases.
func (a Axis) Nyquist() float64 { return min(0.5/a.SmallGap, 2.5/a.Gap) }

// Even reports whether the values lie on a grid, which may have holes.
func (a Axis) Even() bool { return a.SmallGap > 0.9*a.Gap }

// part returns the axis of some neighbouring values.
func (a Axis) part(sorted []float64) Axis {
	if len(sorted) == len(a.Sorted) {
		return a
	}
	return summarise(sorted, sorted)
}

// Bulk returns the axis without its wild values: see [Wild].
func (a Axis) Bulk() Axis { return a.part(ForInputs(len(a.Sorted)).tame(a.Sorted)) }

// Clump returns the most populous stretch without a long gap, if the values lie in
// clusters or thin out into long tails. Otherwise it returns the axis itself.
func (a Axis) Clump() Axis {
	const (
		longGap = 3  // times what all the values would span at their median gap
		fewest  = 5  // different values, below which a clump has no scales of its own
		smaller = 10 // times, or the axis's own scales will serve
	)
	distinct := 1
	for i, v := range a.Sorted[1:] {
		if v != a.Sorted[i] {
			distinct++
		}
	}
	var best []float64
	first := 0
	for i, v := range a.Sorted {
		if i+1 < len(a.Sorted) && a.Sorted[i+1]-v <= longGap*float64(distinct)*a.Gap {
			continue
		}
		if i+1-first > len(best) {
			best = a.Sorted[first : i+1]
		}
		first = i + 1
	}
	if smaller*(best[len(best)-1]-best[0]) > a.Span || len(slices.Compact(slices.Clone(best))) < fewest {
		return a
	}
	return a.part(best)
}
