package acquire

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Front returns the places of the points that no other matches in every coordinate
// and beats in one, lower being better. They are in order of their coordinates.
func Front(points [][]float64) (front []int) {
	order := list.Indices(len(points))
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(points[a], points[b]) })
	for _, i := range order {
		if !slices.ContainsFunc(front, func(k int) bool { return dominates(points[k], points[i]) }) {
			front = append(front, i)
		}
	}
	return front
}

func dominates(a, b []float64) bool {
	for m, v := range a {
		if v > b[m] {
			return false
		}
	}
	return !slices.Equal(a, b)
}

// A region is all that lies below a reference point and that no point of a front
// dominates, cut into boxes. With one objective it is the values below the best.
type region struct {
	levels [][]float64 // of each objective, rising from −Inf
	slopes [][]float64 // of an objective that is stretched: the log of how much, below each level
	cells  []cell
}

// A cell's corners are places in the levels.
type cell struct{ lo, hi []int }

// mostCells bounds the work of a score. Fronts of many objectives need more, and lose their smallest.
const mostCells = 1000

// newRegion takes a front in the order of [Front], which keeps the cells few.
func newRegion(front [][]float64, reference []float64) region {
	r := region{slopes: make([][]float64, len(reference))}
	for m, top := range reference {
		levels := append(list.Column(front, m), math.Inf(-1), top)
		slices.Sort(levels)
		r.levels = append(r.levels, slices.Compact(levels))
	}
	places := func(p []float64) []int {
		return list.Make(len(p), func(m int) int { return slices.Index(r.levels[m], p[m]) })
	}
	r.cells = []cell{{lo: make([]int, len(reference)), hi: places(reference)}}
	for _, p := range front {
		corner := places(p)
		var rest []cell
		for _, c := range r.cells {
			rest = append(rest, c.without(corner)...)
		}
		if len(rest) > mostCells {
			slices.SortStableFunc(rest, func(a, b cell) int { return cmp.Compare(b.size(), a.size()) })
			rest = rest[:mostCells]
		}
		r.cells = rest
	}
	return r
}

// stretch makes volume count along objective m as a rising map of it does, taken as straight between
// the levels. So it is in the user's units, whatever the model's. The length of the levels' range stays.
func (r region) stretch(m int, back func(float64) float64) {
	const shortest = 1e-6
	logSlope := func(lo, hi float64) float64 {
		lo = min(lo, hi-shortest)
		return math.Log((back(hi) - back(lo)) / (hi - lo))
	}
	levels := r.levels[m]
	overall := logSlope(levels[1], levels[len(levels)-1])
	r.slopes[m] = make([]float64, len(levels))
	for i := 1; i < len(levels); i++ {
		r.slopes[m][i] = logSlope(levels[max(1, i-1)], levels[i]) - overall
	}
}

// stretched returns the logarithms of a rising series from 0, with each rise multiplied by a slope.
func stretched(logs, logSlopes []float64) []float64 {
	out := slices.Clone(logs)
	for i := 1; i < len(logs); i++ {
		out[i] = floats.LogSumExp([]float64{out[i-1], logSlopes[i] + logDifference(logs[i], logs[i-1])})
	}
	return out
}

func (c cell) size() float64 {
	size := 1.0
	for m, lo := range c.lo {
		size *= float64(c.hi[m] - lo)
	}
	return size
}

// without returns the parts of a cell that a point does not dominate.
func (c cell) without(p []int) (parts []cell) {
	for m, k := range p {
		if k >= c.hi[m] {
			return []cell{c}
		}
	}
	lo := slices.Clone(c.lo)
	for m, k := range p {
		if k <= lo[m] {
			continue
		}
		part := cell{lo: slices.Clone(lo), hi: slices.Clone(c.hi)}
		part.hi[m] = k
		parts = append(parts, part)
		lo[m] = k
	}
	return parts
}

// logGain returns the log of the volume of the region that a new point is expected to
// dominate, if its objectives are independent (Yang and others 2019):
//
//	Σ over cells Π over objectives (G(hi) − G(lo)),  G(t) = E max(0, t − f).
func (r region) logGain(rule Rule, means, sds []float64) float64 {
	logs := make([][]float64, len(r.levels))
	shares := make([][]float64, len(r.levels)) // of the greatest G
	scale := 0.0
	for m, levels := range r.levels {
		logs[m] = list.Map(levels, func(t float64) float64 {
			if math.IsInf(t, -1) {
				return t
			}
			return rule(t-means[m], sds[m])
		})
		if r.slopes[m] != nil {
			logs[m] = stretched(logs[m], r.slopes[m])
		}
		top := logs[m][len(levels)-1]
		shares[m] = list.Map(logs[m], func(v float64) float64 { return math.Exp(v - top) })
		scale += top
	}
	total := 0.0
	for _, c := range r.cells {
		volume := 1.0
		for m, share := range shares {
			volume *= share[c.hi[m]] - share[c.lo[m]]
		}
		total += volume
	}
	if total > 1e-250 {
		return scale + math.Log(total)
	}
	return floats.LogSumExp(list.Map(r.cells, func(c cell) (volume float64) {
		for m, g := range logs {
			volume += logDifference(g[c.hi[m]], g[c.lo[m]])
		}
		return volume
	}))
}

// logDifference returns log(exp(a) − exp(b)).
func logDifference(a, b float64) float64 {
	if b >= a {
		return math.Inf(-1)
	}
	return a + math.Log(-math.Expm1(b-a))
}

// logChance returns the log of the chance that a normal variable lies from lo to hi.
func logChance(mean, sd, lo, hi float64) float64 {
	a, b := (lo-mean)/sd, (hi-mean)/sd
	if a > -b { // the lower tail keeps its digits
		a, b = -b, -a
	}
	switch {
	case math.IsInf(b, 1):
		return 0
	case math.IsInf(a, -1):
		return logCDF(b).Value
	}
	return logDifference(logCDF(b).Value, logCDF(a).Value)
}
