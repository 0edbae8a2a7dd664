package cov

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// An Evaluator computes a covariance at a fixed set of points x. One goroutine
// may use it at a time. Fill, Contract and Apply do not allocate.
type Evaluator struct {
	formula formula
	cov     *Covariance
	columns []Column // of all the inputs
	layout  layout
	worker  *linalg.Worker
	x       Points
	f       features
	theta   []float64
	strips  []strip // one for each thread

	// The sweep in progress.
	job     job
	runTask func(thread, task int)
	partial linalg.Matrix // a gradient for each task, summed in order so that threads do not matter
}

type job struct {
	kind      jobKind
	rows      features
	n, height int // rows in all, and in one task
	m, dx     linalg.Matrix
	v         []float64
}

type jobKind int

const (
	fillLower jobKind = iota
	fillCross
	contractLower
	contractCross
	applyRows
)

// Evaluator returns an evaluator at the points x that works on w's threads.
func (c *Covariance) Evaluator(w *linalg.Worker, x Points) *Evaluator {
	e := &Evaluator{formula: c.Root.formula, cov: c, columns: c.inputs(), layout: c.layout, worker: w, x: c.Derive(x)}
	if c.trend != nil {
		e.formula = c.trend.formula.(trendFormula).plus(e.formula)
	}
	e.theta = make([]float64, len(c.Params))
	e.f = e.newFeatures(x.Len())
	e.strips = make([]strip, w.Threads())
	width := min(stripWidth, x.Len())
	for i := range e.strips {
		e.strips[i] = strip{theta: e.theta, cols: e.f, width: width, scratch: make([]float64, (e.layout.nBuffers+1)*width)}
	}
	e.runTask = e.task
	return e
}

func (e *Evaluator) newFeatures(n int) features {
	f, block := make(features, e.layout.nFeatures), linalg.New(e.layout.nFeatures, n)
	for i := range f {
		f[i] = block.Row(i)
	}
	return f
}

// Set chooses the parameters for the calls that follow.
func (e *Evaluator) Set(theta []float64) {
	copy(e.theta, theta)
	e.formula.prepare(e.theta, inputs{e.x, e.columns}, e.f)
}

// Fill writes the lower triangle of K(x, x), noise included.
func (e *Evaluator) Fill(ctx context.Context, k linalg.Matrix) error {
	return e.sweep(ctx, job{kind: fillLower, rows: e.f, n: e.x.Len(), m: k})
}

// Cross writes K(z, x), one row for each point of z. It has no noise, even
// where points coincide.
func (e *Evaluator) Cross(ctx context.Context, z Points, k linalg.Matrix) error {
	return e.sweep(ctx, job{kind: fillCross, rows: e.featuresAt(z), n: z.Len(), m: k})
}

func (e *Evaluator) featuresAt(z Points) features {
	f := e.newFeatures(z.Len())
	e.formula.prepare(e.theta, inputs{e.cov.Derive(z), e.columns}, f)
	return f
}

// Contract sets grad to Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ, for a symmetric W held in its lower triangle.
func (e *Evaluator) Contract(ctx context.Context, w linalg.Matrix, grad []float64) error {
	return e.contract(ctx, job{kind: contractLower, rows: e.f, n: e.x.Len(), m: w}, grad)
}

// ContractCross sets grad to Σᵢⱼ Wᵢⱼ ∂k(zᵢ, xⱼ)/∂θ, without noise. Unless dz is
// empty, it sets its row i to Σⱼ Wᵢⱼ ∂k(zᵢ, xⱼ)/∂zᵢ, leaving out opaque terms and the trend.
func (e *Evaluator) ContractCross(ctx context.Context, z Points, w linalg.Matrix, grad []float64, dz linalg.Matrix) error {
	dz.Zero()
	return e.contract(ctx, job{kind: contractCross, rows: e.featuresAt(z), n: z.Len(), m: w, dx: dz}, grad)
}

func (e *Evaluator) contract(ctx context.Context, j job, grad []float64) error {
	if e.partial.Rows < e.tasks(j.n) {
		e.partial = linalg.New(e.tasks(j.n), len(e.theta))
	}
	e.partial.Zero()
	err := e.sweep(ctx, j)
	clear(grad)
	for task := range e.partial.Rows {
		simd.Axpy(grad[:len(e.theta)], 1, e.partial.Row(task))
	}
	return err
}

