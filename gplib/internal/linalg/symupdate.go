package linalg

import "context"

// SymUpdate sets the lower triangle of C to that of alpha op(A) op(A)ᵀ + beta C.
// If beta is 0, C is not read. C must not overlap A.
func (w *Worker) SymUpdate(ctx context.Context, alpha float64, op Op, a Matrix, beta float64, c Matrix) error {
	defer w.release()
	src := operand{!op, a}
	depth, n := src.shape()
	mustMatch("SymUpdate", c.Rows, c.Cols)
	mustMatch("SymUpdate", n, c.Rows)
	c = c.View(0, 0, n, n) // checks the length of c.Data, which the kernel cannot
	if depth == 0 {
		for i := range n {
			scaleRow(c.Row(i)[:i+1], beta)
		}
	}
	for k := 0; k < depth; k += w.kernel.depth {
		if err := w.packCopy(ctx, &w.b, src.view(k, 0, min(w.kernel.depth, depth-k), n)); err != nil {
			return err
		}
		if err := w.multiply(ctx, product{alpha: alpha, a: &w.b, b: &w.b, beta: beta, c: c, lower: true}); err != nil {
			return err
		}
		beta = 1
	}
	return ctx.Err()
}
