package kalman

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// negligible is the size at which a number is flushed, so that its square is never subnormal.
const negligible = 1e-150

// A state is what the earlier rows say at one place: x = mean + L z, for a standard
// normal z and a lower triangular L.
type state struct {
	time float64
	mean []float64
	// root holds L. Any rows below it are the loadings on z of other numbers, which
	// are kept up as z changes its meaning.
	root linalg.Matrix
}

// newState returns the state long before any row, with so many rows below L.
func newState(d, extra int) *state {
	return &state{time: math.Inf(-1), mean: make([]float64, d), root: linalg.New(d+extra, d)}
}

func (s *state) clone() *state {
	return &state{time: s.time, mean: slices.Clone(s.mean), root: s.root.Clone()}
}

// set copies the mean and L.
func (s *state) set(o *state) {
	s.time = o.time
	copy(s.mean, o.mean)
	for i := range s.mean {
		copy(s.root.Row(i), o.root.Row(i))
	}
}

// project writes φ = Lᵀh, the loading of hᵀx on z.
func (s *state) project(h, phi []float64) {
	clear(phi)
	for i, v := range h {
		if v != 0 {
			linalg.Axpy(phi[:i+1], v, s.root.Row(i))
		}
	}
}

// advance moves the state to a later place: the mean to A mean, and L to the triangle of [A L, G].
func (m *model) advance(s *state, time float64) {
	if time == s.time {
		return
	}
	fresh := m.fresh
	fresh.Rows = s.root.Rows
	fresh.Zero()
	for k := range m.blocks {
		b := &m.blocks[k]
		b.setStep(s.time, time)
		for i := range b.loading {
			moved := m.moved.Row(i)[:b.end]
			clear(moved)
			for j, v := range b.a.Row(i) {
				if v != 0 {
					linalg.Axpy(moved[:b.first+j+1], v, s.root.Row(b.first+j))
				}
			}
			m.spare[i] = linalg.Dot(b.a.Row(i), s.mean[b.first:])
		}
		for i := range b.loading {
			s.mean[b.first+i] = m.spare[i]
			copy(s.root.Row(b.first+i), m.moved.Row(i)[:b.end])
			copy(fresh.Row(b.first + i)[b.first:], b.g.Row(i))
		}
	}
	linalg.Triangularize(s.root, fresh)
	s.time = time
}

// observe conditions the state on y = hᵀx + noise, and returns the error e of
// predicting y and its variance D. Rotations take
//
//	⎡√noise φᵀ⎤    ⎡√D 0 ⎤
//	⎣0      L ⎦ to ⎣g  L′⎦,  and the mean gains g e/√D.
func (m *model) observe(s *state, h []float64, y, noise float64) (e, variance float64) {
	d := m.size
	phi := m.phi[:d]
	sin, cos := m.sin[:d], m.cos[:d]
	s.project(h, phi)
	variance = noise
	sd := math.Sqrt(noise)
	for j := d - 1; j >= 0; j-- {
		variance += phi[j] * phi[j]
		next := math.Sqrt(variance)
		inverse := 1 / next
		cos[j], sin[j] = sd*inverse, phi[j]*inverse
		sd = next
	}
	e = y - linalg.Dot(h, s.mean)
	whitened := e / sd
	for i := range s.root.Rows {
		row := s.root.Row(i)
		gain := 0.0
		for j := min(i, d-1); j >= 0; j-- {
			l := row[j]
			row[j] = cos[j]*l - sin[j]*gain
			gain = cos[j]*gain + sin[j]*l
		}
		if i < d {
			s.mean[i] += gain * whitened
		}
	}
	return e, variance
}

// take moves the state to a row of the series and observes it. It also returns the row's prior variance.
func (m *model) take(s *state, i int) (e, variance, prior float64) {
	m.advance(s, m.times()[i])
	prior, noise := m.loadRow(i)
	e, variance = m.observe(s, m.h, m.Y[i], noise)
	if i%ChunkRows == ChunkRows-1 {
		s.root.Flush(negligible)
		linalg.FromSlice(1, m.size, s.mean).Flush(negligible)
	}
	return e, variance, prior + noise
}

// A Filter runs forward over a series, one chunk at a time.
type Filter struct {
	model           *model
	state           *state
	chunk           int // the next
	errs, variances []float64
	least           float64 // as for [Posterior.Least], so far
}

// NewFilter returns a filter before the first chunk.
func NewFilter(s Series, theta []float64) *Filter {
	m := newModel(s, theta)
	rows := min(ChunkRows, len(s.Y))
	return &Filter{
		model: m, state: newState(m.size, 0), least: 1,
		errs: make([]float64, rows), variances: make([]float64, rows),
	}
}

// Next returns, for each row of the next chunk, the error of predicting it from the
// rows before it, and that error's variance. They are valid until the next call.
func (f *Filter) Next() (errs, variances []float64) {
	lo, hi := f.model.span(f.chunk)
	f.chunk++
	for k := range hi - lo {
		e, variance, prior := f.model.take(f.state, lo+k)
		f.errs[k], f.variances[k] = e, variance
		f.least = min(f.least, variance/prior)
	}
	return f.errs[:hi-lo], f.variances[:hi-lo]
}
