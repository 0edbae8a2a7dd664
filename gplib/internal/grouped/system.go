package grouped

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A system is K at one theta, plus a known variance for each row, in factored form.
type system struct {
	*Layout
	theta        []float64
	basis, white []cov.Mode
	f            []float64 // the entries of F that may not be 0, by row and function
	noise        []float64 // the variance of each row's white modes

	// What factor leaves:
	precision []float64       // 1 over each row's noise and known variance
	floor     float64         // the least that those may add up to
	roots     []linalg.Matrix // the Cholesky factor of each block of R, if that is dense
	rows      []float64       // for each block, [A₁₁⁻¹ B] with B = A₁₁⁻¹A₁₂, where 1 marks its own weights
	root      linalg.Matrix   // the Cholesky factor of what is left of A, for the shared weights
	knots     *knots          // nil unless a curve joins the blocks
	logDet    float64         // of K

	worker     *linalg.Worker
	evaluators []*cov.Evaluator // of each dense block
	square     []float64        // scratch, for a block's weights
	across     []float64        // and for its weights by its rows
}

var errSingular = errors.New("singular")

func newSystem(l *Layout, w *linalg.Worker) *system {
	s := &system{
		Layout: l, worker: w, f: slices.Repeat([]float64{1}, len(l.weight)), noise: l.vector(), precision: l.vector(),
		rows: make([]float64, l.swept), root: linalg.New(l.Shared, l.Shared), square: make([]float64, l.mostWeights*l.mostWeights),
	}
	if l.joining != nil {
		s.knots = newKnots(l, w)
	}
	if !l.dense() {
		return s
	}
	s.across = make([]float64, l.mostWeights*l.mostRows)
	rest := l.cov.SumOf(l.within)
	for _, b := range l.blocks {
		s.evaluators = append(s.evaluators, rest.Evaluator(w, l.sorted.Slice(b.lo, b.hi)))
		s.roots = append(s.roots, linalg.New(b.hi-b.lo, b.hi-b.lo))
	}
	return s
}

// set evaluates the basis and the noise.
func (s *system) set(theta []float64) {
	s.theta = slices.Clone(theta)
	s.basis, s.white = s.split.Flat(s.theta)
	for m := range s.basis {
		mode := &s.basis[m]
		sd, fitted := math.Sqrt(mode.Level()), mode.Fitted()
		for i := range s.noise {
			envelope := s.envelopes[i*s.functions+m]
			if fitted {
				envelope, _ = mode.Envelopes(s.sorted, i)
			}
			s.f[i*s.functions+m] = sd * envelope
		}
	}
	clear(s.noise)
	for m := range s.white {
		mode := &s.white[m]
		if mode.Stationary() {
			simd.Affine(s.noise, 1, s.noise, mode.Level())
			continue
		}
		for i := range s.noise {
			envelope, _ := mode.Envelopes(s.sorted, i)
			s.noise[i] += mode.Level() * envelope * envelope
		}
	}
	for _, e := range s.evaluators {
		e.Set(s.theta)
	}
	if s.knots != nil {
		s.knots.evaluator.Set(s.theta)
	}
}

// at returns the entries of F in row i, and the slots of their weights.
func (s *system) at(i int) (f []float64, slots []int32) {
	return s.f[i*s.functions:][:s.functions], s.slot[i*s.functions:][:s.functions]
}

// eliminated returns [A₁₁⁻¹ B] of a block.
func (s *system) eliminated(b *block) linalg.Matrix {
	return linalg.FromSlice(b.own, len(b.weights), s.rows[b.at:])
}

