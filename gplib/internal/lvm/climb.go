package lvm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A climber maximises a function of many coordinates, each of which should have
// a curvature near 1. It does not call the function: it names a trial point and
// is told the value and the gradient there, so that many can share one evaluation.
type climber interface {
	tell(value float64, grad []float64)
	state() *climb
}

// A climb is where a climber stands.
type climb struct {
	x, grad []float64 // the best point so far
	value   float64
	trial   []float64
	steps   int
	started bool
	done    bool // no step can gain anything more
}

func newClimb(x []float64) climb {
	return climb{x: slices.Clone(x), grad: make([]float64, len(x)), trial: slices.Clone(x), value: math.Inf(-1)}
}

func (c *climb) state() *climb { return c }

// move makes the trial point the best.
func (c *climb) move(value float64, grad []float64) {
	if c.started {
		c.steps++
	}
	c.value, c.started, c.done = value, true, math.IsInf(value, -1)
	copy(c.x, c.trial)
	copy(c.grad, grad)
}

// negligible reports whether a gain is lost in the rounding of the value.
func (c *climb) negligible(gain float64) bool { return !(gain > 1e-13*(1+math.Abs(c.value))) }

// pairs is how many steps L-BFGS remembers.
const pairs = 20

// lbfgs is limited-memory BFGS (Nocedal and Wright 2006, algorithm 7.5), with a
// line search that backs away from points where the function has no value.
type lbfgs struct {
	climb
	s, y      [][]float64 // steps, and the falls of the gradient over them; oldest first
	direction []float64
	slope     float64 // along the direction
	reach     float64 // the most that a search's first trial moves any coordinate
	step      float64
	tries     int
	shortened bool
}

func newLBFGS(x []float64, reach float64) climber {
	return &lbfgs{climb: newClimb(x), reach: reach, direction: make([]float64, len(x))}
}

func (c *lbfgs) tell(value float64, grad []float64) {
	const sufficient, stillSteep, maxTries = 1e-4, 0.9, 25
	c.tries++
	switch gain := value - c.value; {
	case !c.started:
	case !(gain >= sufficient*c.step*c.slope):
		// Go to the top of the parabola through what is known, within limits.
		top := 0.5 / (1 - gain/(c.step*c.slope))
		c.shortened = true
		c.try(c.step * max(0.1, min(0.5, top)))
		if c.tries >= maxTries || c.negligible(c.step*c.slope) {
			c.done, c.s, c.y = len(c.s) == 0, nil, nil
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

func (c *lbfgs) try(step float64) {
	c.step = step
	simd.Axpby(c.trial, 1, c.x, step, c.direction)
}

func (c *lbfgs) remember(grad []float64) {
	var s, y []float64
	if len(c.s) == pairs {
		s, y, c.s, c.y = c.s[0], c.y[0], c.s[1:], c.y[1:]
	} else {
		s, y = make([]float64, len(grad)), make([]float64, len(grad))
	}
	simd.Axpby(s, 1, c.trial, -1, c.x)
	simd.Axpby(y, 1, c.grad, -1, grad)
	if simd.Dot(s, y) > 1e-10*simd.Dot(y, y) {
		c.s, c.y = append(c.s, s), append(c.y, y)
	}
}

// aim starts a line search along the gradient times the remembered inverse Hessian.
func (c *lbfgs) aim() {
	d := c.direction
	copy(d, c.grad)
	var alpha, sy [pairs]float64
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
	c.slope, c.tries, c.shortened = simd.Dot(c.grad, d), 0, false
	c.done = c.done || c.negligible(c.slope)
	c.try(min(1, c.reach/floats.Norm(d, math.Inf(1))))
}

// scg is scaled conjugate gradients (Møller 1993). In place of a line search it
// measures the curvature along each direction, and adds as much damping as it
// takes for a parabola to predict the gain.
type scg struct {
	climb
	direction          []float64
	slope, length2     float64 // the gradient along the direction, and its squared length
	curvature, damping float64 // for a unit of length
	step               float64
	probing            bool
}

func newSCG(x []float64) climber {
	return &scg{climb: newClimb(x), direction: make([]float64, len(x)), damping: 1}
}

func (c *scg) tell(value float64, grad []float64) {
	switch {
	case !c.started:
		c.move(value, grad)
		c.aim(0)
	case c.probing:
		c.curvature = max(0, orMinusInf((c.slope-simd.Dot(grad, c.direction))/(c.step*c.length2)))
		c.try()
	default:
		agreement := (value - c.value) / (c.step * c.slope / 2)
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
	if simd.Dot(c.grad, c.direction) <= 0 || c.steps%len(c.x) == 0 {
		copy(c.direction, c.grad)
	}
	c.slope, c.length2 = simd.Dot(c.grad, c.direction), simd.Dot(c.direction, c.direction)
	c.done = c.done || c.negligible(c.slope)
	c.step, c.probing = 1e-3/math.Sqrt(c.length2), true
	simd.Axpby(c.trial, 1, c.x, c.step, c.direction)
}

func (c *scg) try() {
	c.step, c.probing = c.slope/((c.curvature+c.damping)*c.length2), false
	c.done = c.negligible(c.step * c.slope)
	simd.Axpby(c.trial, 1, c.x, c.step, c.direction)
}
