package infer

import (
	"context"
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/sparse"
)

// latentBound is that of Hensman, Matthews and Ghahramani, for classes and counts.
// Its parameters are climbed on one minibatch.
type latentBound struct{ Problem }

const fewestLatentPoints = 32

func (b latentBound) limit() int {
	const forOne, forAll = 512, 1024 // functions
	return b.limitOr(min(forOne, max(fewestLatentPoints, forAll/len(b.Covs))))
}

func (b latentBound) bytes() float64 { return b.latent(latent.Variational).SparseBytes(b.limit()) }

func (b latentBound) engine(inducing cov.Points) Engine {
	dense := siteEngine{Problem: b.latent(latent.Variational), evidence: LowerBound, thorough: b.Thorough}
	return sparseSiteEngine{siteEngine: dense, z: inducing, bound: b}
}

// batchRows returns the size of the minibatch.
func (b latentBound) batchRows() int {
	const sites = 12_000 // rows times functions
	rows := max(sites/4, sites/len(b.Covs))
	if b.Thorough {
		rows *= 5
	}
	return min(rows, b.Rows.Len())
}

func (b latentBound) place(ctx context.Context, theta []float64) (cov.Points, error) {
	chosen, err := b.choose(ctx, linalg.NewWorker(0), theta, choice{})
	return chosen.z, err
}

// A choice is inducing points, with their engine and their bound on the minibatch.
type choice struct {
	z      cov.Points
	engine *latent.Sparse
	value  float64
}

// choose returns inducing points for theta. Unless their number is given, it
// doubles it until they miss little. Each engine starts from the sites of the last.
func (b latentBound) choose(ctx context.Context, w *linalg.Worker, theta []float64, last choice) (c choice, err error) {
	batch := sampleRows(b.latent(latent.Variational), b.batchRows())
	limit := b.limit()
	first := fewestLatentPoints
	if b.Inducing.Given() {
		first = limit
	} else if last.z != nil {
		first = max(first, last.z.Len()/2)
	}
	selector := sparse.NewSelector(w, b.Cov, theta, b.Rows.X)
	for m := range doubled(first, limit) {
		c.z = b.Inducing.Points
		if c.z == nil {
			rows, err := selector.Grow(ctx, m)
			if err != nil {
				return c, err
			}
			c.z = b.Rows.X.Pick(rows)
		}
		c.engine = latent.NewSparse(batch, c.z, w)
		c.engine.Rough()
		c.engine.StartFrom(last.engine)
		c.value, err = c.engine.Evidence(ctx, theta)
		if err != nil || m == limit || c.z.Len() < m {
			return c, err
		}
		if !math.IsInf(c.value, -1) {
			loss, err := c.engine.Loss(ctx)
			if err != nil || loss < settledGain(len(batch.Y))/2 {
				return c, err
			}
		}
		last = c
	}
	return c, nil
}

func (b latentBound) climbInTurns(ctx context.Context, f fit.Problem, r *fit.Result) (cov.Points, error) {
	const maxTurns = 3
	w := linalg.NewWorker(0)
	settled := settledGain(b.batchRows())
	c := climb{Problem: f, space: fit.NewSpace(f), tolerance: settled / 50}
	reached := choice{value: math.Inf(-1)}
	for turn := 0; ; turn++ {
		offered, err := b.choose(ctx, w, r.Theta, reached)
		switch {
		case err != nil:
			return nil, err
		case offered.value < reached.value:
			return reached.z, nil
		case c.space.Len() == 0 || turn == maxTurns || offered.value < reached.value+settled:
			return offered.z, nil
		}
		reached = offered
		if _, err := c.run(ctx, reached.engine, boundWith(reached.z), math.MaxInt, r); err != nil {
			return nil, err
		}
		reached.value, err = reached.engine.Evidence(ctx, r.Theta)
		if err != nil {
			return nil, err
		}
	}
}

type sparseSiteEngine struct {
	siteEngine
	z     cov.Points
	bound latentBound
}

func (e sparseSiteEngine) Equip(f *fit.Problem, sampling bool) {
	e.siteEngine.Equip(f, sampling)
	f.Engine = func(w *linalg.Worker) fit.Engine { return latent.NewSparse(e.Problem, e.z, w) }
}

func (e sparseSiteEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := latent.SolveSparse(ctx, w, e.Problem, e.z, theta)
	if err != nil {
		return nil, err
	}
	return sitePosterior{latentPosterior: p, description: e.describe(p.Loss())}, nil
}

func (e sparseSiteEngine) describe(loss float64) (d Description) {
	b := e.bound
	n, m := len(e.Y), e.z.Len()
	d.Method = fmt.Sprintf("%s; what they miss costs the bound about %.3g nats (%.2g a row)",
		phrase.Count(m, "inducing point"), loss, loss/float64(n))
	if b.batchRows() < n {
		d.Method += "; the parameters are those that suit a minibatch of " + phrase.Count(b.batchRows(), "row")
	}
	if !b.asked() {
		d.Doubts = append(d.Doubts, fmt.Sprintf("a dense method is slow on %s, so the sparse one was used", phrase.Count(n, "row")))
	}
	if e.Likelihood.Support.Counted() && b.Cov.HasNoise() {
		d.Doubts = append(d.Doubts, "the sparse method does not infer each row's noise, so it understates the noise of counts "+
			`and shortens the lengths instead; fit a sample of the rows with gp.Method("variational") to check them`)
	}
	d.Doubts = append(d.Doubts, tooFewPoints(loss, m, n, "")...)
	return d
}
