package structural

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Marginals are a mean and a variance at each of some rows.
type Marginals struct{ Mean, Variance []float64 }

func newMarginals(n int) Marginals { return Marginals{make([]float64, n), make([]float64, n)} }

// Solve returns a filter that has taken a series, which starts at the form's origin. Its
// exported methods other than Reset and Take leave it as it is, and are safe to share.
func (f *Form) Solve(s *Series, theta []float64) *Filter {
	k := f.NewFilter()
	k.Reset(theta)
	scratch := newMarginals(s.Len())
	k.Take(s, scratch.Mean, scratch.Variance)
	return k.clone() // without the steps, which may be as many as the rows
}

func (k *Filter) clone() *Filter {
	return &Filter{
		form: k.form, theta: k.theta, blocks: slices.Clone(k.blocks), stationary: slices.Clone(k.stationary),
		state: k.state.clone(), h: slices.Clone(k.h), gain: slices.Clone(k.gain),
	}
}

// Predict returns the marginals of y at rows that follow those taken.
func (k *Filter) Predict(future *Series) Marginals {
	k = k.clone()
	k.prepare(future)
	m := newMarginals(future.Len())
	for i := range future.T {
		m.Mean[i], m.Variance[i] = k.advance(future, i)
	}
	return m
}

// Simulate visits y at each row of so many futures. Each draws its next row from the
// forecast given its own earlier rows. The covariance is then the same for all, and only the means differ.
func (k *Filter) Simulate(ctx context.Context, future *Series, paths int, random *rand.Rand, visit func(path, row int, y float64)) error {
	k = k.clone()
	k.prepare(future)
	departures := linalg.New(paths, len(k.vector)) // of each path's mean from the filter's
	for i := range future.T {
		if err := ctx.Err(); err != nil {
			return err
		}
		mean, variance := k.advance(future, i)
		k.observe(0, variance)
		for path := range paths {
			departure, z := departures.Row(path), random.NormFloat64()
			k.move.apply(departure)
			visit(path, i, mean+simd.Dot(k.h, departure)+z*math.Sqrt(variance))
			simd.Axpy(departure, z, k.gain)
		}
	}
	return nil
}

// Pattern returns the sum of some harmonics, counted from 1, at the phases of some rows, as they stand at the last row taken.
func (k *Filter) Pattern(at *Series, wanted func(season, harmonic int) bool) Marginals {
	k = k.clone()
	m := newMarginals(at.Len())
	for i := range at.T {
		k.load(at, i)
		w := make([]float64, len(k.h))
		for season, b := range k.blocks[firstSeasonBlock:] {
			for j := b.first; j < b.end; j++ {
				if wanted(season, 1+(j-b.first)/2) {
					w[j] = k.h[j]
				}
			}
		}
		m.Mean[i], m.Variance[i] = simd.Dot(w, k.vector), k.times(w, k.gain)
	}
	return m
}
