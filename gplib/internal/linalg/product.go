package linalg

import "context"

// A product sets C = alpha AᵀB + beta C for packed A and B. As a job, it goes down each
// span of columns in bands of rows, so that a thread finds B in its cache from one task
// to the next.
type product struct {
	alpha, beta float64
	a, b        *panels
	c           Matrix
	lower       bool // only the lower triangle of C
	top         int  // the rows above this are left out
	band        int  // rows in a task
}

// multiply computes p.
func (w *Worker) multiply(ctx context.Context, p product) error {
	w.product = p
	tasks, threads := w.plan(&w.product)
	return w.team.run(ctx, &w.product, tasks, threads)
}

// plan cuts p into enough tasks to keep its threads evenly loaded.
func (w *Worker) plan(p *product) (tasks, threads int) {
	const tasksPerThread, mostPanels = 16, 8
	k := &w.kernel
	rows, spans := p.c.Rows-p.top, ceilDiv(p.c.Cols, k.span)
	threads = w.threadsFor(2 * float64(rows) * float64(p.c.Cols) * float64(p.a.rows))
	p.band = k.cols * mostPanels
	if threads > 1 {
		p.band = k.cols * max(1, min(mostPanels, rows*spans/(k.cols*threads*tasksPerThread)))
	}
	return spans * ceilDiv(rows, p.band), threads
}

func (p *product) do(_, task int) {
	// The last bands go first: in a triangle they are the widest.
	bands := ceilDiv(p.c.Rows-p.top, p.band)
	top := p.top + (bands-1-task%bands)*p.band
	p.block(top, min(top+p.band, p.c.Rows), task/bands*p.a.kernel.span)
}

// block computes rows [top, bottom) of the span of columns that starts at left.
func (p *product) block(top, bottom, left int) {
	k := p.a.kernel
	right := min(left+k.span, p.c.Cols)
	if p.lower {
		top = max(top, left)
	}
	for i := top; i < bottom; i += k.rows {
		rows := min(k.rows, bottom-i)
		if p.lower {
			if i < right {
				p.strip(i, rows, left, i+1-left, 1, p.a.firstRow(i))
			} else {
				p.strip(i, rows, left, right-left, 0, p.a.firstRow(i))
			}
			continue
		}
		// Panels in B's triangle each start at their own row.
		dense := max(left, min(right, p.b.triangle))
		if dense > left {
			p.strip(i, rows, left, dense-left, 0, 0)
		}
		for j := dense; j < right; j += k.cols {
			p.strip(i, rows, j, min(k.cols, right-j), 0, p.b.firstRow(j))
		}
	}
}

// strip runs the kernel at element (i, j) of C, with the rows of A and B from first on.
func (p *product) strip(i, rows, j, cols, slope, first int) {
	a, b := p.a, p.b
	k := a.kernel
	at := a.offset(first, i)
	ahead := k.rows
	if (at+ahead)%k.cols == 0 {
		ahead += (a.rows - 1) * k.cols
	}
	k.multiply(p.c.Data[i*p.c.Stride+j:], p.c.Stride, rows, cols, slope,
		a.data[at:], b.data[j*b.rows+first*k.cols:], b.rows*k.cols, a.rows-first, ahead, p.alpha, p.beta)
}

// scaleRow sets row = beta row, without reading it if beta is 0.
func scaleRow(row []float64, beta float64) {
	if beta == 0 {
		clear(row)
		return
	}
	for j := range row {
		row[j] *= beta
	}
}
