package optim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Stepper maximises a function of many coordinates, each of which should have
// a curvature near 1. It does not call the function: it names a trial point and
// is told the value and the gradient there, so that many can share one evaluation.
type Stepper interface {
	Tell(value float64, grad []float64)
	Where() *Position
}

// A Position is where a Stepper stands.
type Position struct {
	X     []float64 // the best point so far
	Value float64
	Trial []float64 // where it asks to be told the function next
	Steps int
	Done  bool // no step can gain anything more

	grad    []float64
	started bool
}

func newPosition(x []float64) Position {
	return Position{X: slices.Clone(x), Value: math.Inf(-1), Trial: slices.Clone(x), grad: make([]float64, len(x))}
}

// Where implements [Stepper].
func (c *Position) Where() *Position { return c }

// move makes the trial point the best.
func (c *Position) move(value float64, grad []float64) {
	if c.started {
		c.Steps++
	}
	c.Value = value
	c.started = true
	c.Done = math.IsInf(value, -1)
	copy(c.X, c.Trial)
	copy(c.grad, grad)
}

// negligible reports whether a gain is lost in the rounding of the value.
func (c *Position) negligible(gain float64) bool { return !(gain > 1e-13*(1+math.Abs(c.Value))) }

// LongMemory is how many steps L-BFGS remembers.
const LongMemory = 20

// limitedMemory is limited-memory BFGS (Nocedal and Wright 2006, algorithm 7.5), with a
// line search that backs away from points where the function has no value.
type limitedMemory struct {
	Position
	s, y      [][]float64 // steps, and the falls of the gradient over them; oldest first
	direction []float64
	slope     float64 // along the direction
	reach     float64 // the most that a search's first trial moves any coordinate
	step      float64
	tries     int
	shortened bool
}

// NewLimitedMemory starts L-BFGS at x. The first trial of a line search moves no coordinate further than reach.
func NewLimitedMemory(x []float64, reach float64) Stepper {
	return &limitedMemory{Position: newPosition(x), reach: reach, direction: make([]float64, len(x))}
}

func (c *limitedMemory) Tell(value float64, grad []float64) {
	const sufficient, stillSteep, maxTries = 1e-4, 0.9, 25
	c.tries++
	switch gain := value - c.Value; {
	case !c.started:
	case !(gain >= sufficient*c.step*c.slope):
		// Go to the top of the parabola through what is known, within limits.
		top := 0.5 / (1 - gain/(c.step*c.slope))
		c.shortened = true
		c.try(c.step * max(0.1, min(0.5, top)))
		if c.tries >= maxTries || c.negligible(c.step*c.slope) {
			c.Done = len(c.s) == 0
			c.s = nil
			c.y = nil
			c.aim()
		}
		return
	case !c.shortened && c.tries < maxTries && simd.Dot(grad, c.direction) > stillSteep*c.slope:
		c.try(3 * c.step)
		return
	default:
		c.remember(grad)
	}
	c.move(value, grad)
	c.aim()
}

func (c *limitedMemory) try(step float64) {
	c.step = step
	simd.Axpby(c.Trial, 1, c.X, step, c.direction)
}

func (c *limitedMemory) remember(grad []float64) {
	var s, y []float64
	if len(c.s) == LongMemory {
		s, y = c.s[0], c.y[0]
		c.s, c.y = c.s[1:], c.y[1:]
	} else {
		s, y = make([]float64, len(grad)), make([]float64, len(grad))
	}
	simd.Axpby(s, 1, c.Trial, -1, c.X)
	simd.Axpby(y, 1, c.grad, -1, grad)
	if simd.Dot(s, y) > 1e-10*simd.Dot(y, y) {
		c.s, c.y = append(c.s, s), append(c.y, y)
	}
}

// aim starts a line search along the gradient times the remembered inverse Hessian.
func (c *limitedMemory) aim() {
	d := c.direction
	copy(d, c.grad)
	var alpha, sy [LongMemory]float64
	for i, s := range slices.Backward(c.s) {
		sy[i] = simd.Dot(s, c.y[i])
		alpha[i] = simd.Dot(s, d) / sy[i]
		simd.Axpy(d, -alpha[i], c.y[i])
	}
	if last := len(c.s) - 1; last >= 0 {
		simd.Affine(d, sy[last]/simd.Dot(c.y[last], c.y[last]), d, 0)
	}
	for i, s := range c.s {
		simd.Axpy(d, alpha[i]-simd.Dot(c.y[i], d)/sy[i], s)
	}
	c.slope = simd.Dot(c.grad, d)
	c.tries = 0
	c.shortened = false
	c.Done = c.Done || c.negligible(c.slope)
	c.try(min(1, c.reach/floats.Norm(d, math.Inf(1))))
}

// scg is scaled conjugate gradients (Møller 1993). In place of a line search it
// measures the curvature along each direction, and adds as much damping as it
// takes for a parabola to predict the gain.
type scg struct {
	Position
	direction          []float64
	slope, length2     float64 // the gradient along the direction, and its squared length
	curvature, damping float64 // for a unit of length
	step               float64
	probing            bool
}

// NewSCG starts scaled conjugate gradients at x.
func NewSCG(x []float64) Stepper {
	return &scg{Position: newPosition(x), direction: make([]float64, len(x)), damping: 1}
}

func (c *scg) Tell(value float64, grad []float64) {
	switch {
	case !c.started:
		c.move(value, grad)
		c.aim(0)
	case c.probing:
		c.curvature = (c.slope - simd.Dot(grad, c.direction)) / (c.step * c.length2)
		if !(c.curvature > 0) || math.IsInf(c.curvature, 1) {
			c.curvature = 0
		}
		c.try()
	default:
		agreement := (value - c.Value) / (c.step * c.slope / 2)
		if agreement > 0.75 {
			c.damping = max(1e-12, c.damping/2)
		} else if !(agreement >= 0.25) {
			c.damping *= 4
		}
		if !(agreement > 0) {
			c.try()
			return
		}
		conjugacy := (simd.Dot(grad, grad) - simd.Dot(grad, c.grad)) / c.slope
		c.move(value, grad)
		c.aim(conjugacy)
	}
}

// aim turns the direction, and probes a little way along it.
func (c *scg) aim(conjugacy float64) {
	simd.Axpby(c.direction, conjugacy, c.direction, 1, c.grad)
	if simd.Dot(c.grad, c.direction) <= 0 || c.Steps%len(c.X) == 0 {
		copy(c.direction, c.grad)
	}
	c.slope, c.length2 = simd.Dot(c.grad, c.direction), simd.Dot(c.direction, c.direction)
	c.Done = c.Done || c.negligible(c.slope)
	c.step, c.probing = 1e-3/math.Sqrt(c.length2), true
	simd.Axpby(c.Trial, 1, c.X, c.step, c.direction)
}

func (c *scg) try() {
	c.step, c.probing = c.slope/((c.curvature+c.damping)*c.length2), false
	c.Done = c.negligible(c.step * c.slope)
	simd.Axpby(c.Trial, 1, c.X, c.step, c.direction)
}
