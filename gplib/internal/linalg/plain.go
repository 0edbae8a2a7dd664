package linalg

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Worker owns scratch memory and a thread budget. One goroutine may use it at a time.
type Worker struct{ threads int }

// NewWorker returns a Worker that uses up to threads threads; 0 means GOMAXPROCS.
func NewWorker(threads int) *Worker {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &Worker{threads}
}

// Threads returns the thread budget.
func (w *Worker) Threads() int { return w.threads }

// Each calls f for every task in [0, tasks).
func (w *Worker) Each(ctx context.Context, tasks int, f func(thread, task int)) error {
	for i := range tasks {
		if err := ctx.Err(); err != nil {
			return err
		}
		f(0, i)
	}
	return nil
}

// NotPositiveError reports a pivot that is not positive.
type NotPositiveError struct{ Row int }

func (e *NotPositiveError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite at row %d", e.Row)
}

func transposed(op Op, a Matrix) Matrix {
	if op == NoTrans {
		return a
	}
	t := New(a.Cols, a.Rows)
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			t.Set(j, i, v)
		}
	}
	return t
}

func blend(v, beta, c float64) float64 {
	if beta == 0 {
		return v
	}
	return v + beta*c
}

// Mul sets C = alpha op(A) op(B) + beta C.
func (w *Worker) Mul(ctx context.Context, alpha float64, opA Op, a Matrix, opB Op, b Matrix, beta float64, c Matrix) error {
	a, b = transposed(opA, a), transposed(!opB, b)
	return w.Each(ctx, c.Rows, func(_, i int) {
		for j := range c.Cols {
			c.Set(i, j, blend(alpha*simd.Dot(a.Row(i), b.Row(j)), beta, c.At(i, j)))
		}
	})
}

// SymUpdate sets lower(C) = alpha op(A) op(A)ᵀ + beta C.
func (w *Worker) SymUpdate(ctx context.Context, alpha float64, op Op, a Matrix, beta float64, c Matrix) error {
	a = transposed(op, a)
	return w.Each(ctx, c.Rows, func(_, i int) {
		for j := range i + 1 {
			c.Set(i, j, blend(alpha*simd.Dot(a.Row(i), a.Row(j)), beta, c.At(i, j)))
		}
	})
}

// Cholesky replaces A by L, where A = L Lᵀ.
func (w *Worker) Cholesky(ctx context.Context, a Matrix) error {
	for i := range a.Rows {
		row := a.Row(i)
		SolveVec(NoTrans, a.View(0, 0, i, i), row[:i])
		pivot := row[i] - simd.Dot(row[:i], row[:i])
		if !(pivot > 0) {
			return &NotPositiveError{i}
		}
		row[i] = math.Sqrt(pivot)
	}
	return ctx.Err()
}

// SolveLeft sets B = op(L)⁻¹ B.
func (w *Worker) SolveLeft(ctx context.Context, op Op, l, b Matrix) error {
	t := transposed(Trans, b)
	err := w.SolveRight(ctx, !op, l, t)
	b.CopyFrom(transposed(Trans, t))
	return err
}

// SolveRight sets B = B op(L)⁻¹.
func (w *Worker) SolveRight(ctx context.Context, op Op, l, b Matrix) error {
	return w.Each(ctx, b.Rows, func(_, i int) { SolveVec(!op, l, b.Row(i)) })
}

// InvertLower replaces L by L⁻¹.
func (w *Worker) InvertLower(ctx context.Context, l Matrix) error {
	return w.Each(ctx, l.Rows, func(_, i int) {
		row := l.Row(i)
		row[i] = 1 / row[i]
		LowerMulVec(Trans, l.View(0, 0, i, i), row[:i], row[:i])
		simd.Affine(row[:i], -row[i], row[:i], 0)
	})
}

// InvertCholesky replaces L by the lower triangle of (L Lᵀ)⁻¹.
func (w *Worker) InvertCholesky(ctx context.Context, l Matrix) error {
	if err := w.InvertLower(ctx, l); err != nil {
		return err
	}
	return w.Each(ctx, l.Rows, func(_, i int) {
		row := l.Row(i)[:i+1]
		simd.Affine(row, row[i], row, 0)
		for k := i + 1; k < l.Rows; k++ {
			simd.Axpy(row, l.At(k, i), l.Row(k)[:i+1])
		}
	})
}
