package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var shoKind = Kind{
	Name:    "sho",
	Doc:     "A damped oscillator driven by noise: above q = ½ it rings, for about q/π cycles.",
	Formula: "sf² exp(−ζτ) (cos ητ + ζ sin(ητ)/η), with τ = 2π abs(d)/p, ζ = 1/2q, η² = 1 − ζ²",
	Params: []Spec{
		{Name: "p", Role: param.Period, Doc: "period without damping, in the units of x"},
		{Name: "q", Role: param.Quality, Doc: "quality: ½ is matern32, less is rougher, and more is nearer a sine"},
		amplitudeSpec,
	},
	Stationary: true,
	reads:      oneColumn,
	misread:    shoMisread,
	latex:      `e^{-\tau_{#}/2q_{#}}\left(\cos\eta_{#}\tau_{#}+\frac{\sin\eta_{#}\tau_{#}}{2\eta_{#}q_{#}}\right)`,
	latexWhere: `\tau_{#}=\frac{2\pi\left|@-@'\right|}{p_{#}},\quad\eta_{#}^2=1-\frac{1}{4q_{#}^2}`,
	build: func(l *layout, t *Term) formula {
		return &sho{
			column: t.Columns[0], p: t.params["p"].first, q: t.params["q"].first,
			time: l.features(1), phase: phase(l.features(phaseFeatures)),
			lag: l.buffer(), tau: l.buffer(), even: l.buffer(), odd: l.buffer(), k: l.buffer(), spare: l.buffer(),
		}
	},
}

// These are celerite2's names.
var shoMisread = map[string]string{
	"rho":   "calls its period p",
	"sigma": "calls its standard deviation sf",
	"w0":    "takes the period p = 2π/w0",
	"s0":    "takes the standard deviation sf = √(S0 w0 q)",
	"tau":   "takes the quality q = π tau/p",
}

// sho is even + ζ odd, for the two solutions of a [damping] (Foreman-Mackey and others 2017).
type sho struct {
	column, p, q                  int
	time                          feature // 2π x/p
	phase                         phase   // η times that
	lag, tau, even, odd, k, spare buffer
}

// A damping is the equation f″ + 2ζ f′ + f = 0. Its solutions
//
//	even = e^−ζτ cos ητ,  odd = e^−ζτ sin(ητ)/η
//
// are smooth in u = η² = 1 − ζ², and hyperbolic where u is negative.
type damping struct {
	zeta, u float64
	eta     float64 // √|u|
}

func newDamping(q float64) damping {
	zeta := 1 / (2 * q)
	u := (q - 0.5) / q * (1 + zeta)
	return damping{zeta, u, math.Sqrt(math.Abs(u))}
}

// Within criticalBand of u = 0, formulas that divide by η give way to series in u.
// What criticalTerms of them leave out is below rounding.
const (
	criticalBand  = 4e-3
	criticalTerms = 7
)

func (d damping) critical() bool { return math.Abs(d.u) < criticalBand }

// rates returns ζ ± η, at which an overdamped solution decays.
func (d damping) rates() (slow, fast float64) { return 1 / (d.zeta + d.eta), d.zeta + d.eta }

// at returns the two solutions, with all their digits for any u.
func (d damping) at(tau float64) (even, odd float64) {
	if d.u > 0 {
		sin, cos := math.Sincos(d.eta * tau)
		decay := math.Exp(-d.zeta * tau)
		return decay * cos, decay * sin / d.eta
	}
	slow, _ := d.rates()
	decay := math.Exp(-slow * tau)
	if d.u == 0 {
		return decay, decay * tau
	}
	odd = -decay * math.Expm1(-2*d.eta*tau) / (2 * d.eta)
	return decay - d.eta*odd, odd
}

