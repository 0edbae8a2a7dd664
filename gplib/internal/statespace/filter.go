package statespace

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A filter runs a system over one chunk of a series at a time.
type filter struct {
	*Series
	*system
	jitter float64 // added to each row's prior variance, as a share of it

	gauge float64 // multiplies y

	lo, n    int       // the chunk's first row, and its length
	lags     []float64 // from each row to the next
	turns    []turn
	ps, qs   []float64 // by row, if they vary
	y, prior []float64 // the second is Kᵢᵢ
	scratch  []float64
	waves    []float64 // scratch for fillTurns

	// What the forward pass finds for each row: the error of predicting it from
	// those before, that error's variance, and the vector g that updates the state.
	errs, variances, gains []float64
	history                []float64 // the state before each row
	// What the backward pass finds for a row: αᵢ, K⁻¹ᵢᵢ, and c = N g/D.
	alpha, precision float64
	c, work          []float64
	solo             []soloRow
}

func newFilter(s *Series, sys *system, jitter float64) *filter {
	f := &filter{Series: s}
	f.use(sys, jitter)
	return f
}

func resized[T any](v []T, n int) []T { return slices.Grow(v[:0], n)[:n] }

// use changes the system, and keeps what memory it can.
func (f *filter) use(sys *system, jitter float64) {
	f.system = sys
	f.jitter = jitter
	f.gauge = 1
	rows, d := min(chunkRows, len(f.Y)), sys.size
	f.turns = resized(f.turns, rows*d/2)
	f.waves = resized(f.waves, rows*waveRows)
	f.gains = resized(f.gains, rows*d)
	f.c = resized(f.c, d)
	f.work = resized(f.work, d)
	clear(f.turns)
	if sys.varies {
		f.ps, f.qs = resized(f.ps, rows*d), resized(f.qs, rows*d)
		clear(f.ps)
		clear(f.qs)
	}
}

// load sets y, the lags and the prior variances of a chunk.
func (f *filter) load(chunk int) {
	f.lo = chunk * chunkRows
	f.n = min(chunkRows, len(f.Y)-f.lo)
	for _, v := range []*[]float64{&f.lags, &f.y, &f.prior, &f.scratch, &f.errs, &f.variances} {
		*v = resized(*v, f.n)
	}
	simd.Affine(f.y, f.gauge, f.Y[f.lo:], 0)
	t := f.times()[f.lo:]
	f.lags[f.n-1] = 0
	simd.Axpby(f.lags[:min(f.n, len(t)-1)], 1, t[1:], -1, t)

	level := (1 + f.jitter) * linalg.Dot(f.p, f.q)
	clear(f.prior)
	if f.varies {
		for k := range f.prior {
			p, q := f.rowVectors(k)
			f.vectors(f.X, f.lo+k, nil, p, q)
			f.prior[k] = (1 + f.jitter) * linalg.Dot(p, q)
			if f.prior[k] == 0 {
				f.prior[k] = f.jitter * level
			}
		}
		level = 0
	}
	for _, m := range f.white {
		if m.Stationary() {
			level += m.Level()
			continue
		}
		for k := range f.prior {
			later, earlier := m.Envelopes(f.X, f.lo+k)
			f.prior[k] += m.Level() * later * earlier
		}
	}
	simd.Affine(f.prior, 1, f.prior, level)
	if f.Known != nil {
		simd.Axpy(f.prior, 1, f.Known[f.lo:])
	}
}

func (f *filter) rowVectors(k int) (p, q []float64) {
	if !f.varies {
		return f.p, f.q
	}
	return f.ps[k*f.size:][:f.size], f.qs[k*f.size:][:f.size]
}

// rowStep returns the step from row k of the chunk to the next.
func (f *filter) rowStep(k int) step {
	return step{f.lags[k], f.shears, f.turns[k*f.size/2:][:f.size/2]}
}

func (f *filter) gain(k int) []float64 { return f.gains[k*f.size:][:f.size] }

