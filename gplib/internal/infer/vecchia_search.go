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
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	r, err := startOnStandIn(ctx, k.New(p, nil), withMeanHeld(f, len(p.Mean.Params)))
	if err != nil {
		return nil, nil, err
	}
	s, err := k.At(ctx, p, r.Theta)
	if err != nil {
		return nil, nil, err
	}
	if !p.asked() {
		won, err := pointsPredictAsWell(ctx, s, r.Theta)
		if err != nil {
			return nil, nil, err
		}
		if won && p.Likelihood.Conjugate { // the two then have the same stand-in
			p.start = r
		}
		if won {
			return sparseKind.maximise(ctx, p, f)
		}
	}
	if fit.NewSpace(f).Len() == 0 {
		return s, r, nil
	}
	s, err = s.climbOnSample(ctx, f, r)
	if err != nil {
		return nil, nil, err
	}
	s, err = s.climbInTurns(ctx, f, r)
	return s, r, err
}

// climbOnSample moves r to the optimum of a part of the rows, if they are very many, so
// that few steps are left to take on all. It returns a solver whose neighbours suit r.
func (s *Solver) climbOnSample(ctx context.Context, f fit.Problem, r *fit.Result) (*Solver, error) {
	const gaussianRows, latentRows = 80_000, 25_000
	part, rows := s.problem, latentRows
	if part.Likelihood.Conjugate {
		rows = gaussianRows
	}
	if part.Rows.Len() < 3*rows {
		return s, nil
	}
	part.Rows = part.Rows.Pick(part.neighbours.Sample(rows))
	before, evaluations := slices.Clone(r.Theta), r.Evaluations
	sampled, err := s.kind.At(ctx, part, r.Theta)
	if err != nil {
		return nil, err
	}
	if _, err := sampled.climbInTurns(ctx, f, r); err != nil {
		return nil, err
	}
	r.Evaluations = evaluations
	if keepsProportions(f, before, r.Theta) {
		return s, nil
	}
	return s.kind.At(ctx, s.problem, r.Theta)
}

// climbInTurns moves r to an optimum, and returns the solver with the neighbours of that.
func (s *Solver) climbInTurns(ctx context.Context, f fit.Problem, r *fit.Result) (*Solver, error) {
	const (
		maxTurns, firstSteps = 5, 6 // the neighbours of a start may be far from the best
		leastTolerance       = 1e-5 // nats
	)
	// Steps on many rows are dear, and the last nat means less. The last step gains most of what is left.
	size := float64(s.problem.Rows.Len()) / 1e5
	tolerance := max(leastTolerance, size*min(1, size))
	steps := firstSteps
	for range maxTurns {
		before := slices.Clone(r.Theta)
		s.Equip(&f, false)
		c := climb{Problem: f, space: fit.NewSpace(f), tolerance: tolerance}
		done, err := c.run(ctx, f.Engine(linalg.NewWorker(0)), "log evidence %.6g", steps, r)
		if err != nil {
			return nil, err
		}
		s, err = s.kind.At(ctx, s.problem, r.Theta)
		if err != nil || done && keepsProportions(f, before, r.Theta) {
			return s, err
		}
		steps = math.MaxInt
	}
	return s, nil
}

// keepsProportions reports whether the lengths have kept theirs so well that other neighbours would not matter.
func keepsProportions(f fit.Problem, before, after []float64) bool {
	const factor = 2
	least, most := math.Inf(1), 0.0
	for i, p := range f.Cov.Params {
		if p.Role.Span() {
			least = min(least, after[i]/before[i])
			most = max(most, after[i]/before[i])
		}
	}
	return most/least < factor
}

// pointsPredictAsWell weighs the sparse method against a solver by neighbours. That one's evidence is a
// held-out score: the log density of each row, predicted from earlier ones. The sparse bound is at
// most the same score of exact inference. So the higher is the nearer to it. A few points, which
// predict more quickly and smoothly, take a tie. Many take several times as long to fit, and must earn that.
func pointsPredictAsWell(ctx context.Context, s *Solver, theta []float64) (bool, error) {
	const (
		fewPoints  = 256
		worthwhile = 0.01 // nats a row: a band that is 1% narrower
	)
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
	rows := s.problem.Rows.Len()
	lead := -settledGain(rows)
	if sparse.Inducing.Len() > fewPoints {
		lead = worthwhile * float64(rows)
	}
	return evidence(sparse) > evidence(s)+lead, ctx.Err()
}

// Shortfall returns by how many nats a few inducing points surely beat the neighbours that a user asked for, whose
// evidence at theta is given. It is not positive for any other solver: auto has weighed the two already.
func (s *Solver) Shortfall(ctx context.Context, theta []float64, evidence float64) (float64, error) {
	const points = 128
	p := s.problem
	if p.neighbours == nil || p.neighbours.Whole() || !p.asked() {
		return 0, nil
	}
	p.Inducing = Inducing{Count: points}
	sparse, err := sparseKind.At(ctx, p, theta)
	if err != nil { // it does not serve
		return 0, ctx.Err()
	}
	posterior, err := sparse.Solve(ctx, linalg.NewWorker(0), theta)
	if err != nil {
		return 0, ctx.Err()
	}
	return posterior.LogEvidence() - evidence, nil
}
