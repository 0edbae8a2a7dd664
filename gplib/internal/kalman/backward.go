package kalman

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// An information is what the later rows say about the state at one place: d equations
// b = H x + standard normal errors, for a lower triangular H.
type information struct {
	time      float64
	equations linalg.Matrix // each row is b and then H
}

// newInformation returns what is known long after every row: nothing.
func newInformation(d int) *information {
	return &information{time: math.Inf(1), equations: linalg.New(d, d+1)}
}

func (n *information) clone() *information {
	return &information{time: n.time, equations: n.equations.Clone()}
}

func (n *information) set(o *information) {
	n.time = o.time
	n.equations.CopyFrom(o.equations)
}

// A givens is a plane rotation.
type givens struct{ cos, sin float64 }

// zeroing returns the rotation that takes (a, b) to (r, 0).
func zeroing(a, b float64) givens {
	inverse := 1 / math.Sqrt(a*a+b*b)
	return givens{a * inverse, b * inverse}
}

// apply rotates x with as much of y.
func (g givens) apply(x, y []float64) {
	const piece, shortest = 64, 16 // the second is the length from which assembly pays
	for len(x) >= shortest {
		var room [piece]float64
		n := copy(room[:], x)
		simd.Axpby(x[:n], g.cos, x, g.sin, y)
		simd.Axpby(y[:n], g.cos, y, -g.sin, room[:])
		x, y = x[n:], y[n:]
	}
	for i, v := range y[:len(x)] {
		x[i], y[i] = g.cos*x[i]+g.sin*v, g.cos*v-g.sin*x[i]
	}
}

// eliminate rotates two equations so that the second loses its term in xⱼ. Neither has a later term.
func eliminate(kept, other []float64, j int) {
	if math.Abs(other[1+j]) > negligible {
		zeroing(kept[1+j], other[1+j]).apply(kept[:2+j], other)
	}
	other[1+j] = 0
}

// absorb adds the equation of a row of the series, at whose place the information is.
func (m *model) absorb(n *information, i int) {
	_, noise := m.loadRow(i)
	weight := 1 / math.Sqrt(noise)
	equation := m.spare
	equation[0] = weight * m.Y[i]
	for j, v := range m.h {
		equation[1+j] = weight * v
	}
	for j := m.size - 1; j >= 0; j-- {
		eliminate(n.equations.Row(j), equation, j)
	}
}

// retreat moves the information to an earlier place. There its equations read
// b = H G w + H A x, beside the prior's 0 = w. Rotations move every term in w into
// the prior's equations, which are then dropped, as w can satisfy them.
func (m *model) retreat(n *information, time float64) {
	later := n.time
	n.time = time
	if later == time || math.IsInf(later, 1) {
		return
	}
	m.moved.Zero()    // the prior's equations: their b and their terms in x,
	m.weighted.Zero() // and their terms in w
	for j := range m.size {
		m.weighted.Set(j, j, 1)
	}
	for k := range m.blocks {
		m.blocks[k].setStep(time, later)
	}
	ofW := m.weighted.Row(m.size)
	for k := range m.blocks {
		b := &m.blocks[k]
		for i := b.first; i < b.end; i++ {
			equation := n.equations.Row(i)[:1+b.end]
			m.substitute(equation[1:], ofW, m.blocks[:k+1])
			for j := i; j >= 0; j-- {
				if math.Abs(ofW[j]) > negligible {
					prior := m.weighted.Row(j)
					rotation := zeroing(prior[j], ofW[j])
					rotation.apply(prior[:j+1], ofW)
					rotation.apply(m.moved.Row(j)[:len(equation)], equation)
				}
			}
		}
		for j := b.end - 1; j > b.first; j-- { // A need not be triangular within a block
			for i := b.first; i < j; i++ {
				eliminate(n.equations.Row(j), n.equations.Row(i), j)
			}
		}
	}
}

// substitute sets ofW to hᵀG and h to hᵀA, over the given blocks.
func (m *model) substitute(h, ofW []float64, blocks []block) {
	ofX := m.spare[:len(h)]
	clear(ofX)
	clear(ofW)
	for k := range blocks {
		b := &blocks[k]
		for i, v := range h[b.first:b.end] {
			if math.Abs(v) > negligible {
				linalg.Axpy(ofX[b.first:b.end], v, b.a.Row(i))
				linalg.Axpy(ofW[b.first:b.end], v, b.g.Row(i))
			}
		}
	}
	copy(h, ofX)
}

// combine conditions a state on the information at the same place.
func (m *model) combine(s *state, n *information) {
	for i := range m.size {
		equation := n.equations.Row(i)
		m.observe(s, equation[1:][:i+1], equation[0], 1)
	}
}
