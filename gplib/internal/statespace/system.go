package statespace

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// MaxState is the most numbers that a state may have. A row costs their square.
const MaxState = cov.MaxModes

// A system is a covariance at one theta, in the form k(x, x′) = p(x)ᵀ A(d) q(x′) for a
// lag d ≥ 0. A mode with n coefficients keeps the n sums over earlier rows of
// dᵐ/m! exp(−Rate d), each as two numbers if it turns.
type system struct {
	theta  []float64
	size   int // of the state, padded to be even
	tracks []track
	white  []*cov.Mode
	p, q   []float64 // without the envelopes
	shears []shear
	varies bool // some track has an envelope
}

// A track is the part of the state that one mode has.
type track struct {
	*cov.Mode
	first, width, end int
}

// A shear adds dᵖᵒʷᵉʳ/power! times one number of the state to another.
type shear struct{ to, from, power int }

// StateSize returns how many numbers carry the covariance from row to row.
// Past [MaxState] it may count too few.
func StateSize(c *cov.Covariance, theta []float64) int { return newSystem(c, theta).size }

func newSystem(c *cov.Covariance, theta []float64) *system {
	s := &system{theta: slices.Clone(theta)}
	modes := c.Modes(s.theta)
	if len(modes) > MaxState {
		return &system{size: len(modes)}
	}
	for _, width := range []int{2, 1} { // pairs first, so that each starts at an even place
		for i := range modes {
			switch m := &modes[i]; {
			case m.Turns != (width == 2):
			case m.White:
				s.white = append(s.white, m)
			default:
				s.add(m, width)
			}
		}
	}
	for len(s.p) == 0 || len(s.p)%2 == 1 {
		s.p, s.q = append(s.p, 0), append(s.q, 0)
	}
	s.size = len(s.p)
	return s
}

func (s *system) add(m *cov.Mode, width int) {
	first := len(s.p)
	for power, c := range m.Coef {
		c *= complex(factorial(power), 0)
		s.p = append(s.p, []float64{real(c), -imag(c)}[:width]...)
	}
	s.q = append(s.q, make([]float64, len(s.p)-first)...)
	s.q[first] = 1
	for to := len(s.p) - 1; to >= first; to-- {
		for power := 1; to-power*width >= first; power++ {
			s.shears = append(s.shears, shear{to, to - power*width, power})
		}
	}
	s.tracks, s.varies = append(s.tracks, track{m, first, width, len(s.p)}), s.varies || !m.Stationary()
}

func factorial(n int) float64 { return math.Gamma(float64(n + 1)) }

// taylor returns dⁿ/n! for n ≥ 1.
func taylor(d float64, n int) float64 {
	v := d
	for k := 2; k <= n; k++ {
		v *= d / float64(k)
	}
	return v
}

// vectors writes p and q at point i. If part is set, they are those of its modes alone.
func (s *system) vectors(x cov.Points, i int, part *cov.Covariance, p, q []float64) {
	for _, t := range s.tracks {
		var later, earlier float64
		if part == nil || part.Includes(t.Mode) {
			later, earlier = t.Envelopes(x, i)
		}
		for j := t.first; j < t.end; j++ {
			p[j] = later * s.p[j]
		}
		q[t.first] = earlier
	}
}

// A turn is a 2×2 block of a transition, with the rows (a, −s) and (s, b).
type turn struct{ a, b, s float64 }

// A step is the transition A(d): shears, and then a turn for each pair of the state.
type step struct {
	lag    float64
	shears []shear
	turns  []turn
}

// fillTurns writes the turns for each lag in a row. The scratch is as long as lags.
func (s *system) fillTurns(lags []float64, turns []turn, scratch []float64) {
	pairs := s.size / 2
	for _, t := range s.tracks {
		simd.Affine(scratch, -real(t.Rate), lags, 0)
		simd.Exp(scratch, scratch)
		last, sin, cos := 0.0, 0.0, 1.0
		for k, decay := range scratch {
			if t.Turns && lags[k] != last {
				last = lags[k]
				sin, cos = math.Sincos(-imag(t.Rate) * last)
			}
			for j := t.first; j < t.end; j += t.width {
				switch u := &turns[k*pairs+j/2]; {
				case t.Turns:
					*u = turn{decay * cos, decay * cos, decay * sin}
				case j%2 == 0:
					u.a, u.s = decay, 0
				default:
					u.b = decay
				}
			}
		}
	}
}

