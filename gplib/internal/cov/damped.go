package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

var dampedKind = Kind{
	Name:    "damped",
	Doc:     "A damped trend that leaves 0 at x = c: its slope is a matern12, so a rise goes on for about l and then levels off.",
	Formula: "sf² ∫∫ exp(−abs(u − v)/l) du dv, from c to x and to x′",
	Params: []Spec{
		{Name: "l", Role: param.Length, Doc: "how long a slope lasts, in the units of x"},
		{Name: "c", Role: param.Origin, Doc: "where the trend starts; the smallest x unless given"},
		{Name: "sf", Role: param.Amplitude, Doc: "standard deviation of the slope"},
	},
	Opaque:    true,
	reads:     oneColumn,
	ordered:   true,
	unmixed:   true,
	levelless: true,
	latex:     `\int_{c_{#}}^{@}\int_{c_{#}}^{@'}e^{-|u-v|/l_{#}}\,du\,dv`,
	build: func(l *layout, t *Term) formula {
		return &damped{t.Columns[0], t.params["l"].first, t.params["c"].first, l.features(1), l.features(1), l.buffer()}
	},
}

// damped is the integrated Ornstein–Uhlenbeck process, and 0 before c. With α = (x − c)/l at the
// earlier point, δ = |x − x′|/l, u = 1 − e^−α and v = 1 − e^−δ, it is l² (2(α − u) + u v).
type damped struct {
	column, l, c int
	alpha, u     feature
	k            buffer
}

// age returns α and u at a place.
func (t *damped) age(theta []float64, x float64) (alpha, u float64) {
	alpha = max(0, x-theta[t.c]) / theta[t.l]
	return alpha, -math.Expm1(-alpha)
}

func (t *damped) prepare(theta []float64, x inputs, f features) {
	for i, v := range x.Points[t.column] {
		f[t.alpha][i], f[t.u][i] = t.age(theta, v)
	}
}

// eachPair visits α, u and δ of each pair in a strip.
func (t *damped) eachPair(s *strip, visit func(j int, alpha, u, delta float64)) {
	alpha, u, us := s.row(t.alpha), s.row(t.u), s.col(t.u)
	for j, other := range s.col(t.alpha) {
		visit(j, min(alpha, other), min(u, us[j]), math.Abs(alpha-other))
	}
}

func (t *damped) value(s *strip) []float64 {
	k, l := s.buffer(t.k), s.theta[t.l]
	t.eachPair(s, func(j int, alpha, u, delta float64) { k[j] = l * l * (2*(alpha-u) - u*math.Expm1(-delta)) })
	return k
}

func (t *damped) contract(s *strip, c float64, w []float64) {
	l := s.theta[t.l]
	t.eachPair(s, func(j int, alpha, u, delta float64) {
		if alpha == 0 {
			return
		}
		v := -math.Expm1(-delta)
		inAlpha, inDelta := 2*u+(1-u)*v, u*(1-v)
		s.grad[t.l] += c * w[j] * l * l * (4*(alpha-u) + 2*u*v - alpha*inAlpha - delta*inDelta)
		s.grad[t.c] -= c * w[j] * l * inAlpha
	})
}

func (t *damped) modes([]float64) []Mode { return markovMode(t) }

// waves are l² (2α − u) − l² u e^−δ.
func (t *damped) waves(theta []float64) []Mode {
	l := theta[t.l]
	envelope := func(ofAlpha, ofU float64) factor {
		return factor{
			value: func(x Points, i int) float64 {
				alpha, u := t.age(theta, x[t.column][i])
				return l * l * (ofAlpha*alpha + ofU*u)
			},
			contract: func(x Points, i int, w float64, grad []float64) {
				alpha, u := t.age(theta, x[t.column][i])
				if alpha > 0 {
					inAlpha := ofAlpha + ofU*(1-u)
					grad[t.l] += w * l * l * (2*(ofAlpha*alpha+ofU*u) - alpha*inAlpha)
					grad[t.c] -= w * l * inAlpha
				}
			},
			earlierOnly: true,
		}
	}
	fading := stretched(Wave{[]complex128{1}, 1}, l, t.l, -1)
	return []Mode{flat(1, envelope(2, -1)), fading.times(flat(-1, envelope(0, 1)))}
}

func (t *damped) process(theta []float64) Process {
	return dampedProcess{length: theta[t.l], origin: theta[t.c]}
}

// A dampedProcess has the state (slope, trend). Before its origin the trend is 0 and the slope stands still.
type dampedProcess struct{ length, origin float64 }

func (dampedProcess) Loading() []float64 { return []float64{0, 1} }

// Step has, for τ = lag/l and u = 1 − e^−τ,
//
//	A = ⎡1 − u  0⎤,  G Gᵀ = ⎡u (2 − u)  l u²            ⎤
//	    ⎣l u    1⎦          ⎣l u²       l² (2(τ − u) − u²)⎦.
func (p dampedProcess) Step(lag float64, a, g linalg.Matrix) {
	tau := lag / p.length
	u := -math.Expm1(-tau)
	a.Zero()
	a.Set(0, 0, 1-u)
	a.Set(1, 0, p.length*u)
	a.Set(1, 1, 1)
	p.setRoot(g, u*(2-u), u*u, trendGain(tau, u))
}

// trendGain returns 2(τ − u) − u², which for a small u is the series Σ 2uᵏ/k from k = 3.
func trendGain(tau, u float64) (sum float64) {
	if u > 0.1 || u <= 0 {
		return 2*(tau-u) - u*u
	}
	power := u * u
	for k := 3.0; k < 20; k++ {
		power *= u
		sum += 2 * power / k
	}
	return sum
}

// setRoot writes the root of a covariance whose trend is in units of l.
func (p dampedProcess) setRoot(g linalg.Matrix, slope, cross, trend float64) {
	g.Zero()
	if slope > 0 {
		g.Set(0, 0, math.Sqrt(slope))
		g.Set(1, 0, p.length*cross/math.Sqrt(slope))
		g.Set(1, 1, p.length*math.Sqrt(max(0, trend-cross*cross/slope)))
	}
}

func (p dampedProcess) Between(from, to float64, a, g linalg.Matrix) {
	age := max(0, to-p.origin)
	if !math.IsInf(from, -1) {
		p.Step(age-max(0, from-p.origin), a, g)
		return
	}
	tau := age / p.length
	u := -math.Expm1(-tau)
	a.Zero()
	p.setRoot(g, 1, u, trendGain(tau, u)+u*u)
}

func (p dampedProcess) Variance(t float64) float64 {
	tau := max(0, t-p.origin) / p.length
	u := -math.Expm1(-tau)
	return p.length * p.length * (trendGain(tau, u) + u*u)
}
