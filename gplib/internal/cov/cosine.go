package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var cosineKind = Kind{
	Name:       "cosine",
	Doc:        "A sine wave of unknown phase; se*cosine is one component of a spectral mixture.",
	Formula:    "sf² cos(2π ν Σⱼ dⱼ)",
	Params:     []Spec{frequencySpec, amplitudeSpec},
	Stationary: true,
	Search:     SearchTraits{Family: CycleFamily, Optional: true},
	levelless:  true,
	latex:      `\cos\left(2\pi\nu_{#}(@-@')\right)`,
	build: func(l *layout, t *Term) formula {
		return &cosine{t.Columns, frequencyOf(t), phase(l.features(phaseFeatures)), l.buffer(), l.buffer(), l.buffer()}
	},
}

type cosine struct {
	columns    []int
	nu         frequency
	phase      phase // 2π ν Σⱼ xⱼ
	k, sin, dx buffer
}

func (t *cosine) prepare(theta []float64, x inputs, f features) {
	angle, omega := f[t.phase], 2*math.Pi*t.nu.at(theta)
	clear(angle)
	for _, column := range t.columns {
		for i, v := range x.Points[column] {
			angle[i] += omega * (v - x.columns[column].Origin)
		}
	}
	t.phase.set(f)
}

func (t *cosine) value(s *strip) []float64 {
	k := s.buffer(t.k)
	t.phase.cos(s, k)
	return k
}

// contract uses ∂cos φ/∂log ν = −φ sin φ.
func (t *cosine) contract(s *strip, c float64, w []float64) {
	sin, angle := s.buffer(t.sin), s.buffer(t.dx)
	t.phase.sin(s, sin)
	t.phase.difference(s, angle)
	s.grad[t.nu.index] -= c * t.nu.sign * simd.Dot3(w, sin, angle)
	if s.dx != nil {
		for _, column := range t.columns {
			s.dx[column] -= c * 2 * math.Pi * t.nu.at(s.theta) * simd.Dot(w, sin)
		}
	}
}

func (t *cosine) modes(theta []float64) []Mode { return []Mode{t.nu.harmonic(theta, 1)} }
