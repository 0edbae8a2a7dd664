package check

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/model"
)

// poorNeighbours warns where the rows speak together, as for a straight line or about a sharp boundary
// between classes, so that no few of them can stand for the rest.
func poorNeighbours(ctx context.Context, f *model.Fit, found *model.Findings) error {
	const leastNats, perRow = 5, 0.002 // the choice of neighbours alone moves the evidence by about so much
	shortfall, err := f.Solver.Shortfall(ctx, f.Theta, f.Posterior.LogEvidence())
	if shortfall > max(leastNats, perRow*float64(f.Len())) {
		found.Warn("the %s method loses at least %.0f nats here, as a row's neighbours say less of it than distant rows do, "+
			`so its predictions are rough; leave out the method, or use gp.Method("sparse")`, f.Solver.Method, shortfall)
	}
	return err
}
