package statespace

import (
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
)

const chunkRows = kalman.ChunkRows

// A Series is a problem with its rows in order.
type Series struct {
	exact.Problem
	cov.StateSpace
	rows      []int // where each row was; nil if they came in order
	noiseless bool
}

// NewSeries sorts the rows of a problem whose covariance has the given state-space form.
func NewSeries(p exact.Problem, form cov.StateSpace) *Series {
	sorted, rows := p.Along(form.Column)
	return &Series{Problem: sorted, StateSpace: form, rows: rows, noiseless: p.Noiseless()}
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
	const (
		window = 1024 // rows at each scale
		pieces = 4    // into which a window is cut
		ratio  = 6    // between the strides of one scale and the next
	)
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
	thin := &Series{Problem: s.Pick(rows), StateSpace: s.StateSpace, rows: rows, noiseless: s.noiseless}
	for i, row := range rows {
		thin.rows[i] = s.row(row)
	}
	return thin
}
