package vecchia

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// A box bounds some points.
type box struct{ lo, hi []float64 }

func newBox(d int) box {
	ends := make([]float64, 2*d)
	return box{ends[:d], ends[d:]}
}

// fit makes it the least that holds some of the points.
func (b box) fit(z cov.Points, rows []int32) {
	for j, column := range z {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, row := range rows {
			v := column[row]
			if v < lo {
				lo = v
			}
			if v > hi {
				hi = v
			}
		}
		b.lo[j], b.hi[j] = lo, hi
	}
}

// halve sorts the rows that it fits to the two sides of a cut across the middle of its widest
// axis. It returns how many lie below, and that width. Rows at one place are shared equally.
func (b box) halve(z cov.Points, rows []int32) (below int, width float64) {
	const (
		margin = 1 + 1e-6   // keeps rounding from choosing between axes that tie
		share  = 0.5 - 1e-6 // and from choosing the side of a grid's middle line
	)
	axis := 0
	for j := range z {
		if w := b.hi[j] - b.lo[j]; w > width*margin {
			axis, width = j, w
		}
	}
	column, cut := z[axis], b.lo[axis]+share*width
	for i, row := range rows {
		if column[row] <= cut {
			rows[i], rows[below] = rows[below], row
			below++
		}
	}
	if below == 0 || below == len(rows) {
		return len(rows) / 2, 0
	}
	return below, width
}

// central returns the one of the rows that is nearest its centre.
func (b box) central(z cov.Points, rows []int32) int32 {
	best, least := rows[0], math.Inf(1)
	for _, row := range rows {
		sum := 0.0
		for j, column := range z {
			d := column[row] - (b.lo[j]+b.hi[j])/2
			sum += d * d
		}
		if sum < least*(1-tieBreak) {
			best, least = row, sum
		}
	}
	return best
}

// maxMinOrder returns the points so that each is about the farthest from those before it. It halves
// boxes down to single points; each half that lacks one yields its central point, and the wider
// the box that was cut, the earlier that comes. It also returns each point's place on a tour of the boxes.
func maxMinOrder(z cov.Points) (order, tour []int32) {
	n := z.Len()
	rows := sequence(n)
	reach := make([]float64, n)
	b := newBox(len(z))
	var descend func(rows []int32, chosen int32, width float64)
	descend = func(rows []int32, chosen int32, width float64) {
		b.fit(z, rows)
		if !slices.Contains(rows, chosen) {
			chosen = b.central(z, rows)
			reach[chosen] = width
		}
		if len(rows) == 1 {
			return
		}
		below, width := b.halve(z, rows)
		if width == 0 { // repeats come last, and from all their places by turns
			width = -1 / float64(len(rows))
		}
		descend(rows[:below], chosen, width)
		descend(rows[below:], chosen, width)
	}
	descend(rows, -1, math.Inf(1))

	tour = make([]int32, n)
	for place, row := range rows {
		tour[row] = int32(place)
	}
	// Boxes of one width, as on a grid, take their turns in a scattered order.
	const golden = 0x9e3779b9
	slices.SortFunc(rows, func(a, b int32) int {
		if c := cmp.Compare(float32(reach[b]), float32(reach[a])); c != 0 {
			return c
		}
		return cmp.Compare(uint32(tour[a])*golden, uint32(tour[b])*golden)
	})
	return rows, tour
}

func sequence(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}
