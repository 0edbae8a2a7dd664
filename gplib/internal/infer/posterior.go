package infer

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A Posterior is an engine's answer at one theta, about the prior mean. It is immutable.
type Posterior interface {
	LogEvidence() float64
	// Warnings tell of trouble with the arithmetic.
	Warnings() []string
	Describe() Description

	Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error)
	Joint(ctx context.Context, w *linalg.Worker, x cov.Points) (mean []float64, covariance linalg.Matrix, err error)
	// LeftOut predicts each row from all the others. Its Noise includes the row's
	// known error, and may be counted in the Variance instead.
	LeftOut(ctx context.Context, w *linalg.Worker) (cov.Marginals, error)
}

// A Description is what there is to say of a posterior beyond its method's name.
type Description struct {
	Method      string   // a line for the summary, or ""
	Convergence string   // of an iteration, as in "converged in 12 sweeps", or ""
	Doubts      []string // an approximation that the user did not ask for is one
}

// Vectors is what the posterior of a method that takes classes must be besides.
// It describes all the latent functions together.
type Vectors interface {
	Vectors(ctx context.Context, w *linalg.Worker, x cov.Points) ([]latent.Vector, error)
	LeftOutVectors(ctx context.Context, w *linalg.Worker) ([]latent.Vector, error)
}

// What a posterior may offer besides. Each has one fallback, below.
type (
	whitener interface {
		// whitened returns nil if it does not have the errors in that order of the rows.
		whitened(order func() []int, most int) []float64
	}
	integrator interface {
		Functional(ctx context.Context, of *cov.Functional) (mean, variance float64, err error)
	}
)

// noisyMarginals serves a LeftOut whose variances are those of the observations.
func noisyMarginals(mean, variance []float64, err error) (cov.Marginals, error) {
	return cov.Marginals{Mean: mean, Variance: variance, Prior: variance, Noise: make([]float64, len(mean))}, err
}
