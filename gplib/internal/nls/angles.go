package nls

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/expr"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// angleUnit is the most that an angle's typical step may be, so that its prior keeps to one turn.
const angleUnit = math.Pi / 4

// findAngles returns the parameters that stand only as phases, such as f in sin(w*t+f).
func (c *Curve) findAngles() []int {
	uses, phases := make([]int, len(c.Params)), make([]int, len(c.Params))
	count := func(n dsl.Node, counts []int) {
		if name, ok := n.(*dsl.Name); ok {
			for _, k := range c.part(name).Parameters() {
				counts[k]++
			}
		}
	}
	addends := func(n dsl.Node) bool {
		count(n, phases)
		sum, isBinary := n.(*dsl.Binary)
		_, isCall := n.(*dsl.Call)
		return !isCall && (!isBinary || sum.Op == '+' || sum.Op == '-')
	}
	dsl.Walk(c.Curve.Syntax(), func(n dsl.Node) bool {
		count(n, uses)
		if call, ok := n.(*dsl.Call); ok {
			for a, arg := range call.Args {
				if expr.Find(call.Func).Use(a) == expr.Angle {
					dsl.Walk(arg, addends)
				}
			}
		}
		return true
	})
	return list.Where(len(uses), func(k int) bool { return uses[k] == phases[k] })
}

// withinATurn returns psi with each angle that the user left open between −π and π.
func (c *Curve) withinATurn(psi []float64) []float64 {
	psi = slices.Clone(psi)
	for _, k := range c.angles {
		if p := c.Params[k]; !p.HasValue() && p.Prior == nil && math.IsInf(p.Lo, -1) && math.IsInf(p.Hi, 1) {
			psi[k] = math.Remainder(psi[k], 2*math.Pi)
		}
	}
	return psi
}

// upright makes a cycle's negative amplitude positive, if half a turn of some phase draws the same curve.
// The size of a summand over that of its slope in a phase is the phase's radian.
func (c *Curve) upright(v *view, e end, free []int) end {
	linear := c.linear(free)
	for _, s := range c.summands {
		own := list.Filter(c.part(s).Parameters(), func(k int) bool { return slices.Contains(free, k) })
		a := slices.IndexFunc(own, func(k int) bool { return slices.Contains(linear, k) && e.psi[k] < 0 && !c.Params[k].HasValue() })
		if a < 0 {
			continue
		}
		size := linalg.RMS(values(c.part(s), v.x, e.psi))
		jacobian := c.Jacobian(v.x, e.psi)
		for _, phase := range own {
			psi := slices.Clone(e.psi)
			for _, k := range own {
				if slices.Contains(c.angles, k) { // an orbit turns its periastron as well as its epoch
					psi[k] = within(c.Params[k], psi[k]+math.Pi)
				} else if k == phase {
					psi[k] = within(c.Params[k], psi[k]+math.Pi*size/linalg.RMS(jacobian[k]))
				}
			}
			psi[own[a]] = within(c.Params[own[a]], -e.psi[own[a]])
			if turned := c.descend(v, psi, free); turned.psi[own[a]] > 0 && turned.cost <= sameCost*e.cost {
				e = turned
				break
			}
		}
	}
	return e
}
