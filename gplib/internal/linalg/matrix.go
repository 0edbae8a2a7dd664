package linalg

import "fmt"

// Matrix is a row-major view of float64 values: element (i, j) is Data[i*Stride+j].
// Copies of a Matrix share their elements.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// Op says whether a routine uses a matrix or its transpose.
type Op bool

// The two values of Op.
const (
	NoTrans Op = false
	Trans   Op = true
)

// lineFloats is the number of float64 values in a cache line.
const lineFloats = 8

// New returns an r×c matrix of zeros. Its Stride may exceed c: long rows take an odd
// number of whole cache lines, so that a column spreads over every cache set.
func New(r, c int) Matrix {
	stride := c
	if c >= 8*lineFloats {
		stride = (ceilDiv(c, lineFloats) | 1) * lineFloats
	}
	return Matrix{Rows: r, Cols: c, Stride: stride, Data: make([]float64, r*stride)}
}

// FromSlice returns the r×c matrix whose rows lie one after another in data, without copying.
func FromSlice(r, c int, data []float64) Matrix {
	if r < 0 || c < 0 || len(data) < r*c {
		panic(fmt.Sprintf("linalg: %d values cannot fill a %d×%d matrix", len(data), r, c))
	}
	return Matrix{Rows: r, Cols: c, Stride: c, Data: data[:r*c]}
}

// At returns element (i, j).
func (m Matrix) At(i, j int) float64 { return m.Row(i)[j] }

// Set sets element (i, j) to v.
func (m Matrix) Set(i, j int, v float64) { m.Row(i)[j] = v }

// Row returns row i, without copying.
func (m Matrix) Row(i int) []float64 {
	start := i * m.Stride
	return m.Data[start : start+m.Cols : start+m.Cols]
}

// Trace returns the sum of the diagonal of a square matrix.
func (m Matrix) Trace() (sum float64) {
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}

// AddDiagonal adds v to each element of the diagonal of a square matrix.
func (m Matrix) AddDiagonal(v float64) {
	for i := range m.Rows {
		m.Row(i)[i] += v
	}
}

// View returns the r×c block whose first element is (i, j), without copying.
func (m Matrix) View(i, j, r, c int) Matrix {
	if i|j|r|c < 0 || i+r > m.Rows || j+c > m.Cols {
		panic("linalg: view is out of range")
	}
	if r == 0 || c == 0 {
		return Matrix{Rows: r, Cols: c}
	}
	start := i*m.Stride + j
	end := start + (r-1)*m.Stride + c
	return Matrix{Rows: r, Cols: c, Stride: m.Stride, Data: m.Data[start:end:end]}
}

// Clone returns a copy of m that shares nothing with it.
func (m Matrix) Clone() Matrix {
	clone := New(m.Rows, m.Cols)
	clone.CopyFrom(m)
	return clone
}

// CopyFrom copies every element of src, which must have the shape of m.
func (m Matrix) CopyFrom(src Matrix) {
	mustMatch("CopyFrom", m.Rows, src.Rows)
	mustMatch("CopyFrom", m.Cols, src.Cols)
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Zero sets every element to 0.
func (m Matrix) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// MirrorLower makes a square matrix symmetric by copying its lower triangle over the upper.
func (m Matrix) MirrorLower() {
	mustMatch("MirrorLower", m.Rows, m.Cols)
	const band = 4 * lineFloats // rows written together, so that each line read is used whole
	for top := 0; top < m.Rows; top += band {
		for i := top + 1; i < m.Rows; i++ {
			for j, v := range m.Row(i)[top:min(top+band, i)] {
				m.Data[(top+j)*m.Stride+i] = v
			}
		}
	}
}

// shape returns the numbers of rows and columns of op(m).
func (m Matrix) shape(op Op) (rows, cols int) {
	if op == Trans {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// mustMatch panics if two dimensions differ, which is always a fault in the caller.
func mustMatch(routine string, a, b int) {
	if a != b {
		panic(fmt.Sprintf("linalg: %s: dimensions %d and %d do not match", routine, a, b))
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
