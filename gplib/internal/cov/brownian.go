package cov

import (
	"github.com/gpnb/gpnb/gplib/internal/param"
)

var brownianKind = Kind{
	Name:    "brownian",
	Doc:     "A random walk that leaves 0 at x = c.",
	Formula: "sf² min(x − c, x′ − c)",
	Params: []Spec{
		{Name: "c", Role: param.Origin, Doc: "where the walk starts; the smallest x unless given"},
		{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the step over one unit of x"},
	},
	Rough: true, Opaque: true,
	reads:     oneColumn,
	ordered:   true,
	levelless: true,
	latex:     `\min(@-c_{#},\,@'-c_{#})`,
	build: func(l *layout, t *Term) formula {
		return &brownian{t.Columns[0], t.params["c"].first, l.features(1), l.buffer()}
	},
}

// brownian is 0 before c.
type brownian struct {
	column, c int
	z         feature // x − c
	k         buffer
}

func (t *brownian) prepare(theta []float64, x inputs, f features) {
	for i, v := range x.Points[t.column] {
		f[t.z][i] = v - theta[t.c]
	}
}

func (t *brownian) value(s *strip) []float64 {
	k, z := s.buffer(t.k), s.row(t.z)
	for j, other := range s.col(t.z) {
		k[j] = max(0, min(z, other))
	}
	return k
}

func (t *brownian) contract(s *strip, c float64, w []float64) {
	z := s.row(t.z)
	for j, other := range s.col(t.z) {
		if z >= 0 && other >= 0 {
			s.grad[t.c] -= c * w[j]
		}
	}
}

func (t *brownian) modes(theta []float64) []Mode {
	c := theta[t.c]
	m := flat(1, factor{
		value: func(x Points, i int) float64 { return max(0, x[t.column][i]-c) },
		contract: func(x Points, i int, w float64, grad []float64) {
			if x[t.column][i] >= c {
				grad[t.c] -= w
			}
		},
		earlierOnly: true,
	})
	m.origins = []float64{c}
	return []Mode{m}
}
