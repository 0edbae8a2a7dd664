package statespace

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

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
	worker        *linalg.Worker
	filter        *filter
	withoutJitter bool

	theta  []float64
	misfit float64
	loss   loss
	starts checkpoints       // the forward state before each chunk
	root   *kalman.Posterior // set if the last evidence was the square-root filter's
}

// New returns an engine that works on w's threads.
func New(s *Series, w *linalg.Worker) *Engine {
	return &Engine{worker: w, filter: &filter{Series: s}, theta: make([]float64, len(s.Cov.Params))}
}

// WithoutJitter makes the engine work on K as it is.
func (e *Engine) WithoutJitter() { e.withoutJitter = true }

// Evidence returns log p(y) = −½ Σ (e²/D + log 2πD), or −Inf if K is not positive
// definite or the state is too large.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	s := e.filter.Series
	sys := newSystem(s.Cov, theta)
	if sys.size > MaxState {
		return math.Inf(-1), ctx.Err()
	}
	var root handover
	if s.searchesByRoot(sys) {
		root = handover{searchLoss, searchRootSize}
	}
	if e.withoutJitter {
		return e.evaluate(ctx, sys, 0, root)
	}
	jitter := s.searchJitter(sys)
	evidence, err := e.evaluate(ctx, sys, jitter, root)
	if err == nil && jitter == 0 && math.IsInf(evidence, -1) { // some row has no variance at all
		return e.evaluate(ctx, sys, s.minJitter(), root)
	}
	return evidence, err
}

// evaluate runs the fast filter. At the first chunk where that loses too much, it
// starts again with the square-root filter, if the handover allows.
func (e *Engine) evaluate(ctx context.Context, sys *system, jitter float64, root handover) (float64, error) {
	f := e.filter
	copy(e.theta, sys.theta)
	f.use(sys, jitter)
	e.starts.resize(f.chunks(), f.size)
	e.misfit = 0
	e.loss = loss{}
	e.root = nil
	s := newState(f.size)
	logDet := 0.0
	for chunk := range f.chunks() {
		if err := ctx.Err(); err != nil {
			return math.Inf(-1), err
		}
		copy(e.starts.at(chunk), s)
		f.advance(chunk, s)
		misfit, logs, lost := f.totals()
		if root.size > 0 && lost.exceeds(root.limit) {
			if kalman.StateSize(f.Cov, e.theta) <= root.size {
				return e.evaluateByRoot(ctx)
			}
			root.size = 0
		}
		if math.IsNaN(misfit) {
			return math.Inf(-1), nil
		}
		e.misfit += misfit
		e.loss = e.loss.worst(lost)
		logDet += logs
	}
	return -(e.misfit + logDet + float64(len(f.Y))*math.Log(2*math.Pi)) / 2, nil
}

func (e *Engine) evaluateByRoot(ctx context.Context) (float64, error) {
	root, err := kalman.Solve(ctx, *e.filter.forRoot(e.filter.jitter), e.theta)
	if err != nil {
		return math.Inf(-1), err
	}
	e.root = root
	e.misfit = root.Misfit()
	e.loss = loss{ratio: 1 / root.Least()}
	return root.LogEvidence(), nil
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
	if e.root != nil {
		_ = e.root.Residuals(context.Background(), e.worker, r) // only a context can make it fail
		return
	}
	f := e.filter
	b := newState(f.size)
	for chunk := f.chunks() - 1; chunk >= 0; chunk-- {
		f.replay(chunk, e.starts.at(chunk))
		for k := f.n - 1; k >= 0; k-- {
			f.back(k, b)
			r[f.row(f.lo+k)] = f.alpha
		}
	}
}

// Curvature is as for [kalman.Series], by the filter that gave the last evidence.
func (e *Engine) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	s, jitter := e.filter.Series, e.filter.jitter
	rows := s.forRoot(jitter)
	if e.root != nil {
		return rows.Curvature(ctx, e.worker, e.theta, rows.NewPass, weight, h)
	}
	newPass := func(theta []float64) kalman.Pass {
		sys := newSystem(s.Cov, theta)
		if sys.size > MaxState {
			return nil
		}
		return newFilter(s, sys, jitter).passFrom(0, newState(sys.size))
	}
	return rows.Curvature(ctx, e.worker, e.theta, newPass, weight, h)
}
