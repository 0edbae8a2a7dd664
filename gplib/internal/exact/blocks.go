package exact

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const (
	blockRows  = 128 // neighbours in one block
	anchorRows = 64  // rows spread over all the data, which every block shares
	maxBlocks  = 32  // past which a sample of the blocks stands for all
)

// A Partition splits rows into anchors spread over all the data, and blocks of neighbours.
type Partition struct {
	anchors []int
	blocks  [][]int
}

// Split partitions the points. Of very many blocks it keeps an even sample.
func Split(x cov.Points) Partition {
	n := x.Len()
	rows, spread := make([]int, n), make([]float64, len(x))
	for i := range rows {
		rows[i] = i
	}
	for j, column := range x {
		spread[j] = stat.StdDev(column, nil)
	}
	// One anchor from each of many small cells: even, but never in step with a cycle.
	var p Partition
	var others []int
	random := rand.New(rand.NewPCG(1, 1))
	for _, cell := range cells(x, spread, rows, anchorRows) {
		i := random.IntN(len(cell))
		p.anchors = append(p.anchors, cell[i])
		others = append(append(others, cell[:i]...), cell[i+1:]...)
	}
	all := cells(x, spread, others, (len(others)+blockRows-1)/blockRows)
	for i := range min(len(all), maxBlocks) {
		p.blocks = append(p.blocks, all[i*len(all)/min(len(all), maxBlocks)])
	}
	return p
}

// Clusters returns the rows of so many of the blocks, from all over.
func (p Partition) Clusters(count int) (rows []int) {
	count = min(count, len(p.blocks))
	for k := range count {
		rows = append(rows, p.blocks[(2*k+1)*len(p.blocks)/(2*count)]...)
	}
	return rows
}

// cells cuts rows into count cells of equal size, always across the widest column.
func cells(x cov.Points, spread []float64, rows []int, count int) [][]int {
	if count <= 1 {
		return [][]int{rows}
	}
	widest, width := 0, 0.0
	for j, column := range x {
		const margin = 1 + 1e-6 // keeps rounding from deciding between columns that tie
		if w := stat.StdDev(cov.Pick(column, rows), nil) / spread[j]; w > width*margin {
			widest, width = j, w
		}
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(x[widest][a], x[widest][b]), a-b) })
	cut := len(rows) * (count / 2) / count
	return append(cells(x, spread, rows[:cut], count/2), cells(x, spread, rows[cut:], count-count/2)...)
}

// Blocks stands in for an [Engine] while starts are screened, at O(n). It treats
// the blocks B as independent given the anchors A:
//
//	log p(y) ≈ log p(A) + Σ [log p(A, B) − log p(A)].
//
// The blocks see the short length scales and the anchors the long ones, where
// a random subset would lose the first.
type Blocks struct {
	engines []*Engine
	weights []float64
	rows    [][]int
	grad    []float64
}

// NewBlocks returns the stand-in for a problem with more than 64 rows.
func NewBlocks(p Problem, split Partition, w *linalg.Worker) *Blocks {
	b := &Blocks{grad: make([]float64, len(p.Cov.Params))}
	add := func(rows []int, weight float64) {
		b.engines = append(b.engines, New(p.Pick(rows), w))
		b.weights = append(b.weights, weight)
		b.rows = append(b.rows, rows)
	}
	add(split.anchors, float64(1-len(split.blocks)))
	for _, block := range split.blocks {
		add(slices.Concat(split.anchors, block), 1)
	}
	return b
}

// Evidence is as for [Engine].
func (b *Blocks) Evidence(ctx context.Context, theta []float64) (float64, error) {
	total := 0.0
	for i, e := range b.engines {
		v, err := e.Evidence(ctx, theta)
		if err != nil || math.IsInf(v, -1) {
			return v, err
		}
		total += b.weights[i] * v
	}
	return total, nil
}

// Gradient is as for [Engine].
func (b *Blocks) Gradient(ctx context.Context, grad []float64) error {
	clear(grad)
	for i, e := range b.engines {
		if err := e.Gradient(ctx, b.grad); err != nil {
			return err
		}
		simd.Axpy(grad[:len(b.grad)], b.weights[i], b.grad)
	}
	return nil
}

// Curvature is as for [Engine].
func (b *Blocks) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	for i, e := range b.engines {
		if err := e.Curvature(ctx, weight*b.weights[i], h); err != nil {
			return err
		}
	}
	return nil
}

// Misfit is as for [Engine].
func (b *Blocks) Misfit() (misfit, n float64) {
	for i, e := range b.engines {
		m, rows := e.Misfit()
		misfit, n = misfit+b.weights[i]*m, n+b.weights[i]*rows
	}
	return misfit, n
}

// Rescale is as for [Engine].
func (b *Blocks) Rescale(theta []float64, s float64) {
	for _, e := range b.engines {
		e.Rescale(theta, s)
	}
}

// Soften is as for [Engine].
func (b *Blocks) Soften(sd float64) {
	for _, e := range b.engines {
		e.Soften(sd)
	}
}

// Residuals is as for [Engine], with 0 for the rows in no block.
func (b *Blocks) Residuals(r []float64) {
	clear(r)
	for k, e := range b.engines {
		own := make([]float64, len(e.Y))
		e.Residuals(own)
		for i, row := range b.rows[k] {
			r[row] += b.weights[k] * own[i]
		}
	}
}