// factor follows set. The known variances may be nil. It returns errSingular if K is beyond the arithmetic.
func (s *system) factor(ctx context.Context, known []float64) error {
	var det logProduct
	for i, variance := range s.noise {
		if known != nil {
			variance += known[i]
		}
		variance = max(variance, s.floor)
		s.precision[i] = 1 / variance
		if s.roots == nil {
			det.times(variance)
		}
	}
	s.root.Zero()
	for k := range s.blocks {
		b := &s.blocks[k]
		a := linalg.FromSlice(len(b.weights), len(b.weights), s.square)
		if s.roots == nil {
			s.diagonalGram(b, a)
		} else if err := s.denseGram(ctx, k, a, &det); err != nil {
			return singular(err)
		}
		s.eliminate(b, a, &det)
	}
	if s.knots != nil {
		if err := s.knots.whiten(ctx, s.worker, s.root); err != nil {
			return singular(err)
		}
	}
	s.root.AddDiagonal(1)
	if s.Shared > 0 {
		if err := s.worker.Cholesky(ctx, s.root); err != nil {
			return singular(err)
		}
	}
	s.logDet = det.log() + linalg.LogDet(s.root)
	if math.IsNaN(s.logDet) || math.IsInf(s.logDet, 0) {
		return errSingular
	}
	return ctx.Err()
}

func singular(err error) error {
	if _, ok := errors.AsType[*linalg.NotPositiveError](err); ok {
		return errSingular
	}
	return err
}

// diagonalGram sets a to FᵀR⁻¹F over a block's rows.
func (s *system) diagonalGram(b *block, a linalg.Matrix) {
	clear(a.Data)
	for i := b.lo; i < b.hi; i++ {
		f, slots := s.at(i)
		for m, slot := range slots {
			row, scaled := a.Data[int(slot)*a.Stride:], f[m]*s.precision[i]
			for j, other := range slots {
				row[other] += scaled * f[j]
			}
		}
	}
}

// denseGram factors block k of R, and sets a to FᵀR⁻¹F over its rows.
func (s *system) denseGram(ctx context.Context, k int, a linalg.Matrix, det *logProduct) error {
	b, root := &s.blocks[k], s.roots[k]
	if err := s.evaluators[k].Fill(ctx, root); err != nil {
		return err
	}
	for i, precision := range s.precision[b.lo:b.hi] {
		root.Row(i)[i] += 1 / precision
	}
	if err := s.worker.Cholesky(ctx, root); err != nil {
		return err
	}
	for i := range root.Rows {
		det.times(root.At(i, i) * root.At(i, i))
	}
	whitened := s.transposed(b)
	for m := range a.Rows {
		linalg.SolveVec(linalg.NoTrans, root, whitened.Row(m))
		for j := range m + 1 {
			a.Set(m, j, linalg.Dot(whitened.Row(m), whitened.Row(j)))
			a.Set(j, m, a.At(m, j))
		}
	}
	return nil
}

// transposed returns Fᵀ over a block's weights and rows, in scratch space.
func (s *system) transposed(b *block) linalg.Matrix {
	t := linalg.FromSlice(len(b.weights), b.hi-b.lo, s.across)
	clear(t.Data)
	for i := b.lo; i < b.hi; i++ {
		f, slots := s.at(i)
		for m, slot := range slots {
			t.Set(int(slot), i-b.lo, f[m])
		}
	}
	return t
}

// eliminate takes a block's own weights out of A by Gauss and Jordan's method, given its
// FᵀR⁻¹F. That leaves [A₁₁⁻¹ B] in their rows, and the Schur complement below B.
func (s *system) eliminate(b *block, a linalg.Matrix, det *logProduct) {
	for k := range b.own {
		a.Row(k)[k]++
	}
	for k := range b.own {
		row := a.Row(k)
		pivot := row[k]
		det.times(pivot)
		row[k] = 1
		for j := range row {
			row[j] /= pivot
		}
		for i := range a.Rows {
			if other := a.Row(i); i != k && other[k] != 0 {
				share := other[k]
				other[k] = 0
				linalg.Axpy(other, -share, row)
			}
		}
	}
	copy(s.eliminated(b).Data, a.Data)
	for i, k := range b.shared() {
		from, to := a.Row(b.own + i)[b.own:], s.root.Row(int(k))
		for j, other := range b.shared()[:i+1] {
			to[other] += from[j]
		}
	}
}

