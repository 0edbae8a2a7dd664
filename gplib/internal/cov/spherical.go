package cov

import "github.com/gpnb/gpnb/gplib/internal/simd"

var sphericalKind = Kind{
	Name:       "spherical",
	Doc:        "Jagged functions that are independent beyond the range l; at most three columns.",
	Formula:    "sf² (1 − 1.5r + 0.5r³) up to r = 1, then 0",
	Params:     []Spec{lengthSpec, amplitudeSpec},
	Stationary: true, Rough: true, Singular: true,
	latex: `\left(1+\frac{r_{#}}{2}\right)\max(0,1-r_{#})^2`,
	setUp: func(b *binder, t *Term, _ arguments) {
		if len(t.Columns) > 3 {
			b.fail(t.syntax.Offset, "spherical is no covariance in more than three dimensions, and here has %d; use matern12", len(t.Columns))
		}
	},
	build: func(l *layout, t *Term) formula {
		return &spherical{newRadial(l, t), l.buffer(), l.buffer(), l.buffer()}
	},
}

// spherical is (1 − r)² (1 + r/2), with r held at 1 beyond it.
type spherical struct {
	radial
	r, k, g buffer
}

func (t *spherical) value(s *strip) []float64 {
	r, k := s.buffer(t.r), s.buffer(t.k)
	simd.Sqrt(r, t.squaredDistance(s))
	for j, v := range r {
		v = min(v, 1)
		r[j] = v
		k[j] = (1 - v) * (1 - v) * (1 + v/2)
	}
	return k
}

// contract uses g = 1.5 (1 − r²)/r, whose pole at r = 0 meets d² = 0.
func (t *spherical) contract(s *strip, c float64, w []float64) {
	g := s.buffer(t.g)
	for j, r := range s.buffer(t.r) {
		g[j] = w[j] * 1.5 * (1 - r*r) / (r + 1e-30)
	}
	t.contractLengths(s, c, g)
}