// step returns the transition over any lag.
func (s *system) step(lag float64) step {
	st, numbers := step{lag, s.shears, make([]turn, s.size/2)}, []float64{lag, 0}
	s.fillTurns(numbers[:1], st.turns, numbers[1:])
	return st
}

// A direction says whether a step applies A, along the rows, or Aᵀ, against them.
type direction bool

const (
	forwards  direction = false
	backwards direction = true
)

// shear returns the kth shear to apply, as v[to] += by·v[from].
func (st *step) shear(k int, dir direction) (to, from int, by float64) {
	if dir == backwards {
		h := st.shears[len(st.shears)-1-k]
		return h.from, h.to, taylor(st.lag, h.power)
	}
	h := st.shears[k]
	return h.to, h.from, taylor(st.lag, h.power)
}

func (dir direction) sign() float64 {
	if dir == backwards {
		return -1
	}
	return 1
}

// move sets v to A v, or to Aᵀv.
func (st *step) move(v []float64, dir direction) {
	for k := range st.shears {
		to, from, by := st.shear(k, dir)
		v[to] += by * v[from]
	}
	sign := dir.sign()
	for j, u := range st.turns {
		x, y := v[2*j], v[2*j+1]
		v[2*j], v[2*j+1] = u.a*x-sign*u.s*y, sign*u.s*x+u.b*y
	}
}

// A state is a vector of d numbers and then a symmetric d×d matrix.
type state []float64

func newState(d int) state { return make(state, d*(d+1)) }

// moveState moves the vector, and sets the matrix M to A M Aᵀ, or to Aᵀ M A.
func (st *step) moveState(s state, dir direction) {
	d := 2 * len(st.turns)
	st.move(s[:d], dir)
	m := s[d:]
	for k := range st.shears {
		to, from, by := st.shear(k, dir)
		axpy(m[to*d:][:d], by, m[from*d:])
		for row := 0; row < len(m); row += d {
			m[row+to] += by * m[row+from]
		}
	}
	sign := dir.sign()
	for i, u := range st.turns {
		upper, lower, us := m[2*i*d:][:d], m[(2*i+1)*d:][:d], sign*u.s
		for j, v := range st.turns[:i+1] {
			j, vs := 2*j, sign*v.s
			a, b := u.a*upper[j]-us*lower[j], u.a*upper[j+1]-us*lower[j+1]
			c, e := us*upper[j]+u.b*lower[j], us*upper[j+1]+u.b*lower[j+1]
			a, b, c, e = a*v.a-b*vs, a*vs+b*v.b, c*v.a-e*vs, c*vs+e*v.b
			upper[j], upper[j+1], lower[j], lower[j+1] = a, b, c, e
			at := j*d + 2*i
			m[at], m[at+1], m[at+d], m[at+d+1] = a, c, b, e
		}
		upper[2*i+1] = lower[2*i]
	}
}

// shortVector is the length below which a call to assembly costs more than it saves.
const shortVector = 10

func axpy(dst []float64, a float64, x []float64) {
	if len(dst) >= shortVector {
		simd.Axpy(dst, a, x)
		return
	}
	for i, v := range x[:len(dst)] {
		dst[i] += a * v
	}
}

func dot(x, y []float64) (sum float64) {
	if len(x) >= shortVector {
		return simd.Dot(x, y)
	}
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}

// times sets out to the state's matrix times v.
func (s state) times(v, out []float64) {
	d := len(v)
	for i := range out[:d] {
		row := s[(i+1)*d:][:d]
		if d >= shortVector {
			out[i] = simd.Dot(row, v)
			continue
		}
		sum := 0.0
		for j, x := range v {
			sum += row[j] * x
		}
		out[i] = sum
	}
}

// addOuter adds c u vᵀ to the state's matrix.
func (s state) addOuter(c float64, u, v []float64) {
	d := len(v)
	for i, x := range u {
		row := s[(i+1)*d:][:d]
		if x *= c; d >= shortVector {
			simd.Axpy(row, x, v)
			continue
		}
		for j, y := range v {
			row[j] += x * y
		}
	}
}
