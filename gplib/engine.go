package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/internal/memory"
)

var methodNames = []string{"auto", "exact", "statespace", "sparse", "laplace", "ep", "variational"}

// An engine is one way to infer a model's function from its data. Fitting,
// sampling, predicting, plotting and saving are written once, on top of it.
type engine interface {
	// name is the method's word, and kind says what its evidence is.
	name() string
	kind() EvidenceKind
	// equip fills in the parts of a fit that depend on the engine.
	equip(p *fit.Problem)
	solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error)
	// extend is solve, given the posterior for the first of the rows.
	extend(ctx context.Context, w *linalg.Worker, earlier posterior, theta []float64) (posterior, error)
}

// A posterior is an engine's answer at one theta, about the prior mean.
type posterior interface {
	LogEvidence() float64
	// Warnings tell what was done to reach it.
	Warnings() []string
	Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error)
	Joint(ctx context.Context, w *linalg.Worker, x cov.Points) (mean []float64, covariance linalg.Matrix, err error)
	// LeaveOneOut predicts each observation from all the others.
	LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error)
}

type exactEngine struct {
	exact.Problem
	thorough bool
}

// Above so many rows, starts are screened on blocks of the data.
const screenRows, thoroughScreenRows = 350, 1500

func (exactEngine) name() string       { return "exact" }
func (exactEngine) kind() EvidenceKind { return Exact }

func (e exactEngine) equip(p *fit.Problem) {
	n := len(e.Y)
	p.Engine = func(w *linalg.Worker) fit.Engine { return exact.New(e.Problem, w) }
	p.Scalable = scalable(e.Problem)
	// A large factorisation uses all threads well alone, so one matrix is enough.
	if p.Copies = 1; n < 2000 {
		p.Copies = copiesThatFit(exact.Bytes(n))
	}
	if n > thoroughScreenRows || n > screenRows && !e.thorough {
		split := exact.Split(e.X)
		p.Screen = func(w *linalg.Worker) fit.Engine { return exact.NewBlocks(e.Problem, split, w) }
	}
}

func (e exactEngine) solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error) {
	p, err := exact.Solve(ctx, w, e.Problem, theta)
	return p, explainSingular(err)
}

func (e exactEngine) extend(ctx context.Context, w *linalg.Worker, earlier posterior, theta []float64) (posterior, error) {
	factored, ok := earlier.(*exact.Posterior)
	if !ok {
		return e.solve(ctx, w, theta)
	}
	p, err := factored.Extend(ctx, w, e.Problem)
	return p, explainSingular(err)
}

func explainSingular(err error) error {
	if errors.Is(err, exact.ErrNotPositive) || errors.Is(err, fit.ErrNoStart) {
		return fmt.Errorf(`%w; add "+noise", check the fixed values, and check that any term of your own is a valid covariance`, err)
	}
	return err
}

// smallBytes is a need too small to be worth asking the system about.
const smallBytes = 1 << 20

// reserve refuses work that needs more memory than is free.
func reserve(bytes float64, work, alternative string) error {
	if bytes < smallBytes {
		return nil
	}
	const headroom = 1.1
	free, known := memory.Available()
	if known && headroom*bytes > float64(free) {
		runtime.GC() // garbage counts as used until it is collected
		free, known = memory.Available()
	}
	if known && headroom*bytes > float64(free) {
		return fmt.Errorf("%s needs %s and %s are free; %s", work, byteCount(bytes), byteCount(float64(free)), alternative)
	}
	return nil
}

// copiesThatFit returns how many times half of the free memory holds so many bytes.
func copiesThatFit(bytes float64) int {
	if bytes < smallBytes {
		return math.MaxInt32
	}
	free, known := memory.Available()
	if !known {
		return 2
	}
	return max(1, int(float64(free)/2/bytes))
}
