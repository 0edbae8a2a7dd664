package sparse

import (
	"context"
	"errors"
	"iter"
	"math"
	"runtime"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const (
	blockRows = 960
	maxJitter = 1e-4 // on K(Z, Z), as a share of its mean diagonal
)

// minNoise is the least noise variance of a row, as a share of its prior variance.
// Without noise the bound would be −∞. A model that has noise may go as low as the
// rounding of A allows, whose elements are up to n times the inverse of this share.
func minNoise(p exact.Problem) float64 {
	const most, least, perRow = 1e-9, 1e-11, 1e-15
	if p.Noiseless() {
		return most
	}
	return max(least, min(most, perRow*float64(len(p.Y))))
}

// blocks yields the first row of each block, and the row after its last.
func blocks(n int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < n; lo += blockRows {
			if !yield(lo, min(n, lo+blockRows)) {
				return
			}
		}
	}
}

func evaluator(w *linalg.Worker, c *cov.Covariance, theta []float64, x cov.Points) *cov.Evaluator {
	e := c.Evaluator(w, x)
	e.Set(theta)
	return e
}

// Bytes is about the most memory that m inducing points take to choose and to use.
func Bytes(m int) float64 {
	const squares = 10 // m×m matrices
	lanes := max(laneBytes(m), min(laneBudget, runtime.GOMAXPROCS(0)*laneBytes(m)))
	return 8*squares*float64(m)*float64(m) + float64(lanes)
}

// Absorb raises the fitted noise to the least that an [Engine] gives any row, so
// that the bound at theta is the one that was searched. It returns the share of
// the noise variance that this makes up.
func Absorb(p exact.Problem, theta []float64) (share float64) {
	const margin = 1.01 // keeps the noise clear of the floor, even as a string prints it
	w := linalg.NewWorker(1)
	floor := margin * minNoise(p)
	lack := 0.0
	for lo, hi := range blocks(len(p.Y)) {
		prior, observed := evaluator(w, p.Cov, theta, p.X.Slice(lo, hi)).Variances()
		for i := range prior {
			noise := observed[i] - prior[i]
			if p.Known != nil {
				noise += p.Known[lo+i]
			}
			lack = max(lack, floor*prior[i]-noise)
		}
	}
	return p.AddNoise(theta, lack)
}

// sums add up over the rows.
type sums struct {
	a       linalg.Matrix // VᵀΛ⁻¹V
	b       []float64
	square  float64 // yᵀΛ⁻¹y
	logDet  float64 // of Λ
	trace   float64 // Σ (Kᵢᵢ − ‖Vᵢ‖²)/Λᵢ
	floored bool    // some row has less noise than minNoise
}

func newSums(m int) sums { return sums{a: linalg.New(m, m), b: make([]float64, m)} }

// reset leaves a as it is.
func (s *sums) reset() {
	clear(s.b)
	*s = sums{a: s.a, b: s.b}
}

func (s *sums) add(o sums) {
	for i := range s.b {
		simd.Axpy(s.a.Row(i)[:i+1], 1, o.a.Row(i))
	}
	simd.Axpy(s.b, 1, o.b)
	s.square += o.square
	s.logDet += o.logDet
	s.trace += o.trace
	s.floored = s.floored || o.floored
}

// A summary is all that the bound keeps of the data. Its a is A itself.
type summary struct {
	sums
	l, la  linalg.Matrix // the factors of K(Z, Z) and A
	gamma  []float64     // A⁻¹b
	misfit float64       // yᵀ(V Vᵀ + Λ)⁻¹y
}

// An Engine evaluates the bound and its gradient.
type Engine struct {
	exact.Problem
	summary
	z      cov.Points
	worker *linalg.Worker
	eval   *cov.Evaluator // at z
	theta  []float64
	jitter float64 // on K(Z, Z), as a share of its mean diagonal. With any, the bound still holds.
	scale2 float64 // K is this many times what the summary was made from
	lanes  []*lane
}

// New returns an engine with the inducing points z that works on w's threads.
func New(p exact.Problem, z cov.Points, w *linalg.Worker) *Engine {
	m := z.Len()
	e := &Engine{
		Problem: p, z: z, worker: w, eval: p.Cov.Evaluator(w, z), theta: make([]float64, len(p.Cov.Params)),
		summary: summary{sums: newSums(m), l: linalg.New(m, m), la: linalg.New(m, m), gamma: make([]float64, m)},
	}
	e.lanes = e.newLanes()
	return e
}

// A block is some rows at one theta.
type block struct {
	first        int // its first row
	x            cov.Points
	y            []float64
	eval         *cov.Evaluator
	prior, noise []float64 // Kᵢᵢ and Λᵢ
	floor        float64   // the least share of noise
	floored      []bool
}

