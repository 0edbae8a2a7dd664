package raster

import (
	"math"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// shape returns the points of a 60×60 lattice that are kept, with their coordinates rounded as in a file.
func shape(keep func(i, j int) bool) (x, y []float64) {
	for k := range 3600 {
		if keep(k%60, k/60) {
			x = append(x, math.Round(1e4*float64(k%60)/3)/1e4)
			y = append(y, math.Round(1e4*float64(k/60)/3)/1e4)
		}
	}
	return x, y
}

func ell(i, j int) bool { return i < 15 || j < 15 }

// shows returns the value of the cell at a place.
func shows(g *Grid, values []float64, x, y float64) float64 {
	i, _ := slices.BinarySearch(g.Xs, x-(g.Xs[1]-g.Xs[0])/2)
	j, _ := slices.BinarySearch(g.Ys, y-(g.Ys[1]-g.Ys[0])/2)
	return g.Field(values)[j][i]
}

func TestCellsShowTheirOwnPointsAndNoOthers(t *testing.T) {
	x, y := shape(ell)
	index := list.Floats(len(x))
	for name, g := range map[string]*Grid{"lattice": Lattice(x, y), "nearest": Nearest(x, y, 0.8)} {
		for _, p := range []int{0, 77, 1000, len(x) - 1} {
			if got := shows(g, index, x[p], y[p]); got != float64(p) {
				t.Errorf("%s: the cell of point %d shows %v", name, p, got)
			}
		}
		if got := shows(g, index, 15, 15); !math.IsNaN(got) {
			t.Errorf("%s: the empty corner shows point %v", name, got)
		}
	}
}

func TestScatteredPointsAreNoLattice(t *testing.T) {
	random := dist.Random(1)
	if x, y := shape(func(_, _ int) bool { return random.IntN(10) == 0 }); Lattice(x, y) != nil {
		t.Error("a tenth of a lattice is taken for one")
	}
	if Lattice([]float64{1, 1, 1}, []float64{1, 2, 3}) != nil {
		t.Error("a line is taken for a lattice")
	}
}

func TestACoverFillsHolesAndLeavesCorners(t *testing.T) {
	ring := func(i, j int) bool { return min(i, j) < 5 || max(i, j) >= 55 }
	for _, cells := range []int{1000, 5000} { // on the points' own lattice, and on a new one
		covers := func(keep func(i, j int) bool, x0, y0 float64) bool {
			x, y := shape(keep)
			x, y = Cover(x, y, 1, cells)
			return dist.Finite(shows(Lattice(x, y), x, x0, y0))
		}
		if !covers(ring, 10, 10) || !covers(ell, 0, 19) || covers(ell, 15, 15) {
			t.Errorf("with %d cells, the cover is wrong", cells)
		}
	}
}
