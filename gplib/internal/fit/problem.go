package fit

import (
	"context"
	"errors"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// An Engine gives the log evidence of some data and its gradient.
type Engine interface {
	// Evidence returns −Inf where theta is beyond its arithmetic.
	Evidence(ctx context.Context, theta []float64) (float64, error)
	// Gradient follows Evidence, in the coordinates that package param describes.
	Gradient(ctx context.Context, grad []float64) error
}

// What an engine may offer besides, to make a fit quicker or surer. See package exact.
type (
	curved interface {
		Curvature(ctx context.Context, weight float64, h linalg.Matrix) error
	}
	scalable interface {
		Misfit() (misfit, n float64)
		Rescale(theta []float64, s float64)
	}
	residual interface{ Residuals(r []float64) }
)

// A Problem is what to fit.
type Problem struct {
	Cov *cov.Covariance
	// Extra are the parameters that follow the covariance's in theta, such as a
	// likelihood's. One that is measured in x is measured on all the columns.
	Extra []param.Param
	X     cov.Points // with any derived inputs
	Y     []float64  // a rough view of the function about its prior mean, for starts only

	Engine func(*linalg.Worker) Engine
	Copies int // how many engines there is memory for
	// Screen, if set, makes a cheap stand-in on which to choose among starts.
	Screen       func(*linalg.Worker) Engine
	ScreenCopies int // how many stand-ins may work side by side; 0 for any number
	// Scalable says that the covariance is all there is to K, so that the overall
	// amplitude has a closed form.
	Scalable bool
	// Cost is about how many times dearer an evaluation is than the exact engine's on as many rows; 0 for 1.
	Cost float64

	Method   optim.Method // nil for L-BFGS
	Thorough bool
	Seed     uint64
}

// Params describes the whole of theta.
func (p Problem) Params() []param.Param {
	own := make([]param.Param, len(p.Cov.Params))
	for i, c := range p.Cov.Params {
		own[i] = c.Param
	}
	return param.Append(own, p.Extra...)
}

// An Optimum is where a climb ended.
type Optimum struct {
	Theta []float64
	Value float64 // the log evidence, plus the log prior if there is one
}

// A Result is a finished fit.
type Result struct {
	Optimum
	Converged   bool
	Rivals      []Optimum // other optima within CloseRival, the best first
	Evaluations int       // of the engine, not of its stand-in

	curvature linalg.Matrix // minus the Hessian as the search saw it; may be empty
}

// CloseRival is the gap, in nats, within which the data hardly choose between optima.
const CloseRival = 2.0

// ErrNoStart reports that the evidence was −Inf at every start.
var ErrNoStart = errors.New("the covariance matrix is not positive definite at any start")
