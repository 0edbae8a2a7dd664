// Package bessel tabulates the Matérn correlation of any order ν,
//
//	k = 2 (a/2)^ν K_ν(a) / Γ(ν),  a² = 2νq,
//
// as a function of the squared distance q. Gonum has no Bessel function K, and a fit
// needs its derivative in the order too. Both come from the integral (DLMF 10.32.10)
//
//	k = E exp(−q/2g),  g ~ Gamma(shape ν, mean 1),
//
// by the trapezoid rule in t = log g, which converges exponentially.
package bessel

import (
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/mathext"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Matern holds Taylor series of k about the middles of pieces of the q axis. The exponent and the
// leading bits of a float64 name its piece, so a value costs no logarithm. It is right to 10⁻¹³.
// Each octave of q is filled when it is first read. Goroutines may share it.
type Matern struct {
	order     float64
	shape     float64 // the order, up to largestShape
	step, top float64 // the rule's nodes are top, top − step, ...
	total     float64 // of all their weights
	centre    float64 // the mean of a log weight
	octaves   [1 << 11]atomic.Pointer[octave]
}

const (
	mantissaBits = 52
	pieceBits    = 4
	pieces       = 1 << pieceBits // in an octave
	restBits     = mantissaBits - pieceBits

	largestShape = 1e8 // at which k is exp(−q/2) to eight digits
	negligible   = -42 // as a logarithm
)

// A series has the coefficients of a polynomial, lowest first.
type series [8]float64

func (c *series) at(y float64) float64 {
	y2 := y * y
	return c[0] + (c[1]*y + y2*(c[2]+c[3]*y) + y2*y2*(c[4]+c[5]*y+y2*(c[6]+c[7]*y)))
}

// An octave serves q = 2ᵉ m with 1 ≤ m < 2. Its series are in m less the middle of a piece.
type octave [3][pieces]series

// The functions that an octave holds.
const (
	value      = iota
	slope      // ∂k/∂q
	orderSlope // ∂k/∂log ν
)

// NewMatern returns the table for an order above 0.
func NewMatern(order float64) *Matern {
	shape := min(order, largestShape)
	m := &Matern{order: order, shape: shape, step: min(0.2, 0.4/math.Sqrt(shape))}
	m.centre = shape * (mathext.Digamma(shape) - math.Log(shape))
	for m.logWeight(m.top) > negligible {
		m.top += m.step
	}
	for i := 0; ; i++ {
		t := m.node(i)
		weight := math.Exp(m.logWeight(t))
		if t < negligible { // eᵗ is as good as 0, so the rest is a geometric series
			m.total += weight / -math.Expm1(-shape*m.step)
			break
		}
		m.total += weight
		if m.pastTail(t) {
			break
		}
	}
	zero := new(octave) // it also serves the subnormal numbers
	for p := range pieces {
		zero[value][p][0] = 1
	}
	m.octaves[0].Store(zero)
	return m
}

// Order returns ν.
func (m *Matern) Order() float64 { return m.order }

func (m *Matern) node(i int) float64 { return m.top - float64(i)*m.step }

// logWeight is the log density of t, but for a constant.
func (m *Matern) logWeight(t float64) float64 { return m.shape * (t - math.Expm1(t)) }

func (m *Matern) pastTail(t float64) bool { return t < 0 && !(m.logWeight(t) > negligible) }

// Values sets dst to k at each q.
func (m *Matern) Values(dst, q []float64) { m.read(dst, q, value) }

// Slopes sets dst to ∂k/∂q at each q, and to 0 at q = 0.
func (m *Matern) Slopes(dst, q []float64) { m.read(dst, q, slope) }

// OrderSlopes sets dst to ∂k/∂log ν at each q.
func (m *Matern) OrderSlopes(dst, q []float64) { m.read(dst, q, orderSlope) }

func (m *Matern) read(dst, q []float64, function int) {
	const one = 1023 << mantissaBits
	for i, v := range q {
		bits := math.Float64bits(v)
		exponent := bits >> mantissaBits % uint64(len(m.octaves))
		o := m.octaves[exponent].Load()
		if o == nil {
			o = m.fill(int(exponent))
		}
		y := math.Float64frombits(one|bits&(1<<restBits-1)) - (1 + 0.5/pieces)
		dst[i] = o[function][bits>>restBits%pieces].at(y)
	}
}

// fill makes an octave. With b = 2ᵉ/2g, the nth coefficient about m is E exp(−b m) (−b)ⁿ/n!.
// Goroutines that race to it make the same one.
func (m *Matern) fill(exponent int) *octave {
	unit := math.Ldexp(1, exponent-1023)
	var rates, weights, scores []float64 // −b, w, and ∂log w/∂log ν
	for i := 0; ; i++ {
		t := m.node(i)
		rate := -unit / 2 * math.Exp(-t)
		if !(rate > 2*negligible) || m.pastTail(t) {
			break
		}
		logWeight := m.logWeight(t)
		rates = append(rates, rate)
		weights = append(weights, math.Exp(logWeight)/m.total)
		scores = append(scores, logWeight-m.centre)
	}
	o := new(octave)
	terms := make([]float64, len(rates))
	for p := range pieces {
		simd.Affine(terms, 1+(float64(p)+0.5)/pieces, rates, 0)
		simd.Exp(terms, terms)
		simd.Mul(terms, terms, weights)
		factorial := 1.0
		for n := range len(series{}) {
			o[value][p][n] = simd.Sum(terms) / factorial
			o[orderSlope][p][n] = simd.Dot(terms, scores) / factorial
			simd.Mul(terms, terms, rates)
			o[slope][p][n] = simd.Sum(terms) / factorial / unit
			factorial *= float64(n + 1)
		}
	}
	m.octaves[exponent].Store(o)
	return o
}
