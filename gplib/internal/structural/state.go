package structural

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A state is a vector and a symmetric matrix: going forwards a mean and its covariance,
// and going backwards the r and N of Durbin and Koopman (2012, section 4.4).
type state struct {
	vector []float64
	matrix linalg.Matrix
}

// newState leaves no padding between the rows of the matrix.
func newState(d int) state {
	return state{make([]float64, d), linalg.FromSlice(d, d, make([]float64, d*d))}
}

func (s state) clone() state {
	d := len(s.vector)
	return state{slices.Clone(s.vector), linalg.FromSlice(d, d, slices.Clone(s.matrix.Data))}
}

// shear adds a multiple of one number to another.
func (s state) shear(to, from int, by float64) {
	s.vector[to] += by * s.vector[from]
	simd.Axpy(s.matrix.Row(to), by, s.matrix.Row(from))
	for row := s.matrix.Data; len(row) > 0; row = row[len(s.vector):] {
		row[to] += by * row[from]
	}
}

// A scaling multiplies some numbers of a state.
type scaling struct {
	first, end int
	by         float64
}

func (c scaling) apply(v []float64) {
	v = v[c.first:c.end]
	simd.Affine(v, c.by, v, 0)
}

func (s state) scale(c scaling) {
	c.apply(s.vector)
	for i := range s.vector {
		c.apply(s.matrix.Row(i))
	}
	for i := c.first; i < c.end; i++ {
		simd.Affine(s.matrix.Row(i), c.by, s.matrix.Row(i), 0)
	}
}

// addOuter adds c u vᵀ to the matrix.
func (s state) addOuter(c float64, u, v []float64) {
	d := len(v)
	for i, x := range u {
		simd.Axpy(s.matrix.Data[i*d:][:d], c*x, v)
	}
}

// times sets out to the matrix times v, and returns vᵀ times that.
func (s state) times(v, out []float64) float64 {
	d := len(v)
	for i := range out {
		out[i] = simd.Dot(s.matrix.Data[i*d:][:d], v)
	}
	return simd.Dot(v, out)
}

// A move is what a step did to the state's mean: the level gained a multiple of the slope, and then some numbers were scaled.
type move struct {
	carry    float64
	scalings []scaling
}

func (m move) apply(v []float64) {
	v[level] += m.carry * v[slope]
	for _, c := range m.scalings {
		c.apply(v)
	}
}

// retreat applies the transpose of a move.
func (s state) retreat(m move) {
	for _, c := range m.scalings {
		s.scale(c)
	}
	s.shear(slope, level, m.carry)
}
