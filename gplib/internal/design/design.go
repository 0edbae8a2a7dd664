// Package design spreads points over a box. Points here are rows, and lie in the
// unit cube until a [Box] maps them out of it.
package design

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// A Box bounds each input. One whose ends are equal is held at that value.
type Box struct{ Lo, Hi []float64 }

// Width returns the length of side j.
func (b Box) Width(j int) float64 { return b.Hi[j] - b.Lo[j] }

// Place maps u from [0, 1] to side j. The ends map exactly.
func (b Box) Place(j int, u float64) float64 { return Side{Lo: b.Lo[j], Hi: b.Hi[j]}.Place(u) }

// At maps a point of the unit cube into the box.
func (b Box) At(u []float64) []float64 {
	x := make([]float64, len(u))
	for j, v := range u {
		x[j] = b.Place(j, v)
	}
	return x
}

// Points maps points of the unit cube into the box, column by column.
func (b Box) Points(us [][]float64) cov.Points {
	x := make(cov.Points, len(b.Lo))
	for j := range x {
		x[j] = make([]float64, len(us))
		for i, u := range us {
			x[j][i] = b.Place(j, u[j])
		}
	}
	return x
}

// Holds reports whether x is in the box.
func (b Box) Holds(x []float64) bool {
	for j, v := range x {
		if v < b.Lo[j] || v > b.Hi[j] {
			return false
		}
	}
	return true
}

// Halton returns the first n points of a scrambled Halton sequence (Owen 2017).
func Halton(n, d int, random *rand.Rand) [][]float64 {
	batch := mat.NewDense(n, d, nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(d, nil), Src: random}.Sample(batch)
	return slices.Collect(slices.Chunk(batch.RawMatrix().Data, d))
}

// Uniform returns n independent points.
func Uniform(n, d int, random *rand.Rand) [][]float64 {
	all := make([]float64, n*d)
	for i := range all {
		all[i] = random.Float64()
	}
	return slices.Collect(slices.Chunk(all, d))
}

// Latin returns a Latin hypercube: each input has one point in each of n equal
// slices. Swaps within a column then push the points apart, by lowering
// Σ 1/distance⁴ over all pairs (Morris and Mitchell 1995).
func Latin(n, d int, random *rand.Rand) [][]float64 {
	points := Uniform(n, d, random)
	for j := range d {
		for i, slice := range random.Perm(n) {
			points[i][j] = (float64(slice) + points[i][j]) / float64(n)
		}
	}
	crowding := func(i int) (total float64) {
		for k, other := range points {
			if r2 := SquaredDistance(points[i], other); k != i {
				total += 1 / (r2 * r2)
			}
		}
		return total
	}
	const mostSwaps = 2000
	for range min(mostSwaps, 20*n*(d-1)) {
		a, b, j := random.IntN(n), random.IntN(n), random.IntN(d)
		before := crowding(a) + crowding(b)
		points[a][j], points[b][j] = points[b][j], points[a][j]
		if crowding(a)+crowding(b) > before {
			points[a][j], points[b][j] = points[b][j], points[a][j]
		}
	}
	return points
}

// SquaredDistance returns ‖a − b‖².
func SquaredDistance(a, b []float64) (r2 float64) {
	for j, v := range a {
		r2 += (v - b[j]) * (v - b[j])
	}
	return r2
}

// Gap returns the distance from u to the nearest of some points; +Inf if there are none.
func Gap(u []float64, points [][]float64) float64 {
	nearest := math.Inf(1)
	for _, p := range points {
		nearest = min(nearest, SquaredDistance(u, p))
	}
	return math.Sqrt(nearest)
}

// Farthest returns the candidate with the widest gap to the points taken, and that gap.
func Farthest(candidates, taken [][]float64) (best []float64, gap float64) {
	gap = -1
	for _, u := range candidates {
		if g := Gap(u, taken); g > gap {
			best, gap = u, g
		}
	}
	return best, gap
}

// Blend returns at u an average of values known at some points, in which the
// nearest count most (Shepard 1968).
func Blend(u []float64, points [][]float64, values []float64) float64 {
	var sum, total float64
	nearest := Gap(u, points) + 1e-9
	for i, p := range points {
		weight := math.Pow(nearest/(math.Sqrt(SquaredDistance(u, p))+1e-9), float64(len(u)+1))
		sum, total = sum+weight*values[i], total+weight
	}
	return sum / total
}
