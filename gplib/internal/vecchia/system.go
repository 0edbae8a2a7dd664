package vecchia

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A system is the approximation at one theta, under known variances. It keeps no factor, which
// would take a kilobyte a row: each sweep over the blocks makes them again.
//
// If a block's matrix is LLᵀ and U is the members' rows of L⁻¹, then Q = Σ UᵀU.
type system struct {
	*Layout
	worker *linalg.Worker
	eval   *cov.Evaluator // without the trend
	params int
	known  []float64   // may be nil
	basis  [][]float64 // of the trend
	lanes  []*lane
	shares []share // one wave's
}

func newSystem(l *Layout, c *cov.Covariance, x cov.Points, known []float64, w *linalg.Worker) *system {
	rest, trend := c.Apart()
	s := &system{Layout: l, worker: w, eval: rest.Evaluator(w, x), params: len(c.Params), known: known}
	s.lanes = make([]*lane, w.Threads())
	if trend != nil {
		s.basis = trend.At(x)
	}
	return s
}

func (s *system) vector() []float64 { return make([]float64, s.Len()) }

func (s *system) vectors(count int) [][]float64 {
	return list.Make(count, func(int) []float64 { return s.vector() })
}

// A lane is one thread's room for a block.
type lane struct {
	block
	worker *linalg.Worker
	window cov.Window
	l      linalg.Matrix // the block's factor

	factors, inverses, weights, scratch linalg.Matrix // at the largest size
}

func (s *system) newLane() *lane {
	const scratchRows = 4
	size, w := min(s.Block, s.Len()), linalg.NewWorker(1)
	return &lane{
		worker: w, window: s.eval.Window(w, size),
		factors: linalg.New(size, size), inverses: linalg.New(size, size), weights: linalg.New(size, size),
		scratch: linalg.New(scratchRows, size),
	}
}

// jitter is the share of a block's mean variance that outweighs the rounding errors of its factor.
const jitter = 1e-11

// factorise replaces K by the factor of K with jitter and the known variances of some rows.
func factorise(ctx context.Context, w *linalg.Worker, k linalg.Matrix, known []float64, rows []int32) error {
	k.AddDiagonal(jitter * k.Trace() / float64(k.Rows))
	if known != nil {
		for i, row := range rows {
			k.Row(i)[i] += known[row]
		}
	}
	return w.Cholesky(ctx, k)
}

func singular(err error) bool {
	_, yes := errors.AsType[*linalg.NotPositiveError](err)
	return yes
}

// failure turns the error of a sweep into an evidence.
func failure(err error) (float64, error) {
	if singular(err) {
		return math.Inf(-1), nil
	}
	return 0, err
}

// load moves the lane to a block.
func (ln *lane) load(ctx context.Context, b block, known []float64) error {
	ln.block = b
	ln.l = ln.factors.View(0, 0, len(b.rows), len(b.rows))
	ln.window.Show(b.rows)
	if err := ln.window.Fill(ctx, ln.l); err != nil {
		return err
	}
	return factorise(ctx, ln.worker, ln.l, known, b.rows)
}

// vector returns one of a few that are as long as the block.
func (ln *lane) vector(k int) []float64 { return ln.scratch.Row(k)[:len(ln.rows)] }

// whiten sets dst to L⁻¹v, on the block's rows of v.
func (ln *lane) whiten(dst, v []float64) {
	for i, row := range ln.rows {
		dst[i] = v[row]
	}
	linalg.SolveVec(linalg.NoTrans, ln.l, dst)
}

// blend takes L⁻¹v, and sets dst to ofNeighbours K_N⁻¹v + ofMembers UᵀUv. The two make up K⁻¹v.
func (ln *lane) blend(dst, white []float64, ofNeighbours, ofMembers float64) {
	m := ln.neighbours()
	simd.Affine(dst[:m], ofNeighbours, white, 0)
	simd.Affine(dst[m:], ofMembers, white[m:], 0)
	linalg.SolveVec(linalg.Trans, ln.l, dst)
}

// inverse returns U.
func (ln *lane) inverse(ctx context.Context) (linalg.Matrix, error) {
	u := ln.inverses.View(0, 0, ln.members, len(ln.rows))
	u.Zero()
	u.View(0, ln.neighbours(), ln.members, ln.members).AddDiagonal(1)
	return u, ln.worker.SolveRight(ctx, linalg.NoTrans, ln.l, u)
}

// A share is what one block adds to the results of a sweep.
type share struct {
	byRow linalg.Matrix // a row for each vector, and a column for each of the block's rows
	sums  []float64
	room  []float64
	err   error
}

// clear makes it zeros of those sizes.
func (s *share) clear(vectors, rows, sums int) {
	size := vectors*rows + sums
	if len(s.room) < size {
		s.room = make([]float64, size)
	}
	clear(s.room[:size])
	s.byRow = linalg.FromSlice(vectors, rows, s.room[:vectors*rows])
	s.sums = s.room[vectors*rows : size]
}

// A visitor fills in the share of the block that a lane has loaded, which is number k of a sweep's.
type visitor func(ln *lane, k int, out *share) error

// sweep visits some blocks on all threads, and sets the vectors and the sums to the totals of their
// shares. Those are added wave by wave in the blocks' order, so the threads do not matter.
func (s *system) sweep(ctx context.Context, blocks []block, vectors [][]float64, sums []float64, visit visitor) error {
	const waveBlocks = 512
	if s.shares == nil {
		s.shares = make([]share, min(waveBlocks, len(s.blocks)))
	}
	clear(sums)
	for _, v := range vectors {
		clear(v)
	}
	for first := 0; first < len(blocks); first += waveBlocks {
		wave := blocks[first:min(len(blocks), first+waveBlocks)]
		err := s.worker.Each(ctx, len(wave), func(thread, k int) {
			if s.lanes[thread] == nil {
				s.lanes[thread] = s.newLane()
			}
			ln, out := s.lanes[thread], &s.shares[k]
			out.clear(len(vectors), len(wave[k].rows), len(sums))
			out.err = ln.load(ctx, wave[k], s.known)
			if out.err == nil {
				out.err = visit(ln, first+k, out)
			}
		})
		for k, b := range wave {
			out := &s.shares[k]
			if err := cmp.Or(err, out.err); err != nil {
				return err
			}
			simd.Axpy(sums, 1, out.sums)
			for j, v := range vectors {
				for i, part := range out.byRow.Row(j) {
					v[b.rows[i]] += part
				}
			}
		}
	}
	return nil
}
