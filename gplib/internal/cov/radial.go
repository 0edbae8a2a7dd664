package cov

import (
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// radial is the part shared by the terms that depend on r² = Σⱼ (dⱼ/lⱼ)².
type radial struct {
	columns  []int
	l        vector
	lengths  []int       // the place in theta of each column's
	frame    [][]float64 // as the term's
	angle    int         // its place in theta, if there is a frame
	z        feature     // xⱼ/lⱼ
	r2, d, v buffer
}

func newRadial(l *layout, t *Term) radial {
	r := radial{columns: t.Columns, l: t.params[lengthSpec.Name], z: l.features(len(t.Columns)), r2: l.buffer(), d: l.buffer()}
	for k, inputs := range t.dimensions {
		for range inputs {
			r.lengths = append(r.lengths, r.l.index(k))
		}
	}
	if t.Turned() {
		r.frame = t.frame
		r.angle = t.params[angleSpec.Name].first
		r.v = l.buffer()
	}
	return r
}

// InLengths returns the points in the space where a term's r is the distance,
// or nil if it is no function of r. They must have their derived inputs.
func (c *Covariance) InLengths(t *Term, theta []float64, x Points) Points {
	if !t.Kind.Turns() {
		return nil
	}
	r := newRadial(new(layout), t)
	z := list.Make(len(t.Columns), func(int) []float64 { return make([]float64, x.Len()) })
	r.prepare(theta, inputs{x, c.inputs()}, z)
	return z
}

func (t *radial) prepare(theta []float64, x inputs, f features) {
	if t.frame != nil {
		t.prepareTurned(theta, x, f)
		return
	}
	for j, column := range t.columns {
		z := f[t.z+feature(j)]
		simd.Affine(z, 1, x.Points[column], -x.columns[column].Origin)
		simd.Affine(z, 1/theta[t.lengths[j]], z, 0)
	}
}

func (t *radial) squaredDistance(s *strip) []float64 {
	r2 := s.buffer(t.r2)
	clear(r2)
	for z := t.z; z < t.z+feature(len(t.columns)); z++ {
		simd.AddSqDiff(r2, s.row(z), s.col(z))
	}
	return r2
}

// contractLengths takes g = −2 ∂k/∂r² times the weights, as
// ∂k/∂log lⱼ = g (dⱼ/lⱼ)² and ∂k/∂xⱼ = −g dⱼ/lⱼ².
func (t *radial) contractLengths(s *strip, c float64, g []float64) {
	if t.frame != nil {
		t.contractTurned(s, c, g)
		return
	}
	if s.dx != nil {
		d := s.buffer(t.d)
		for j, column := range t.columns {
			z := t.z + feature(j)
			simd.Affine(d, -1, s.col(z), s.row(z))
			s.dx[column] -= c / s.theta[t.lengths[j]] * simd.Dot(g, d)
		}
	}
	if t.l.len == 1 {
		s.grad[t.l.first] += c * simd.Dot(g, s.buffer(t.r2))
		return
	}
	for j := range t.columns {
		z := t.z + feature(j)
		s.grad[t.lengths[j]] += c * simd.DotSqDiff(g, s.row(z), s.col(z))
	}
}
