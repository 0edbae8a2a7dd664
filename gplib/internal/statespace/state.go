package statespace

import (
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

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
		linalg.Axpy(m[to*d:][:d], by, m[from*d:])
		for row := 0; row < len(m); row += d {
			m[row+to] += by * m[row+from]
		}
	}
	sign := dir.sign()
	for i, u := range st.turns {
		upper, lower := m[2*i*d:][:d], m[(2*i+1)*d:][:d]
		us := sign * u.s
		for j, v := range st.turns[:i+1] {
			j, vs := 2*j, sign*v.s
			a, b := u.a*upper[j]-us*lower[j], u.a*upper[j+1]-us*lower[j+1]
			c, e := us*upper[j]+u.b*lower[j], us*upper[j+1]+u.b*lower[j+1]
			a, b = a*v.a-b*vs, a*vs+b*v.b
			c, e = c*v.a-e*vs, c*vs+e*v.b
			upper[j], upper[j+1] = a, b
			lower[j], lower[j+1] = c, e
			mirror := j*d + 2*i
			m[mirror], m[mirror+1] = a, c
			m[mirror+d], m[mirror+d+1] = b, e
		}
		upper[2*i+1] = lower[2*i]
	}
}

// shortVector is the length below which a call to assembly costs more than it saves.
const shortVector = 10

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
		x *= c
		if d >= shortVector {
			simd.Axpy(row, x, v)
			continue
		}
		for j, y := range v {
			row[j] += x * y
		}
	}
}
