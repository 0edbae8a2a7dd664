package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var periodicKind = Kind{
	Name:    "periodic",
	Doc:     "Functions that repeat exactly; times se, a cycle whose shape drifts.",
	Formula: "sf² exp(−2 Σⱼ sin²(π ν dⱼ) / l²)",
	Params: []Spec{
		frequencySpec,
		{Name: "l", Role: Smoothness, Doc: "smoothness within one cycle, a pure number: above 2 it is nearly a sine", PerColumn: true},
		amplitudeSpec,
	},
	Stationary: true,
	latex:      `\exp\left(-\frac{2\sin^2\left(\pi\nu_{#}(@-@')\right)}{l_{#}^2}\right)`,
	build: func(l *layout, t *Term) formula {
		return &periodic{
			t.Columns, frequencyOf(t), t.params["l"], phase(l.features(phaseFeatures * len(t.Columns))),
			l.buffer(), l.buffer(), l.buffer(), l.buffer(), l.buffer(),
		}
	},
}

// periodic sums over columns, because the Euclidean form is not positive definite in two dimensions.
type periodic struct {
	columns            []int
	nu                 frequency
	l                  vector
	phases             phase // π ν xⱼ
	k, g, sin, cos, dx buffer
}

func (t *periodic) phase(j int) phase { return t.phases + phase(phaseFeatures*j) }

func (t *periodic) prepare(theta []float64, x inputs, f features) {
	for j, column := range t.columns {
		angle := f[t.phase(j)]
		simd.Affine(angle, 1, x.Points[column], -x.columns[column].Origin)
		simd.Affine(angle, math.Pi*t.nu.at(theta), angle, 0)
		t.phase(j).set(f)
	}
}

func (t *periodic) value(s *strip) []float64 {
	k, sin := s.buffer(t.k), s.buffer(t.sin)
	clear(k)
	for j := range t.columns {
		l := s.theta[t.l.index(j)]
		t.phase(j).sin(s, sin)
		simd.Mul(sin, sin, sin)
		simd.Axpy(k, -2/(l*l), sin)
	}
	simd.Exp(k, k)
	return k
}

// contract uses, with φ = π ν dⱼ, ∂k/∂log l = 4k sin²φ / l² and
// ∂k/∂log ν = −4k φ sin φ cos φ / l².
func (t *periodic) contract(s *strip, c float64, w []float64) {
	g, sin, cos, angle := s.buffer(t.g), s.buffer(t.sin), s.buffer(t.cos), s.buffer(t.dx)
	for j := range t.columns {
		l := s.theta[t.l.index(j)]
		t.phase(j).sin(s, sin)
		t.phase(j).cos(s, cos)
		t.phase(j).difference(s, angle)
		simd.Mul(g, w, s.buffer(t.k))
		simd.Mul(g, g, sin)
		s.grad[t.l.index(j)] += 4 * c / (l * l) * simd.Dot(g, sin)
		s.grad[t.nu.index] -= 4 * c / (l * l) * t.nu.sign * simd.Dot3(g, cos, angle)
		if s.dx != nil {
			s.dx[t.columns[j]] -= 4 * c / (l * l) * math.Pi * t.nu.at(s.theta) * simd.Dot(g, cos)
		}
	}
}
