package statespace

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// minJitter is the share of the prior variance that outweighs the rounding errors
// of a filter. The modes of a term that is not exact cancel each other, and need more.
func (s *Series) minJitter() float64 {
	if s.Near != nil {
		return 2e-10
	}
	return 1e-12
}

// checkpoints hold a state for each chunk.
type checkpoints struct {
	length int
	data   []float64
}

func (c *checkpoints) resize(chunks, d int) {
	c.length = d * (d + 1)
	c.data = resized(c.data, chunks*c.length)
}

func (c *checkpoints) at(chunk int) state { return c.data[chunk*c.length:][:c.length] }

// An Engine evaluates the evidence and its derivatives again and again.
type Engine struct {
	worker *linalg.Worker
	filter *filter
	theta  []float64
	starts checkpoints // the forward state before each chunk
	misfit float64
	least  float64 // about the smallest share of a row's variance that the earlier rows leave
}

// New returns an engine that works on w's threads. It always adds the smallest
// jitter, so that the evidence stays smooth where K is nearly singular.
func New(s *Series, w *linalg.Worker) *Engine {
	return &Engine{worker: w, filter: &filter{Series: s, jitter: s.minJitter()}, theta: make([]float64, len(s.Cov.Params))}
}

// WithoutJitter makes the engine work on K as it is.
func (e *Engine) WithoutJitter() { e.filter.jitter = 0 }

// Evidence returns log p(y) = −½ Σ (e²/D + log 2πD), or −Inf if K is not positive
// definite or the state is too large.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	copy(e.theta, theta)
	f, sys := e.filter, newSystem(e.filter.Cov, theta)
	if sys.size > MaxState {
		return math.Inf(-1), ctx.Err()
	}
	f.use(sys)
	e.starts.resize(f.chunks(), f.size)
	e.misfit, e.least = 0, 1
	s, logDet := newState(f.size), 0.0
	for chunk := range f.chunks() {
		copy(e.starts.at(chunk), s)
		f.advance(chunk, s)
		misfit, logs, least := f.totals()
		if err := ctx.Err(); err != nil || math.IsNaN(misfit+logs) {
			return math.Inf(-1), err
		}
		e.misfit, logDet, e.least = e.misfit+misfit, logDet+logs, min(e.least, least)
	}
	return -(e.misfit + logDet + float64(len(f.Y))*math.Log(2*math.Pi)) / 2, nil
}

// Misfit is as for [exact.Engine].
func (e *Engine) Misfit() (misfit, n float64) { return e.misfit, float64(len(e.filter.Y)) }

// Rescale is as for [exact.Engine]. The filter keeps its system and divides y by s instead.
func (e *Engine) Rescale(theta []float64, s float64) {
	copy(e.theta, theta)
	e.misfit /= s * s
	f := e.filter
	f.gauge /= s
	for chunk := range f.chunks() {
		vector := e.starts.at(chunk)[:f.size]
		simd.Affine(vector, 1/s, vector, 0)
	}
}

// Residuals writes K⁻¹y up to a factor, with 0 for the rows that the series lacks.
func (e *Engine) Residuals(r []float64) {
	clear(r)
	f, b := e.filter, newState(e.filter.size)
	for chunk := f.chunks() - 1; chunk >= 0; chunk-- {
		f.replay(chunk, e.starts.at(chunk))
		for k := f.n - 1; k >= 0; k-- {
			f.back(k, b)
			r[f.row(f.lo+k)] = f.alpha
		}
	}
}

// A probe is a filter at a theta with one parameter nudged.
type probe struct {
	*filter
	state state
	param int
	nudge float64
}

// Curvature adds weight times the information Σ (∂e ∂eᵀ/D + ½ ∂D ∂Dᵀ/D²) to the
// lower triangle of h (Harvey 1989, section 3.4). It only guides a climb, so
// the derivatives are differences between filters that run side by side.
func (e *Engine) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	const batch = 16 // chunks
	probes, chunks := e.probes(), e.filter.chunks()
	width := min(batch*chunkRows, len(e.filter.Y))
	out, part := linalg.New(len(probes), 2*width), linalg.New(len(probes)-1, len(probes)-1)
	for first := 0; first < chunks; first += batch {
		rows := min(width, len(e.filter.Y)-first*chunkRows)
		err := e.worker.Each(ctx, len(probes), func(_, i int) {
			for chunk, p := first, probes[i]; chunk < min(chunks, first+batch) && ctx.Err() == nil; chunk++ {
				p.advance(chunk, p.state)
				copy(out.Row(i)[(chunk-first)*chunkRows:], p.errs)
				copy(out.Row(i)[rows+(chunk-first)*chunkRows:], p.variances)
			}
		})
		if err != nil {
			return err
		}
		for i, p := range probes[1:] {
			simd.Axpby(out.Row(i+1), 1, out.Row(i+1), -1, out.Row(0))
			simd.Affine(out.Row(i+1), 1/p.nudge, out.Row(i+1), 0)
		}
		scale := out.Row(0)[:2*rows]
		simd.Sqrt(scale[:rows], scale[rows:])
		simd.Affine(scale[rows:], math.Sqrt2, scale[rows:], 0)
		slopes := out.View(1, 0, part.Rows, 2*rows)
		for i := range slopes.Rows {
			simd.Div(slopes.Row(i), slopes.Row(i), scale)
			for j := range i + 1 {
				part.Row(i)[j] += simd.Dot(slopes.Row(i), slopes.Row(j))
			}
		}
	}
	for i, p := range probes[1:] {
		for j, o := range probes[1 : i+2] {
			if v := part.At(i, j); !math.IsNaN(v - v) {
				h.Row(p.param)[o.param] += weight * v
			}
		}
	}
	return nil
}

// probes returns one at theta itself, and one for each parameter that may move.
func (e *Engine) probes() []probe {
	f := e.filter
	var probes []probe
	add := func(theta []float64, param int, nudge float64) {
		if sys := newSystem(f.Cov, theta); sys.size <= MaxState || probes == nil {
			probes = append(probes, probe{newFilter(f.Series, sys, f.jitter), newState(sys.size), param, nudge})
		}
	}
	add(e.theta, -1, 0)
	for i, p := range f.Cov.Params {
		if !p.Pinned {
			theta, nudge := f.Cov.Nudged(e.theta, i, f.X)
			add(theta, i, nudge)
		}
	}
	return probes
}

// Absorb is as for [exact.Problem], for the jitter that an [Engine] adds.
func (s *Series) Absorb(theta []float64) (share float64) {
	return s.AddNoise(theta, 1.01*s.minJitter()*s.MeanVariance(s.Cov, theta))
}
