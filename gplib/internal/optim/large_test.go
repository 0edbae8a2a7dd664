package optim

import (
	"math"
	"slices"
	"testing"
)

// longValley is minus Rosenbrock's function, with no value beyond x = 1.5.
func longValley(x, grad []float64) float64 {
	clear(grad)
	if slices.Max(x) > 1.5 {
		return math.Inf(-1)
	}
	value := 0.0
	for i := range len(x) - 1 {
		a, b := x[i+1]-x[i]*x[i], 1-x[i]
		value -= 100*a*a + b*b
		grad[i] += 400*a*x[i] + 2*b
		grad[i+1] -= 200 * a
	}
	return value
}

func TestSteppersFindTheTop(t *testing.T) {
	for name, c := range map[string]struct {
		Stepper
		budget int
	}{"L-BFGS": {NewLimitedMemory(make([]float64, 10), math.Inf(1)), 150}, "SCG": {NewSCG(make([]float64, 10)), 1500}} {
		state, grad := c.Where(), make([]float64, 10)
		for evaluations := 0; !state.Done && evaluations < c.budget; evaluations++ {
			c.Tell(longValley(state.Trial, grad), grad)
		}
		if !state.Done || math.Abs(slices.Min(state.X)-1) > 1e-5 {
			t.Errorf("%s is at %v after %d steps", name, state.X, state.Steps)
		}
	}
}
