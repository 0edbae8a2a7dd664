package mean

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Func is the prior mean of a model.
type Func struct {
	Kind *Kind
	State
	Params []param.Param
	First  int                       // the place in theta of the first of Params
	User   func(x []float64) float64 // added to the rest; may be nil
}

// New returns a mean for some data, whose parameters begin at theta[first].
func New(kind *Kind, user func([]float64) float64, d Data, first int) Func {
	f := Func{Kind: kind, First: first, User: user}
	if kind.Settle != nil {
		f.State = kind.Settle(d)
	}
	if kind.Params != nil {
		f.Params = kind.Params(d)
	}
	return f
}

// CheckStart refuses a curve that a fit could not start from.
func (f Func) CheckStart(x cov.Points) error {
	if f.Kind.Curve == nil {
		return nil
	}
	psi := list.Map(f.Params, func(p param.Param) float64 { return p.Value })
	for _, row := range obs.ByRow(x) {
		if v := f.Kind.Curve(psi, row); !(math.Abs(v) <= obs.MaxMagnitude) {
			return fmt.Errorf("the mean %q gives %g at x = %v from its start; shift or rescale x, or choose another mean", f.Kind.Name, v, row)
		}
	}
	return nil
}

// Varies reports whether At depends on x.
func (f Func) Varies() bool { return f.User != nil || f.Kind.Curve != nil }

// Flat reports whether no part of the mean depends on x.
func (f Func) Flat() bool { return !f.Varies() && (f.Trend == nil || f.Trend.Degree == 0) }

// At returns the mean at each point, without the polynomial.
func (f Func) At(x cov.Points, theta []float64) ([]float64, error) {
	values := slices.Repeat([]float64{f.Constant}, x.Len())
	if f.Kind.Curve != nil {
		psi := theta[f.First:][:len(f.Params)]
		for i, row := range obs.ByRow(x) {
			values[i] += f.Kind.Curve(psi, row)
		}
	}
	if f.User == nil {
		return values, nil
	}
	own, err := Evaluate(f.User, x)
	if err != nil {
		return nil, err
	}
	floats.Add(values, own)
	return values, nil
}

// Evaluate calls a user's function at each point. For no function it returns nil.
func Evaluate(user func([]float64) float64, x cov.Points) ([]float64, error) {
	if user == nil {
		return nil, nil
	}
	values := make([]float64, x.Len())
	for i, row := range obs.ByRow(x) {
		values[i] = user(row)
		if !(math.Abs(values[i]) <= obs.MaxMagnitude) {
			return nil, fmt.Errorf("the mean function gives %g at x = %v; it must be finite", values[i], row)
		}
	}
	return values, nil
}

// Slope returns the derivative of At at the points of a slope target.
func (f Func) Slope(t cov.Target, theta []float64) ([]float64, error) {
	above, below, gap := t.Sides()
	high, err := f.At(above, theta)
	if err != nil {
		return nil, err
	}
	low, err := f.At(below, theta)
	if err != nil {
		return nil, err
	}
	floats.Sub(high, low)
	floats.Div(high, gap)
	return high, nil
}

// Residuals returns y less the mean at x.
func (f Func) Residuals(x cov.Points, y, theta []float64) ([]float64, error) {
	r, err := f.At(x, theta)
	if err != nil {
		return nil, err
	}
	return floats.SubTo(r, y, r), nil
}

// Describe writes the mean for a summary, given the name of the likelihood's centre.
func (f Func) Describe(centre string) string {
	own := f.Kind.Doc
	if f.Kind.Describe != nil {
		own = f.Kind.Describe(f.State, centre)
	}
	switch {
	case f.User == nil:
		return own
	case f.Kind == &zero:
		return "a Go function"
	}
	return "a Go function plus " + own
}

// Label names the mean among others, or is "" for one that is usual and adds no term.
func (f Func) Label() string {
	switch {
	case f.User != nil && f.Kind == &zero:
		return "function"
	case f.User != nil:
		return "function plus " + f.Kind.Name
	case f.Kind == &centre || f.Kind == &shares:
		return ""
	}
	return f.Kind.Name
}
