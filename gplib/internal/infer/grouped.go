package infer

import (
	"context"
	"fmt"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/grouped"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

var groupedKind = Kind{
	Name:   "grouped",
	Doc:    "a block for each level of a random effect, in O(n)",
	Takes:  needsOneLogConcave,
	Serves: func(p Problem) error { return reserveBlocks(grouped.NewPlan(p.Cov, p.Rows.X), p.Rows.Len()) },
	New: func(p Problem, _ cov.Points) Engine {
		if p.Likelihood.Conjugate {
			return groupedEngine{blocks{p.layout}, p.gaussian()}
		}
		return groupedLaplace{blocks{p.layout}, p.latent(latent.Laplace)}
	},
	arrange: func(p Problem) Problem {
		p.layout = grouped.NewLayout(grouped.NewPlan(p.Cov, p.Rows.X))
		return p
	},
}

const (
	// Up to so many rows a matrix is quick enough. It needs no noise, and under
	// other likelihoods its methods are closer than Laplace's.
	fewGroupedRows, fewGroupedSites = 100, 300
)

// denseFlops is comparable with those of a plan.
func denseFlops(rows int) float64 {
	n := float64(rows)
	return n * n * (n + 200)
}

// quickInBlocks reports whether random effects divide the work well.
func quickInBlocks(p Problem) bool {
	n, few := p.Rows.Len(), fewGroupedRows
	if !p.Likelihood.Conjugate {
		few = fewGroupedSites
	}
	if n <= few || !p.Cov.HasRandomEffect() || groupedKind.Takes(p.Likelihood) != nil {
		return false
	}
	noiseless := p.Likelihood.Conjugate && !p.Cov.HasNoise() && p.Rows.Errors() == nil
	if noiseless && comfortableAsDense(p) {
		return false
	}
	return grouped.NewPlan(p.Cov, p.Rows.X).Flops < min(denseFlops(n)/2, denseFlops(DenseRows))
}

func reserveBlocks(plan *grouped.Plan, rows int) error {
	work := fmt.Sprintf("the grouped method on %s, in %s with %s,",
		phrase.Count(rows, "row"), phrase.Count(plan.Blocks, "block"), phrase.Count(plan.Shared, "shared weight"))
	return budget.Reserve(plan.Bytes, work, "multiply each smooth term by an iid of one column, and cross fewer levels")
}

// blocks is what the two engines have in common.
type blocks struct{ layout *grouped.Layout }

// equip takes what makes an engine under a layout.
func (b blocks) equip(f *fit.Problem, engine func(*grouped.Layout, *linalg.Worker) fit.Engine) {
	const loops = 10 // are this much slower than the dense method's products
	f.Engine = func(w *linalg.Worker) fit.Engine { return engine(b.layout, w) }
	f.Scalable = false
	f.Copies = budget.Copies(b.layout.Bytes)
	f.Cost = min(1, loops*b.layout.Flops/denseFlops(b.layout.Len()))
	if screen := b.layout.Screen(); screen != nil {
		f.Screen = func(w *linalg.Worker) fit.Engine { return engine(screen, w) }
	}
}

func (blocks) keepsRows() {}

func (b blocks) quick() bool { return b.layout.Flops < denseFlops(500) }

func (b blocks) describe(columns []cov.Column) string {
	l := b.layout
	shared := phrase.Count(l.Shared, "weight")
	if len(l.Columns) == 0 {
		return "one block, and " + shared
	}
	names := obs.Names(cov.Pick(columns, l.Columns))
	return fmt.Sprintf("%s by %s, which share %s", phrase.Count(l.Blocks, "block"), strings.Join(names, " and "), shared)
}

// A groupedEngine is exact, for Gaussian noise.
type groupedEngine struct {
	blocks
	given exact.Problem
}

func (groupedEngine) Evidence() Evidence { return Exact }

func (e groupedEngine) Equip(f *fit.Problem, _ bool) {
	e.equip(f, func(l *grouped.Layout, w *linalg.Worker) fit.Engine { return grouped.New(l, e.given, w) })
}

func (e groupedEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := grouped.Solve(ctx, w, e.layout, e.given, theta)
	return groupedPosterior{p, e.describe(e.given.Cov.Columns)}, ExplainSingular(err)
}

type groupedPosterior struct {
	*grouped.Posterior
	method string
}

func (p groupedPosterior) Describe() Description { return Description{Method: p.method} }

func (p groupedPosterior) LeftOut(ctx context.Context, w *linalg.Worker) (cov.Marginals, error) {
	return noisyMarginals(p.LeaveOneOut(ctx, w))
}

// A groupedLaplace serves the other likelihoods.
type groupedLaplace struct {
	blocks
	given latent.Problem
}

func (groupedLaplace) Evidence() Evidence { return Approximate }

func (e groupedLaplace) Equip(f *fit.Problem, _ bool) {
	const newtonSteps = 4
	e.equip(f, func(l *grouped.Layout, w *linalg.Worker) fit.Engine { return grouped.NewLaplace(l, e.given, w) })
	// An engine starts from its last mode, so one copy keeps the result the same on any threads.
	f.Copies = 1
	f.ScreenCopies = 1
	f.Cost *= newtonSteps
}

func (e groupedLaplace) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := grouped.SolveLaplace(ctx, w, e.layout, e.given, theta)
	if err != nil {
		return nil, err
	}
	method := "Laplace's approximation on " + e.describe(e.given.Covs[0].Columns)
	return sitePosterior{latentPosterior: p, description: Description{Method: method}}, nil
}
