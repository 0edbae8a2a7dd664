package cov

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Trend is a mean function whose coefficients have independent normal priors, and are
// integrated out. With a Basis it adds SD² Σₖ bₖ(x) bₖ(x′) to the covariance. Without one it
// is a polynomial in z = (x − Centres)/Scales, and adds SD² Σₖ (z·z′)ᵏ, for k from 0 to Degree.
type Trend struct {
	Degree          int
	SD              float64
	Columns         []int // that it reads
	Centres, Scales []float64
	Basis           Basis
}

// trendFormula is the formula of either sort of trend.
type trendFormula interface {
	formula
	plus(formula) formula
}

// WithTrend returns the covariance with t added. Strings and terms leave it out.
func (c *Covariance) WithTrend(t Trend) *Covariance {
	with := *c
	l := &with.layout
	if t.Basis != nil {
		with.trend = &Node{formula: &basisTrend{Trend: t, b: l.features(t.Basis.Len()), k: l.buffer(), total: l.buffer()}}
	} else {
		with.trend = &Node{formula: &trend{t, l.features(len(t.Columns)), l.buffer(), l.buffer(), l.buffer()}}
	}
	return &with
}

// Trend returns the trend that was added to the covariance, or nil.
func (c *Covariance) Trend() *Trend {
	if c.trend == nil {
		return nil
	}
	if t, ok := c.trend.formula.(*basisTrend); ok {
		return &t.Trend
	}
	return &c.trend.formula.(*trend).Trend
}

// Len returns the number of functions that [Trend.At] gives.
func (t *Trend) Len() int {
	if t.Basis != nil {
		return t.Basis.Len()
	}
	n := 1
	for k := 1; k <= t.Degree; k++ {
		n = n * (len(t.Columns) + k) / k
	}
	return n
}

// At returns B, with a row for each function of the trend and a column for each point.
// The trend is Bᵀu for a standard normal u, and its covariance is BᵀB.
func (t *Trend) At(x Points) [][]float64 {
	block := linalg.New(t.Len(), x.Len())
	b := make([][]float64, block.Rows)
	for k := range b {
		b[k] = block.Row(k)
	}
	if t.Basis != nil {
		t.Basis.Fill(b, x)
	} else {
		t.fillMonomials(b, x)
	}
	for _, v := range b {
		simd.Affine(v, t.SD, v, 0)
	}
	return b
}

// A Monomial is Weight times the product of some of a polynomial's z.
type Monomial struct {
	Factors []int // places in Columns, in rising order and with repeats
	Weight  float64
}

// Monomials returns the functions of a polynomial, by rising degree. The weights are the roots
// of the multinomial coefficients of (z·z′)ᵏ.
func (t *Trend) Monomials() []Monomial {
	all := []Monomial{{Weight: 1}}
	for k := 0; k < len(all) && len(all[k].Factors) < t.Degree; k++ {
		m := all[k]
		least := 0
		if len(m.Factors) > 0 {
			least = slices.Max(m.Factors)
		}
		for j := least; j < len(t.Columns); j++ {
			factors := append(slices.Clip(m.Factors), j)
			repeats := len(factors) - slices.Index(factors, j)
			all = append(all, Monomial{factors, m.Weight * math.Sqrt(float64(len(factors))/float64(repeats))})
		}
	}
	return all
}

func (t *Trend) fillMonomials(b [][]float64, x Points) {
	for k, m := range t.Monomials() {
		fill(b[k], m.Weight)
		for _, j := range m.Factors {
			for i, v := range x[t.Columns[j]] {
				b[k][i] *= (v - t.Centres[j]) / t.Scales[j]
			}
		}
	}
}

// TrendPart returns the covariance of the trend alone, or nil if there is none.
func (c *Covariance) TrendPart() *Covariance {
	if c.trend == nil {
		return nil
	}
	return c.Part(c.trend)
}

// Apart returns a covariance, or a part of one, without the trend, and the trend. Either may be nil.
func (c *Covariance) Apart() (rest *Covariance, t *Trend) {
	if _, alone := c.Root.formula.(trendFormula); alone {
		return nil, (&Covariance{trend: c.Root}).Trend()
	}
	return c.Part(c.Root), c.Trend()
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
