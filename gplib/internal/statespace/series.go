// Package statespace is regression in O(n) for covariances that are sums of
// [cov.Mode]s along one column.
//
// With the rows in order, Kᵢⱼ = pᵢᵀ A(xᵢ − xⱼ) qⱼ below the diagonal, and all that
// the earlier rows say about the later ones fits in a vector f and a matrix S.
// The forward filter is the Cholesky factorisation of such a K (Foreman-Mackey
// and others 2017), and a Kalman filter by another name. The backward filter
// sums up the later rows in r and N (Durbin and Koopman 2012, chapter 4). Between
// them they give gradients, predictions and leave-one-out.
//
// States are kept only between chunks of rows; a chunk is replayed when needed.
package statespace

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
)

const chunkRows = 256

// A Series is a problem with its rows in order.
type Series struct {
	exact.Problem
	cov.StateSpace
	rows []int // where each row was; nil if they came in order
}

// NewSeries sorts the rows of a problem whose covariance has the given state-space form.
func NewSeries(p exact.Problem, form cov.StateSpace) *Series {
	if slices.IsSorted(p.X[form.Column]) {
		return &Series{p, form, nil}
	}
	rows := sortedRows(p.X[form.Column])
	return &Series{p.Pick(rows), form, rows}
}

// sortedRows returns the places of the values from least to greatest, ties in their own order.
func sortedRows(values []float64) []int {
	type entry struct {
		value float64
		row   int
	}
	entries, rows := make([]entry, len(values)), make([]int, len(values))
	for i, v := range values {
		entries[i] = entry{v, i}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.value, b.value), a.row-b.row) })
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows
}

func (s *Series) times() []float64 { return s.X[s.Column] }

func (s *Series) chunks() int { return (len(s.Y) + chunkRows - 1) / chunkRows }

// row returns where the ith row in order came from.
func (s *Series) row(i int) int {
	if s.rows == nil {
		return i
	}
	return s.rows[i]
}

// Bytes is about the memory that an engine or a posterior takes for n rows and a state of size d.
func Bytes(n, d int) float64 { return 8 * float64(d*(d+1)) * (2*float64(n)/chunkRows + chunkRows) }

// Thinned returns some of the rows, on which to choose among starts. They lie in
// windows of every scale, from runs of neighbours to the whole span, where a
// random subset would see no short lengths.
func (s *Series) Thinned() *Series {
	const window, pieces, ratio = 1024, 4, 6
	n, random := len(s.Y), rand.New(rand.NewPCG(1, 1))
	var rows []int
	for stride := 1; ; stride *= ratio {
		stride = max(1, min(stride, n/window))
		length := min(n, stride*window) / pieces
		for piece := range pieces {
			first := piece*(n/pieces) + random.IntN(n/pieces-length+1)
			for i := first; i+stride <= first+length; i += stride {
				rows = append(rows, i+random.IntN(stride)) // never in step with a cycle
			}
		}
		if stride >= n/window {
			break
		}
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	thin := &Series{s.Pick(rows), s.StateSpace, rows}
	for i, row := range rows {
		thin.rows[i] = s.row(row)
	}
	return thin
}
