// Package raster lays points in the plane on a grid of cells, for a map.
package raster

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Grid has cells that each show one point, or none. Those around its edge show none.
type Grid struct {
	Xs, Ys []float64 // the cells' centres, rising
	points []int32   // by row: one more than the index of each cell's point, or 0
}

// An axis is evenly spaced values.
type axis struct {
	first, step float64
	count       int
}

// padded returns the axis with so many more values at each end.
func (a axis) padded(more int) axis {
	return axis{a.first - float64(more)*a.step, a.step, a.count + 2*more}
}

func (a axis) at(i int) float64 { return a.first + float64(i)*a.step }

func (a axis) nearest(v float64) int { return int(math.Round((v - a.first) / a.step)) }

// over returns an axis of a given step that holds some values.
func over(values []float64, step float64) axis {
	lo, hi := slices.Min(values), slices.Max(values)
	count := int(math.Ceil((hi-lo)/step)) + 1
	return axis{(lo + hi - float64(count-1)*step) / 2, step, count}
}

func newGrid(x, y axis) *Grid {
	return &Grid{Xs: list.Make(x.count, x.at), Ys: list.Make(y.count, y.at), points: make([]int32, x.count*y.count)}
}

// Field returns, by row, the value of each cell's point, or NaN.
func (g *Grid) Field(values []float64) [][]float64 {
	cells := list.Map(g.points, func(p int32) float64 {
		if p == 0 {
			return math.NaN()
		}
		return values[p-1]
	})
	return slices.Collect(slices.Chunk(cells, len(g.Xs)))
}

// Extent returns the box of the cells that show a point.
func (g *Grid) Extent() (left, right, bottom, top float64) {
	nx := len(g.Xs)
	i0, i1, j0, j1 := nx, 0, len(g.Ys), 0
	for k, p := range g.points {
		if p != 0 {
			i0, i1 = min(i0, k%nx), max(i1, k%nx)
			j0, j1 = min(j0, k/nx), max(j1, k/nx)
		}
	}
	dx, dy := (g.Xs[1]-g.Xs[0])/2, (g.Ys[1]-g.Ys[0])/2
	return g.Xs[i0] - dx, g.Xs[i1] + dx, g.Ys[j0] - dy, g.Ys[j1] + dy
}

// Full reports whether nearly every cell inside the edge shows a point.
func (g *Grid) Full() bool {
	const nearly = 0.95
	shown := list.Filter(g.points, func(p int32) bool { return p != 0 })
	return float64(len(shown)) >= nearly*float64((len(g.Xs)-2)*(len(g.Ys)-2))
}

// mostCells bounds the memory of a grid whose size the points choose.
const mostCells = 8 << 20

// Lattice returns the regular grid on which the points lie, or nil if there is none. It may have holes.
func Lattice(x, y []float64) *Grid {
	ax, ay, ok := latticeAxes(x, y)
	if !ok {
		return nil
	}
	ax, ay = ax.padded(1), ay.padded(1)
	g := newGrid(ax, ay)
	for p := range x {
		g.points[ay.nearest(y[p])*ax.count+ax.nearest(x[p])] = int32(p + 1)
	}
	// Scattered points with rounded coordinates lie on a lattice too, but far apart.
	shown, joined := 0, 0
	for k, p := range g.points {
		if p == 0 {
			continue
		}
		shown++
		if g.points[k+1] != 0 && g.points[k+ax.count] != 0 {
			joined++
		}
	}
	if 3*joined < shown {
		return nil
	}
	return g
}

func latticeAxes(x, y []float64) (ax, ay axis, ok bool) {
	ax, evenX := evenAxis(x)
	ay, evenY := evenAxis(y)
	return ax, ay, evenX && evenY && ax.count*ay.count <= mostCells
}

// evenAxis returns the axis on which some values lie, to within a fifth of a step.
func evenAxis(values []float64) (_ axis, ok bool) {
	const rounding, slack = 1e-6, 0.2
	sorted := dist.Sorted(values)
	span := sorted[len(sorted)-1] - sorted[0]
	var gaps []float64
	for i, v := range sorted[1:] {
		if gap := v - sorted[i]; gap > rounding*span {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return axis{}, false
	}
	usual, steps := dist.Median(gaps), 0.0
	for _, gap := range gaps {
		steps += math.Round(gap / usual)
	}
	a := axis{sorted[0], span / steps, int(steps) + 1}
	return a, !slices.ContainsFunc(sorted, func(v float64) bool { return math.Abs(v-a.at(a.nearest(v))) > slack*a.step })
}

// Nearest returns a fine grid whose cells show the nearest point, if that is about as near as the points are
// to each other. A unit of y is as long as aspect units of x. Neither coordinate may be constant.
func Nearest(x, y []float64, aspect float64) *Grid {
	const side = 700
	step := longerSide(x, y, aspect) / side
	reach := max(1, min(side/20, spacing(x, y, aspect)/step)) // in cells
	window := int(reach) + 1
	ax, ay := over(x, step).padded(window+2), over(y, step/aspect).padded(window+2)
	g := newGrid(ax, ay)
	least := slices.Repeat([]float64{reach * reach}, len(g.points))
	for p := range x {
		u, v := (x[p]-ax.first)/ax.step, (y[p]-ay.first)/ay.step
		for j := int(v) - window; j <= int(v)+window; j++ {
			for i := int(u) - window; i <= int(u)+window; i++ {
				du, dv := float64(i)-u, float64(j)-v
				k := j*ax.count + i
				if square := du*du + dv*dv; square < least[k] {
					least[k] = square
					g.points[k] = int32(p + 1)
				}
			}
		}
	}
	return g
}

func longerSide(x, y []float64, aspect float64) float64 {
	return max(slices.Max(x)-slices.Min(x), aspect*(slices.Max(y)-slices.Min(y)))
}

// spacing returns the usual distance from a point to the fourth nearest elsewhere, in units of x.
func spacing(x, y []float64, aspect float64) float64 {
	const probes = 51
	return dist.Median(list.Map(list.Even(len(x), probes), func(p int) float64 {
		nearest := slices.Repeat([]float64{math.Inf(1)}, 4)
		for q := range x {
			dx, dy := x[q]-x[p], aspect*(y[q]-y[p])
			if square := dx*dx + dy*dy; square > 0 && square < nearest[3] {
				nearest[3] = square
				slices.Sort(nearest)
			}
		}
		return math.Sqrt(nearest[3])
	}))
}
