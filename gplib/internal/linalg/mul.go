package linalg

import "context"

// chunk is the most rows or columns of a free operand that are packed at once. It bounds
// the scratch memory, and is a multiple of every kernel's panel width.
const chunk = 3840

// Mul sets C = alpha op(A) op(B) + beta C. If beta is 0, C is not read. C must not overlap A or B.
func (w *Worker) Mul(
	ctx context.Context, alpha float64, opA Op, a Matrix, opB Op, b Matrix, beta float64, c Matrix,
) error {
	defer w.release()
	left, right := operand{!opA, a}, operand{opB, b}
	depth, m := left.shape()
	depthB, n := right.shape()
	mustMatch("Mul", depth, depthB)
	mustMatch("Mul", m, c.Rows)
	mustMatch("Mul", n, c.Cols)
	if depth == 0 {
		for i := range m {
			scaleRow(c.Row(i), beta)
		}
	}
	for k := 0; k < depth; k += w.kernel.depth {
		step := min(w.kernel.depth, depth-k)
		for j := 0; j < n; j += chunk {
			cols := min(chunk, n-j)
			if err := w.packCopy(ctx, &w.b, right.view(k, j, step, cols)); err != nil {
				return err
			}
			if err := w.mulPacked(ctx, alpha, left.view(k, 0, step, m), beta, c.View(0, j, m, cols)); err != nil {
				return err
			}
		}
		beta = 1
	}
	return ctx.Err()
}

// mulPacked sets C = alpha AᵀB + beta C, where B is the first columns of w.b.
func (w *Worker) mulPacked(ctx context.Context, alpha float64, a operand, beta float64, c Matrix) error {
	for i := 0; i < c.Rows; i += chunk {
		rows := min(chunk, c.Rows-i)
		if err := w.packCopy(ctx, &w.a, a.view(0, i, w.b.rows, rows)); err != nil {
			return err
		}
		band := product{alpha: alpha, a: &w.a, b: &w.b, beta: beta, c: c.View(i, 0, rows, c.Cols)}
		if err := w.multiply(ctx, band); err != nil {
			return err
		}
	}
	return nil
}
