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
	Formula *Formula // nil for a mean of the catalog
	Params  []param.Param
	First   int                       // the place in theta of the first of Params
	User    func(x []float64) float64 // added to the rest; may be nil
}

// WithFormula returns f as a formula with its design.
func (f Func) WithFormula(formula *Formula, d *Design) Func {
	f.Formula = formula
	f.State = State{Trend: formula.trend(d), Design: d}
	f.Params = slices.Clone(formula.Params)
	for k := range f.Params {
		f.Params[k].Unit = d.Units[k]
		if !f.Params[k].Fixed {
			f.Params[k].Value = d.Values[k]
		}
	}
	return f
}

// Name returns the mean as a user would give it.
func (f Func) Name() string {
	if f.Formula != nil {
		return f.Formula.Scope.Source
	}
	return f.Kind.Name
}

// Psi returns the mean's part of theta.
func (f Func) Psi(theta []float64) []float64 {
	if len(f.Params) == 0 {
		return nil
	}
	return theta[f.First:][:len(f.Params)]
}

// Fitted reports whether any of the mean's parameters is.
func (f Func) Fitted() bool {
	return slices.ContainsFunc(f.Params, func(p param.Param) bool { return !p.Fixed })
}

// HasIntercept reports whether the trend's first function is a constant.
func (f Func) HasIntercept() bool {
	return f.Trend != nil && (f.Formula == nil || f.Design.Regressors[0].Summand == interceptSummand)
}

// Factors returns the columns that give a formula contrasts.
func (f Func) Factors() []int {
	if f.Formula == nil {
		return nil
	}
	return f.Formula.Factors()
}

// Varies reports whether At may depend on x.
func (f Func) Varies() bool { return f.User != nil || f.Formula != nil }

// Flat reports whether no part of the mean depends on x.
func (f Func) Flat() bool { return !f.Varies() && (f.Trend == nil || f.Trend.Degree == 0) }

// Reads returns those of so many columns on which the mean depends.
func (f Func) Reads(columns int) []int {
	switch {
	case f.User != nil:
		return list.Indices(columns)
	case f.Formula != nil:
		return f.Formula.Columns()
	case f.Trend != nil:
		return f.Trend.Columns
	}
	return nil
}

// Check refuses points at which a formula has no value.
func (f Func) Check(x cov.Points, theta []float64, place Place) error {
	if f.Formula == nil {
		return nil
	}
	var psi []float64
	if theta != nil {
		psi = f.Psi(theta)
	}
	return f.Formula.Check(f.Design, x, psi, place)
}

// At returns the mean at each point, without the trend. It may not be finite where Check fails.
func (f Func) At(x cov.Points, theta []float64) ([]float64, error) {
	values := slices.Repeat([]float64{f.Constant}, x.Len())
	if f.Formula != nil {
		values = f.Formula.at(f.Design, x, f.Psi(theta))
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

// FormulaSlope returns the exact derivative of At along a column, but for the user's function.
func (f Func) FormulaSlope(x cov.Points, theta []float64, column int) []float64 {
	if f.Formula == nil {
		return make([]float64, x.Len())
	}
	return f.Formula.slope(f.Design, x, f.Psi(theta), column)
}

// Slope returns the derivative of At at the points of a slope target.
func (f Func) Slope(t cov.Target, theta []float64) ([]float64, error) {
	slope := f.FormulaSlope(t.X, theta, t.Column)
	if f.User == nil {
		return slope, nil
	}
	above, below, gap := t.Sides()
	high, err := Evaluate(f.User, above)
	if err != nil {
		return nil, err
	}
	low, err := Evaluate(f.User, below)
	if err != nil {
		return nil, err
	}
	for i, g := range gap {
		slope[i] += (high[i] - low[i]) / g
	}
	return slope, nil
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
	switch {
	case f.Formula != nil:
		own = f.Name()
	case f.Kind.Describe != nil:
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
		return "function plus " + f.Name()
	case f.Kind == &centre || f.Kind == &shares:
		return ""
	}
	return f.Name()
}
