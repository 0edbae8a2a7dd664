package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var periodicKind = Kind{
	Name:    "periodic",
	Doc:     "Functions that repeat exactly; times se, a cycle whose shape drifts.",
	Formula: "sf² exp(−2 Σⱼ sin²(π ν dⱼ) / l²)",
	Params: []Spec{
		frequencySpec,
		{
			Name: "l", Role: param.Smoothness, PerColumn: true,
			Doc: "smoothness within one cycle, a pure number: above 2 it is nearly a sine",
		},
		amplitudeSpec,
	},
	Stationary: true,
	Search:     SearchTraits{Family: CycleFamily},
	nearModes:  true,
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
	g := s.buffer(t.g)
	sin := s.buffer(t.sin)
	cos := s.buffer(t.cos)
	angle := s.buffer(t.dx)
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

// modes cuts short the series exp(u (cos φ − 1)) = Σ e⁻ᵘ Iⱼ(u) cos jφ over all whole
// j, with u = 1/l² (Solin and Särkkä 2014). It uses 2 Iⱼ′ = Iⱼ₋₁ + Iⱼ₊₁.
func (t *periodic) modes(theta []float64) (all []Mode) {
	const largest = 1e6 // a u that needs far more than MaxModes terms
	u := min(largest, 1/(theta[t.l.first]*theta[t.l.first]))
	bessel := scaledBessel(u)
	count, tail := len(bessel)-1, 0.0
	for ; count > 2 && tail+bessel[count-1] < ModeTolerance/20*(1-bessel[0]); count-- {
		tail += bessel[count-1]
	}
	all = append(all, weight(bessel[0], t.l.first, -2*u*(bessel[1]-bessel[0])))
	for j := 1; j < min(count, MaxModes+1); j++ {
		w := weight(2*bessel[j], t.l.first, -2*u*(bessel[j-1]+bessel[j+1]-2*bessel[j]))
		all = append(all, w.times(t.nu.harmonic(theta, j)))
	}
	return all
}

// scaledBessel returns e⁻ᵘ Iⱼ(u) from j = 0 until it is negligible, by the
// continued fraction for Iⱼ/Iⱼ₋₁.
func scaledBessel(u float64) []float64 {
	v := make([]float64, 20+int(10*math.Sqrt(u)))
	for j, ratio := len(v)-1, 0.0; j > 0; j-- {
		ratio = u / (2*float64(j) + u*ratio)
		v[j] = ratio
	}
	v[0] = 1
	for j := range v[1:] {
		v[j+1] *= v[j]
	}
	simd.Affine(v, 1/(2*simd.Sum(v)-1), v, 0)
	return v
}
