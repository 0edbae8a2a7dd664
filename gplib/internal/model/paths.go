package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// pathDraws are few, as the two calls below serve thousands of points.
const pathDraws = 8

// CentralPath returns the posterior mean of the function at some points, as a [Scale] shows it.
func (f *Fit) CentralPath(ctx context.Context, x cov.Points) ([]float64, error) {
	mean, err := f.meanOf(ctx, cov.Target{Cov: f.Cov, X: x}, f.meanAt, f.Draws(pathDraws))
	return list.Map(mean, f.Scale().Show), err
}

// Paths returns about n samples of the function, which scatter about [Fit.CentralPath].
func (f *Fit) Paths(ctx context.Context, x cov.Points, n int, seed uint64) (paths [][]float64, err error) {
	random := dist.Random(seed)
	draws := f.Draws(pathDraws)
	show := f.Scale().Show
	err = f.eachJoint(ctx, x, draws, func(k int, mean []float64, joint linalg.Matrix) error {
		prior, _ := cov.Target{Cov: f.Cov, X: x}.Variances(linalg.NewWorker(0), draws[k].Theta)
		count := int(math.Ceil(float64(n) * draws[k].Weight))
		more, err := sampleNormal(ctx, random, count, mean, joint, floats.Max(prior))
		for _, path := range more {
			paths = append(paths, list.Map(path, show))
		}
		return err
	})
	return paths, err
}
