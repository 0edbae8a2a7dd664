package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A frequency is a parameter that the string wrote as nu or as p = 1/nu.
type frequency struct {
	index int
	sign  float64 // ∂log ν/∂log θ
}

func frequencyOf(t *Term) frequency {
	if p, ok := t.params["p"]; ok {
		return frequency{p.first, -1}
	}
	return frequency{t.params["nu"].first, 1}
}

func (f frequency) at(theta []float64) float64 { return math.Pow(theta[f.index], f.sign) }

// harmonic returns the mode cos(2π j ν d).
func (f frequency) harmonic(theta []float64, j int) Mode {
	return stretched(Wave{[]complex128{1}, complex(0, 2*math.Pi*float64(j))}, theta[f.index], f.index, f.sign)
}

// A phase is three features: an angle φ, its sine and its cosine. From them the
// sine and cosine of φ − φ′ cost two products each.
type phase feature

const phaseFeatures = 3

// set takes the angles from the phase's first feature.
func (p phase) set(f features) {
	for i, angle := range f[p] {
		f[p+1][i], f[p+2][i] = math.Sincos(angle)
	}
}

func (p phase) difference(s *strip, dst []float64) {
	simd.Affine(dst, -1, s.col(feature(p)), s.row(feature(p)))
}

func (p phase) sin(s *strip, dst []float64) {
	sin, cos := feature(p+1), feature(p+2)
	simd.Axpby(dst, s.row(sin), s.col(cos), -s.row(cos), s.col(sin))
}

func (p phase) cos(s *strip, dst []float64) {
	sin, cos := feature(p+1), feature(p+2)
	simd.Axpby(dst, s.row(cos), s.col(cos), s.row(sin), s.col(sin))
}
