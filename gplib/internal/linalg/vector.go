package linalg

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// SolveVec sets x = op(L)⁻¹ x for a lower triangular L.
func SolveVec(op Op, l Matrix, x []float64) {
	mustMatch("SolveVec", l.Rows, l.Cols)
	mustMatch("SolveVec", l.Rows, len(x))
	if op == NoTrans {
		for i := range x {
			row := l.Row(i)
			x[i] = (x[i] - simd.Dot(row[:i], x[:i])) / row[i]
		}
		return
	}
	for i := len(x) - 1; i >= 0; i-- {
		row := l.Row(i)
		x[i] /= row[i]
		simd.Axpy(x[:i], -x[i], row[:i])
	}
}

// MulVec sets y = op(A) x. The vectors must not overlap.
func MulVec(op Op, a Matrix, x, y []float64) {
	rows, cols := a.shape(op)
	mustMatch("MulVec", cols, len(x))
	mustMatch("MulVec", rows, len(y))
	if op == NoTrans {
		for i := range y {
			y[i] = simd.Dot(a.Row(i), x)
		}
		return
	}
	clear(y)
	for i, v := range x {
		simd.Axpy(y, v, a.Row(i))
	}
}

// SymMulVec sets y = A x for a symmetric A. The vectors must not overlap.
func SymMulVec(a Matrix, x, y []float64) {
	mustMatch("SymMulVec", a.Rows, a.Cols)
	mustMatch("SymMulVec", a.Rows, len(x))
	mustMatch("SymMulVec", a.Rows, len(y))
	for i, v := range x {
		row := a.Row(i)
		y[i] = simd.Dot(row[:i+1], x[:i+1])
		simd.Axpy(y[:i], v, row[:i])
	}
}

// LowerMulVec sets y = op(L) x for a lower triangular L. y may be x itself.
func LowerMulVec(op Op, l Matrix, x, y []float64) {
	mustMatch("LowerMulVec", l.Rows, l.Cols)
	mustMatch("LowerMulVec", l.Rows, len(x))
	mustMatch("LowerMulVec", l.Rows, len(y))
	if op == NoTrans {
		for i := len(x) - 1; i >= 0; i-- {
			y[i] = simd.Dot(l.Row(i)[:i+1], x[:i+1])
		}
		return
	}
	for i, v := range x {
		y[i] = 0
		simd.Axpy(y[:i+1], v, l.Row(i)[:i+1])
	}
}

// LogDet returns log det(L Lᵀ) = 2 Σ log Lᵢᵢ.
func LogDet(l Matrix) float64 {
	mustMatch("LogDet", l.Rows, l.Cols)
	var sum float64
	for i := range l.Rows {
		sum += math.Log(l.At(i, i))
	}
	return 2 * sum
}
