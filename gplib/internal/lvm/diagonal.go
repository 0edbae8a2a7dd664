package lvm

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

func stationary(terms []*cov.Term) bool {
	return !slices.ContainsFunc(terms, func(t *cov.Term) bool { return !t.Kind.Stationary })
}

// variances returns the prior variance of the function at each point, and the noise there.
func variances(c *cov.Covariance, theta []float64, x cov.Points) (latent, noise []float64) {
	n, alike := x.Len(), stationary(c.Terms)
	if alike {
		x = x.Slice(0, 1)
	}
	e := c.Evaluator(linalg.NewWorker(1), x)
	e.Set(theta)
	latent, noise = e.Variances()
	simd.Axpy(noise, -1, latent)
	if alike {
		return slices.Repeat(latent, n), slices.Repeat(noise, n)
	}
	return latent, noise
}

// contractDiagonal adds Σᵢ wᵢ ∂k(xᵢ, xᵢ)/∂θ to grad, and wᵢ ∂k(xᵢ, xᵢ)/∂xᵢ to row i
// of dx, without noise. It contracts small blocks whose weights are diagonal.
func contractDiagonal(
	ctx context.Context, c *cov.Covariance, theta []float64, x cov.Points, w, grad []float64, dx linalg.Matrix,
) error {
	if stationary(c.Terms) {
		x, w = x.Slice(0, 1), []float64{floats.Sum(w)}
	}
	size := min(32, x.Len())
	block := newPoints(len(x), size)
	weights := linalg.New(size, size)
	slopes := linalg.New(size, len(x))
	e, part := c.Evaluator(linalg.NewWorker(1), block), make([]float64, len(grad))
	for lo := 0; lo < x.Len(); lo += size {
		count := min(size, x.Len()-lo)
		weights.Zero()
		for i := range count {
			weights.Set(i, i, w[lo+i])
		}
		for k := range x {
			copy(block[k], x[k][lo:])
		}
		e.Set(theta)
		if err := e.ContractCross(ctx, block, weights, part, slopes); err != nil {
			return err
		}
		simd.Axpy(grad, 1, part)
		for i := range count {
			simd.Axpy(dx.Row(lo+i), 2, slopes.Row(i))
		}
	}
	return nil
}

// noiseSlopes returns the derivative of each point's noise variance along each
// dimension, or nil if the noise is the same everywhere. It is needed only for
// strings such as linear*noise, and an Evaluator does not give it, so it is taken
// by central differences.
func noiseSlopes(c *cov.Covariance, theta []float64, x cov.Points) cov.Points {
	varies := func(n *cov.Node) bool {
		terms := n.Terms()
		return !stationary(terms) && slices.ContainsFunc(terms, func(t *cov.Term) bool { return t.Kind.White })
	}
	if !slices.ContainsFunc(c.Summands(), varies) {
		return nil
	}
	const step = 1e-5
	slopes, moved := make(cov.Points, len(x)), clone(x)
	for k := range x {
		simd.Affine(moved[k], 1, x[k], step)
		_, above := variances(c, theta, moved)
		simd.Affine(moved[k], 1, x[k], -step)
		_, below := variances(c, theta, moved)
		copy(moved[k], x[k])
		simd.Axpby(above, 0.5/step, above, -0.5/step, below)
		slopes[k] = above
	}
	return slopes
}
