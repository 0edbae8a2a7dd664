package mean

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Coefficient is Centre + Weights·u, where u holds the standard normal coefficients
// of the trend's functions, as [cov.Trend.At] gives them.
type Coefficient struct {
	Name    string
	Centre  float64
	Weights []float64
}

// Coefficients returns those that are integrated out, in the units of the columns.
func (f Func) Coefficients(columns []cov.Column) []Coefficient {
	switch {
	case f.Trend == nil:
		return nil
	case f.Formula == nil:
		return f.polynomialCoefficients(columns)
	}
	d := f.Design
	n := len(d.Regressors)
	all := list.Map(d.Regressors, func(r Regressor) Coefficient {
		return Coefficient{Name: f.Formula.name(r), Centre: r.Centre, Weights: make([]float64, n)}
	})
	for k := range n {
		unit := make([]float64, k+1)
		unit[k] = d.SD
		for j, weight := range d.solve(unit) {
			all[j].Weights[k] = weight
		}
	}
	return all
}

// polynomialCoefficients multiplies out each product of standardised columns.
func (f Func) polynomialCoefficients(columns []cov.Column) []Coefficient {
	t := f.Trend
	monomials := t.Monomials()
	all := list.Map(monomials, func(m cov.Monomial) Coefficient {
		names := list.Map(m.Factors, func(j int) string { return columns[t.Columns[j]].Name })
		return Coefficient{Name: strings.Join(names, "*"), Weights: make([]float64, len(monomials))}
	})
	all[0].Name = "intercept"
	all[0].Centre = f.Constant
	for k, m := range monomials {
		for subset := range 1 << len(m.Factors) { // of the factors that give x, where the rest give −centre
			var kept []int
			weight := t.SD * m.Weight
			for bit, j := range m.Factors {
				weight /= t.Scales[j]
				if subset>>bit&1 == 1 {
					kept = append(kept, j)
				} else {
					weight *= -t.Centres[j]
				}
			}
			of := slices.IndexFunc(monomials, func(other cov.Monomial) bool { return slices.Equal(other.Factors, kept) })
			all[of].Weights[k] += weight
		}
	}
	return all
}
