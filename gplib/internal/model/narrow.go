package model

import (
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/columnuse"
)

// Narrow returns the named columns of x, if it is a table and the model names all that it reads. Without
// a formula or a random effect the rest stay inputs, unless they would cost rows. Mistakes are left for the fit.
func (r Reader) Narrow(covariance string, x any) any {
	t, ok := x.(*table.Table)
	if !ok || t == nil || r.Spec.Functions.Mean != nil {
		return x
	}
	names := t.Names()
	u := columnuse.Use{Find: func(name string) int { return cov.FindColumn(names, name) }}
	for _, part := range SplitCovs(covariance) {
		u.AddCovariance(part, termUse)
	}
	isFormula := addMean(&u, r.Spec.Mean)
	for _, name := range r.MeanOnly {
		u.Add(name)
	}
	if u.Open || len(u.Named) == 0 {
		return x
	}
	slices.Sort(u.Named)
	named := cov.Pick(t.Columns(), u.Named)
	costsRows := func(c *table.Column) bool {
		if slices.Contains(named, c) || !slices.Contains(t.DataNames(), c.Name()) {
			return false
		}
		columns, err := input.Columns(c, "x")
		return err != nil || input.RequireComplete(columns) != nil
	}
	if !isFormula && !u.RandomEffect && !slices.ContainsFunc(t.Columns(), costsRows) {
		return x
	}
	return named
}

func termUse(name string) (_ columnuse.Term, known bool) {
	kind := cov.Find(name)
	if kind == nil { // a term in Go
		return columnuse.Term{}, false
	}
	return columnuse.Term{ReadsColumns: kind.ReadsColumns(), RandomEffect: kind.IsRandomEffect()}, true
}

// addMean notes the columns that a mean reads, and reports whether it is a formula.
func addMean(u *columnuse.Use, text string) (isFormula bool) {
	if text == "" {
		return false
	}
	if kind, _ := mean.Find(text); !kind.IsFormula() {
		u.Open = u.Open || kind.ReadsColumns
		return false
	}
	formula, err := dsl.ParseFormula(text)
	if err != nil {
		u.Open = true
		return true
	}
	u.AddFormula(formula)
	return true
}
