package quadrature

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Choose returns the n candidates that, taken one after another, most reduce the
// variance of a functional I: observing y(x) takes cov(I, f(x))²/var y(x) from it.
// That gain is multiplied by the point's weight. The first so many points of x
// count as observed, and the rest are the candidates.
//
// It is a Cholesky factorisation of the covariance of x, pivoted by that gain.
func Choose(
	ctx context.Context, w *linalg.Worker, c *cov.Covariance, theta []float64,
	of *cov.Functional, x cov.Points, weights []float64, observed, n int,
) ([]int, error) {
	shared, err := of.Cross(ctx, x)
	if err != nil {
		return nil, err
	}
	e := c.Evaluator(w, x)
	e.Set(theta)
	prior, variance := e.Variances()
	for i, v := range prior {
		variance[i] += 1e-12 * v // what rounding leaves unknown
	}
	l, taken := linalg.New(observed+n, x.Len()), make([]bool, x.Len())
	var chosen []int
	for k := range l.Rows {
		pivot := k
		if k >= observed {
			pivot = mostGainful(shared, variance, weights, taken)
			chosen = append(chosen, pivot)
		}
		taken[pivot] = true
		if !(variance[pivot] > 0) {
			continue
		}
		if err := e.Cross(ctx, x.Slice(pivot, pivot+1), l.View(k, 0, 1, l.Cols)); err != nil {
			return nil, err
		}
		row := l.Row(k)
		for earlier := range k {
			simd.Axpy(row, -l.At(earlier, pivot), l.Row(earlier))
		}
		sd := math.Sqrt(variance[pivot])
		simd.Affine(row, 1/sd, row, 0)
		simd.Axpy(shared, -shared[pivot]/sd, row)
		for i, v := range row {
			variance[i] -= v * v
		}
	}
	return chosen, nil
}

func mostGainful(shared, variance, weights []float64, taken []bool) int {
	best, most := 0, -1.0
	for i, z := range shared {
		gain := 0.0
		if variance[i] > 0 {
			gain = z / variance[i] * z * weights[i]
		}
		if !taken[i] && gain > most {
			best, most = i, gain
		}
	}
	return best
}
