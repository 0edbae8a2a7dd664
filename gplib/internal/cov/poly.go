package cov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const maxDegree = 20

var polyKind = Kind{
	Name:    "poly",
	Doc:     "Polynomials about x = 0.",
	Formula: "sf² (c + x·x′)^degree",
	Params: []Spec{
		{Name: "degree", Role: param.Setting, Doc: "a whole number, 2 unless given"},
		{Name: "c", Role: param.Offset, Doc: "the weight of the lower powers"},
		{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the leading coefficient"},
	},
	Polynomial: true,
	latex:      `(c_{#}+@\cdot @')^{%}`,
	setUp:      func(b *binder, t *Term, args arguments) { t.whole = b.setting(args, "degree", 2, maxDegree) },
	build: func(l *layout, t *Term) formula {
		return &poly{t.Columns, t.whole, t.params["c"].first, l.features(len(t.Columns)), l.buffer(), l.buffer()}
	},
}

type poly struct {
	columns   []int
	degree, c int
	x         feature
	k, lower  buffer // the base to the powers degree and degree − 1
}

func (t *poly) prepare(_ []float64, x inputs, f features) {
	for j, column := range t.columns {
		copy(f[t.x+feature(j)], x.Points[column])
	}
}

func (t *poly) value(s *strip) []float64 {
	k, lower := s.buffer(t.k), s.buffer(t.lower)
	s.dot(k, t.x, len(t.columns))
	simd.Affine(k, 1, k, s.theta[t.c])
	fill(lower, 1)
	for range t.degree - 1 {
		simd.Mul(lower, lower, k)
	}
	simd.Mul(k, k, lower)
	return k
}

func (t *poly) contract(s *strip, c float64, w []float64) {
	s.grad[t.c] += c * float64(t.degree) * s.theta[t.c] * simd.Dot(w, s.buffer(t.lower))
	if s.dx != nil {
		for j, column := range t.columns {
			s.dx[column] += c * float64(t.degree) * simd.Dot3(w, s.buffer(t.lower), s.col(t.x+feature(j)))
		}
	}
}

// modes expands the power by the binomial theorem.
func (t *poly) modes(theta []float64) (all []Mode) {
	x := factor{value: func(x Points, i int) float64 { return x[t.columns[0]][i] }}
	for k := range t.degree + 1 {
		power := float64(t.degree - k)
		level := float64(combin.Binomial(t.degree, k)) * math.Pow(theta[t.c], power)
		all = append(all, weight(level, t.c, power*level, slices.Repeat([]factor{x}, k)...))
	}
	return all
}
