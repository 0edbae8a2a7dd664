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
//
// On a sphere d₀ and d₁ point east and north at the median place, and r² has besides the square of
// w = d₂/√(l₀l₁), where d₂ points up there. That is a linear map of space, so the term stays a covariance.
var angleSpec = Spec{Name: "angle", Role: param.Angle, Doc: "of the first length, in degrees anticlockwise from the first column's axis"}

// Turns reports whether the term takes an angle.
func (k *Kind) Turns() bool { return k.Stationary && slices.Contains(k.Params, lengthSpec) }

// Turned reports whether the term has an angle, so that its lengths do not lie along its inputs.
func (t *Term) Turned() bool { return t.frame != nil }

// turn readies a term for the angle that it was given.
func (b *binder) turn(t *Term, args arguments) {
	at := args[angleSpec.Name].Offset
	l := args[lengthSpec.Name]
	switch {
	case len(t.dimensions) == 1 && len(t.Columns) > 1:
		t.frame = b.c.derivedAt(t.Columns[0]).by.(sphere).frame(b.c.Columns)
	case len(t.dimensions) != len(t.Columns):
		b.fail(at, "an angle turns two columns or one sphere; give the other inputs a term of their own, and multiply the two")
	case len(t.Columns) != 2:
		b.fail(at, "an angle turns two columns, but %s reads %d", t.Kind.Name, len(t.Columns))
	default:
		t.frame = [][]float64{{1, 0}, {0, 1}}
	}
	if l.Fixed != nil && !l.Fixed.List {
		b.fail(l.Offset, "one length is the same at every angle; give two, along the angle and across it, as in l=[9,4]")
	}
}

// axes returns the weights of u, v and any w on the term's inputs.
func (t *radial) axes(theta []float64) (axes [3][3]float64) {
	sin, cos := math.Sincos(geo.Radians(theta[t.angle]))
	along, across := theta[t.l.first], theta[t.l.first+1]
	for j := range t.columns {
		axes[0][j] = (t.frame[0][j]*cos + t.frame[1][j]*sin) / along
		axes[1][j] = (t.frame[1][j]*cos - t.frame[0][j]*sin) / across
		if len(t.frame) > 2 {
			axes[2][j] = t.frame[2][j] / math.Sqrt(along*across)
		}
	}
	return axes
}

func (t *radial) prepareTurned(theta []float64, x inputs, f features) {
	axes := t.axes(theta)
	for k := range t.columns {
		z := f[t.z+feature(k)]
		clear(z)
		for j, column := range t.columns {
			origin := x.columns[column].Origin
			for i, v := range x.Points[column] {
				z[i] += axes[k][j] * (v - origin)
			}
		}
	}
}

// contractTurned is contractLengths for a term with an angle, where ∂k/∂a = g u v (l₀/l₁ − l₁/l₀).
func (t *radial) contractTurned(s *strip, c float64, g []float64) {
	along, across := s.theta[t.l.first], s.theta[t.l.first+1]
	u, v := s.buffer(t.d), s.buffer(t.v)
	simd.Affine(u, -1, s.col(t.z), s.row(t.z))
	simd.Affine(v, -1, s.col(t.z+1), s.row(t.z+1))
	s.grad[t.angle] += c * geo.Radians(along/across-across/along) * simd.Dot3(g, u, v)
	up := 0.0
	if len(t.frame) > 2 {
		up = simd.DotSqDiff(g, s.row(t.z+2), s.col(t.z+2)) / 2
	}
	s.grad[t.l.first] += c * (simd.Dot3(g, u, u) + up)
	s.grad[t.l.first+1] += c * (simd.Dot3(g, v, v) + up)
	if s.dx == nil {
		return
	}
	axes := t.axes(s.theta)
	for k := range t.columns {
		simd.Affine(u, -1, s.col(t.z+feature(k)), s.row(t.z+feature(k)))
		pull := c * simd.Dot(g, u)
		for j, column := range t.columns {
			s.dx[column] -= pull * axes[k][j]
		}
	}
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
