package nls

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A view is a linear map under which the errors of some rows are taken as independent and alike.
type view struct {
	rows    []int
	x       cov.Points
	y       []float64 // as it is seen
	weights []float64
	// earlier, if set, makes the view see each row less the line through its two neighbours.
	// It holds the share of the earlier one in that line.
	earlier []float64
	// factor, if set, is the Cholesky factor of the rows' covariance, by which the view divides.
	factor linalg.Matrix

	regressors linalg.Span // as they are seen
	whole      linalg.Span // and on all the rows
}

// plainView weights the rows by their error bars.
func (c *Curve) plainView(rows []int, regressors linalg.Span) *view {
	v := &view{rows: rows, weights: slices.Repeat([]float64{1}, len(rows))}
	if c.errors != nil {
		if usual := dist.Median(c.errors); usual > 0 { // which stands for any further noise
			v.weights = list.Map(rows, func(i int) float64 { return 1 / math.Hypot(1, c.errors[i]/usual) })
		}
	}
	return c.complete(v, regressors)
}

// differencedView takes second differences along the curve's richest column, which hide whatever
// varies slowly (Gasser, Sroka and Jennen-Steinmetz 1986). It trusts them less across wide gaps.
func (c *Curve) differencedView(regressors linalg.Span) *view {
	n := len(c.sample)
	v := &view{rows: cov.Pick(c.sample, c.x.Pick(c.sample).Order(c.richest)), weights: make([]float64, n), earlier: make([]float64, n)}
	t := cov.Pick(c.x[c.richest], v.rows)
	usual := dist.Median(list.Make(n-2, func(i int) float64 { return t[i+2] - t[i] }))
	for i := 1; i < n-1; i++ {
		before, after := t[i]-t[i-1], t[i+1]-t[i]
		v.earlier[i], v.weights[i] = 0.5, 1
		if before+after > 0 {
			v.earlier[i] = after / (before + after)
		}
		if usual > 0 { // a smooth function leaves a line by the product of the gaps
			v.weights[i] = 1 / math.Hypot(1, 2*(before/usual)*(after/usual))
		}
	}
	return c.complete(v, regressors)
}

func (c *Curve) complete(v *view, regressors linalg.Span) *view {
	const hidden = 1e-8 // what differences leave of a constant or a line
	v.x = c.x.Pick(v.rows)
	v.whole = regressors
	for _, q := range regressors.Vectors {
		if seen := v.weigh(cov.Pick(q, v.rows)); linalg.RMS(seen) > hidden {
			v.regressors.Add(seen)
		}
	}
	v.y = v.see(cov.Pick(c.y, v.rows))
	return v
}

func (v *view) weigh(values []float64) []float64 {
	if v.factor.Data != nil {
		linalg.SolveVec(linalg.NoTrans, v.factor, values)
		return values
	}
	previous := values[0]
	for i := 1; i < len(v.earlier)-1; i++ {
		line := v.earlier[i]*previous + (1-v.earlier[i])*values[i+1]
		previous = values[i]
		values[i] -= line
	}
	floats.Mul(values, v.weights)
	return values
}

// see applies the view to a value for each of its rows, in place.
func (v *view) see(values []float64) []float64 {
	v.regressors.Remove(v.weigh(values))
	return values
}

// unexplained returns, at all the rows, what the regressors and a curve's values leave of y.
// Differenced, it is DᵀW²D times that, whose periodogram shows the cycles that this view would gain by.
// Under a covariance, K⁻¹ takes that place.
func (v *view) unexplained(y, curve []float64) []float64 {
	r := floats.SubTo(make([]float64, len(y)), y, curve)
	v.whole.Remove(r)
	if v.factor.Data != nil {
		linalg.SolveVec(linalg.Trans, v.factor, v.see(r))
		return r
	}
	if v.earlier == nil {
		return r
	}
	bends := v.weigh(cov.Pick(r, v.rows))
	floats.Mul(bends, v.weights)
	clear(r)
	for i := 1; i < len(bends)-1; i++ {
		r[v.rows[i-1]] -= v.earlier[i] * bends[i]
		r[v.rows[i]] += bends[i]
		r[v.rows[i+1]] -= (1 - v.earlier[i]) * bends[i]
	}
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
