// Package mean has the prior means of a model. A mean is one file with a [Kind],
// and one row of [Catalog].
package mean

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Catalog lists the means.
var Catalog = []*Kind{
	&centre,
	&zero,
	&constant,
	&linear,
	&quadratic,
	&shares,
}

// A Kind is all that the rest of the library knows of a mean. The mean is the sum
// of a constant, a polynomial that is integrated out, and a curve that is fitted.
type Kind struct {
	Name    string
	Aliases []string
	Doc     string

	// Settle takes the constant and the polynomial from the data. Without it there are none.
	Settle func(Data) State
	// Follows makes a model settle the constant again when it gains rows.
	Follows bool
	// Shares gives each function of a classifier the level at which the prior has the classes' shares.
	Shares bool

	// Params, if set, are the curve's. Each needs a start, and its key begins with [KeyPrefix].
	Params func(Data) []param.Param
	// Curve returns the curve at one row of x, in the user's units, for psi, the values of Params.
	Curve func(psi, x []float64) float64

	// Describe writes the mean for a summary, given the name of the likelihood's centre.
	// Without it, the summary has Doc.
	Describe func(s State, centre string) string
}

// KeyPrefix begins the key of a mean's parameter, as in "mean.a".
const KeyPrefix = "mean."

// Data are what a mean may look at. They are on the scale of the latent function,
// less any function of the user's.
type Data struct {
	X       cov.Points
	Numeric []int     // the columns that are not levels
	Sketch  []float64 // a rough view of the function at each row
	Centre  float64   // the constant that suits all the rows
}

// State is what a mean takes from the data before any fit.
type State struct {
	Constant float64
	Trend    *cov.Trend // a polynomial about the constant, which the covariance carries
}

// Find returns the kind with that name.
func Find(name string) (*Kind, error) {
	word := strings.ToLower(strings.TrimSpace(name))
	if k := slices.IndexFunc(Catalog, func(k *Kind) bool { return slices.Contains(k.Aliases, word) }); k >= 0 {
		return Catalog[k], nil
	}
	k, err := lookup.Choose("mean", name, list.Map(Catalog, func(k *Kind) string { return k.Name }))
	return Catalog[k], err
}

// A Setting is what decides the mean for a user who names none.
type Setting struct {
	Function     bool // the user gave one
	CarriesLevel bool // the covariance allows for not knowing the level
	Classes      bool
}

// Default returns the kind for a user who names none. It adds nothing to a function
// of the user's, and integrates out a level that the covariance would take as known.
func Default(s Setting) *Kind {
	switch {
	case s.Function:
		return &zero
	case !s.CarriesLevel:
		return &constant
	case s.Classes:
		return &shares
	}
	return &centre
}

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
