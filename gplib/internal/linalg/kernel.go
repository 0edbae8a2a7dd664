package linalg

import "math"

// A kernel is the inner loops for one instruction set, and the block sizes that suit them.
// The portable functions below state what each loop does.
type kernel struct {
	rows, cols int // of the tile held in registers; cols is a multiple of rows, and a panel's width
	depth      int // most rows in a panel; a multiple of cols
	span       int // columns of panels that stay in the level 2 cache; a multiple of cols

	multiply  func(c []float64, cRow, rows, cols, slope int, a, b []float64, bPanel, depth, ahead int, alpha, beta float64)
	solve     func(t []float64, tAt, tRow, tStep int, x []float64, xAt, xStep, from, to, cols int, factor bool)
	transpose func(dst []float64, dstRow int, src []float64, srcRow, rows, cols int)
}

const (
	portableRows = 4
	portableCols = 12
)

var portable = kernel{
	rows: portableRows, cols: portableCols, depth: 240, span: 96,
	multiply: multiplyPortable, solve: solvePortable, transpose: transposePortable,
}

// multiplyPortable sets a strip of C to alpha AᵀB + beta C, without reading C if beta is 0.
// The strip has at most a tile's rows, and its row i has cols + i·slope columns. A is part
// of one panel, and B is a run of panels that start bPanel apart; both have depth ≥ 1 rows.
// The A of the next call probably starts at a[ahead].
func multiplyPortable(
	c []float64, cRow, rows, cols, slope int, a, b []float64, bPanel, depth, _ int, alpha, beta float64,
) {
	for i := range rows {
		row := c[i*cRow:][:cols+i*slope]
		for j := 0; j < len(row); j += 4 {
			sums := dot4(a, i, portableCols, b, j/portableCols*bPanel+j%portableCols, portableCols, depth)
			for k, sum := range sums[:min(4, len(row)-j)] {
				sum *= alpha
				if beta != 0 {
					sum += beta * row[j+k]
				}
				row[j+k] = flush(sum)
			}
		}
	}
}

// solvePortable does forward substitution on rows [from, to) of the first cols columns of
// a panel, and may spoil its other columns:
//
//	xᵢ = (xᵢ - Σ T(i, k) xₖ) / T(i, i), summed over k < i,
//
// where row xᵢ starts at x[xAt + i·xStep] and T(i, k) is t[tAt + i·tRow + k·tStep].
// With factor set, T is the panel's own transpose and T(i, i) is replaced by its square
// root just before the division, which makes this a Cholesky factorisation.
func solvePortable(t []float64, tAt, tRow, tStep int, x []float64, xAt, xStep, from, to, cols int, factor bool) {
	for i := from; i < to; i++ {
		row := x[xAt+i*xStep:][:cols]
		for j := 0; j < cols; j += 4 {
			sums := dot4(t, tAt+i*tRow, tStep, x, xAt+j, xStep, i)
			for k, sum := range sums[:min(4, cols-j)] {
				row[j+k] = flush(row[j+k] - sum)
			}
		}
		diagonal := &t[tAt+i*(tRow+tStep)]
		pivot := *diagonal
		if factor {
			pivot = math.Sqrt(pivot)
		}
		scale := 1 / pivot
		for j, v := range row {
			row[j] = flush(v * scale)
		}
		if factor {
			*diagonal = pivot
		}
	}
}

// transposePortable writes the transpose of a rows×cols block. The assembly versions need
// both sizes to be positive multiples of transposeUnit.
func transposePortable(dst []float64, dstRow int, src []float64, srcRow, rows, cols int) {
	for i := range rows {
		for j, v := range src[i*srcRow:][:cols] {
			dst[j*dstRow+i] = v
		}
	}
}

const transposeUnit = 4

// dot4 returns Σ a[aAt + k·aStep] b[bAt + k·bStep + j] over k < n, for j = 0 to 3.
func dot4(a []float64, aAt, aStep int, b []float64, bAt, bStep, n int) [4]float64 {
	var s0, s1, s2, s3 float64
	for range n {
		v, row := a[aAt], b[bAt:bAt+4:bAt+4]
		s0 += v * row[0]
		s1 += v * row[1]
		s2 += v * row[2]
		s3 += v * row[3]
		aAt, bAt = aAt+aStep, bAt+bStep
	}
	return [4]float64{s0, s1, s2, s3}
}

// flush returns 0 in place of a subnormal number.
func flush(v float64) float64 {
	if math.Abs(v) < 0x1p-1022 {
		return 0
	}
	return v
}
