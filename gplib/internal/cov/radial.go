package cov

import "github.com/gpnb/gpnb/gplib/internal/simd"

// radial is the part shared by the terms that depend on r² = Σⱼ (dⱼ/lⱼ)².
type radial struct {
	columns []int
	l       vector
	z       feature // xⱼ/lⱼ
	r2, d   buffer
}

func newRadial(l *layout, t *Term) radial {
	return radial{t.Columns, t.params["l"], l.features(len(t.Columns)), l.buffer(), l.buffer()}
}

func (t *radial) prepare(theta []float64, x inputs, f features) {
	for j, column := range t.columns {
		z := f[t.z+feature(j)]
		simd.Affine(z, 1, x.Points[column], -x.columns[column].Origin)
		simd.Affine(z, 1/theta[t.l.index(j)], z, 0)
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
	if s.dx != nil {
		d := s.buffer(t.d)
		for j, column := range t.columns {
			z := t.z + feature(j)
			simd.Affine(d, -1, s.col(z), s.row(z))
			s.dx[column] -= c / s.theta[t.l.index(j)] * simd.Dot(g, d)
		}
	}
	if t.l.len == 1 {
		s.grad[t.l.first] += c * simd.Dot(g, s.buffer(t.r2))
		return
	}
	for j := range t.columns {
		z := t.z + feature(j)
		s.grad[t.l.first+j] += c * simd.DotSqDiff(g, s.row(z), s.col(z))
	}
}