// Apply sets column p of out to (∂K/∂θₚ) v.
func (e *Evaluator) Apply(ctx context.Context, v []float64, out linalg.Matrix) error {
	out.Zero()
	return e.sweep(ctx, job{kind: applyRows, rows: e.f, n: e.x.Len(), m: out, v: v})
}

// Paired returns k(xᵢ, zᵢ) for each i, without noise.
func (e *Evaluator) Paired(z Points) []float64 { return e.diagonal(e.featuresAt(z), false) }

// Variances returns the prior variance at each point of the function, and of an observation.
func (e *Evaluator) Variances() (latent, observed []float64) {
	return e.diagonal(e.f, false), e.diagonal(e.f, true)
}

// ContractVariances adds to grad the derivatives of each point's prior variance
// and of its noise variance, times their weights.
func (e *Evaluator) ContractVariances(ofPrior, ofNoise, grad []float64) {
	s, one := &e.strips[0], []float64{1}
	s.rows = e.f
	s.grad = grad
	s.dx = nil
	for i, weight := range ofNoise {
		s.i = i
		s.lo = i
		s.hi = i + 1
		s.same = true
		e.formula.value(s)
		e.formula.contract(s, weight, one)
		s.same = false
		e.formula.value(s)
		e.formula.contract(s, ofPrior[i]-weight, one)
	}
}

func (e *Evaluator) diagonal(rows features, same bool) []float64 {
	k := make([]float64, e.x.Len())
	s := &e.strips[0]
	s.rows, s.same = rows, same
	for i := range k {
		s.i = i
		s.lo = i
		s.hi = i + 1
		k[i] = e.formula.value(s)[0]
	}
	return k
}

// height is the number of rows in a task: enough to be worth a thread.
func (e *Evaluator) height() int { return max(16, 1<<14/e.x.Len()) }

func (e *Evaluator) tasks(rows int) int { return (rows + e.height() - 1) / e.height() }

func (e *Evaluator) sweep(ctx context.Context, j job) error {
	j.height = e.height()
	e.job = j
	err := e.worker.Each(ctx, e.tasks(j.n), e.runTask)
	e.job = job{}
	return err
}

// task sweeps one band of rows tile by tile. The longest rows go first.
func (e *Evaluator) task(thread, task int) {
	j, s := &e.job, &e.strips[thread]
	end := j.n - task*j.height
	first, width := max(0, end-j.height), e.x.Len()
	lower := j.kind == fillLower || j.kind == contractLower
	if lower {
		width = end
	}
	s.rows = j.rows
	s.same = j.kind != fillCross && j.kind != contractCross
	s.dx = nil
	for s.lo = 0; s.lo < width; s.lo += stripWidth {
		for s.i = first; s.i < end; s.i++ {
			s.hi = min(s.lo+stripWidth, width)
			if lower {
				s.hi = min(s.hi, s.i+1)
			}
			if s.hi > s.lo {
				e.strip(s, task)
			}
		}
	}
}

func (e *Evaluator) strip(s *strip, task int) {
	j := &e.job
	k := e.formula.value(s)
	switch j.kind {
	case fillLower, fillCross:
		copy(j.m.Row(s.i)[s.lo:], k)
	case contractLower:
		// A pair below the diagonal stands for two; one on it, for itself.
		w := j.m.Row(s.i)[s.lo:s.hi]
		if s.hi == s.i+1 {
			w = append(s.buffer(buffer(e.layout.nBuffers))[:0], w...)
			w[len(w)-1] /= 2
		}
		s.grad = e.partial.Row(task)
		e.formula.contract(s, 2, w)
	case contractCross:
		s.grad = e.partial.Row(task)
		if j.dx.Rows > 0 {
			s.dx = j.dx.Row(s.i)
		}
		e.formula.contract(s, 1, j.m.Row(s.i)[s.lo:s.hi])
	case applyRows:
		s.grad = j.m.Row(s.i)
		e.formula.contract(s, 1, j.v[s.lo:s.hi])
	}
}
