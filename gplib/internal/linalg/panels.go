package linalg

import (
	"context"
	"math"
	"unsafe"
)

// panels is a rows×cols matrix cut into narrow vertical panels, each stored contiguously
// row by row, so that a kernel streams through it. What pads the last panel is arbitrary,
// and never reaches a result.
type panels struct {
	kernel     *kernel
	rows, cols int
	// From this column on, the matrix is a lower triangle, and only the zeros within a
	// panel's width of the diagonal are stored.
	triangle int
	data     []float64
}

// reshape makes p a rows×cols matrix of arbitrary values.
func (p *panels) reshape(k *kernel, rows, cols int) {
	p.kernel = k
	p.rows, p.cols = rows, cols
	p.triangle = math.MaxInt
	if size := p.count() * rows * k.cols; size > len(p.data) {
		data := make([]float64, max(size, len(p.data)*5/4)+lineFloats)
		misalignment := int(uintptr(unsafe.Pointer(&data[0])) / 8 % lineFloats)
		p.data = data[(lineFloats-misalignment)%lineFloats:]
	}
}

// count returns the number of panels.
func (p *panels) count() int { return ceilDiv(p.cols, p.kernel.cols) }

// offset returns the index in data of element (i, j).
func (p *panels) offset(i, j int) int {
	width := p.kernel.cols
	return (j/width*p.rows+i)*width + j%width
}

// panel returns the panel that starts at column j.
func (p *panels) panel(j int) Matrix {
	width := p.kernel.cols
	return Matrix{Rows: p.rows, Cols: min(width, p.cols-j), Stride: width, Data: p.data[j*p.rows:][:p.rows*width]}
}

// firstRow returns the first row in which the columns from j on are not all zero.
func (p *panels) firstRow(j int) int { return max(0, j-p.triangle) }

// copy sets dst = op(src).
func (k *kernel) copy(dst Matrix, op Op, src Matrix) {
	if src.Rows == 0 || src.Cols == 0 {
		return
	}
	if op == NoTrans {
		dst.CopyFrom(src)
		return
	}
	rows, cols := src.Rows/transposeUnit*transposeUnit, src.Cols/transposeUnit*transposeUnit
	if rows > 0 && cols > 0 {
		k.transpose(dst.Data, dst.Stride, src.Data, src.Stride, rows, cols)
	}
	if cols < src.Cols {
		transposePortable(dst.Data[cols*dst.Stride:], dst.Stride, src.Data[cols:], src.Stride, rows, src.Cols-cols)
	}
	if rows < src.Rows {
		transposePortable(dst.Data[rows:], dst.Stride, src.Data[rows*src.Stride:], src.Stride, src.Rows-rows, src.Cols)
	}
}

// An operand is op(m).
type operand struct {
	op Op
	m  Matrix
}

func (o operand) shape() (rows, cols int) { return o.m.shape(o.op) }

// view returns a block of op(m).
func (o operand) view(i, j, r, c int) operand {
	if o.op == Trans {
		return operand{Trans, o.m.View(j, i, c, r)}
	}
	return operand{NoTrans, o.m.View(i, j, r, c)}
}

// A packJob copies src to dst, one panel in each task. Given a triangle T, it replaces
// both by T⁻¹ src.
type packJob struct {
	dst      *panels
	src      operand
	triangle operand
}

func (p *packJob) do(_, task int) {
	k := p.dst.kernel
	j := task * k.cols
	panel := p.dst.panel(j)
	src := p.src.view(0, j, panel.Rows, panel.Cols)
	k.copy(panel, src.op, src.m)
	if p.triangle.m.Rows > 0 {
		k.substitute(p.triangle, panel)
		k.copy(src.m, src.op, panel)
	}
}

// copyFlops is the number of floating-point operations that take as long as copying an element.
const copyFlops = 16

// packCopy copies src to dst.
func (w *Worker) packCopy(ctx context.Context, dst *panels, src operand) error {
	return w.packSolve(ctx, dst, operand{}, src)
}

// packSolve replaces src by T⁻¹ src, where T is op(L) for a lower triangular L, and
// leaves a copy in dst.
func (w *Worker) packSolve(ctx context.Context, dst *panels, t, src operand) error {
	rows, cols := src.shape()
	dst.reshape(&w.kernel, rows, cols)
	w.pack = packJob{dst, src, t}
	flops := float64(rows) * float64(cols) * float64(copyFlops+t.m.Rows)
	return w.team.run(ctx, &w.pack, dst.count(), w.threadsFor(flops))
}

// substitute replaces a panel by T⁻¹ times it, where T is op(L) for a lower triangular L.
func (k *kernel) substitute(t operand, panel Matrix) {
	l, n := t.m, panel.Rows
	if t.op == NoTrans {
		k.solve(l.Data, 0, l.Stride, 1, panel.Data, 0, panel.Stride, 0, n, panel.Cols, false)
		return
	}
	// Read from its last element backwards, Lᵀ is lower triangular.
	lastPivot, lastRow := (n-1)*(l.Stride+1), (n-1)*panel.Stride
	k.solve(l.Data, lastPivot, -1, -l.Stride, panel.Data, lastRow, -panel.Stride, 0, n, panel.Cols, false)
}
