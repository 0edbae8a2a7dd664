package statespace

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A turn is a 2×2 block of a transition, with the rows (a, −s) and (s, b).
type turn struct{ a, b, s float64 }

// A step is the transition A(d): shears, and then a turn for each pair of the state.
type step struct {
	lag    float64
	shears []shear
	turns  []turn
}

// waveRows is how many numbers of scratch fillTurns needs for each lag.
const waveRows = 3

// fillTurns writes the turns for each lag in a row.
func (s *system) fillTurns(lags []float64, turns []turn, scratch []float64) {
	n, pairs := len(lags), s.size/2
	decays, sin, cos := scratch[:n], scratch[n:][:n], scratch[2*n:][:n]
	for _, t := range s.tracks {
		simd.Affine(decays, -real(t.Rate), lags, 0)
		simd.Exp(decays, decays)
		if t.Turns {
			simd.Affine(cos, -imag(t.Rate)/(2*math.Pi), lags, 0)
			simd.SinCycles(sin, cos)
			simd.CosCycles(cos, cos)
		}
		for j := t.first; j < t.end; j += t.width {
			for k, decay := range decays {
				switch u := &turns[k*pairs+j/2]; {
				case t.Turns:
					u.a, u.b, u.s = decay*cos[k], decay*cos[k], decay*sin[k]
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
	st := step{lag: lag, shears: s.shears, turns: make([]turn, s.size/2)}
	numbers := [1 + waveRows]float64{lag}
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
