// Package optim climbs to a local maximum of a smooth function inside a box.
// A climb advances step by step, so that many can race and the hopeless be dropped.
// A [Stepper] serves thousands of coordinates, with no box and no dense matrix.
package optim

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// An Objective is a function to maximise, in nats.
type Objective interface {
	// Value returns the function at x, or −Inf where it has none. It may first
	// move x to a better point that it gets for free.
	Value(ctx context.Context, x []float64) (float64, error)
	// Curvature writes a guess at minus the Hessian, at the x of the last Value.
	// It reports false if it has none. It is called before Gradient, if at all.
	Curvature(ctx context.Context, h linalg.Matrix) (bool, error)
	// Gradient writes the gradient at the x of the last Value.
	Gradient(ctx context.Context, grad []float64) error
}

// A Box bounds each coordinate.
type Box struct{ Lo, Hi []float64 }

// Clamp moves x into the box.
func (b Box) Clamp(x []float64) {
	for i, v := range x {
		x[i] = max(b.Lo[i], min(b.Hi[i], v))
	}
}

// A Climber improves a [State].
type Climber interface {
	// Step makes progress, and stops for good once less than tolerance is left to gain.
	Step(ctx context.Context, f Objective, tolerance float64) error
	State() *State
}

// A State is where a climb stands.
type State struct {
	X       []float64
	Value   float64
	Promise float64 // the gain expected of the next step
	Steps   int
	Done    bool
	Stuck   bool // it ran out of steps before converging
	// Curvature is the climb's guess at minus the Hessian, once it is done. It may be empty.
	Curvature linalg.Matrix
}

// A Method starts a climb at x, which it keeps.
type Method func(x []float64, box Box) Climber
