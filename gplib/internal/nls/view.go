package nls

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A view is a linear map under which the errors of some rows are taken as independent and alike.
type view struct {
	x           cov.Points
	y           []float64 // as it is seen
	weights     []float64
	differenced bool
	regressors  linalg.Span // as they are seen
	whole       linalg.Span // and on all the rows
}

// newView weights the rows by their error bars or, if they are differenced, as the steps of
// a random walk along the curve's richest column.
func (c *Curve) newView(rows []int, regressors linalg.Span, differenced bool) *view {
	v := &view{differenced: differenced, whole: regressors, weights: slices.Repeat([]float64{1}, len(rows))}
	switch {
	case differenced:
		count := func(j int) int { return len(slices.Compact(dist.Sorted(cov.Pick(c.x[j], rows)))) }
		column := slices.MaxFunc(c.Curve.Variables(), func(a, b int) int { return count(a) - count(b) })
		rows = cov.Pick(rows, obs.Order(c.x.Pick(rows), column))
		t := cov.Pick(c.x[column], rows)
		gaps := append(list.Make(len(t)-1, func(i int) float64 { return t[i+1] - t[i] }), math.Inf(1))
		if usual := dist.Median(gaps); usual > 0 {
			v.weights = list.Map(gaps, func(gap float64) float64 { return 1 / math.Sqrt(1+gap/usual) })
		}
	case c.errors != nil:
		if usual := dist.Median(c.errors); usual > 0 { // which stands for any further noise
			v.weights = list.Map(rows, func(i int) float64 { return 1 / math.Hypot(1, c.errors[i]/usual) })
		}
	}
	v.x = c.x.Pick(rows)
	for _, q := range regressors.Vectors {
		v.regressors.Add(v.weigh(cov.Pick(q, rows)))
	}
	v.y = v.see(cov.Pick(c.y, rows))
	return v
}

func (v *view) weigh(values []float64) []float64 {
	if v.differenced {
		for i := range len(values) - 1 {
			values[i] -= values[i+1]
		}
		values[len(values)-1] = 0
	}
	floats.Mul(values, v.weights)
	return values
}

// see applies the view to a value for each of its rows, in place.
func (v *view) see(values []float64) []float64 {
	v.regressors.Remove(v.weigh(values))
	return values
}

// residuals returns what the regressors and the curve leave of all the rows. Without psi there is no curve.
func (v *view) residuals(c *Curve, psi []float64) []float64 {
	r := slices.Clone(c.y)
	if psi != nil {
		floats.Sub(r, values(c.Curve, c.x, psi))
	}
	v.whole.Remove(r)
	return r
}

// An end is some values of the parameters, with the residuals that they leave in a view.
type end struct {
	psi       []float64
	residuals []float64
	cost      float64 // their sum of squares
}

func (v *view) at(c *Curve, psi []float64) end {
	r := v.see(values(c.Curve, v.x, psi))
	floats.SubTo(r, v.y, r)
	return end{psi: psi, residuals: r, cost: floats.Dot(r, r)}
}
