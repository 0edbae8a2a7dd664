package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var (
	matern12Kind = Kind{
		Name:       "matern12",
		Doc:        "Matérn ½ (Ornstein–Uhlenbeck): continuous but jagged functions.",
		Formula:    "sf² exp(−r)",
		Params:     []Spec{lengthSpec, amplitudeSpec},
		Stationary: true, Rough: true,
		Mixture: &ScaleMixture{Shape: 0.5, Power: -0.5},
		Search:  SearchTraits{Family: SmoothFamily, Derivatives: 0, Texture: "jagged"},
		misread: maternMisread,
		latex:   `\exp(-r_{#})`,
		build:   buildMatern(1),
	}
	matern32Kind = Kind{
		Name:       "matern32",
		Doc:        "Matérn 3/2: functions with one derivative.",
		Formula:    "sf² (1 + √3 r) exp(−√3 r)",
		Params:     []Spec{lengthSpec, amplitudeSpec},
		Stationary: true,
		Mixture:    &ScaleMixture{Shape: 1.5, Power: -0.5},
		Search:     SearchTraits{Family: SmoothFamily, Derivatives: 1, Texture: "rough"},
		misread:    maternMisread,
		latex:      `(1+\sqrt{3}\,r_{#})\exp(-\sqrt{3}\,r_{#})`,
		build:      buildMatern(3),
	}
	matern52Kind = Kind{
		Name:       "matern52",
		Doc:        "Matérn 5/2: functions with two derivatives.",
		Formula:    "sf² (1 + √5 r + 5r²/3) exp(−√5 r)",
		Params:     []Spec{lengthSpec, amplitudeSpec},
		Stationary: true,
		Mixture:    &ScaleMixture{Shape: 2.5, Power: -0.5},
		Search:     SearchTraits{Family: SmoothFamily, Derivatives: 2, Texture: "fairly smooth"},
		misread:    maternMisread,
		latex:      `\left(1+\sqrt{5}\,r_{#}+\frac{5}{3}r_{#}^2\right)\exp(-\sqrt{5}\,r_{#})`,
		build:      buildMatern(5),
	}
)

// Other libraries have one Matérn term, with a smoothness nu.
var maternMisread = map[string]string{"nu": "has its smoothness in its name, and nu is always a frequency"}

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
	r2 := t.squaredDistance(s)
	a := s.buffer(t.a)
	e := s.buffer(t.e)
	k := s.buffer(t.k)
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

func (t *matern) modes([]float64) []Mode { return markovMode(t) }

func (t *matern) waves(theta []float64) []Mode {
	a := complex(math.Sqrt(t.order), 0)
	w := Wave{[]complex128{1, a, a * a / 3}[:int(t.order+1)/2], a}
	return []Mode{stretched(w, theta[t.l.first], t.l.first, -1)}
}

func (t *matern) process(theta []float64) Process {
	return maternProcess{size: int(t.order+1) / 2, rate: math.Sqrt(t.order) / theta[t.l.first]}
}

// A maternProcess is white noise passed through a row of equal low-pass filters,
// xₖ′ = xₖ₋₁ − xₖ in the time τ = rate·lag, of which f is the last. So
//
//	Aⱼₖ = e^−τ τʲ⁻ᵏ/(j − k)!,  (G Gᵀ)ⱼₖ = ∫₀^τ sʲ⁺ᵏ e⁻²ˢ ds / (j! k!).
//
// Nothing is subtracted from the prior, so a short step keeps all its digits.
type maternProcess struct {
	size int
	rate float64
}

func (p maternProcess) Loading() []float64 {
	variances := [...]float64{1.0 / 2, 1.0 / 4, 3.0 / 16} // of the last filter
	h := make([]float64, p.size)
	h[p.size-1] = 1 / math.Sqrt(variances[p.size-1])
	return h
}

func (p maternProcess) Step(lag float64, a, g linalg.Matrix) {
	tau := min(p.rate*lag, forgotten)
	decay := 0.0
	if tau < forgotten {
		decay = math.Exp(-tau)
	}
	taylor := [...]float64{decay, decay * tau, decay * tau * tau / 2}
	for j := range p.size {
		row := a.Row(j)
		clear(row)
		for k := range j + 1 {
			row[k] = taylor[j-k]
		}
	}
	g.Zero()
	const shortest = 1e-50 // τ⁵ must not underflow
	if tau < shortest {
		return
	}
	var moments [5]float64
	decayMoments(moments[:2*p.size-1], tau, decay*decay)
	inverseFactorial := [...]float64{1, 1, 0.5}
	for j := range p.size { // Cholesky's factorisation
		row := g.Row(j)
		for k := range j + 1 {
			v := moments[j+k] * inverseFactorial[j] * inverseFactorial[k]
			other := g.Row(k)
			for i := range k {
				v -= row[i] * other[i]
			}
			if k < j {
				row[k] = v / other[k]
			} else {
				row[k] = math.Sqrt(v)
			}
		}
	}
}

// decayMoments writes Iₖ = ∫₀^τ sᵏ e⁻²ˢ ds, given e = exp(−2τ). They obey
// 2 Iₖ = k Iₖ₋₁ − τᵏ e, which is stable upwards for a large τ. For a small one it is
// run downwards, from the series Iₖ = τᵏ⁺¹ e Σⱼ (2τ)ʲ k!/(k + 1 + j)!.
func decayMoments(moments []float64, tau, e float64) {
	var edges [6]float64 // τᵏ e
	edges[0] = e
	for k := range moments {
		edges[k+1] = tau * edges[k]
	}
	if tau > 1 {
		moments[0] = (1 - e) / 2
		for k := 1; k < len(moments); k++ {
			moments[k] = (float64(k)*moments[k-1] - edges[k]) / 2
		}
		return
	}
	last := len(moments) - 1
	term := 1 / float64(last+1)
	sum := term
	for j := last + 2; term > 0x1p-54*sum; j++ {
		term *= 2 * tau / float64(j)
		sum += term
	}
	moments[last] = edges[last+1] * sum
	for k := last; k > 0; k-- {
		moments[k-1] = (2*moments[k] + edges[k]) / float64(k)
	}
}
