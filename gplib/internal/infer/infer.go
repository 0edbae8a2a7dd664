// Package infer puts the numerics of each method behind one interface. An engine
// is one file with a [Kind], and one row of [Catalog]. It sees a [Problem], never a model.
//
// To choose between sparse and vecchia, auto first fits the parameters to blocks of the rows.
// There Vecchia's evidence is the log score of each row given earlier ones, and the sparse
// bound is at most that of exact inference. With up to 256 inducing points sparse takes a tie,
// within 0.0005 nats a row. With more it is the slower, and must lead by 0.01.
package infer

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/grouped"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/vecchia"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// A Kind is one way to infer a function from data.
type Kind struct {
	Name string
	Doc  string
	// Takes says why the method does not suit a likelihood, in the user's words, or is nil.
	Takes func(*likelihood.Kind) error
	// Serves does the same for the rest of a problem: its covariance, and the memory that is free.
	Serves func(Problem) error
	// StandsIn, if set, reports whether a problem that names another method means this one.
	StandsIn func(Problem) bool
	// New returns the engine, with its inducing points if it has any.
	New func(p Problem, inducing cov.Points) Engine

	// A method with inducing points has both of these, and any other neither.

	// Place chooses the points for a theta.
	Place func(ctx context.Context, p Problem, theta []float64) (cov.Points, error)
	// Maximise finds theta and the points together.
	Maximise func(ctx context.Context, p Problem, f fit.Problem) (*fit.Result, cov.Points, error)

	// arrange, if set, adds to a problem what New would work out again for each value of the mean.
	arrange func(Problem) Problem
	// follow, if set, adds what depends on theta too, and is then kept for thetas nearby.
	follow   func(ctx context.Context, p Problem, theta []float64) (Problem, error)
	autoRows int // if a likelihood prefers it: the most rows that it then gets, with one latent function
}

// Adapts reports whether a search by the method chooses more than theta: inducing points, or neighbours.
func (k *Kind) Adapts() bool { return k.Place != nil || k.follow != nil }

// A Problem is data under a covariance, a likelihood and a mean.
type Problem struct {
	Cov        *cov.Covariance   // with the mean's trend
	Covs       []*cov.Covariance // of each latent function; parts of Cov
	Likelihood *likelihood.Kind
	Mean       mean.Func
	Shares     *latent.Shares  // added to the mean of a classifier; may be nil
	Rows       obs.Rows        // after any transform
	Transform  *warp.Transform // if it has parameters, which then change Rows

	Method   string // the name of a kind, or [Auto]
	Inducing Inducing
	Thorough bool
	// Separated says that the rows bound some coefficient of the mean on one side only.
	Separated bool

	offset     []float64       // the mean at each row
	layout     *grouped.Layout // of the grouped method
	neighbours *vecchia.Layout
	start      *fit.Result // the optimum of the stand-in, if another method has found it
}

// Auto is the method that leaves the choice to [Choose].
const Auto = "auto"

// MaxInducing is the most inducing points that a model may have.
const MaxInducing = 10_000

// Inducing is what the user said about inducing points. At most one field is set.
type Inducing struct {
	Count  int        `json:",omitempty"`
	Points cov.Points `json:",omitempty"`
}

// Given reports whether the user said anything.
func (i Inducing) Given() bool { return i.Count > 0 || i.Points != nil }

// asked reports whether the user chose the method, by its name or by its inducing points.
func (p Problem) asked() bool { return p.Method != Auto || p.Inducing.Given() }

// at returns the problem with its mean evaluated at theta.
func (p Problem) at(theta []float64) (Problem, error) {
	offset, err := p.Mean.At(p.Rows.X, theta)
	p.offset = offset
	return p, err
}

// gaussian returns the problem as the engines for Gaussian noise take it.
func (p Problem) gaussian() exact.Problem {
	residuals := list.Make(p.Rows.Len(), func(i int) float64 { return p.Rows.Y[i] - p.offset[i] })
	return exact.Problem{Cov: p.Cov, X: p.Rows.X, Y: residuals, Known: p.Rows.Extras.Variances()}
}

// An Engine is a method that is set up for one problem. It is immutable.
type Engine interface {
	Evidence() Evidence
	// Equip fills in the parts of a fit that depend on the engine. A sampler needs
	// less precise evidences than the end of a climb.
	Equip(f *fit.Problem, sampling bool)
	Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error)
}

// Evidence says how a log evidence relates to the true one.
type Evidence string

// The kinds of evidence.
const (
	Exact       Evidence = "exact"
	Approximate Evidence = "approximate"
	LowerBound  Evidence = "lower bound"
)

// What an engine may offer besides.
type (
	// An extender solves in less time, given the posterior for the first of the rows.
	extender interface {
		extend(ctx context.Context, w *linalg.Worker, earlier Posterior, theta []float64) (Posterior, error)
	}
	// An absorber's search may add to the noise, to keep clear of rounding. Absorb
	// moves that into the fitted noise, and returns its share of the noise variance.
	absorber interface {
		Absorb(theta []float64) (share float64)
	}
	// A pacer knows better than the number of rows whether a posterior takes only a moment.
	pacer interface {
		quick() bool
	}
	// A fallible engine may find no start for reasons of its own, where another method would.
	fallible interface {
		fallback() (*Kind, error)
	}
)

// ExplainSingular adds the usual mends to an error about a matrix that is not positive definite.
func ExplainSingular(err error) error {
	if errors.Is(err, exact.ErrNotPositive) || errors.Is(err, fit.ErrNoStart) {
		return fmt.Errorf(`%w; add "+noise", check the fixed values, and check that any term of your own is a valid covariance`, err)
	}
	return err
}