// A solution is K⁻¹v for some v, with the weights' mean, which but for knots is FᵀK⁻¹v.
type solution struct {
	alpha, weights []float64
	misfit         float64 // vᵀK⁻¹v
}

func (l *Layout) newSolution() *solution {
	return &solution{alpha: l.vector(), weights: make([]float64, l.weights)}
}

// solve sets out to w = A⁻¹FᵀR⁻¹v and α = R⁻¹(v − Fw). It follows factor, and changes nothing else.
func (s *system) solve(v []float64, out *solution) {
	alpha, w := out.alpha, out.weights
	copy(alpha, v)
	s.divide(alpha)
	clear(w)
	for i, a := range alpha {
		f, _ := s.at(i)
		for m, k := range s.weight[i*s.functions:][:len(f)] {
			w[k] += f[m] * a
		}
	}
	size := s.solveWeights(w)
	for i := range alpha {
		f, _ := s.at(i)
		left := v[i]
		for m, k := range s.weight[i*s.functions:][:len(f)] {
			left -= f[m] * w[k]
		}
		alpha[i] = left
	}
	// This sum of squares is least at the true w, so an error there hardly shows.
	out.misfit = size + s.divide(alpha)
}

// divide replaces v by R⁻¹v, and returns vᵀR⁻¹v.
func (s *system) divide(v []float64) (square float64) {
	if s.roots == nil {
		square = simd.Dot3(v, v, s.precision)
		simd.Mul(v, v, s.precision)
		return square
	}
	for k, root := range s.roots {
		part := v[s.blocks[k].lo:s.blocks[k].hi]
		linalg.SolveVec(linalg.NoTrans, root, part)
		square += simd.Dot(part, part)
		linalg.SolveVec(linalg.Trans, root, part)
	}
	return square
}

// solveWeights replaces w by A⁻¹w, and returns its squared length under the prior.
func (s *system) solveWeights(w []float64) float64 {
	for k := range s.blocks {
		b := &s.blocks[k]
		rows := s.eliminated(b)
		for i, own := range b.weights[:b.own] {
			for j, v := range rows.Row(i)[b.own:] {
				w[b.weights[b.own+j]] -= v * w[own]
			}
		}
	}
	size := s.solveShared(w[:s.Shared])
	known := make([]float64, s.mostWeights)
	for k := range s.blocks {
		b := &s.blocks[k]
		for j, weight := range b.weights {
			known[j] = w[weight]
			if j >= b.own {
				known[j] = -w[weight]
			}
		}
		rows := s.eliminated(b)
		for i, own := range b.weights[:b.own] {
			w[own] = linalg.Dot(rows.Row(i), known)
		}
	}
	return size + simd.Dot(w[s.Shared:], w[s.Shared:])
}

// solveShared does the same for the shared weights, once the others are eliminated.
func (s *system) solveShared(w []float64) float64 {
	if s.knots != nil {
		linalg.LowerMulVec(linalg.Trans, s.knots.t, w, w)
	}
	linalg.SolveVec(linalg.NoTrans, s.root, w)
	linalg.SolveVec(linalg.Trans, s.root, w)
	size := simd.Dot(w, w)
	if s.knots != nil {
		linalg.LowerMulVec(linalg.NoTrans, s.knots.t, w, w)
	}
	return size
}

// A logProduct is the logarithm of a product of many numbers, for few calls of log.
type logProduct struct{ sum, pending float64 }

func (p *logProduct) times(v float64) {
	const far = 1e100
	if next := p.pending * v; next > 1/far && next < far {
		p.pending = next
		return
	}
	p.sum = p.log() + math.Log(v)
	p.pending = 1
}

func (p *logProduct) log() float64 {
	if p.pending == 0 { // nothing has been multiplied
		return 0
	}
	return p.sum + math.Log(p.pending)
}
