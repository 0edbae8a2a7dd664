package grouped

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A LaplacePosterior is the Gaussian at the mode. It is immutable.
type LaplacePosterior struct {
	latent.Outcome
	sites *Posterior // given the sites as Gaussian data
	known []float64  // their variances, in the user's order
}

// SolveLaplace conditions on the data. The result depends on theta alone.
func SolveLaplace(ctx context.Context, w *linalg.Worker, l *Layout, p latent.Problem, theta []float64) (*LaplacePosterior, error) {
	e := NewLaplace(l, p, w)
	evidence, err := e.Evidence(ctx, theta)
	if err != nil {
		return nil, err
	}
	if math.IsInf(evidence, -1) {
		return nil, latent.ErrUnstable
	}
	y := list.Make(len(e.z), func(i int) float64 { return e.z[i] + e.known[i]*e.fit.alpha[i] })
	sites, err := newPosterior(ctx, e.system, y, e.fit, evidence)
	return &LaplacePosterior{latent.NewtonOutcome(evidence, e.steps, e.converged), sites, l.outward(e.known)}, err
}

// Marginals is that of a [Posterior].
func (p *LaplacePosterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	return p.sites.Marginals(ctx, w, t)
}

// Joint is that of a [Posterior].
func (p *LaplacePosterior) Joint(ctx context.Context, w *linalg.Worker, z cov.Points) ([]float64, linalg.Matrix, error) {
	return p.sites.Joint(ctx, w, z)
}

// Vectors returns the posterior at each point of x.
func (p *LaplacePosterior) Vectors(ctx context.Context, w *linalg.Worker, x cov.Points) ([]latent.Vector, error) {
	m, err := p.Marginals(ctx, w, cov.Target{Cov: p.sites.cov, X: x})
	if err != nil {
		return nil, err
	}
	return vectors(m.Mean, m.Variance, m.Noise), nil
}

// LeftOutVectors returns the posterior at each row without that row's site.
func (p *LaplacePosterior) LeftOutVectors(ctx context.Context, w *linalg.Worker) ([]latent.Vector, error) {
	mean, variance, err := p.sites.LeaveOneOut(ctx, w)
	if err != nil {
		return nil, err
	}
	_, noise := cov.Target{Cov: p.sites.cov, X: p.sites.x}.Variances(w, p.sites.theta)
	for i := range variance {
		variance[i] -= p.known[i] + noise[i]
	}
	return vectors(mean, variance, noise), nil
}

func vectors(mean, variance, noise []float64) []latent.Vector {
	return list.Make(len(mean), func(i int) latent.Vector {
		variance[i] = max(0, variance[i])
		return latent.Vector{Mean: mean[i : i+1 : i+1], Cov: variance[i : i+1 : i+1], Noise: noise[i : i+1 : i+1]}
	})
}
