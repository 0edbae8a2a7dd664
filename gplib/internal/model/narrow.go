package model

import (
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/columnuse"
)

// Narrow returns the named columns of x, if it is a table and the model names all that it reads.
// The rest cost no rows, are not asked for in a prediction, and stay out of a saved file. Mistakes are left for the fit.
func (r Reader) Narrow(covariance string, x any) any {
	t, ok := x.(*table.Table)
	if !ok || t == nil || r.Spec.Functions.Mean != nil {
		return x
	}
	names := t.Names()
	u := columnuse.Use{Find: func(name string) int { return cov.FindColumn(names, name) }}
	for _, part := range SplitCovs(covariance) {
		u.AddCovariance(part, readsColumns)
	}
	addMean(&u, r.Spec.Mean)
	for _, name := range r.MeanOnly {
		u.Add(name)
	}
	if u.Open || len(u.Named) == 0 {
		return x
	}
	slices.Sort(u.Named)
	return cov.Pick(t.Columns(), u.Named)
}

func readsColumns(term string) bool {
	kind := cov.Find(term) // nil for a term in Go
	return kind == nil || kind.ReadsColumns()
}

// addMean notes the columns that a mean reads.
func addMean(u *columnuse.Use, text string) {
	if text == "" {
		return
	}
	if kind, _ := mean.Find(text); !kind.IsFormula() {
		u.Open = u.Open || kind.ReadsColumns
		return
	}
	formula, err := dsl.ParseFormula(text)
	if err != nil {
		u.Open = true
		return
	}
	u.AddFormula(formula)
}
