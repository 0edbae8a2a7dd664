package vecchia

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// SolveLaplace returns the Gaussian at the mode, and the regression on its sites. They depend on theta alone.
func SolveLaplace(ctx context.Context, w *linalg.Worker, l *Layout, p latent.Problem, theta []float64) (*latent.SitesAsData, *Posterior, error) {
	e := NewLaplace(l, p, w)
	evidence, err := e.Evidence(ctx, theta)
	if err != nil {
		return nil, nil, err
	}
	if math.IsInf(evidence, -1) {
		return nil, nil, latent.ErrUnstable
	}
	sites := e.posterior(exact.Problem{Cov: p.Covs[0], X: p.X, Y: e.t, Known: e.known}, theta, e.fit, evidence)
	return &latent.SitesAsData{
		Outcome: latent.NewtonOutcome(evidence, e.steps, e.converged), Regression: sites,
		Rows: cov.Target{Cov: p.Covs[0], X: p.X}, Theta: e.theta, Known: e.known,
	}, sites, nil
}
