package infer

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

var exactKind = Kind{
	Name:   "exact",
	Doc:    "one dense matrix",
	Takes:  needsGaussian,
	Serves: reserveDense,
	New:    func(p Problem, _ cov.Points) Engine { return exactEngine{Problem: p.gaussian(), thorough: p.Thorough} },
}

// Dense is the kind for work that reads its numerics, or that is on few rows by design.
var Dense = &exactKind

const (
	// DenseRows is the most for which a dense matrix is comfortable.
	DenseRows = 10_000
	// ScreenRows is the most on which all starts are climbed; above, they are screened on blocks of the data.
	ScreenRows         = 350
	thoroughScreenRows = 1500
	// From soloRows a factorisation uses all threads well alone, so one matrix is enough.
	soloRows = 2000
)

func comfortableAsDense(p Problem) bool { return p.Rows.Len() <= DenseRows && reserveDense(p) == nil }

func reserveDense(p Problem) error {
	alternative := `use gp.Method("sparse") or gp.Method("vecchia")`
	if _, err := p.Cov.StateSpace(); err == nil {
		alternative = `use gp.Method("statespace"), which takes O(n), or gp.Method("sparse")`
	}
	if p.Cov.HasRandomEffect() {
		alternative = `leave out the method, or use gp.Method("grouped")`
	}
	n := p.Rows.Len()
	return budget.Reserve(exact.Bytes(n), "exact inference on "+phrase.Count(n, "row"), alternative)
}

type exactEngine struct {
	exact.Problem
	thorough bool
}

// EquipDense fills in a fit of data that is not a model's.
func EquipDense(p exact.Problem, f *fit.Problem) { exactEngine{Problem: p}.Equip(f, false) }

func (exactEngine) Evidence() Evidence { return Exact }

func (e exactEngine) Equip(f *fit.Problem, _ bool) {
	n := len(e.Y)
	f.Engine = func(w *linalg.Worker) fit.Engine { return exact.New(e.Problem, w) }
	f.Scalable = scalable(e.Problem)
	f.Copies = 1
	if n < soloRows {
		f.Copies = budget.Copies(exact.Bytes(n))
	}
	if n > thoroughScreenRows || n > ScreenRows && !e.thorough {
		split := exact.Split(e.X)
		f.Screen = func(w *linalg.Worker) fit.Engine { return exact.NewBlocks(e.Problem, split, w) }
	}
}

// standIn returns a cheap view of the exact evidence, on which to choose among starts.
func standIn(p exact.Problem) func(*linalg.Worker) fit.Engine {
	var dense fit.Problem
	EquipDense(p, &dense)
	if dense.Screen != nil {
		return dense.Screen
	}
	return dense.Engine
}

// scalable reports whether the covariance is all there is to K.
func scalable(p exact.Problem) bool { return p.Known == nil && p.Cov.TrendPart() == nil }

func (e exactEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := exact.Solve(ctx, w, e.Problem, theta)
	return exactPosterior{p}, ExplainSingular(err)
}

func (e exactEngine) extend(ctx context.Context, w *linalg.Worker, earlier Posterior, _ []float64) (Posterior, error) {
	p, err := Factored(earlier).Extend(ctx, w, e.Problem)
	return exactPosterior{p}, ExplainSingular(err)
}

type exactPosterior struct{ *exact.Posterior }

// Factored returns the numerics behind a posterior of [Dense].
func Factored(p Posterior) *exact.Posterior { return p.(exactPosterior).Posterior }

func (exactPosterior) Describe() Description { return Description{} }

func (p exactPosterior) LeftOut(ctx context.Context, w *linalg.Worker) (cov.Marginals, error) {
	n := len(p.Y)
	if err := budget.Reserve(exact.Bytes(n), "leave-one-out on "+phrase.Count(n, "row"), "score held-out rows instead"); err != nil {
		return cov.Marginals{}, err
	}
	return noisyMarginals(p.LeaveOneOut(ctx, w))
}

func (p exactPosterior) whitened(order func() []int, _ int) []float64 {
	if !slices.IsSorted(order()) {
		return nil
	}
	return p.Whitened()
}
