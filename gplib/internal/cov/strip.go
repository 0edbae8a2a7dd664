package cov

import (
	"github.com/gpnb/gpnb/gplib/internal/bessel"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// stripWidth keeps all of a covariance's buffers for one strip in the L1 cache.
const stripWidth = 256

// A formula computes a covariance between one point and a run of others. It is
// immutable: all that changes lives in the strip.
type formula interface {
	// prepare computes what depends on one point alone, such as its sine.
	prepare(theta []float64, x inputs, f features)
	// value returns k over the strip. The result stays valid, and the caller
	// leaves it unchanged, until value is called again.
	value(s *strip) []float64
	// contract adds c Σⱼ wⱼ ∂kⱼ/∂θ to s.grad and, if s.dx is set, c Σⱼ wⱼ ∂kⱼ/∂xᵢ
	// to it. It follows value on the same strip.
	contract(s *strip, c float64, w []float64)
}

// inputs are points with the description of their columns.
type inputs struct {
	Points
	columns []Column
}

// features hold, for each feature, its value at every point.
type features [][]float64

// A feature indexes features; a buffer indexes a strip's scratch space.
type (
	feature int
	buffer  int
)

// A layout hands out features and buffers while formulas are built.
type layout struct{ nFeatures, nBuffers, nTables int }

// features reserves n features in a row and returns the first.
func (l *layout) features(n int) feature {
	l.nFeatures += n
	return feature(l.nFeatures - n)
}

func (l *layout) buffer() buffer {
	l.nBuffers++
	return buffer(l.nBuffers - 1)
}

func (l *layout) table() int {
	l.nTables++
	return l.nTables - 1
}

// A strip is the pairs of point i of one set with points lo to hi of another.
type strip struct {
	theta, grad []float64
	dx          []float64 // by column; nil unless wanted
	rows, cols  features
	i, lo, hi   int
	same        bool // the two sets are the same observations, so noise counts at j = i
	width       int  // of each buffer in scratch
	scratch     []float64
	tables      []*bessel.Matern // those that terms last read
}

func (s *strip) row(f feature) float64   { return s.rows[f][s.i] }
func (s *strip) col(f feature) []float64 { return s.cols[f][s.lo:s.hi] }

func (s *strip) buffer(b buffer) []float64 {
	return s.scratch[int(b)*s.width:][:s.hi-s.lo]
}

// dot sets k to the inner products of the n features from f on.
func (s *strip) dot(k []float64, f feature, n int) {
	simd.Affine(k, s.row(f), s.col(f), 0)
	for j := f + 1; j < f+feature(n); j++ {
		simd.Axpy(k, s.row(j), s.col(j))
	}
}

func fill(v []float64, value float64) {
	for i := range v {
		v[i] = value
	}
}
