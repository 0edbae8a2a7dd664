package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/geo"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// angleSpec may be named on any term of distance. It turns the axes of the term's two lengths:
//
//	u = (d₀ cos a + d₁ sin a)/l₀,  v = (d₁ cos a − d₀ sin a)/l₁,  r² = u² + v².
var angleSpec = Spec{Name: "angle", Role: param.Angle, Doc: "of the first length, in degrees anticlockwise from the first column's axis"}

// Turns reports whether the term takes an angle.
func (k *Kind) Turns() bool { return k.Stationary && slices.Contains(k.Params, lengthSpec) }

// Turned reports whether the term has an angle, so that its lengths do not lie along its inputs.
func (t *Term) Turned() bool { return t.turned }

// turn readies a term for the angle that it was given.
func (b *binder) turn(t *Term, args arguments) {
	at := args[angleSpec.Name].Offset
	l := args[lengthSpec.Name]
	switch {
	case slices.ContainsFunc(t.dimensions, func(inputs []int) bool { return len(inputs) > 1 }):
		b.fail(at, "a sphere has one length and no angle; for an angle, give the term two flat columns")
	case len(t.Columns) != 2:
		b.fail(at, "an angle turns two columns, but %s reads %d", t.Kind.Name, len(t.Columns))
	case l.Fixed != nil && !l.Fixed.List:
		b.fail(l.Offset, "one length is the same at every angle; give two, along the angle and across it, as in l=[9,4]")
	}
	t.turned = true
}

func (t *radial) prepareTurned(theta []float64, x inputs, f features) {
	sin, cos := math.Sincos(geo.Radians(theta[t.angle]))
	along, across := theta[t.l.first], theta[t.l.first+1]
	u, v := f[t.z], f[t.z+1]
	first, second := t.columns[0], t.columns[1]
	for i := range u {
		d0 := x.Points[first][i] - x.columns[first].Origin
		d1 := x.Points[second][i] - x.columns[second].Origin
		u[i] = (d0*cos + d1*sin) / along
		v[i] = (d1*cos - d0*sin) / across
	}
}

// contractTurned adds what the angle changes in contractLengths:
// ∂k/∂a = g u v (l₀/l₁ − l₁/l₀), and ∂k/∂x is turned back to the columns' axes.
func (t *radial) contractTurned(s *strip, c float64, g []float64) {
	along, across := s.theta[t.l.first], s.theta[t.l.first+1]
	u, v := s.buffer(t.d), s.buffer(t.v)
	simd.Affine(u, -1, s.col(t.z), s.row(t.z))
	simd.Affine(v, -1, s.col(t.z+1), s.row(t.z+1))
	s.grad[t.angle] += c * geo.Radians(along/across-across/along) * simd.Dot3(g, u, v)
	if s.dx == nil {
		return
	}
	sin, cos := math.Sincos(geo.Radians(s.theta[t.angle]))
	gu, gv := c*simd.Dot(g, u)/along, c*simd.Dot(g, v)/across
	s.dx[t.columns[0]] -= gu*cos - gv*sin
	s.dx[t.columns[1]] -= gu*sin + gv*cos
}

// AnglePeriod returns the turn, in degrees, after which a term with an angle has nothing new
// to offer a fit: a half turn, or a quarter if its two lengths are free to change places.
func (c *Covariance) AnglePeriod(t *Term) float64 {
	if c.Params[t.params[lengthSpec.Name].first].Unconstrained() {
		return 90
	}
	return 180
}

// Straighten rewrites each fitted angle in theta to lie from 0° up to 180°, along
// the longer length if it may. The covariance stays the same.
func (c *Covariance) Straighten(theta []float64) {
	for i, p := range c.Params {
		if p.Role != param.Angle || !p.Unconstrained() {
			continue
		}
		l := theta[p.Term.params[lengthSpec.Name].first:]
		if c.AnglePeriod(p.Term) == 90 && l[0] < l[1] {
			l[0], l[1] = l[1], l[0]
			theta[i] += 90
		}
		theta[i] -= 180 * math.Floor(theta[i]/180)
	}
}
