package mean

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// TrendWidth is the prior sd of each coefficient of a polynomial, in units of the
// sd of y, for standardised x.
const TrendWidth = 10

// polynomial makes a kind whose coefficients are integrated out.
func polynomial(name, shape string, degree int) Kind {
	return Kind{
		Name:         name,
		ReadsColumns: degree > 0,
		Doc:          shape + ", integrated out",
		Settle:       func(d Data) State { return State{Constant: d.Centre, Trend: newTrend(d, degree)} },
		Describe: func(s State, _ string) string {
			if s.Trend == nil {
				return name
			}
			return fmt.Sprintf("%s, its coefficients integrated out (prior sd %.3g on standardised x)", name, s.Trend.SD)
		},
	}
}

func newTrend(d Data, degree int) *cov.Trend {
	t := &cov.Trend{Degree: degree, SD: TrendWidth * cmp.Or(dist.SD(d.Sketch), math.Abs(d.Centre), 1)}
	if degree == 0 {
		return t
	}
	for _, j := range d.Numeric {
		if sd := dist.SD(d.X[j]); sd > 0 {
			t.Columns = append(t.Columns, j)
			t.Centres = append(t.Centres, dist.Mean(d.X[j]))
			t.Scales = append(t.Scales, sd)
		}
	}
	return t
}

// Detrended takes from the residuals r roughly what the trend will, for choosing starts.
func (s State) Detrended(x cov.Points, r []float64) []float64 {
	t := s.Trend
	if t != nil && t.Basis != nil && len(r) > 2*t.Len() {
		var span linalg.Span
		for _, b := range t.At(x) {
			span.Add(b)
		}
		r = slices.Clone(r)
		span.Remove(r)
		return r
	}
	if t == nil || len(r) <= 2*len(t.Columns)*t.Degree+1 {
		return r
	}
	r = slices.Clone(r)
	for power := 1; power <= t.Degree; power++ {
		for k, j := range t.Columns {
			basis := list.Map(x[j], func(v float64) float64 { return math.Pow((v-t.Centres[k])/t.Scales[k], float64(power)) })
			if dist.SD(basis) < 1e-6 {
				continue
			}
			intercept, slope := stat.LinearRegression(basis, r, nil, false)
			for i, b := range basis {
				r[i] -= intercept + slope*b
			}
		}
	}
	return r
}
