package grouped

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// SolveLaplace returns the Gaussian at the mode. It depends on theta alone.
func SolveLaplace(ctx context.Context, w *linalg.Worker, l *Layout, p latent.Problem, theta []float64) (*latent.SitesAsData, error) {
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
	known := l.vector()
	l.outward(known, e.known)
	return &latent.SitesAsData{
		Outcome: latent.NewtonOutcome(evidence, e.steps, e.converged), Regression: sites,
		Rows: cov.Target{Cov: p.Covs[0], X: p.X}, Theta: slices.Clone(theta), Known: known,
	}, err
}
