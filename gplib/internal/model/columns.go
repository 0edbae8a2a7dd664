package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// Inputs returns the names of the columns of x.
func (p *Problem) Inputs() []string { return obs.Names(p.Cov.Columns) }

// NumericColumns returns the inputs that are not levels, of a group or of a factor in the mean.
func (p *Problem) NumericColumns() []int {
	factors := p.Mean.Factors()
	return list.Filter(numericColumns(p.Cov), func(j int) bool { return !slices.Contains(factors, j) })
}

// Numeric reports whether x is so many numeric inputs and nothing else.
func (p *Problem) Numeric(inputs int) bool {
	return len(p.Cov.Columns) == inputs && len(p.NumericColumns()) == inputs
}

// TimeColumn returns the first of some columns that holds dates, or else the
// first. It is plainly time if it holds dates or is the only one.
func TimeColumn(columns []cov.Column, among []int) (column int, plainly bool) {
	if len(among) == 0 {
		return -1, false
	}
	dated := slices.IndexFunc(among, func(j int) bool { return columns[j].Time })
	return among[max(0, dated)], dated >= 0 || len(among) == 1
}

// NumericColumn returns the numeric input of that name or, for "", the likeliest to be time.
func (p *Problem) NumericColumn(name string) (int, error) {
	numeric := p.NumericColumns()
	if name == "" && len(numeric) > 0 {
		column, _ := TimeColumn(p.Cov.Columns, numeric)
		return column, nil
	}
	names := cov.Pick(p.Inputs(), numeric)
	k := cov.FindColumn(names, name)
	if k < 0 {
		return 0, fmt.Errorf("the model has no numeric input %.40q; it has %.200q", name, names)
	}
	return numeric[k], nil
}

// CouldBeYear reports whether a number looks like a year.
func CouldBeYear(v float64) bool { return v >= 1500 && v <= 2500 }

// YearAdvice explains a number on a date column, which counts days, if it is far
// from the data and was more likely meant as a year. For any other it is "".
func (p *Problem) YearAdvice(column int, v float64) string {
	const tenYears = 3650
	c := p.Cov.Input(column)
	if !c.Time || !CouldBeYear(v) || slices.Min(p.Rows.X[column]) <= tenYears {
		return ""
	}
	return fmt.Sprintf("on a date column %g counts days from 1970, which gives %s; for the year, write %.0f-01-01",
		v, obs.ValueText(c, v), math.Floor(v))
}

// CheckSpan refuses a span of years on a date column. The role names it.
func (p *Problem) CheckSpan(role string, column int, lo, hi float64) error {
	if advice := p.YearAdvice(column, lo); advice != "" && p.YearAdvice(column, hi) != "" {
		return fmt.Errorf("%s: %s, in quotes", role, advice)
	}
	return nil
}

// Classifies reports whether y is a class.
func (p *Problem) Classifies() bool { return p.Spec.Classes != nil }

// ClassCounts returns the number of rows in each class.
func (p *Problem) ClassCounts() []int {
	counts := make([]int, len(p.Spec.Classes))
	for _, class := range p.Rows.Y {
		counts[int(class)]++
	}
	return counts
}

// Functions returns the number of latent functions: one, or one for each class.
func (p *Problem) Functions() int { return len(p.covs) }

// RequireOneFunction refuses a call that is about the one function of a model.
func (p *Problem) RequireOneFunction(call string) error {
	if n := p.Functions(); n > 1 {
		return fmt.Errorf("%s needs a model with one latent function, and this has one for each of %d classes; "+
			"Predict gives their means and covariances", call, n)
	}
	return nil
}

// FunctionName labels the latent function.
func (p *Problem) FunctionName() string {
	if p.Transform != nil {
		return p.Transform.Name + "(" + p.Spec.Output + ")"
	}
	return cmp.Or(p.Likelihood.Link.Function, p.Spec.Output)
}

// FunctionSpread is roughly the sd of the function over the data.
func (p *Problem) FunctionSpread() float64 { return dist.SD(p.Likelihood.Sketch(p.Modelled.Y)) }
