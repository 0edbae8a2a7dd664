package infer

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/internal/progress"
)

// maximiseInTurns serves a kind whose neighbours follow theta: it finds them and climbs in
// turns. The solver has those of the last theta, so nothing more is needed to make it again.
func (k *Kind) maximiseInTurns(ctx context.Context, p Problem, f fit.Problem) (*Solver, *fit.Result, error) {
	const (
		maxTurns, firstSteps = 5, 6
		leastTolerance       = 1e-5 // nats
		rowTolerance         = 2e-6 // steps on many rows are dear, and the last nat means less
	)
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	r, err := startOnStandIn(ctx, k.New(p, nil), withMeanHeld(f, len(p.Mean.Params)))
	if err != nil {
		return nil, nil, err
	}
	n := p.Rows.Len()
	settled := fit.NewSpace(f).Len() == 0
	for turn := 0; ; turn++ {
		s, err := k.At(ctx, p, r.Theta)
		if err != nil {
			return nil, nil, err
		}
		if turn == 0 && !p.asked() {
			won, err := pointsPredictAsWell(ctx, s, r.Theta)
			if err != nil {
				return nil, nil, err
			}
			if won {
				if p.Likelihood.Conjugate { // the two then have the same stand-in
					p.start = r
				}
				return sparseKind.maximise(ctx, p, f)
			}
		}
		if settled || turn == maxTurns {
			return s, r, nil
		}
		steps := math.MaxInt
		if turn == 0 { // the neighbours of a start may be far from the best
			steps = firstSteps
		}
		search, before := f, slices.Clone(r.Theta)
		s.Equip(&search, false)
		c := climb{Problem: search, space: fit.NewSpace(search), tolerance: max(leastTolerance, rowTolerance*float64(n))}
		done, err := c.run(ctx, search.Engine(linalg.NewWorker(0)), "log evidence %.6g", steps, r)
		if err != nil {
			return nil, nil, err
		}
		settled = done && keepsProportions(f, before, r.Theta)
	}
}

// keepsProportions reports whether the covariance has moved too little for other neighbours to matter.
func keepsProportions(f fit.Problem, before, after []float64) bool {
	const factor = 2
	for i, p := range f.Cov.Params {
		if p.Role.Span() && max(before[i]/after[i], after[i]/before[i]) > factor {
			return false
		}
	}
	return true
}

// pointsPredictAsWell weighs the sparse method against a solver by neighbours. That one's evidence is a
// held-out score: the log density of each row, predicted from earlier ones. The sparse bound is at
// most the same score of exact inference. So the higher is the nearer to it, and points, which
// predict more quickly and smoothly, take a tie.
func pointsPredictAsWell(ctx context.Context, s *Solver, theta []float64) (bool, error) {
	progress.Report(ctx, progress.Update{Task: "fitting", Fraction: startShare, Detail: "choosing a method"})
	evidence := func(s *Solver) float64 {
		p, err := s.Solve(ctx, linalg.NewWorker(0), theta)
		if err != nil || len(p.Warnings()) > 0 && s.Inducing == nil {
			return math.Inf(-1)
		}
		return p.LogEvidence()
	}
	sparse, err := sparseKind.At(ctx, s.problem, theta)
	if err != nil { // it does not serve
		return false, ctx.Err()
	}
	return evidence(sparse) > evidence(s)-settledGain(s.problem.Rows.Len()), ctx.Err()
}
