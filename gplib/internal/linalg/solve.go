package linalg

import "context"

// SolveLeft sets B = op(L)⁻¹ B for a lower triangular L.
func (w *Worker) SolveLeft(ctx context.Context, op Op, l, b Matrix) error {
	mustMatch("SolveLeft", l.Rows, l.Cols)
	mustMatch("SolveLeft", l.Rows, b.Rows)
	return w.solve(ctx, operand{op, l}, operand{NoTrans, b})
}

// SolveRight sets B = B op(L)⁻¹ for a lower triangular L.
func (w *Worker) SolveRight(ctx context.Context, op Op, l, b Matrix) error {
	mustMatch("SolveRight", l.Rows, l.Cols)
	mustMatch("SolveRight", l.Rows, b.Cols)
	return w.solve(ctx, operand{!op, l}, operand{Trans, b})
}

// solve sets X = T⁻¹ X. Each step solves a block of rows and takes it out of the rows that
// remain: those below if T is lower triangular, and those above if it is upper.
func (w *Worker) solve(ctx context.Context, t, x operand) error {
	defer w.release()
	n, m := x.shape()
	for j := 0; j < m; j += chunk {
		cols := min(chunk, m-j)
		for done := 0; done < n; done += w.kernel.depth {
			step := min(w.kernel.depth, n-done)
			rest := n - done - step
			at, restAt := done, done+step
			if t.op == Trans {
				at, restAt = rest, 0
			}
			if err := w.packSolve(ctx, &w.b, t.view(at, at, step, step), x.view(at, j, step, cols)); err != nil {
				return err
			}
			if err := w.eliminate(ctx, t.view(restAt, at, rest, step), x.view(restAt, j, rest, cols)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// eliminate subtracts T B from X, where B is w.b.
func (w *Worker) eliminate(ctx context.Context, t, x operand) error {
	t.op = !t.op
	if x.op == NoTrans {
		return w.mulPacked(ctx, -1, t, 1, x.m)
	}
	if err := w.packCopy(ctx, &w.a, t); err != nil {
		return err
	}
	return w.multiply(ctx, product{alpha: -1, a: &w.b, b: &w.a, beta: 1, c: x.m})
}
