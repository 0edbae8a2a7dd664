// Package kalman is a square-root Kalman filter and smoother, for covariances that
// have a state-space form. It serves the models whose noise is so small beside
// their prior that other methods lose their digits.
//
// It never subtracts one variance from another. The forward filter keeps the state
// as a mean and a triangular root of its covariance (Carlson 1973). The backward
// filter sums up the later rows as equations in the state with unit errors, which is
// the square-root information filter (Bierman 1977). A prediction joins the two.
// Every step is an orthogonal transformation, so rounding grows with the ratio of
// the prior's sd to the noise's, not with that of their variances. A row costs d³.
//
// States are kept only between chunks of rows; a chunk is replayed when needed.
package kalman

import (
	"cmp"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// ChunkRows is the number of rows in a chunk.
const ChunkRows = 256

// A Series is data in order along one column.
type Series struct {
	Cov    *cov.Covariance
	Column int
	X      cov.Points
	Y      []float64
	Known  []float64 // the variance of each row's known error, or nil
	Rows   []int     // where each row was; nil if they came in order
	Jitter float64   // added to each row's noise, as a share of its prior variance
}

// Order returns the places of the values from least to greatest, ties in their own order.
func Order(values []float64) []int {
	type entry struct {
		value float64
		row   int
	}
	entries := make([]entry, len(values))
	for i, v := range values {
		entries[i] = entry{v, i}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.value, b.value), a.row-b.row) })
	rows := make([]int, len(values))
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows
}

func (s *Series) times() []float64 { return s.X[s.Column] }

func (s *Series) chunks() int { return (len(s.Y) + ChunkRows - 1) / ChunkRows }

// span returns the first row of a chunk, and the row after its last.
func (s *Series) span(chunk int) (lo, hi int) {
	return chunk * ChunkRows, min(len(s.Y), (chunk+1)*ChunkRows)
}

// row returns where the ith row in order came from.
func (s *Series) row(i int) int {
	if s.Rows == nil {
		return i
	}
	return s.Rows[i]
}
