package infer

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A siteMethod is a dense method of package latent, which puts a Gaussian site in
// the place of each factor of the likelihood.
type siteMethod struct {
	name, doc  string
	method     latent.Method
	evidence   Evidence
	rows       int  // the most that the automatic choice gives it, with one latent function
	logConcave bool // it takes only such likelihoods
}

func (m siteMethod) kind() Kind {
	return Kind{
		Name: m.name,
		Doc:  m.doc,
		Takes: func(l *likelihood.Kind) error {
			if m.logConcave && !l.Conjugate {
				return needsLogConcave(l)
			}
			return needsOtherThanGaussian(l)
		},
		Serves: func(p Problem) error {
			alternative := `use gp.Method("sparse")`
			if needsLogConcave(p.Likelihood) != nil {
				alternative = "fit a subset of the rows"
			}
			work := fmt.Sprintf("the %s method on %s", m.name, phrase.Count(p.Rows.Len(), "row"))
			return budget.Reserve(p.latent(m.method).Bytes(), work, alternative)
		},
		New: func(p Problem, _ cov.Points) Engine {
			return siteEngine{Problem: p.latent(m.method), evidence: m.evidence, thorough: p.Thorough}
		},
		autoRows: m.rows,
	}
}

// latent returns the problem as package latent takes it.
func (p Problem) latent(method latent.Method) latent.Problem {
	return latent.Problem{
		Method: method, Likelihood: p.Likelihood, Covs: p.Covs,
		X: p.Rows.X, Y: p.Rows.Y, Mean: p.offset, Shares: p.Shares, Known: p.Rows.Extras.Variances(), Trials: p.Rows.Trials(),
	}
}

type siteEngine struct {
	latent.Problem
	evidence Evidence
	thorough bool
}

func (e siteEngine) Evidence() Evidence { return e.evidence }

func (e siteEngine) Equip(f *fit.Problem, sampling bool) {
	f.Engine = func(w *linalg.Worker) fit.Engine {
		engine := latent.New(e.Problem, w)
		engine.Lax = sampling
		return engine
	}
	// An engine starts from its earlier work, so one copy keeps the result the same on any threads.
	f.Copies = 1
	f.ScreenCopies = 1
	f.Cost = e.cost()
	screen := e.screen()
	if screen.Method != e.Method || len(screen.Y) < len(e.Y) {
		f.Screen = func(w *linalg.Worker) fit.Engine { return latent.New(screen, w) }
	}
}

// cost returns the time of an evaluation, in those of the exact engine. On few rows
// it is the integrals of the sites that take it, so it falls no further.
func (e siteEngine) cost() float64 {
	const (
		sweeps  = 4 // from the sites of the last evaluation
		fewRows = 50
	)
	fewer := max(1, fewRows/float64(len(e.Y)))
	return sweeps * float64(len(e.Covs)) * fewer * fewer
}

// screen returns the problem on which starts are ranked: a quarter of the rows,
// within limits, and fewer under many functions.
func (e siteEngine) screen() latent.Problem {
	const fewestRows, mostRows = 300, 600
	screen := e.Problem
	if needsLogConcave(e.Likelihood) == nil { // Laplace's method is the quickest, and ranks starts much as the others do
		screen.Method = latent.Laplace
	}
	n := len(e.Y)
	rows := max(fewestRows, min(mostRows, n/4)/len(e.Covs))
	if e.thorough {
		rows *= 2
	}
	if n > 3*rows/2 {
		return sampleRows(screen, rows)
	}
	return screen
}

// sampleRows returns the problem on at most so many of its rows, always the same ones.
func sampleRows(p latent.Problem, rows int) latent.Problem {
	if len(p.Y) <= rows {
		return p
	}
	return p.Pick(dist.Random(1).Perm(len(p.Y))[:rows])
}

func (e siteEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := latent.Solve(ctx, w, e.Problem, theta)
	if err != nil {
		return nil, err
	}
	return sitePosterior{latentPosterior: p, known: e.Known}, nil
}

// latentPosterior is what package latent solves for, dense or sparse.
type latentPosterior interface {
	Vectors
	LogEvidence() float64
	Warnings() []string
	Progress() string
	Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error)
	Joint(ctx context.Context, w *linalg.Worker, x cov.Points) ([]float64, linalg.Matrix, error)
}

type sitePosterior struct {
	latentPosterior
	known       []float64
	description Description
}

func (p sitePosterior) Describe() Description {
	d := p.description
	d.Convergence = p.Progress()
	return d
}

func (p sitePosterior) LeftOut(ctx context.Context, w *linalg.Worker) (out cov.Marginals, err error) {
	vectors, err := p.LeftOutVectors(ctx, w)
	for _, v := range vectors {
		out.Mean = append(out.Mean, v.Mean[0])
		out.Variance = append(out.Variance, v.Cov[0])
		out.Noise = append(out.Noise, v.Noise[0])
	}
	if p.known != nil && err == nil {
		floats.Add(out.Noise, p.known)
	}
	out.Prior = out.Variance
	return out, err
}
