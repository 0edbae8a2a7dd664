package linalg

import "github.com/gpnb/gpnb/gplib/internal/simd"

var kernels = map[simd.Level]kernel{
	simd.Portable: portable,
	simd.NEON: {
		rows: 4, cols: 12, depth: 240, span: 192,
		multiply: multiplyNEON, solve: solveNEON, transpose: transposeNEON,
	},
}

//go:noescape
func multiplyNEON(c []float64, cRow, rows, cols, slope int, a, b []float64, bPanel, depth, ahead int, alpha, beta float64)

//go:noescape
func solveNEON(t []float64, tAt, tRow, tStep int, x []float64, xAt, xStep, from, to, cols int, factor bool)

//go:noescape
func transposeNEON(dst []float64, dstRow int, src []float64, srcRow, rows, cols int)
