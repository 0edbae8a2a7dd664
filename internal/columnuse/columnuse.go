// Package columnuse works out which columns of a table a model's strings name. The library
// asks in order to narrow a table, and the command line in order to choose x and y.
package columnuse

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
)

// A Use is what some strings say of a table's columns.
type Use struct {
	Find func(name string) int // returns the place of a column, or −1

	Named   []int       // in the order of their first mention
	Open    bool        // the model may read others
	Unknown []*dsl.Name // in expressions: neither a column nor a parameter
}

// Add notes a column. One that is given by its place has no name.
func (u *Use) Add(name string) {
	j := u.Find(name)
	switch {
	case name == "" || j < 0:
		u.Open = true
	case !slices.Contains(u.Named, j):
		u.Named = append(u.Named, j)
	}
}

// AddCovariance notes what the terms of a string read. readsColumns tells whether a term with no
// brackets may read any. So may a string with a mistake, which is left for the fit.
func (u *Use) AddCovariance(source string, readsColumns func(term string) bool) {
	tree, err := dsl.Parse(source)
	if err != nil {
		u.Open = true
		return
	}
	dsl.WalkTerms(tree, func(t *dsl.Term) {
		if len(t.Columns) == 0 && readsColumns(t.Name) {
			u.Open = true
		}
		for _, c := range t.Columns {
			if c.Expression == nil {
				u.Add(c.Name)
			} else {
				u.AddFormula(&dsl.Formula{Body: c.Expression})
			}
		}
	})
}

// AddFormula reads a name as a parameter that is spelt so, else as a column, else as a parameter in another case.
func (u *Use) AddFormula(f *dsl.Formula) {
	declared := []string{"pi"}
	for _, a := range f.Where {
		declared = append(declared, a.Name)
	}
	dsl.Walk(f.Body, func(n dsl.Node) bool {
		name, ok := n.(*dsl.Name)
		if !ok {
			return true
		}
		isColumn := u.Find(name.Text) >= 0
		alike := slices.ContainsFunc(declared, func(p string) bool { return strings.EqualFold(p, name.Text) })
		if !name.Quoted && (slices.Contains(declared, name.Text) || alike && !isColumn) {
			return true
		}
		u.Add(name.Text)
		if !isColumn {
			u.Unknown = append(u.Unknown, name)
		}
		return true
	})
}
