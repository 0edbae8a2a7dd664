package structural

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// MeanSeasons returns a filter that serves only for [Filter.Pattern], which then gives the seasons averaged over
// the rows. The average a of their coefficients is carried beside the state x: at each row a ← a + w∘x, and y
// then informs it through Cov(a, x). Only the symmetric part of the matrix that is kept for Var(a) is right.
func (f *Form) MeanSeasons(ctx context.Context, s *Series, theta []float64) (*Filter, error) {
	k := f.NewFilter()
	k.Reset(theta)
	k.prepare(s)
	d, n := f.StateSize(), float64(s.Len())
	seasons := k.blocks[firstSeasonBlock:]
	average, cross, gain := newState(d), linalg.New(d, d), make([]float64, d)
	for i, y := range s.Y {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		mean, variance := k.advance(s, i)
		sd := math.Sqrt(variance)
		for _, b := range seasons {
			w := b.gauge / n
			for j := b.first; j < b.end; j++ {
				row := cross.Row(j)
				k.move.apply(row)
				average.vector[j] += w * k.vector[j]
				// Var(a) gains twice Cov(a, w∘x), taken halfway through the addition.
				simd.Axpy(row, w/2, k.matrix.Row(j))
				for _, other := range seasons {
					simd.Axpy(average.matrix.Row(j)[other.first:other.end], 2*other.gauge/n, row[other.first:other.end])
				}
				simd.Axpy(row, w/2, k.matrix.Row(j))
				gain[j] = simd.Dot(row, k.h) / sd
			}
		}
		k.observe(y-mean, variance)
		simd.Axpy(average.vector, (y-mean)/sd, gain)
		average.addOuter(-1, gain, gain)
		for j := firstWave; j < d-f.Basis; j++ {
			simd.Axpy(cross.Row(j), -gain[j], k.gain)
		}
	}
	k.state = average
	for j := range seasons {
		seasons[j].gauge = 1
	}
	return k.clone(), nil
}
