package nls

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A system is the Gauss–Newton equations for some parameters, scaled to a unit diagonal.
type system struct {
	params []int
	sizes  []float64 // the norm of each one's column of the Jacobian
	normal *mat.SymDense
	pull   *mat.VecDense
}

// linearise leaves out the parameters that move nothing, or that press against a bound. If that is all, it returns nil.
func (c *Curve) linearise(v *view, e end, free []int) *system {
	s := &system{}
	var columns [][]float64
	var pulls []float64
	jacobian := c.Jacobian(v.x, e.psi)
	for _, k := range free {
		column := v.see(jacobian[k])
		size := floats.Norm(column, 2)
		pull := floats.Dot(column, e.residuals) / size
		pressed := pull < 0 && e.psi[k] <= c.Params[k].Lo || pull > 0 && e.psi[k] >= c.Params[k].Hi
		if !dist.Finite(pull) || !dist.Finite(1/size) || pressed {
			continue
		}
		floats.Scale(1/size, column)
		s.params = append(s.params, k)
		s.sizes = append(s.sizes, size)
		columns = append(columns, column)
		pulls = append(pulls, pull)
	}
	if s.params == nil {
		return nil
	}
	s.pull = mat.NewVecDense(len(pulls), pulls)
	s.normal = mat.NewSymDense(len(columns), nil)
	for a := range columns {
		for b := range a + 1 {
			s.normal.SetSym(a, b, floats.Dot(columns[a], columns[b]))
		}
	}
	return s
}

// leastDamping outweighs the rounding of the equations, so that they always have a factor.
const leastDamping = 1e-12

func (s *system) damped(damping float64) (*mat.Cholesky, bool) {
	damped := mat.NewSymDense(len(s.params), nil)
	damped.CopySym(s.normal)
	for a := range s.params {
		damped.SetSym(a, a, 1+damping)
	}
	var factor mat.Cholesky
	return &factor, factor.Factorize(damped)
}

// step returns the end of a damped step from e, or e if that is no better.
func (c *Curve) step(v *view, e end, s *system, damping float64) end {
	var move mat.VecDense
	factor, ok := s.damped(damping)
	if !ok || factor.SolveVecTo(&move, s.pull) != nil {
		return e
	}
	psi := slices.Clone(e.psi)
	for a, k := range s.params {
		psi[k] = within(c.Params[k], psi[k]+move.AtVec(a)/s.sizes[a])
	}
	if moved := v.at(c, psi); moved.cost < e.cost {
		return moved
	}
	return e
}

func within(p param.Param, value float64) float64 { return max(p.Lo, min(p.Hi, value)) }

// solveLinear moves the parameters in which the curve is linear to their best values.
func (c *Curve) solveLinear(v *view, e end, linear []int) end {
	if len(linear) == 0 {
		return e
	}
	if s := c.linearise(v, e, linear); s != nil {
		return c.step(v, e, s, leastDamping)
	}
	return e
}

// descend is the method of Levenberg and Marquardt, within the bounds.
func (c *Curve) descend(v *view, psi []float64, free []int) end {
	const mostSteps, mostDamping, settled = 100, 1e6, 1e-9
	e := v.at(c, psi)
	damping := 1e-3
	for range mostSteps {
		s := c.linearise(v, e, free)
		if s == nil {
			break
		}
		moved := c.step(v, e, s, damping)
		for moved.cost == e.cost && damping < mostDamping {
			damping *= 10
			moved = c.step(v, e, s, damping)
		}
		if !(moved.cost < (1-settled)*e.cost) {
			return moved
		}
		e = moved
		damping = max(leastDamping, damping/10)
	}
	return e
}

// units returns a typical step of each parameter: the standard error that one row would
// give it. Where the rows leave it open, that is kept to the size of its value or its bounds.
func (c *Curve) units(v *view, psi []float64, free []int) []float64 {
	const leastShare, valueMultiple = 1e-3, 2
	units := list.Make(len(psi), func(k int) float64 {
		return min(cmp.Or(math.Abs(psi[k]), 1), (c.Params[k].Hi-c.Params[k].Lo)/2)
	})
	e := v.at(c, psi)
	scatter := math.Sqrt(float64(len(v.y))) * max(linalg.RMS(e.residuals), leastShare*linalg.RMS(v.y))
	clear(e.residuals)                                                        // so that none presses against a bound
	groups := append(slices.Collect(slices.Chunk(c.where(isFixed), 1)), free) // a fixed one has a unit for its slider
	for _, group := range groups {
		s := c.linearise(v, e, group)
		if s == nil || scatter == 0 {
			continue
		}
		var inverse mat.SymDense
		factor, ok := s.damped(leastDamping)
		if !ok || factor.InverseTo(&inverse) != nil {
			continue
		}
		for a, k := range s.params {
			alone := scatter / s.sizes[a]
			together := alone * math.Sqrt(inverse.At(a, a))
			units[k] = min(together, valueMultiple*max(math.Abs(psi[k]), alone), (c.Params[k].Hi-c.Params[k].Lo)/2)
		}
	}
	for _, k := range c.angles {
		units[k] = min(units[k], angleUnit)
	}
	return units
}

// linear returns some of the free parameters, in all of which together the curve is linear.
func (c *Curve) linear(free []int) (linear []int) {
	const rounding = 1e-9
	if len(c.probes) == 0 {
		return nil
	}
	p := c.probes[0]
	x := c.x.Pick(c.sample)
	for _, k := range free {
		trial := append(slices.Clip(linear), k)
		moved := slices.Clone(p.psi)
		for _, m := range trial {
			moved[m] *= 1.1 + 0.1*float64(m)
		}
		if slices.EqualFunc(cov.Pick(p.jacobian, trial), cov.Pick(c.Jacobian(x, moved), trial), func(a, b []float64) bool {
			return floats.Distance(a, b, 2) <= rounding*floats.Norm(a, 2)
		}) {
			linear = trial
		}
	}
	return linear
}
