package optim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// ConjugateGradients is the [Method] of Polak and Ribière.
func ConjugateGradients(x []float64, box Box) Climber {
	return &classic{State{X: x}, box, func() optimize.Method { return &optimize.CG{Variant: &optimize.PolakRibierePolyak{}} }}
}

// NelderMead is the simplex [Method], which climbs without gradients.
func NelderMead(x []float64, box Box) Climber {
	return &classic{State{X: x}, box, func() optimize.Method { return &optimize.NelderMead{SimplexSize: 1} }}
}

// A classic climb runs one of gonum's methods to its end in each step, and is
// done when starting afresh gains nothing.
type classic struct {
	state  State
	box    Box
	method func() optimize.Method
}

const maxRestarts = 20

func (c *classic) State() *State { return &c.state }

func (c *classic) Step(ctx context.Context, f Objective, tolerance float64) (err error) {
	st, n := &c.state, len(c.state.X)
	st.Value, err = f.Value(ctx, st.X)
	if err != nil || math.IsInf(st.Value, -1) {
		st.Done = true
		return err
	}
	start, before := slices.Clone(st.X), st.Value
	unit, err := Units(ctx, f, n)
	if err != nil {
		return err
	}
	// gonum calls back from goroutines of its own, where a panic in a user's term
	// would end the process. It is carried over to this one.
	var panicked any
	x := make([]float64, n)
	evaluate := func(u, grad []float64) (cost float64) {
		defer func() {
			if r := recover(); r != nil {
				panicked, cost = r, math.Inf(1)
			}
		}()
		floats.Add(floats.MulTo(x, u, unit), start)
		c.box.Clamp(x)
		var value float64
		value, err = f.Value(ctx, x)
		if err != nil || math.IsInf(value, -1) {
			clear(grad)
			return 1e10 - before
		}
		if value > st.Value {
			st.Value = value
			copy(st.X, x)
		}
		if grad != nil {
			err = f.Gradient(ctx, grad)
			for i := range grad {
				grad[i] *= -unit[i]
				if x[i] == c.box.Lo[i] && grad[i] > 0 || x[i] == c.box.Hi[i] && grad[i] < 0 {
					grad[i] = 0
				}
			}
		}
		return -value
	}
	problem := optimize.Problem{
		Func: func(u []float64) float64 { return evaluate(u, nil) },
		Grad: func(grad, u []float64) { evaluate(u, grad) },
		Status: func() (optimize.Status, error) {
			if err != nil || panicked != nil {
				return optimize.Failure, nil
			}
			return optimize.NotTerminated, nil
		},
	}
	settings := &optimize.Settings{
		FuncEvaluations: 200 * n, GradientThreshold: 1e-6,
		Converger: &optimize.FunctionConverge{Absolute: tolerance, Iterations: 20 * n},
	}
	// A failed line search is no failure: st holds the best point seen.
	_, _ = optimize.Minimize(problem, make([]float64, n), settings, c.method())
	if panicked != nil {
		panic(panicked)
	}
	st.Steps++
	st.Promise, st.Stuck = st.Value-before, st.Steps >= maxRestarts
	st.Done = st.Promise < tolerance || st.Stuck
	return err
}

// Units returns, for each of n coordinates, about how far it can move from the
// point of the last Value at a cost of one nat, and at most 1.
func Units(ctx context.Context, f Objective, n int) ([]float64, error) {
	h, unit := linalg.New(n, n), make([]float64, n)
	_, err := f.Curvature(ctx, h)
	for i := range unit {
		unit[i] = 1 / math.Sqrt(max(1, h.At(i, i)))
	}
	return unit, err
}