// before returns the state before row k, as replay recorded it.
func (f *filter) before(k int) state {
	length := f.size * (f.size + 1)
	return f.history[k*length:][:length]
}

// advance takes the state s past a chunk.
func (f *filter) advance(chunk int, s state) {
	f.load(chunk)
	switch {
	case f.isSolo():
		f.soloForward(s, false)
	case f.isPair():
		f.pairForward(s, false)
	default:
		f.forward(s, false)
	}
}

// passFrom returns a pass that begins at a chunk, in the state s, which it changes.
func (f *filter) passFrom(chunk int, s state) kalman.Pass {
	return func() (errs, variances []float64) {
		f.advance(chunk, s)
		chunk++
		return f.errs, f.variances
	}
}

// replay runs over a chunk from the state before it, and records every state.
func (f *filter) replay(chunk int, start state) {
	f.load(chunk)
	f.history = resized(f.history, (f.n+1)*len(start))
	s := f.before(f.n)
	copy(s, start)
	f.forward(s, true)
}

// forward takes in each row: with g = q − S p,
//
//	e = y − pᵀf,  D = Kᵢᵢ − pᵀS p,  f ← A (f + g e/D),  S ← A (S + g gᵀ/D) Aᵀ.
func (f *filter) forward(s state, record bool) {
	f.fillTurns(f.lags, f.turns, f.waves)
	for k, y := range f.y {
		if record {
			copy(f.before(k), s)
		}
		p, q := f.rowVectors(k)
		g := f.gain(k)
		s.times(p, g)
		e, variance := y, f.prior[k]
		for j, u := range g {
			e -= p[j] * s[j]
			variance -= p[j] * u
			g[j] = q[j] - u
		}
		f.errs[k], f.variances[k] = e, variance
		linalg.Axpy(s[:f.size], e/variance, g)
		s.addOuter(1/variance, g, g)
		st := f.rowStep(k)
		st.moveState(s, forwards)
	}
}

// back takes row k of a replayed chunk into the state b = (r, N) of the rows after it:
//
//	r ← Aᵀr,  N ← AᵀN A,  α = (e − gᵀr)/D,  κ = (1 + gᵀc)/D,
//	r ← r + α p,  N ← N − p cᵀ − c pᵀ + κ p pᵀ.
func (f *filter) back(k int, b state) {
	st := f.rowStep(k)
	st.moveState(b, backwards)
	p, _ := f.rowVectors(k)
	g, r := f.gain(k), b[:f.size]
	inverse := 1 / f.variances[k]
	b.times(g, f.c)
	f.alpha = (f.errs[k] - linalg.Dot(g, r)) * inverse
	f.precision = (1 + linalg.Dot(g, f.c)*inverse) * inverse
	for j, v := range p {
		f.c[j] *= inverse
		f.work[j] = f.precision/2*v - f.c[j]
		r[j] += f.alpha * v
	}
	b.addOuter(1, p, f.work)
	b.addOuter(1, f.work, p)
}

// totals returns Σ e²/D and Σ log D over the chunk, and the loss at its worst row.
// The sums are NaN, and the loss infinite, if rounding has left some D without a digit.
func (f *filter) totals() (misfit, logDet float64, lost loss) {
	smallest := math.Inf(1)
	worst, ratio := 0, 0.0
	for k, v := range f.variances {
		if v < smallest {
			smallest = v
		}
		if f.prior[k] > ratio*v {
			worst, ratio = k, f.prior[k]/v
		}
	}
	simd.Div(f.scratch, f.errs, f.variances)
	misfit = simd.Dot(f.scratch, f.errs)
	if !(smallest > 0) || !(misfit < math.Inf(1)) {
		return math.NaN(), math.NaN(), loss{ratio: math.Inf(1)}
	}
	simd.Affine(f.scratch, 1, f.variances, -smallest)
	simd.Affine(f.scratch, 1/smallest, f.scratch, 0)
	simd.Log1p(f.scratch, f.scratch)
	return misfit, simd.Sum(f.scratch) + float64(f.n)*math.Log(smallest), f.lossAt(worst)
}
