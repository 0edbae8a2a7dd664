package latent

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Regression is a posterior under Gaussian noise.
type Regression interface {
	Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error)
	Joint(ctx context.Context, w *linalg.Worker, x cov.Points) ([]float64, linalg.Matrix, error)
	// LeaveOneOut gives the variances of the observations.
	LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error)
}

// SitesAsData is the posterior of one latent function, from a regression on its sites. It is immutable.
type SitesAsData struct {
	Outcome
	Regression
	Rows  cov.Target // the function at the rows
	Theta []float64
	Known []float64 // the variance of each site
}

// Vectors returns the posterior at each point of x.
func (p *SitesAsData) Vectors(ctx context.Context, w *linalg.Worker, x cov.Points) ([]Vector, error) {
	m, err := p.Marginals(ctx, w, cov.Target{Cov: p.Rows.Cov, X: x})
	if err != nil {
		return nil, err
	}
	return scalarVectors(m.Mean, m.Variance, m.Noise), nil
}

// LeftOutVectors returns the posterior at each row without that row's site.
func (p *SitesAsData) LeftOutVectors(ctx context.Context, w *linalg.Worker) ([]Vector, error) {
	mean, variance, err := p.LeaveOneOut(ctx, w)
	if err != nil {
		return nil, err
	}
	_, noise := p.Rows.Variances(w, p.Theta)
	for i := range variance {
		variance[i] -= p.Known[i] + noise[i]
	}
	return scalarVectors(mean, variance, noise), nil
}

func scalarVectors(mean, variance, noise []float64) []Vector {
	return list.Make(len(mean), func(i int) Vector {
		variance[i] = max(0, variance[i])
		return Vector{Mean: mean[i : i+1 : i+1], Cov: variance[i : i+1 : i+1], Noise: noise[i : i+1 : i+1]}
	})
}
