package linalg

import (
	"context"
	"fmt"
	"math"
)

// NotPositiveError reports that a matrix is not positive definite to working precision.
type NotPositiveError struct {
	Row int // of the first pivot that is not a positive finite number, from 0
}

func (e *NotPositiveError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite at row %d", e.Row)
}

// Cholesky replaces a symmetric positive definite A by the lower triangular L with A = L Lᵀ.
// If there is none, the error is a *NotPositiveError.
//
// Having factored a diagonal block, each step sets L₂₁ = A₂₁ L₁₁⁻ᵀ and A₂₂ = A₂₂ - L₂₁ L₂₁ᵀ.
func (w *Worker) Cholesky(ctx context.Context, a Matrix) error {
	defer w.release()
	mustMatch("Cholesky", a.Rows, a.Cols)
	n, size := a.Rows, w.blockSize(a.Rows)
	w.b.reshape(&w.kernel, min(size, n), n) // as large as an inversion will want it
	good := w.factorBlock(a.View(0, 0, min(size, n), min(size, n)))
	for at := size; at < n && good == at; at += size {
		rest := n - at
		l11, a21 := a.View(at-size, at-size, size, size), a.View(at, at-size, rest, size)
		if err := w.packSolve(ctx, &w.b, operand{NoTrans, l11}, operand{Trans, a21}); err != nil {
			return err
		}
		w.trailing = trailingJob{worker: w, update: product{
			alpha: -1, a: &w.b, b: &w.b, beta: 1, c: a.View(at, at, rest, rest), lower: true, top: min(size, rest),
		}}
		tasks, threads := w.plan(&w.trailing.update)
		if err := w.team.run(ctx, &w.trailing, 1+tasks, threads); err != nil {
			return err
		}
		good += w.trailing.good
	}
	if good < n {
		return &NotPositiveError{Row: good}
	}
	return ctx.Err()
}

// A trailingJob updates A₂₂. Its first task updates and factors the next diagonal block,
// so that the other threads are busy meanwhile.
type trailingJob struct {
	worker *Worker
	update product // of the rows below that block
	good   int     // what factorBlock returned
}

func (t *trailingJob) do(thread, task int) {
	if task > 0 {
		t.update.do(thread, task-1)
		return
	}
	size := t.update.top
	for left := 0; left < size; left += t.worker.kernel.span {
		t.update.block(0, size, left)
	}
	t.good = t.worker.factorBlock(t.update.c.View(0, 0, size, size))
}

// factorBlock is Cholesky for a small matrix, on one thread. It returns the number of
// rows before the first bad pivot. Each step turns a band of rows into a panel, solves
// it against the rows above, and factors the square at its end.
func (w *Worker) factorBlock(a Matrix) int {
	k := &w.kernel
	w.corner.reshape(k, a.Rows, k.cols)
	for top := 0; top < a.Rows; top += k.cols {
		end := min(top+k.cols, a.Rows)
		band, panel := a.View(top, 0, end-top, end), w.corner.panel(0)
		x := panel.Data
		k.packBand(panel, band)
		k.solve(a.Data, 0, a.Stride, 1, x, 0, k.cols, 0, top, band.Rows, false)
		k.solve(x, -top, 1, k.cols, x, 0, k.cols, top, end, band.Rows, true)
		k.unpackBand(band, panel)
		for i := top; i < end; i++ {
			if pivot := a.At(i, i); !(pivot > 0 && pivot <= math.MaxFloat64) {
				return i
			}
		}
	}
	return a.Rows
}

// packBand copies the last rows of a lower triangle to the columns of a panel. It takes
// a few rows at a time: first the rectangle under the diagonal, then what is left.
func (k *kernel) packBand(panel, band Matrix) {
	for i := 0; i < band.Rows; i += transposeUnit {
		rows, cols := min(transposeUnit, band.Rows-i), band.Cols-band.Rows+i
		k.copy(panel.View(0, i, cols, rows), Trans, band.View(i, 0, rows, cols))
		for r := range rows {
			for j, v := range band.Row(i + r)[cols : cols+r+1] {
				panel.Data[(cols+j)*panel.Stride+i+r] = v
			}
		}
	}
}

// unpackBand is the reverse of packBand.
func (k *kernel) unpackBand(band, panel Matrix) {
	for i := 0; i < band.Rows; i += transposeUnit {
		rows, cols := min(transposeUnit, band.Rows-i), band.Cols-band.Rows+i
		k.copy(band.View(i, 0, rows, cols), Trans, panel.View(0, i, cols, rows))
		for r := range rows {
			row := band.Row(i + r)[cols : cols+r+1]
			for j := range row {
				row[j] = panel.Data[(cols+j)*panel.Stride+i+r]
			}
		}
	}
}
