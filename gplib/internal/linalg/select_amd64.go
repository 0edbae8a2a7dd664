package linalg

import "github.com/gpnb/gpnb/gplib/internal/simd"

var kernels = map[simd.Level]kernel{
	simd.Portable: portable,
	simd.AVX2: {
		rows: 4, cols: 12, depth: 240, span: 144,
		multiply: multiplyAVX2, solve: solveAVX2, transpose: transposeAVX2,
	},
	simd.AVX512: {
		rows: 8, cols: 24, depth: 240, span: 240,
		multiply: multiplyAVX512, solve: solveAVX512, transpose: transposeAVX2,
	},
}
