package cov

import "github.com/gpnb/gpnb/gplib/internal/simd"

// A Trend is a polynomial mean function whose coefficients are integrated out.
// With z = (x − Centres)/Scales, independent normal priors on the coefficients
// add SD² Σₖ (z·z′)ᵏ to the covariance, for k from 0 to Degree.
type Trend struct {
	Degree          int
	SD              float64
	Columns         []int
	Centres, Scales []float64
}

// WithTrend returns the covariance with t added. Strings and terms leave it out.
func (c *Covariance) WithTrend(t Trend) *Covariance {
	with := *c
	l := &with.layout
	with.trend = &Node{formula: &trend{t, l.features(len(t.Columns)), l.buffer(), l.buffer(), l.buffer()}}
	return &with
}

// TrendPart returns the covariance of the trend alone, or nil if there is none.
func (c *Covariance) TrendPart() *Covariance {
	if c.trend == nil {
		return nil
	}
	return c.Part(c.trend)
}

type trend struct {
	Trend
	z             feature
	k, dot, total buffer
}

func (t *trend) plus(f formula) formula { return &sum{operandFormulas{f, t}, t.total} }

func (t *trend) prepare(_ []float64, x inputs, f features) {
	for j, column := range t.Columns {
		z := f[t.z+feature(j)]
		simd.Affine(z, 1, x.Points[column], -t.Centres[j])
		simd.Affine(z, 1/t.Scales[j], z, 0)
	}
}

func (t *trend) value(s *strip) []float64 {
	k := s.buffer(t.k)
	dot := s.buffer(t.dot)
	variance := t.SD * t.SD
	fill(k, variance)
	if len(t.Columns) > 0 {
		s.dot(dot, t.z, len(t.Columns))
		for range t.Degree { // Horner's rule
			simd.Mul(k, k, dot)
			simd.Affine(k, 1, k, variance)
		}
	}
	return k
}

func (*trend) contract(*strip, float64, []float64) {}

func (t *trend) modes([]float64) []Mode {
	var dot []Mode
	for j, column := range t.Columns {
		z := func(x Points, i int) float64 { return (x[column][i] - t.Centres[j]) / t.Scales[j] }
		dot = append(dot, flat(1, factor{value: z}))
	}
	all := []Mode{flat(t.SD * t.SD)}
	for range t.Degree { // Horner's rule
		all = append(multiply(all, dot...), all[len(all)-1])
	}
	return all
}
