package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const usualHarmonics, maxHarmonics = 6, MaxModes / 2

var seasonKind = Kind{
	Name:    "season",
	Doc:     "A repeating pattern of so many harmonics, which averages 0; times matern12, a pattern that drifts.",
	Formula: "sf² Σⱼ j^−decay cos(2π j ν d) / Σⱼ j^−decay",
	Params: []Spec{
		frequencySpec,
		{Name: "harmonics", Role: param.Setting, Doc: "a whole number, 6 unless given: half the rows of a cycle allow any pattern"},
		{Name: "decay", Role: param.Shape, Doc: "how fast the harmonics fade: above 4 the pattern is nearly a sine"},
		amplitudeSpec,
	},
	Stationary: true,
	reads:      oneColumn,
	levelless:  true,
	latex:      `\frac{\sum_{j=1}^{%}j^{-\mathrm{decay}_{#}}\cos\left(2\pi j\nu_{#}(@-@')\right)}{\sum_{j=1}^{%}j^{-\mathrm{decay}_{#}}}`,
	setUp: func(b *binder, t *Term, args arguments) {
		t.whole = b.setting(args, "harmonics", usualHarmonics, maxHarmonics)
	},
	build: func(l *layout, t *Term) formula {
		return &season{
			column: t.Columns[0], harmonics: t.whole, nu: frequencyOf(t), decay: t.params["decay"].first,
			phase: phase(l.features(phaseFeatures)),
			k:     l.buffer(), twiceCos: l.buffer(), wave: l.buffer(), before: l.buffer(), product: l.buffer(), angle: l.buffer(),
		}
	},
}

type season struct {
	column, harmonics, decay                  int
	nu                                        frequency
	phase                                     phase // φ = 2π ν x
	k, twiceCos, wave, before, product, angle buffer
}

// weights returns each harmonic's share of the variance, and the derivative of that in log decay.
func (t *season) weights(theta []float64) (shares, slopes []float64) {
	shares, slopes = make([]float64, t.harmonics), make([]float64, t.harmonics)
	for j := range shares {
		slopes[j] = -theta[t.decay] * math.Log(float64(j+1))
		shares[j] = math.Exp(slopes[j])
	}
	simd.Affine(shares, 1/simd.Sum(shares), shares, 0)
	simd.Affine(slopes, 1, slopes, -simd.Dot(shares, slopes))
	simd.Mul(slopes, slopes, shares)
	return shares, slopes
}

func (t *season) prepare(theta []float64, x inputs, f features) {
	angle := f[t.phase]
	simd.Affine(angle, 1, x.Points[t.column], -x.columns[t.column].Origin)
	simd.Affine(angle, 2*math.Pi*t.nu.at(theta), angle, 0)
	t.phase.set(f)
}

// eachWave visits cos jφ, or sin jφ, for each j from 1. Both obey wⱼ₊₁ = 2 cos φ wⱼ − wⱼ₋₁.
func (t *season) eachWave(s *strip, sines bool, visit func(j int, wave []float64)) {
	twiceCos, product := s.buffer(t.twiceCos), s.buffer(t.product)
	wave, before := s.buffer(t.wave), s.buffer(t.before)
	t.phase.cos(s, wave)
	fill(before, 1)
	simd.Affine(twiceCos, 2, wave, 0)
	if sines {
		t.phase.sin(s, wave)
		clear(before)
	}
	for j := 1; j <= t.harmonics; j++ {
		visit(j, wave)
		simd.Mul(product, twiceCos, wave)
		simd.Axpby(before, 1, product, -1, before)
		wave, before = before, wave
	}
}

func (t *season) value(s *strip) []float64 {
	k := s.buffer(t.k)
	clear(k)
	shares, _ := t.weights(s.theta)
	t.eachWave(s, false, func(j int, cos []float64) { simd.Axpy(k, shares[j-1], cos) })
	return k
}

// contract uses ∂cos jφ/∂log ν = −jφ sin jφ.
func (t *season) contract(s *strip, c float64, w []float64) {
	shares, slopes := t.weights(s.theta)
	t.eachWave(s, false, func(j int, cos []float64) { s.grad[t.decay] += c * slopes[j-1] * simd.Dot(w, cos) })
	angle := s.buffer(t.angle)
	t.phase.difference(s, angle)
	t.eachWave(s, true, func(j int, sin []float64) {
		weight := c * shares[j-1] * float64(j)
		s.grad[t.nu.index] -= weight * t.nu.sign * simd.Dot3(w, sin, angle)
		if s.dx != nil {
			s.dx[t.column] -= weight * 2 * math.Pi * t.nu.at(s.theta) * simd.Dot(w, sin)
		}
	})
}

func (t *season) modes(theta []float64) (all []Mode) {
	shares, slopes := t.weights(theta)
	for j, share := range shares {
		w := weight(share, t.decay, slopes[j])
		all = append(all, w.times(t.nu.harmonic(theta, j+1)))
	}
	return all
}
