package linalg

import "context"

// InvertLower replaces a lower triangular L by L⁻¹.
func (w *Worker) InvertLower(ctx context.Context, l Matrix) error {
	mustMatch("InvertLower", l.Rows, l.Cols)
	return w.invert(ctx, l, false)
}

// InvertCholesky replaces a Cholesky factor L by the lower triangle of (L Lᵀ)⁻¹.
func (w *Worker) InvertCholesky(ctx context.Context, l Matrix) error {
	mustMatch("InvertCholesky", l.Rows, l.Cols)
	return w.invert(ctx, l, true)
}

// invert solves L X = I by forward substitution, a band of rows at a time. The columns to
// the left of the band are no longer needed for L, so they hold the right-hand side.
//
// With square set the result is XᵀX, which is the sum of BᵀB over the bands B of X. Each
// band is added, while it is still packed, to the rows that have been finished with.
func (w *Worker) invert(ctx context.Context, l Matrix, square bool) error {
	defer w.release()
	n, size := l.Rows, w.blockSize(l.Rows)
	w.b.reshape(&w.kernel, min(size, n), n) // grow once, not at every step
	for top := 0; top < n; top += size {
		end := min(top+size, n)
		rows, rest := end-top, n-end
		w.b.reshape(&w.kernel, rows, end)
		w.b.triangle = top
		w.a.reshape(&w.kernel, rows, rest)
		w.inversion = inversionJob{l: l, band: &w.b, below: &w.a, square: square}
		flops := float64(rows) * (float64(rows)*(float64(top)+float64(rows)/3) + copyFlops*float64(n))
		if err := w.team.run(ctx, &w.inversion, w.b.count()+w.a.count(), w.threadsFor(flops)); err != nil {
			return err
		}
		w.inversion.storeTriangle()
		below := product{alpha: -1, a: &w.a, b: &w.b, beta: 1, c: l.View(end, 0, rest, end)}
		if err := w.multiply(ctx, below); err != nil {
			return err
		}
		if !square {
			continue
		}
		above := product{alpha: 1, a: &w.b, b: &w.b, beta: 1, c: l.View(0, 0, end, end), lower: true}
		if err := w.multiply(ctx, above); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// An inversionJob packs, one panel in each task, the two operands of a step of invert:
// the band L₁₁⁻¹ [R₁₀ I] of X, where R is the right-hand side, and L₂₁ᵀ. It leaves zeros
// in the places that the step's products then add to.
type inversionJob struct {
	l           Matrix
	band, below *panels
	square      bool
}

func (v *inversionJob) do(_, task int) {
	k := v.band.kernel
	top, rows := v.band.triangle, v.band.rows
	j := task * k.cols
	switch {
	case j < top:
		panel, r10 := v.band.panel(j), v.l.View(top, j, rows, k.cols)
		panel.CopyFrom(r10)
		k.substitute(operand{NoTrans, v.l.View(top, top, rows, rows)}, panel)
		if v.square {
			r10.Zero()
		} else {
			r10.CopyFrom(panel)
		}
	case j < top+rows:
		panel := v.band.panel(j)
		panel.Rows, panel.Data = top+rows-j, panel.Data[(j-top)*k.cols:]
		clear(panel.Data)
		for i := range panel.Cols {
			panel.Data[i*k.cols+i] = 1
		}
		k.substitute(operand{NoTrans, v.l.View(j, j, panel.Rows, panel.Rows)}, panel)
	default:
		i := (task - v.band.count()) * k.cols
		panel := v.below.panel(i)
		l21 := v.l.View(top+rows+i, top, panel.Cols, rows)
		k.copy(panel, Trans, l21)
		l21.Zero()
	}
}

// storeTriangle overwrites L₁₁, which the tasks were reading.
func (v *inversionJob) storeTriangle() {
	top, width := v.band.triangle, v.band.kernel.cols
	for i := range v.band.rows {
		row := v.l.Row(top + i)[top : top+i+1]
		if v.square {
			clear(row)
			continue
		}
		for j := 0; j <= i; j += width {
			copy(row[j:], v.band.panel(top+j).Row(i))
		}
	}
}