func newBlock(w *linalg.Worker, p exact.Problem, theta []float64, lo, hi int) block {
	b := block{first: lo, x: p.X.Slice(lo, hi), y: p.Y[lo:hi], floor: minNoise(p), floored: make([]bool, hi-lo)}
	b.eval = evaluator(w, p.Cov, theta, b.x)
	b.prior, b.noise = b.eval.Variances()
	for i, prior := range b.prior {
		b.noise[i] -= prior
		if p.Known != nil {
			b.noise[i] += p.Known[lo+i]
		}
		if b.noise[i] < b.floor*prior {
			b.noise[i], b.floored[i] = b.floor*prior, true
		}
	}
	return b
}

// Evidence returns the bound, or −Inf if it cannot be computed.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	copy(e.theta, theta)
	e.eval.Set(theta)
	e.scale2 = 1
	err := e.summarise(ctx)
	if _, singular := errors.AsType[*linalg.NotPositiveError](err); singular {
		return math.Inf(-1), nil
	}
	bound := -(e.misfit + e.logDet + linalg.LogDet(e.la) + e.trace + float64(len(e.Y))*math.Log(2*math.Pi)) / 2
	if math.IsNaN(bound) || math.IsInf(bound, 0) {
		bound = math.Inf(-1)
	}
	return bound, err
}

// factorInducing sets L, with the least jitter that serves.
func (e *Engine) factorInducing(ctx context.Context) error {
	const (
		leastJitter  = 1e-13
		jitterPerRow = 4e-15  // outweighs the rounding of the factorisation
		leastMean    = 1e-200 // so that a K of zeros has a factor too
	)
	m := e.l.Rows
	for e.jitter = max(leastJitter, jitterPerRow*float64(m)); ; e.jitter *= 100 {
		if err := e.eval.Cross(ctx, e.z, e.l); err != nil {
			return err
		}
		mean := max(e.l.Trace()/float64(m), leastMean)
		e.l.AddDiagonal(e.jitter * mean)
		err := e.worker.Cholesky(ctx, e.l)
		if err == nil || ctx.Err() != nil || e.jitter > maxJitter {
			return err
		}
	}
}

func (e *Engine) summarise(ctx context.Context) error {
	if err := e.factorInducing(ctx); err != nil {
		return err
	}
	e.a.Zero()
	e.reset()
	work := func(l *lane, b block) error { return l.sum(ctx, b, e.l) }
	gather := func(l *lane) { e.add(l.sums) }
	if err := e.stream(ctx, work, gather); err != nil {
		return err
	}
	e.a.AddDiagonal(1)
	e.la.CopyFrom(e.a)
	if err := e.worker.Cholesky(ctx, e.la); err != nil {
		return err
	}
	copy(e.gamma, e.b)
	linalg.SolveVec(linalg.NoTrans, e.la, e.gamma)
	e.misfit = e.square - simd.Dot(e.gamma, e.gamma)
	linalg.SolveVec(linalg.Trans, e.la, e.gamma)
	return nil
}

// sum sets the lane's sums to those of a block.
func (l *lane) sum(ctx context.Context, b block, factor linalg.Matrix) error {
	v := top(l.v, len(b.y))
	if err := l.eval.Cross(ctx, b.x, v); err != nil {
		return err
	}
	if err := l.worker.SolveRight(ctx, linalg.Trans, factor, v); err != nil {
		return err
	}
	l.reset()
	for i, noise := range b.noise {
		row := v.Row(i)
		l.trace += (b.prior[i] - simd.Dot(row, row)) / noise
		l.square += b.y[i] * b.y[i] / noise
		l.logDet += math.Log(noise)
		l.floored = l.floored || b.floored[i]
		simd.Axpy(l.b, b.y[i]/noise, row)
		simd.Affine(row, 1/math.Sqrt(noise), row, 0)
	}
	return l.worker.SymUpdate(ctx, 1, linalg.Trans, v, 0, l.a)
}

// Misfit is as for [exact.Engine]. The trace does not change with the overall amplitude.
func (e *Engine) Misfit() (misfit, n float64) { return e.misfit / e.scale2, float64(len(e.Y)) }

// Rescale is as for [exact.Engine].
func (e *Engine) Rescale(theta []float64, s float64) {
	copy(e.theta, theta)
	e.eval.Set(theta)
	e.scale2 *= s * s
	for i := range e.l.Rows {
		simd.Affine(e.l.Row(i), s, e.l.Row(i), 0)
	}
	simd.Affine(e.gamma, 1/s, e.gamma, 0)
}
