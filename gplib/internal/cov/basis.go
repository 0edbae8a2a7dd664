package cov

import (
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Basis is some functions of a point. Several goroutines may use it at once.
type Basis interface {
	Len() int
	// Fill sets dst[k][i] to function k at point i.
	Fill(dst [][]float64, x Points)
}

// basisTrend is SD² Σₖ bₖ(x) bₖ(x′).
type basisTrend struct {
	Trend
	b        feature
	k, total buffer
	blocks   sync.Pool // of *basisBlock
}

func (t *basisTrend) plus(f formula) formula { return &sum{operandFormulas{f, t}, t.total} }

func (t *basisTrend) prepare(_ []float64, x inputs, f features) {
	t.Basis.Fill(f[t.b:][:t.Basis.Len()], x.Points)
}

func (t *basisTrend) value(s *strip) []float64 {
	k := s.buffer(t.k)
	s.dot(k, t.b, t.Basis.Len())
	simd.Affine(k, t.SD*t.SD, k, 0)
	return k
}

func (*basisTrend) contract(*strip, float64, []float64) {}

func (t *basisTrend) modes([]float64) []Mode {
	all := make([]Mode, t.Basis.Len())
	for k := range all {
		all[k] = flat(t.SD*t.SD, factor{value: func(x Points, i int) float64 { return t.at(k, x, i) }})
	}
	return all
}

// A basisBlock remembers the basis at a run of points. A filter asks for one function
// at one point at a time, and a basis is quick only for all of them at many.
type basisBlock struct {
	first  int
	x      Points // a copy of the columns that the basis reads
	values [][]float64
}

// at returns function k at point i.
func (t *basisTrend) at(k int, x Points, i int) float64 {
	const rows = 64
	b, ok := t.blocks.Get().(*basisBlock)
	if !ok {
		b = &basisBlock{first: -1, x: make(Points, len(t.Columns)), values: make([][]float64, t.Basis.Len())}
	}
	first := i / rows * rows
	n := min(rows, x.Len()-first)
	known := b.first == first && len(b.values[0]) == n
	for c, j := range t.Columns {
		known = known && b.x[c][i-first] == x[j][i]
	}
	if !known {
		run := x.Slice(first, first+n)
		b.first = first
		for c, j := range t.Columns {
			b.x[c] = append(b.x[c][:0], run[j]...)
		}
		for m, v := range b.values {
			b.values[m] = slices.Grow(v[:0], n)[:n]
		}
		t.Basis.Fill(b.values, run)
	}
	value := b.values[k][i-first]
	t.blocks.Put(b)
	return value
}
