package gplib

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// latentMethods names each [latent.Method].
var latentMethods = []string{latent.Laplace: "laplace", latent.EP: "ep", latent.Variational: "variational"}

// latentEngine serves the likelihoods other than the Gaussian.
type latentEngine struct {
	latent.Problem
	thorough bool
}

// newLatentEngine returns the engine that the model asks for, or else the usual one.
func newLatentEngine(m *Model, l likelihood.Likelihood, usual latent.Method) (engine, error) {
	p := latent.Problem{Method: usual, Likelihood: l, Covs: m.classCovs(), X: m.data.x, Y: m.data.y, Known: m.data.variances()}
	_, scaled := l.(likelihood.Scaled)
	switch asked := slices.Index(latentMethods, m.settings.method); {
	case m.settings.method == "auto":
	case scaled && asked != int(latent.Variational):
		return nil, fmt.Errorf(`the %s method cannot serve the %s likelihood, which is not log-concave; use "variational" or "auto"`, m.settings.method, m.Likelihood())
	case asked < 0:
		return nil, fmt.Errorf(`the %s method needs Gaussian noise; for the %s likelihood use "laplace", "ep", "variational" or "auto"`, m.settings.method, m.Likelihood())
	default:
		p.Method = latent.Method(asked)
	}
	e := latentEngine{p, m.settings.thorough}
	if err := reserve(p.Bytes(), fmt.Sprintf("the %s method on %s", e.name(), count(m.Len(), "row")), "fit a subset of the rows"); err != nil {
		return nil, err
	}
	var err error
	e.Mean, err = m.mean.at(m.data.x)
	return e, err
}

func (e latentEngine) name() string { return latentMethods[e.Method] }

func (e latentEngine) kind() EvidenceKind {
	if e.Method == latent.Variational {
		return LowerBound
	}
	return Approximate
}

// latentScreenRows is how many rows, at least, starts are screened on.
const latentScreenRows = 300

func (e latentEngine) equip(p *fit.Problem) {
	p.Engine = func(w *linalg.Worker) fit.Engine { return latent.New(e.Problem, w) }
	// An engine starts from its earlier work, so one copy keeps the result the same on any threads.
	p.Copies, p.ScreenCopies = 1, 1
	// Laplace's method is the quickest, and ranks starts much as the others do.
	screen, n := e.Problem, len(e.Y)
	if _, scaled := e.Likelihood.(likelihood.Scaled); !scaled {
		screen.Method = latent.Laplace
	}
	rows := max(latentScreenRows, n/6)
	if e.thorough {
		rows *= 2
	}
	if n > 3*rows/2 {
		screen = screen.Pick(newRandom(1).Perm(n)[:rows])
	}
	if screen.Method != e.Method || len(screen.Y) < n {
		p.Screen = func(w *linalg.Worker) fit.Engine { return latent.New(screen, w) }
	}
}

func (e latentEngine) solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error) {
	p, err := latent.Solve(ctx, w, e.Problem, theta)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// extend starts afresh: a new row moves every site.
func (e latentEngine) extend(ctx context.Context, w *linalg.Worker, _ posterior, theta []float64) (posterior, error) {
	return e.solve(ctx, w, theta)
}

// A vectorPosterior is what a latent engine solves for.
type vectorPosterior = *latent.Posterior

// leftOutVectors returns the functions at each row, with their prior mean, as the other rows predict them.
func (m *Model) leftOutVectors(ctx context.Context) ([]latent.Vector, error) {
	vectors, err := m.posterior.(vectorPosterior).LeftOut(ctx, linalg.NewWorker(0))
	if err != nil {
		return nil, err
	}
	prior, err := m.mean.at(m.data.x)
	addPriorMean(vectors, prior)
	return vectors, err
}

func addPriorMean(vectors []latent.Vector, prior []float64) {
	for i, level := range prior {
		for c := range vectors[i].Mean {
			vectors[i].Mean[c] += level
		}
	}
}

// likelihoodLines describe a likelihood other than the Gaussian, for the summary.
func (m *Model) likelihoodLines() []string {
	p, ok := m.posterior.(vectorPosterior)
	if !ok {
		return nil
	}
	name := m.Likelihood()
	if t, ok := p.Likelihood.(likelihood.Student); ok {
		if df, fitted := t.DF(); fitted {
			name += fmt.Sprintf(", with df fitted as %.3g", df)
		}
	}
	return append([]string{fmt.Sprintf("likelihood: %s; the posterior %s", name, p.Progress())}, m.classLines()...)
}
