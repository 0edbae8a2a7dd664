package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func (t *sho) modes([]float64) []Mode { return markovMode(t) }

func (t *sho) waves(theta []float64) (all []Mode) {
	// The waves are in τ, so p/2π stretches them as a length would.
	length := 1 / t.omega(theta)
	waves, slopes := newDamping(theta[t.q]).waves()
	for i, w := range waves {
		m := stretched(w, length, t.p, -1)
		m.Slopes = append(m.Slopes, Slope{t.q, stretched(slopes[i], length, t.p, -1).Wave})
		all = append(all, m)
	}
	return all
}

// waves returns even + ζ odd as waves in τ, and the derivatives of their numbers in
// log q, which moves ζ by −ζ and u by 2ζ².
func (d damping) waves() (waves, slopes []Wave) {
	one := func(coef, rate complex128) Wave { return Wave{[]complex128{coef}, rate} }
	cube := d.eta * d.eta * d.eta
	switch {
	case d.critical():
		wave, slope := d.criticalWave()
		return []Wave{wave}, []Wave{slope}
	case d.u > 0:
		wave := one(complex(1, d.zeta/d.eta), complex(d.zeta, d.eta))
		slope := one(complex(0, -d.zeta/cube), complex(-d.zeta, d.zeta*d.zeta/d.eta))
		return []Wave{wave}, []Wave{slope}
	}
	slow, fast := d.rates()
	realWave := func(coef, rate float64) Wave { return one(complex(coef, 0), complex(rate, 0)) }
	waves = []Wave{realWave(fast/(2*d.eta), slow), realWave(-slow/(2*d.eta), fast)}
	slopes = []Wave{realWave(d.zeta/(2*cube), slow*d.zeta/d.eta), realWave(-d.zeta/(2*cube), -fast*d.zeta/d.eta)}
	return waves, slopes
}

// criticalWave is e^−ζτ Σₖ (−u)ᵏ (τ²ᵏ/(2k)! + ζ τ²ᵏ⁺¹/(2k + 1)!), up to the last term that shows.
func (d damping) criticalWave() (wave, slope Wave) {
	const negligible = 1e-15
	wave.Rate, slope.Rate = complex(d.zeta, 0), complex(-d.zeta, 0)
	power, earlier := 1.0, 0.0 // (−u)ᵏ and (−u)ᵏ⁻¹
	for k := 0.0; k < criticalTerms && (k == 0 || math.Abs(earlier) > negligible); k++ {
		change := -2 * d.zeta * d.zeta * k * earlier
		even, odd := 1/math.Gamma(2*k+1), d.zeta/math.Gamma(2*k+2)
		wave.Coef = append(wave.Coef, complex(power*even, 0), complex(power*odd, 0))
		slope.Coef = append(slope.Coef, complex(change*even, 0), complex((change-power)*odd, 0))
		power, earlier = -d.u*power, power
	}
	return wave, slope
}

func (t *sho) process(theta []float64) Process {
	return shoProcess{newDamping(theta[t.q]), t.omega(theta)}
}

// A shoProcess has f and ∂f/∂τ for its state, whose stationary covariance is I. So
// G Gᵀ = I − A Aᵀ, which is here written so that a short step keeps its digits.
type shoProcess struct {
	damping
	omega float64
}

func (shoProcess) Loading() []float64 { return []float64{1, 0} }

func (p shoProcess) Step(lag float64, a, g linalg.Matrix) {
	tau, slowest := p.omega*lag, p.zeta
	if p.u < 0 {
		slowest, _ = p.rates()
	}
	g.Zero()
	if slowest*tau >= forgotten {
		a.Zero()
		g.Set(0, 0, 1)
		g.Set(1, 1, 1)
		return
	}
	even, odd := p.at(tau)
	a.Set(0, 0, even+p.zeta*odd)
	a.Set(0, 1, odd)
	a.Set(1, 0, -odd)
	a.Set(1, 1, even-p.zeta*odd)
	const shortest = 1e-50 // τ³ must not underflow
	if tau < shortest {
		return
	}
	root := math.Sqrt(p.gained(tau, even, odd))
	shared := 2 * p.zeta * odd * odd / root
	ofSlope := -math.Expm1(-2*p.zeta*tau) + 2*p.zeta*odd*(even-p.zeta*odd)
	g.Set(0, 0, root)
	g.Set(1, 0, shared)
	g.Set(1, 1, math.Sqrt(max(0, ofSlope-shared*shared)))
}

// gained returns the variance that a step adds to f, which is 4ζ ∫₀^τ odd².
func (d damping) gained(tau, even, odd float64) float64 {
	switch {
	case max(1, 2*d.zeta)*tau < 1:
		return 4 * d.zeta * d.shortIntegral(tau)
	case d.u < -1:
		slow, fast := d.rates()
		integral := func(rate float64) float64 { return -math.Expm1(-rate*tau) / rate }
		return d.zeta / -d.u * (integral(2*slow) - 2*integral(slow+fast) + integral(2*fast))
	}
	return -math.Expm1(-2*d.zeta*tau) - 2*d.zeta*odd*(even+d.zeta*odd)
}

// shortIntegral returns ∫₀^τ odd² by Taylor's series. With P = odd², R = odd odd′ and
// T = odd′², the damping's equation gives P′ = 2R, R′ = T − 2ζR − P and T′ = −4ζT − 2R.
func (d damping) shortIntegral(tau float64) float64 {
	const terms = 26 // 2²⁶/26! is below rounding
	p, r, t := 0.0, 0.0, 1.0
	sum := 0.0
	for k := 1.0; k <= terms; k++ {
		h := tau / k
		sum += p * h
		p, r, t = h*2*r, h*(t-2*d.zeta*r-p), h*(-4*d.zeta*t-2*r)
	}
	return sum
}
