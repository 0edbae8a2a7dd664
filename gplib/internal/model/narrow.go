package model

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
	"github.com/gpnb/gpnb/gplib/table"
)

// Narrow returns the named columns of x, if it is a table and the model names all that it reads. Without
// a formula or a random effect the rest stay inputs, unless they would cost rows. Mistakes are left for the fit.
func (r Reader) Narrow(covariance string, x any) any {
	t, ok := x.(*table.Table)
	if !ok || t == nil || r.Spec.Functions.Mean != nil {
		return x
	}
	u := columnUse{names: t.Names(), named: map[string]bool{}}
	for _, part := range SplitCovs(covariance) {
		tree, err := dsl.Parse(part)
		if err != nil {
			return x
		}
		dsl.WalkTerms(tree, u.addTerm)
	}
	u.addMean(r.Spec.Mean)
	for _, name := range r.MeanOnly {
		u.add(name)
	}
	if u.open || len(u.named) == 0 {
		return x
	}
	costsRows := func(c *table.Column) bool {
		if u.named[c.Name()] || !slices.Contains(t.DataNames(), c.Name()) {
			return false
		}
		columns, err := input.Columns(c, "x")
		return err != nil || input.RequireComplete(columns) != nil
	}
	if !u.regression && !slices.ContainsFunc(t.Columns(), costsRows) {
		return x
	}
	return list.Filter(t.Columns(), func(c *table.Column) bool { return u.named[c.Name()] })
}

// A columnUse is what a model's strings say of a table's columns.
type columnUse struct {
	names      []string
	named      map[string]bool
	open       bool // the model may read others
	regression bool // it has a formula or a random effect
}

// add takes "" for a column that is given by its place.
func (u *columnUse) add(name string) {
	j := cov.FindColumn(u.names, name)
	if name == "" || j < 0 {
		u.open = true
		return
	}
	u.named[u.names[j]] = true
}

func (u *columnUse) addTerm(t *dsl.Term) {
	kind := cov.Find(t.Name) // nil for a term in Go
	if len(t.Columns) == 0 && (kind == nil || kind.ReadsColumns()) {
		u.open = true
	}
	if kind != nil && kind.IsRandomEffect() {
		u.regression = true
	}
	for _, c := range t.Columns {
		if c.Expression == nil {
			u.add(c.Name)
		} else {
			u.addExpression(c.Expression, nil)
		}
	}
}

func (u *columnUse) addMean(text string) {
	if text == "" {
		return
	}
	if kind, _ := mean.Find(text); !kind.IsFormula() {
		u.open = u.open || kind.ReadsColumns
		return
	}
	formula, err := dsl.ParseFormula(text)
	if err != nil {
		u.open = true
		return
	}
	u.regression = true
	u.addExpression(formula.Body, list.Map(formula.Where, func(a dsl.Arg) string { return a.Name }))
}

// addExpression reads a name as a parameter that is spelt so, else as a column, else as a parameter in another case.
func (u *columnUse) addExpression(e dsl.Node, parameters []string) {
	declared := append([]string{"pi"}, parameters...)
	dsl.Walk(e, func(n dsl.Node) bool {
		name, ok := n.(*dsl.Name)
		if !ok {
			return true
		}
		alike := slices.ContainsFunc(declared, func(p string) bool { return strings.EqualFold(p, name.Text) })
		isParameter := slices.Contains(declared, name.Text) || alike && cov.FindColumn(u.names, name.Text) < 0
		if name.Quoted || !isParameter {
			u.add(name.Text)
		}
		return true
	})
}
