package statespace

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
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
	s.tracks = append(s.tracks, track{Mode: m, first: first, width: width, end: len(s.p)})
	s.varies = s.varies || !m.Stationary()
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
