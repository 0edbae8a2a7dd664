package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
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
	sampled  bool // its evidence goes to a sampler
}

// denseLimit is the most rows that the automatic choice gives each dense method, with one latent function.
var denseLimit = []float64{latent.Laplace: 4000, latent.EP: 2000, latent.Variational: 1100}

// newLatentEngine returns the engine that the model asks for, or else the usual one for its size.
func newLatentEngine(m *Model, l likelihood.Likelihood, usual latent.Method) (engine, error) {
	mean, err := m.mean.at(m.data.x)
	if err != nil {
		return nil, err
	}
	e := latentEngine{latent.Problem{Method: usual, Likelihood: l, Covs: m.classCovs(), X: m.data.x, Y: m.data.y, Mean: mean, Known: m.data.variances()}, m.settings.thorough, m.settings.bayes}
	_, scaled := l.(likelihood.Scaled)
	_, wasSparse := m.engine.(*sparseLatentEngine)
	method, points := m.settings.method, m.settings.inducing.given()
	limit := denseLimit[usual]
	if _, counts := l.(likelihood.Poisson); counts { // they take few sweeps, and the sparse method understates their noise
		if limit = max(limit, denseLimit[latent.EP]); m.cov.HasNoise() {
			limit = denseLimit[latent.Laplace]
		}
	}
	large := float64(m.Len())*math.Cbrt(float64(len(e.Covs))) > limit
	switch asked := slices.Index(latentMethods, method); {
	case scaled && (points || method != "auto" && method != "variational"):
		return nil, fmt.Errorf(`the %s likelihood is not log-concave, and only the dense "variational" method serves it; leave out the method and any inducing points`, m.Likelihood())
	case method == "sparse", points && method == "variational", method == "auto" && !scaled && (points || large || wasSparse):
		e.Method = latent.Variational
		return newSparseLatentEngine(m, e)
	case method == "auto":
	case asked < 0:
		return nil, fmt.Errorf(`the %s method needs Gaussian noise; for the %s likelihood use "laplace", "ep", "variational", "sparse" or "auto"`, method, m.Likelihood())
	case points:
		return nil, fmt.Errorf(`the %s method has no inducing points; leave out gp.Inducing, or use gp.Method("sparse")`, method)
	default:
		e.Method = latent.Method(asked)
	}
	alternative := `use gp.Method("sparse")`
	if scaled {
		alternative = "fit a subset of the rows"
	}
	return e, reserve(e.Bytes(), fmt.Sprintf("the %s method on %s", e.name(), count(m.Len(), "row")), alternative)
}

func (e latentEngine) name() string { return latentMethods[e.Method] }

func (e latentEngine) kind() EvidenceKind {
	if e.Method == latent.Variational {
		return LowerBound
	}
	return Approximate
}

// Starts are screened on a quarter of the rows, within these limits; on fewer under the softmax.
const fewestScreened, mostScreened = 300, 600

// sampleRows returns the problem on at most so many of its rows, always the same ones.
func sampleRows(p latent.Problem, rows int) latent.Problem {
	if len(p.Y) <= rows {
		return p
	}
	return p.Pick(newRandom(1).Perm(len(p.Y))[:rows])
}

func (e latentEngine) equip(p *fit.Problem) {
	p.Engine = func(w *linalg.Worker) fit.Engine {
		engine := latent.New(e.Problem, w)
		engine.Lax = e.sampled
		return engine
	}
	// An engine starts from its earlier work, so one copy keeps the result the same on any threads.
	p.Copies, p.ScreenCopies = 1, 1
	// Laplace's method is the quickest, and ranks starts much as the others do.
	screen, n := e.Problem, len(e.Y)
	if _, scaled := e.Likelihood.(likelihood.Scaled); !scaled {
		screen.Method = latent.Laplace
	}
	rows := max(fewestScreened, min(mostScreened, n/4)/len(e.Covs))
	if e.thorough {
		rows *= 2
	}
	if n > 3*rows/2 {
		screen = sampleRows(screen, rows)
	}
	if screen.Method != e.Method || len(screen.Y) < n {
		p.Screen = func(w *linalg.Worker) fit.Engine { return latent.New(screen, w) }
	}
}

func (e latentEngine) solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error) {
	return latent.Solve(ctx, w, e.Problem, theta)
}

// extend starts afresh: a new row moves every site.
func (e latentEngine) extend(ctx context.Context, w *linalg.Worker, _ posterior, theta []float64) (posterior, error) {
	return e.solve(ctx, w, theta)
}

// A vectorPosterior is what a latent engine solves for.
type vectorPosterior interface {
	Vectors(ctx context.Context, w *linalg.Worker, x cov.Points) ([]latent.Vector, error)
	LeftOut(ctx context.Context, w *linalg.Worker) ([]latent.Vector, error)
	Shape() likelihood.Likelihood
	Progress() string
}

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
	if t, ok := p.Shape().(likelihood.Student); ok {
		if df, fitted := t.DF(); fitted {
			name += fmt.Sprintf(", with df fitted as %.3g", df)
		}
	}
	return append([]string{fmt.Sprintf("likelihood: %s; the posterior %s", name, p.Progress())}, m.classLines()...)
}
