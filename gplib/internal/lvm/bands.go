package lvm

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

const (
	// blockRows keeps a block of expectations, for 50 inducing points, in the L2 cache.
	blockRows = 48
	maxBands  = 32
)

// bands share the rows among threads. The cuts depend only on the number of rows,
// and the bands' sums are added in order, so the threads do not change the result.
type bands struct {
	worker      *linalg.Worker
	rows, count int
	workers     []*linalg.Worker // one for each thread
}

func newBands(w *linalg.Worker, rows int) bands {
	b := bands{worker: w, rows: rows, count: max(1, min(maxBands, rows/(4*blockRows)))}
	for range w.Threads() {
		b.workers = append(b.workers, linalg.NewWorker(1))
	}
	return b
}

// each visits every block of rows; those of one band come in order, on one thread.
func (b bands) each(ctx context.Context, visit func(thread, band, lo, hi int) error) error {
	errs := make([]error, b.count)
	err := b.worker.Each(ctx, b.count, func(thread, band int) {
		end := (band + 1) * b.rows / b.count
		for lo := band * b.rows / b.count; lo < end && errs[band] == nil; lo += blockRows {
			errs[band] = visit(thread, band, lo, min(end, lo+blockRows))
		}
	})
	return firstError(err, firstError(errs...))
}

// sums holds a matrix for each band to add to.
type sums []linalg.Matrix

func (b bands) newSums(rows, cols int) sums {
	s := make(sums, b.count)
	for i := range s {
		s[i] = linalg.New(rows, cols)
	}
	return s
}

// drain writes the total to out, and clears the bands' matrices.
func (s sums) drain(out linalg.Matrix) {
	out.Zero()
	for _, part := range s {
		combine(out, 1, out, 1, part)
		part.Zero()
	}
}

// newScratch returns a matrix for each thread, with a row for each of a block.
func (b bands) newScratch(cols int) []linalg.Matrix {
	s := make([]linalg.Matrix, len(b.workers))
	for i := range s {
		s[i] = linalg.New(blockRows, cols)
	}
	return s
}

func rowsOf(a linalg.Matrix, lo, hi int) linalg.Matrix { return a.View(lo, 0, hi-lo, a.Cols) }
