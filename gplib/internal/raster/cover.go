package raster

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Cover returns the centres of the cells that cover the ground of some points: their surroundings, the bays between
// them, and any holes. The whole box has about so many cells; but more points than that keep their own lattice,
// if it is not much larger. A unit of y is as long as aspect units of x. Neither coordinate may be constant.
func Cover(x, y []float64, aspect float64, cells int) (xs, ys []float64) {
	const (
		bayShare, rimShare = 0.15, 0.02 // of the longer side
		mostLattice        = 4          // times the cells that were asked for
	)
	side, apart := longerSide(x, y, aspect), spacing(x, y, aspect)
	bay := min(side, max(bayShare*side, 2*apart))
	ax, ay, own := latticeAxes(x, y)
	rim := 0.0
	if !own || len(x) < cells || ax.count*ay.count > mostLattice*cells {
		area := (slices.Max(x) - slices.Min(x)) * aspect * (slices.Max(y) - slices.Min(y))
		step := math.Sqrt(max(area, side*side/10) / float64(cells))
		ax, ay = over(x, step), over(y, step/aspect)
		rim = min(bay/2, max(rimShare*side, apart/2))
	}
	m := mask{dx: ax.step, dy: aspect * ay.step}
	ax, ay = ax.padded(int(bay/m.dx)+2), ay.padded(int(bay/m.dy)+2)
	m.width = ax.count
	m.cells = make([]bool, ax.count*ay.count)
	for p := range x {
		m.cells[ay.nearest(y[p])*m.width+ax.nearest(x[p])] = true
	}
	// This is a morphological closing, which gives back a little less than it took.
	bare := m.grown(bay).outside().grown(bay - rim)
	bare.clearIfFew(ax.nearest(slices.Min(x)-rim), ax.nearest(slices.Max(x)+rim),
		ay.nearest(slices.Min(y)-rim/aspect), ay.nearest(slices.Max(y)+rim/aspect))
	for k, left := range bare.cells {
		if !left {
			xs = append(xs, ax.at(k%m.width))
			ys = append(ys, ay.at(k/m.width))
		}
	}
	return xs, ys
}

// A mask is a set of cells, row after row.
type mask struct {
	cells  []bool
	width  int
	dx, dy float64
}

// clearIfFew takes a box out of the mask if little of it is in, so that a full map has straight edges.
func (m mask) clearIfFew(left, right, bottom, top int) {
	const few = 0.1
	row := func(j int) []bool { return m.cells[j*m.width:][left : right+1] }
	in := 0
	for j := bottom; j <= top; j++ {
		in += len(list.Filter(row(j), func(in bool) bool { return in }))
	}
	if float64(in) > few*float64((right-left+1)*(top-bottom+1)) {
		return
	}
	for j := bottom; j <= top; j++ {
		clear(row(j))
	}
}

// grown returns the cells that lie within a distance of the mask.
func (m mask) grown(distance float64) mask {
	// First the distance to the nearest cell in the same column.
	upright := make([]float64, len(m.cells))
	for k, in := range m.cells {
		switch {
		case in:
		case k < m.width:
			upright[k] = math.Inf(1)
		default:
			upright[k] = upright[k-m.width] + m.dy
		}
	}
	for k := len(m.cells) - m.width - 1; k >= 0; k-- {
		upright[k] = min(upright[k], upright[k+m.width]+m.dy)
	}
	m.cells = make([]bool, len(m.cells))
	for k, d := range upright {
		if d > distance {
			continue
		}
		reach := int(math.Sqrt(distance*distance-d*d) / m.dx)
		row, i := m.cells[k-k%m.width:][:m.width], k%m.width
		for j := max(0, i-reach); j <= min(m.width-1, i+reach); j++ {
			row[j] = true
		}
	}
	return m
}

// outside returns the cells that can be reached from the first without crossing the mask.
func (m mask) outside() mask {
	reached := make([]bool, len(m.cells))
	for next := []int{0}; len(next) > 0; {
		k := next[len(next)-1]
		next = next[:len(next)-1]
		if k < 0 || k >= len(reached) || reached[k] || m.cells[k] {
			continue
		}
		reached[k] = true
		next = append(next, k-1, k+1, k-m.width, k+m.width)
	}
	m.cells = reached
	return m
}