// criticalSlope returns (odd − τ even)/u = e^−ζτ Σₖ 2k (−u)ᵏ⁻¹ τ²ᵏ⁺¹/(2k + 1)!.
func (d damping) criticalSlope(tau float64) float64 {
	if tau > forgotten {
		return 0
	}
	sum, term := 0.0, tau*tau*tau/6
	for k := 1.0; k <= criticalTerms; k++ {
		sum += 2 * k * term
		term *= -d.u * tau * tau / ((2*k + 2) * (2*k + 3))
	}
	return sum * math.Exp(-d.zeta*tau)
}

func (t *sho) omega(theta []float64) float64 { return 2 * math.Pi / theta[t.p] }

func (t *sho) prepare(theta []float64, x inputs, f features) {
	time := f[t.time]
	simd.Affine(time, 1, x.Points[t.column], -x.columns[t.column].Origin)
	simd.Affine(time, t.omega(theta), time, 0)
	if d := newDamping(theta[t.q]); d.u > 0 {
		simd.Affine(f[t.phase], d.eta, time, 0)
		t.phase.set(f)
	}
}

func (t *sho) value(s *strip) []float64 {
	lag, tau := s.buffer(t.lag), s.buffer(t.tau)
	even, odd := s.buffer(t.even), s.buffer(t.odd)
	simd.Affine(lag, -1, s.col(t.time), s.row(t.time))
	for j, v := range lag {
		tau[j] = math.Abs(v)
	}
	d := newDamping(s.theta[t.q])
	switch {
	case d.critical():
		for j, v := range tau {
			even[j], odd[j] = d.at(v)
		}
	case d.u > 0:
		t.ring(s, d)
	default:
		t.creep(s, d)
	}
	k := s.buffer(t.k)
	simd.Axpby(k, 1, even, d.zeta, odd)
	return k
}

// ring sets the two solutions for u > 0.
func (t *sho) ring(s *strip, d damping) {
	even, odd, decay := s.buffer(t.even), s.buffer(t.odd), s.buffer(t.spare)
	simd.Affine(decay, -d.zeta, s.buffer(t.tau), 0)
	simd.Exp(decay, decay)
	t.phase.cos(s, even)
	t.phase.sin(s, odd)
	simd.Mul(even, even, decay)
	scale := 1 / d.eta
	for j, lag := range s.buffer(t.lag) {
		odd[j] *= math.Copysign(scale, lag) * decay[j]
	}
}

// creep sets them for u < 0.
func (t *sho) creep(s *strip, d damping) {
	slow, fast := s.buffer(t.even), s.buffer(t.spare)
	slowRate, fastRate := d.rates()
	simd.Affine(slow, -slowRate, s.buffer(t.tau), 0)
	simd.Affine(fast, -fastRate, s.buffer(t.tau), 0)
	simd.Exp(slow, slow)
	simd.Exp(fast, fast)
	simd.Axpby(s.buffer(t.odd), 0.5/d.eta, slow, -0.5/d.eta, fast)
	simd.Axpby(s.buffer(t.even), 0.5, slow, 0.5, fast)
}

// contract uses ∂k/∂τ = −odd and ∂k/∂ζ = (odd − τ even)/u.
func (t *sho) contract(s *strip, c float64, w []float64) {
	tau, odd, slope := s.buffer(t.tau), s.buffer(t.odd), s.buffer(t.spare)
	s.grad[t.p] += c * simd.Dot3(w, tau, odd)
	d := newDamping(s.theta[t.q])
	if d.critical() {
		for j, v := range tau {
			slope[j] = d.criticalSlope(v)
		}
	} else {
		simd.Mul(slope, tau, s.buffer(t.even))
		simd.Axpby(slope, 1/d.u, odd, -1/d.u, slope)
	}
	s.grad[t.q] -= c * d.zeta * simd.Dot(w, slope)
	if s.dx != nil {
		for j, lag := range s.buffer(t.lag) {
			slope[j] = math.Copysign(1, lag)
		}
		s.dx[t.column] -= c * t.omega(s.theta) * simd.Dot3(w, slope, odd)
	}
}
