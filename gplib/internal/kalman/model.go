package kalman

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// minNoise is the least noise variance of a row, as a share of its prior variance.
// It is below the rounding of y, and keeps the weight of every row finite.
const minNoise = 1e-32

// A model is a series at one theta: y = hᵀx + noise, and from one place to the
// next x ← A x + G w. It holds the scratch space of one goroutine.
type model struct {
	Series
	size   int
	blocks []block
	white  []*cov.Mode
	level  float64 // the prior variance where every envelope is 1

	h, phi, sin, cos, spare []float64
	moved, fresh, weighted  linalg.Matrix
}

// A block is the part of the state that one component has. A and G are block diagonal.
type block struct {
	*cov.Mode
	process    cov.Process
	started    cov.Started // the same process, if it is one
	first, end int
	loading    []float64 // h without the envelope

	lag        float64 // that a and g are for
	a, g       linalg.Matrix
	root, more linalg.Matrix // the stationary root, and scratch
}

// StateSize returns how many numbers the state has. Past [cov.MaxModes] it may count too few.
func StateSize(c *cov.Covariance, theta []float64) (size int) {
	components := c.Components(theta)
	for _, component := range components {
		if !component.White {
			size += component.ProcessSize(theta)
		}
	}
	if len(components) > cov.MaxModes {
		return max(size, len(components))
	}
	return size
}

func newModel(s Series, theta []float64) *model {
	m := &model{Series: s}
	theta = slices.Clone(theta)
	components := s.Cov.Components(theta)
	// The trend is last among them. Put first, it stays triangular at no cost.
	for i := range slices.Backward(components) {
		c := &components[i]
		if c.White {
			m.white = append(m.white, c)
			continue
		}
		b := newBlock(c, theta, m.size)
		m.blocks = append(m.blocks, b)
		m.size = b.end
		m.level += c.Level()
	}
	d := m.size
	for _, v := range []*[]float64{&m.h, &m.phi, &m.sin, &m.cos} {
		*v = make([]float64, d)
	}
	m.spare = make([]float64, d+1)
	m.moved = linalg.New(d, d+1)
	m.fresh = linalg.New(2*d, d)
	m.weighted = linalg.New(d+1, d)
	return m
}

func newBlock(c *cov.Mode, theta []float64, first int) block {
	b := block{Mode: c, process: c.Process(theta), first: first, lag: math.NaN()}
	b.started, _ = b.process.(cov.Started)
	b.loading = b.process.Loading()
	simd.Affine(b.loading, math.Sqrt(c.Level()), b.loading, 0)
	d := len(b.loading)
	b.end = first + d
	b.a, b.g = linalg.New(d, d), linalg.New(d, d)
	if c.Walks() {
		b.root, b.more = linalg.New(d, d), linalg.New(d, d)
		b.process.Step(math.Inf(1), b.a, b.root)
	}
	return b
}

// setStep sets A and G between two places. Under a clock v, the state's covariance is
// v L Lᵀ, so that what a step adds is v G Gᵀ + (v′ − v) L Lᵀ.
func (b *block) setStep(from, to float64) {
	if b.started != nil {
		b.started.Between(from, to, b.a, b.g)
		return
	}
	lag := to - from
	if lag == b.lag && !b.Walks() {
		return
	}
	b.lag = lag
	b.process.Step(lag, b.a, b.g)
	if !b.Walks() {
		return
	}
	before := b.Clock(from)
	gained := max(0, b.Clock(to)-before)
	for i := range b.g.Rows {
		simd.Affine(b.g.Row(i), math.Sqrt(before), b.g.Row(i), 0)
		simd.Affine(b.more.Row(i), math.Sqrt(gained), b.root.Row(i), 0)
	}
	linalg.Triangularize(b.g, b.more)
}

// load writes h at point i, and returns the prior variance of the function there
// and that of the noise. If part is set, they are those of its components alone.
func (m *model) load(x cov.Points, i int, part *cov.Covariance, h []float64) (prior, noise float64) {
	for k := range m.blocks {
		b := &m.blocks[k]
		var later, earlier float64
		if part == nil || part.Includes(b.Mode) {
			later, earlier = b.Envelopes(x, i)
		}
		for j, v := range b.loading {
			h[b.first+j] = later * v
		}
		if b.started != nil {
			earlier *= b.started.Variance(x[m.Column][i])
		}
		prior += b.Level() * later * earlier
	}
	for _, c := range m.white {
		if part == nil || part.Includes(c) {
			later, earlier := c.Envelopes(x, i)
			noise += c.Level() * later * earlier
		}
	}
	return prior, noise
}

// NoiseShare returns the least noise variance of any row that has some, as a share of
// its prior variance, or 1 if that is less. The posterior variance at the row is smaller still.
func (s *Series) NoiseShare(theta []float64) float64 {
	components := s.Cov.Components(theta)
	started := make([]cov.Started, len(components))
	for k := range components {
		started[k], _ = components[k].Process(theta).(cov.Started)
	}
	least := 1.0
	for i := range s.Y {
		var prior, noise float64
		if s.Known != nil {
			noise = s.Known[i]
		}
		for k := range components {
			c := &components[k]
			later, earlier := c.Envelopes(s.X, i)
			if started[k] != nil {
				earlier *= started[k].Variance(s.times()[i])
			}
			if c.White {
				noise += c.Level() * later * earlier
			} else {
				prior += c.Level() * later * earlier
			}
		}
		if noise > 0 && noise < least*prior {
			least = noise / prior
		}
	}
	return least
}

// loadRow sets m.h for a row of the series, and returns its prior and noise variances.
func (m *model) loadRow(i int) (prior, noise float64) {
	prior, noise = m.load(m.X, i, nil, m.h)
	if prior == 0 {
		noise += m.Jitter * m.level
	}
	noise += m.Jitter * prior
	if m.Known != nil {
		noise += m.Known[i]
	}
	return prior, max(noise, minNoise*prior)
}
