package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var (
	matern12Kind = Kind{
		Name:       "matern12",
		Doc:        "Matérn ½ (Ornstein–Uhlenbeck): continuous but jagged functions.",
		Formula:    "sf² exp(−r)",
		Params:     []Spec{lengthSpec, amplitudeSpec},
		Stationary: true, Rough: true,
		latex: `\exp(-r_{#})`,
		build: buildMatern(1),
	}
	matern32Kind = Kind{
		Name:       "matern32",
		Doc:        "Matérn 3/2: functions with one derivative.",
		Formula:    "sf² (1 + √3 r) exp(−√3 r)",
		Params:     []Spec{lengthSpec, amplitudeSpec},
		Stationary: true,
		latex:      `(1+\sqrt{3}\,r_{#})\exp(-\sqrt{3}\,r_{#})`,
		build:      buildMatern(3),
	}
	matern52Kind = Kind{
		Name:       "matern52",
		Doc:        "Matérn 5/2: functions with two derivatives.",
		Formula:    "sf² (1 + √5 r + 5r²/3) exp(−√5 r)",
		Params:     []Spec{lengthSpec, amplitudeSpec},
		Stationary: true,
		latex:      `\left(1+\sqrt{5}\,r_{#}+\frac{5}{3}r_{#}^2\right)\exp(-\sqrt{5}\,r_{#})`,
		build:      buildMatern(5),
	}
)

// matern is p(a) e⁻ᵃ with a = √order r, where p is 1, 1 + a or 1 + a + a²/3.
type matern struct {
	radial
	order      float64 // twice the smoothness: 1, 3 or 5
	a, e, k, g buffer
}

func buildMatern(order float64) func(*layout, *Term) formula {
	return func(l *layout, t *Term) formula {
		return &matern{newRadial(l, t), order, l.buffer(), l.buffer(), l.buffer(), l.buffer()}
	}
}

func (t *matern) value(s *strip) []float64 {
	r2, a, e, k := t.squaredDistance(s), s.buffer(t.a), s.buffer(t.e), s.buffer(t.k)
	simd.Affine(a, t.order, r2, 0)
	simd.Sqrt(a, a)
	simd.Affine(e, -1, a, 0)
	simd.Exp(e, e)
	if t.order == 1 {
		return e
	}
	simd.Affine(k, 1, a, 1)
	if t.order == 5 {
		simd.Axpy(k, 5.0/3, r2)
	}
	simd.Mul(k, k, e)
	return k
}

func (t *matern) contract(s *strip, c float64, w []float64) {
	a, g := s.buffer(t.a), s.buffer(t.g)
	switch t.order {
	case 1: // e⁻ᵃ/a, whose pole at a = 0 meets d² = 0
		simd.Affine(g, 1, a, 1e-30)
		simd.Div(g, w, g)
	case 3: // 3 e⁻ᵃ
		simd.Affine(g, 3, w, 0)
	case 5: // 5/3 (1 + a) e⁻ᵃ
		simd.Affine(g, 5.0/3, a, 5.0/3)
		simd.Mul(g, g, w)
	}
	simd.Mul(g, g, s.buffer(t.e))
	t.contractLengths(s, c, g)
}

func (t *matern) modes(theta []float64) []Mode {
	a := complex(math.Sqrt(t.order), 0)
	w := Wave{[]complex128{1, a, a * a / 3}[:int(t.order+1)/2], a}
	return []Mode{stretched(w, theta[t.l.first], t.l.first, -1)}
}
