package linalg

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// These routines serve filters, which work on a few numbers at every row of a long series.

// shortVector is the length below which a call to assembly costs more than it saves.
const shortVector = 10

// Dot returns the inner product of x with as much of y.
func Dot(x, y []float64) float64 {
	if len(x) >= shortVector {
		return simd.Dot(x, y)
	}
	sum := 0.0
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}

// Axpy adds a times as much of x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	if len(dst) >= shortVector {
		simd.Axpy(dst, a, x)
		return
	}
	for i, v := range x[:len(dst)] {
		dst[i] += a * v
	}
}

// Triangularize multiplies [a b] from the right by an orthogonal matrix, so that the
// top square of a is lower triangular and those rows of b are zero: an LQ factorisation
// by Householder reflections. For a square a, the result L has L Lᵀ = a aᵀ + b bᵀ.
// Zeros at the ends of a row cost nothing.
func Triangularize(a, b Matrix) {
	for i := range a.Cols {
		row := a.Data[i*a.Stride:][i:a.Cols]
		left := trimZeros(row[1:])
		right := trimZeros(b.Data[i*b.Stride:][:b.Cols])
		tail := Dot(left, left) + Dot(right, right)
		if tail > 0 {
			// The reflection is I − v vᵀ/(norm·head), with v = (head, left, right).
			norm := math.Copysign(math.Sqrt(row[0]*row[0]+tail), row[0])
			head := row[0] + norm
			inverse := 1 / (norm * head)
			for r := i + 1; r < a.Rows; r++ {
				ra, rb := a.Data[r*a.Stride+i:], b.Data[r*b.Stride:]
				share := (head*ra[0] + Dot(left, ra[1:]) + Dot(right, rb)) * inverse
				ra[0] -= share * head
				Axpy(ra[1:][:len(left)], -share, left)
				Axpy(rb[:len(right)], -share, right)
			}
			row[0] = -norm
		}
		clear(left)
		clear(right)
	}
}

func trimZeros(v []float64) []float64 {
	n := len(v)
	for n > 0 && v[n-1] == 0 {
		n--
	}
	return v[:n]
}

// MulSmall sets c to a b, on one thread and with no packing. It skips the zeros of a.
func MulSmall(c, a, b Matrix) {
	for i := range c.Rows {
		row := c.Row(i)
		clear(row)
		for k, v := range a.Row(i) {
			if v != 0 {
				Axpy(row, v, b.Row(k))
			}
		}
	}
}

// Flush zeroes the elements that are smaller than floor, before they decay into
// subnormal numbers, which are slow. It reports whether nothing is left.
func (m Matrix) Flush(floor float64) (empty bool) {
	empty = true
	for i := range m.Rows {
		row := m.Row(i)
		for j, v := range row {
			if math.Abs(v) < floor {
				row[j] = 0
			} else {
				empty = false
			}
		}
	}
	return empty
}
