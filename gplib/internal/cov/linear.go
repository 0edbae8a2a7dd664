package cov

import (
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var linearKind = Kind{
	Name:    "linear",
	Doc:     "Straight lines through x = c; linear*noise is noise that grows away from c.",
	Formula: "sf² Σⱼ (xⱼ − c)(x′ⱼ − c)",
	Params: []Spec{
		{Name: "c", Role: param.Centre, Doc: "the x at which the line is 0"},
		{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the slope"},
	},
	Polynomial: true,
	Degree:     1,
	Search:     SearchTraits{Family: LineFamily},
	additive:   true,
	levelless:  true,
	latex:      `(@-c_{#})\cdot(@'-c_{#})`,
	build: func(l *layout, t *Term) formula {
		return &linear{t.Columns, t.params["c"].first, l.features(len(t.Columns)), l.buffer()}
	},
}

type linear struct {
	columns []int
	c       int
	z       feature // xⱼ − c
	k       buffer
}

func (t *linear) prepare(theta []float64, x inputs, f features) {
	for j, column := range t.columns {
		simd.Affine(f[t.z+feature(j)], 1, x.Points[column], -theta[t.c])
	}
}

func (t *linear) value(s *strip) []float64 {
	k := s.buffer(t.k)
	s.dot(k, t.z, len(t.columns))
	return k
}

// contract uses ∂k/∂c = −Σⱼ (zⱼ + z′ⱼ).
func (t *linear) contract(s *strip, c float64, w []float64) {
	total := simd.Sum(w)
	for j, column := range t.columns {
		z := t.z + feature(j)
		weighted := simd.Dot(w, s.col(z))
		s.grad[t.c] -= c * (total*s.row(z) + weighted)
		if s.dx != nil {
			s.dx[column] += c * weighted
		}
	}
}

func (t *linear) modes(theta []float64) (all []Mode) {
	c := theta[t.c]
	for _, column := range t.columns {
		all = append(all, flat(1, factor{
			value:    func(x Points, i int) float64 { return x[column][i] - c },
			contract: func(_ Points, _ int, w float64, grad []float64) { grad[t.c] -= w },
		}))
	}
	return all
}
