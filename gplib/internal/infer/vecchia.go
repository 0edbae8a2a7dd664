package infer

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/vecchia"
)

var vecchiaKind = Kind{
	Name:  "vecchia",
	Doc:   "each row given its nearest neighbours, in O(n)",
	Takes: needsOneLogConcave,
	Serves: func(p Problem) error {
		work := "the vecchia method on " + phrase.Count(p.Rows.Len(), "row")
		return budget.Reserve(neighbourBytes(p), work, `use gp.Method("sparse"), or fit fewer rows`)
	},
	New: func(p Problem, _ cov.Points) Engine {
		n := neighbours{layout: p.neighbours, bytes: neighbourBytes(p), asked: p.asked()}
		if p.Likelihood.Conjugate {
			return vecchiaEngine{n, p.gaussian()}
		}
		return vecchiaLaplace{n, siteEngine{Problem: p.latent(latent.Laplace), thorough: p.Thorough}}
	},
	follow: func(ctx context.Context, p Problem, theta []float64) (_ Problem, err error) {
		p.neighbours, err = vecchia.NewLayout(ctx, linalg.NewWorker(0), p.Cov, theta, p.Rows.X, vecchia.Usual)
		return p, err
	},
}

// needsNeighbours holds where no matrix will do. A search then weighs them against inducing points.
func needsNeighbours(p Problem) bool {
	return vecchiaKind.Takes(p.Likelihood) == nil && crowdedEffect(p, fewLevels) == nil && vecchiaKind.Serves(p) == nil
}

// needsLatentNeighbours is that for classes and counts.
func needsLatentNeighbours(p Problem) bool {
	return !p.Likelihood.Conjugate && p.Rows.Len() > DenseRows && needsNeighbours(p)
}

func neighbourBytes(p Problem) float64 {
	inputs, functions := 0, 0
	for _, t := range p.Cov.Terms {
		inputs += len(t.Columns)
	}
	if t := p.Cov.Trend(); t != nil {
		functions = t.Len()
	}
	return vecchia.Bytes(p.Rows.Len(), inputs, functions)
}

// neighbours is what the two engines have in common.
type neighbours struct {
	layout *vecchia.Layout // nil in an engine that is there for its stand-in
	bytes  float64
	asked  bool
}

func (n neighbours) describe() (d Description) {
	l := n.layout
	d.Method = fmt.Sprintf("each row given %.0f of its neighbours, on average", l.MeanNeighbours())
	if l.Whole() {
		d.Method = "each row given all the others"
	}
	if !n.asked {
		d.Doubts = []string{phrase.Count(l.Len(), "row") +
			" are too many for a dense matrix, so the vecchia method was used, which is approximate"}
	}
	return d
}

// A vecchiaEngine is for Gaussian noise.
type vecchiaEngine struct {
	neighbours
	given exact.Problem
}

func (e vecchiaEngine) Evidence() Evidence {
	if e.layout.Whole() {
		return Exact
	}
	return Approximate
}

func (e vecchiaEngine) Equip(f *fit.Problem, _ bool) {
	screen := sync.OnceValue(func() func(*linalg.Worker) fit.Engine { return standIn(e.given) })
	f.Engine = func(w *linalg.Worker) fit.Engine { return vecchia.New(e.layout, e.given, w) }
	f.Screen = func(w *linalg.Worker) fit.Engine { return screen()(w) }
	f.Scalable = scalable(e.given)
	f.Copies = 1
}

func (e vecchiaEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := vecchia.Solve(ctx, w, e.layout, e.given, theta)
	return vecchiaPosterior{p, e.describe()}, ExplainSingular(err)
}

type vecchiaPosterior struct {
	*vecchia.Posterior
	description Description
}

func (p vecchiaPosterior) Describe() Description { return p.description }

func (p vecchiaPosterior) LeftOut(ctx context.Context, w *linalg.Worker) (cov.Marginals, error) {
	return noisyMarginals(p.LeaveOneOut(ctx, w))
}

// A vecchiaLaplace serves the other likelihoods.
type vecchiaLaplace struct {
	neighbours
	dense siteEngine
}

func (vecchiaLaplace) Evidence() Evidence { return Approximate }

func (e vecchiaLaplace) Equip(f *fit.Problem, sampling bool) {
	e.dense.Equip(f, sampling)
	screen := sync.OnceValue(func() latent.Problem { return withClusters(e.dense.Problem) })
	f.Screen = func(w *linalg.Worker) fit.Engine { return latent.New(screen(), w) }
	f.Engine = func(w *linalg.Worker) fit.Engine { return vecchia.NewLaplace(e.layout, e.dense.Problem, w) }
}

// withClusters returns the problem on some rows from all over, and on a few clusters, which show the short lengths.
func withClusters(p latent.Problem) latent.Problem {
	const scattered, clusters = 300, 3
	n := len(p.Y)
	if n <= 2*scattered {
		return p
	}
	rows := append(dist.Random(1).Perm(n)[:scattered], exact.Split(p.X).Clusters(clusters)...)
	slices.Sort(rows)
	return p.Pick(slices.Compact(rows))
}

func (e vecchiaLaplace) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, sites, err := vecchia.SolveLaplace(ctx, w, e.layout, e.dense.Problem, theta)
	if err != nil {
		return nil, err
	}
	d := e.describe()
	d.Method = "Laplace's approximation, with " + d.Method
	return vecchiaSites{sitePosterior{latentPosterior: p, description: d}, sites}, nil
}

type vecchiaSites struct {
	sitePosterior
	integrator
}
