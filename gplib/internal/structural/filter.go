package structural

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Filter is a Kalman filter whose state is the coefficients of the terms, so that a
// step only shrinks them and adds the slope to the level. It keeps each block of the
// state divided by a gauge, the product of its decays so far. A step then touches little
// but the diagonal of the covariance, and a row costs 2d². One goroutine may use it.
type Filter struct {
	form       *Form
	theta      []float64
	blocks     []block
	stationary []float64 // the prior variance of each number of the state

	state
	steps  []step    // for each lag of the series in hand
	decays []float64 // by lag and block

	// Of the row in hand:
	move    move
	h, gain []float64 // its loading, and the covariance times that
}

// A block is numbers of the state that revert to 0 over one length.
type block struct {
	first, end    int
	length, gauge float64
}

// The places among the blocks. Those of the seasons follow.
const (
	slopeBlock = iota
	swingBlock
	firstSeasonBlock
)

// A step is what the level gains over one lag.
type step struct {
	carry    float64 // times the slope
	variance float64
	cross    float64 // the covariance of that with what the slope gains
}

// NewFilter returns a filter, which [Filter.Reset] must start.
func (f *Form) NewFilter() *Filter {
	d := f.StateSize()
	k := &Filter{
		form: f, state: newState(d), stationary: make([]float64, d), h: make([]float64, d), gain: make([]float64, d),
		blocks: []block{{first: slope, end: slope + 1}, {first: swing, end: swing + 1}},
	}
	first := firstWave
	for _, s := range f.Seasons {
		k.blocks = append(k.blocks, block{first: first, end: first + 2*s.Harmonics})
		first += 2 * s.Harmonics
	}
	for j := first; j < d; j++ {
		k.stationary[j] = 1
	}
	return k
}

// Reset puts the filter at the form's origin, before any row.
func (k *Filter) Reset(theta []float64) {
	k.theta = theta
	k.stationary[slope] = square(theta[Slope])
	k.stationary[line] = square(theta[Line])
	k.stationary[swing] = square(theta[Swing])
	k.blocks[slopeBlock].length = theta[SlopeLength]
	k.blocks[swingBlock].length = theta[SwingLength]
	for s := range k.form.Seasons {
		own := theta[SeasonAt(s):]
		b := &k.blocks[firstSeasonBlock+s]
		b.length = own[SeasonLength]
		setHarmonics(k.stationary[b.first:b.end], own[SeasonSize], own[SeasonDecay])
	}
	for b := range k.blocks {
		k.blocks[b].gauge = 1
	}
	clear(k.vector)
	k.matrix.Zero()
	for i, variance := range k.stationary {
		k.matrix.Set(i, i, variance)
	}
}

// setHarmonics writes the variances of a season's cosines and sines.
func setHarmonics(variances []float64, size, decay float64) {
	total := 0.0
	for j := range len(variances) / 2 {
		weight := math.Exp(-decay * math.Log(float64(j+1)))
		variances[2*j], variances[2*j+1] = weight, weight
		total += weight
	}
	simd.Affine(variances, size*size/total, variances, 0)
}

func square(v float64) float64 { return v * v }

// prepare finds the steps of a series. With τ = lag/l and u = 1 − e^−τ, a slope of unit
// variance gives the level the variance l² (2(τ − u) − u²), and the covariance l u² with itself.
func (k *Filter) prepare(s *Series) {
	k.steps = k.steps[:0]
	k.decays = k.decays[:0]
	l, variance := k.theta[SlopeLength], k.stationary[slope]
	for _, lag := range s.lags {
		for _, b := range k.blocks {
			k.decays = append(k.decays, math.Exp(-lag/b.length))
		}
		u := -math.Expm1(-lag / l)
		k.steps = append(k.steps, step{
			carry:    l * u,
			variance: square(k.theta[Walk])*lag + variance*l*l*max(0, 2*(lag/l-u)-u*u),
			cross:    variance * l * u * u,
		})
	}
}

// advance moves the state to row i, and returns the mean and the variance of y there.
func (k *Filter) advance(s *Series, i int) (mean, variance float64) {
	const leastGauge = 1e-30
	st := k.steps[s.lagOf[i]]
	k.move = move{carry: st.carry * k.blocks[slopeBlock].gauge}
	k.shear(level, slope, k.move.carry)
	p, d := k.matrix.Data, len(k.vector)
	for j, decay := range k.decays[s.lagOf[i]*len(k.blocks):][:len(k.blocks)] {
		b := &k.blocks[j]
		b.gauge *= decay
		if b.gauge < leastGauge {
			c := scaling{b.first, b.end, b.gauge}
			k.scale(c)
			k.move.scalings = append(k.move.scalings, c)
			b.gauge = 1
		}
		fresh := (1 - decay*decay) / square(b.gauge)
		for j := b.first; j < b.end; j++ {
			p[j*d+j] += fresh * k.stationary[j]
		}
	}
	cross := st.cross / k.blocks[slopeBlock].gauge
	p[level*d+level] += st.variance + s.Shifts[i]
	p[level*d+slope] += cross
	p[slope*d+level] += cross
	k.load(s, i)
	return simd.Dot(k.h, k.vector), k.times(k.h, k.gain) + square(k.theta[Noise])
}

// load sets the loading of row i.
func (k *Filter) load(s *Series, i int) {
	h := k.h
	h[level] = 1
	h[line] = s.T[i] - k.form.Origin
	h[swing] = k.blocks[swingBlock].gauge
	seasons := k.blocks[firstSeasonBlock:]
	for j, b := range seasons {
		phase := s.phases[i*len(seasons)+j]
		wave := complex(b.gauge, 0)
		for at := b.first; at < b.end; at += 2 {
			wave *= phase
			h[at], h[at+1] = real(wave), imag(wave)
		}
	}
	for j, function := range s.Basis {
		h[len(h)-len(s.Basis)+j] = function[i]
	}
}

// observe conditions on the row in hand, given the error of predicting it and that error's
// variance. It leaves the gain divided by the error's sd.
func (k *Filter) observe(e, variance float64) {
	simd.Axpy(k.vector, e/variance, k.gain)
	simd.Affine(k.gain, 1/math.Sqrt(variance), k.gain, 0)
	k.addOuter(-1, k.gain, k.gain)
}

// Take conditions on a series. It writes the error of predicting each row from
// those before it, and that error's variance.
func (k *Filter) Take(s *Series, errs, variances []float64) {
	k.prepare(s)
	for i, y := range s.Y {
		mean, variance := k.advance(s, i)
		errs[i], variances[i] = y-mean, variance
		k.observe(y-mean, variance)
	}
}
