package main

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// covColumns is what --cov says of the columns. Its mistakes are left for the fit to report.
type covColumns struct {
	named        []*table.Column
	complete     bool // no term reads any others
	randomEffect bool
}

func readCovColumns(data *table.Table, cov string) covColumns {
	tree, err := dsl.Parse(cov)
	if err != nil {
		return covColumns{}
	}
	c := covColumns{complete: true}
	dsl.WalkTerms(tree, func(t *dsl.Term) { c.addTerm(data, t) })
	return c
}

func (c *covColumns) addTerm(data *table.Table, t *dsl.Term) {
	terms := gp.Terms()
	k := slices.IndexFunc(terms, func(info gp.TermInfo) bool { return info.Name == t.Name || slices.Contains(info.Aliases, t.Name) })
	if k < 0 || len(t.Columns) == 0 && terms[k].ReadsColumns {
		c.complete = false
	}
	if k >= 0 && terms[k].RandomEffect {
		c.randomEffect = true
	}
	for _, column := range t.Columns {
		if column.Expression == nil {
			c.addName(data, column.Name)
			continue
		}
		dsl.Walk(column.Expression, func(n dsl.Node) bool {
			if name, ok := n.(*dsl.Name); ok && (name.Quoted || !strings.EqualFold(name.Text, "pi")) {
				c.addName(data, name.Text)
			}
			return true
		})
	}
}

// addName takes "" for a column that is given by its place in x.
func (c *covColumns) addName(data *table.Table, name string) {
	column, err := data.Col(name)
	if err != nil || name == "" {
		c.complete = false
		return
	}
	c.named = append(c.named, column)
}

// inputs returns x: the columns of -x, and then those that only the model names. Without -x it is all but the
// others or, if a random effect or a formula makes a regression that names all it reads, those alone.
// So it is too where a column that is not read would cost rows.
func (f *fitFlags) inputs(data *table.Table, inCov covColumns, inMean, groups []*table.Column, others ...*table.Column) ([]*table.Column, error) {
	x, err := pick(data, f.x, others...)
	if err != nil {
		return nil, err
	}
	named := slices.Concat(inMean, inCov.named)
	unnamed := func(c *table.Column) bool { return !slices.Contains(named, c) }
	costsRows := func(c *table.Column) bool { return unnamed(c) && hasGaps(c) }
	switch {
	case len(f.x) > 0:
	case inCov.complete && (inMean != nil || inCov.randomEffect && f.mean == ""):
		x = slices.DeleteFunc(x, unnamed)
	case inCov.complete && f.mean == "" && named != nil && slices.ContainsFunc(x, costsRows):
		x = slices.DeleteFunc(x, unnamed)
	case slices.ContainsFunc(x, func(c *table.Column) bool { return !slices.Contains(groups, c) }):
		x = slices.DeleteFunc(x, func(c *table.Column) bool { return slices.Contains(groups, c) && unnamed(c) })
	}
	for _, c := range named {
		if !slices.Contains(x, c) {
			x = append(x, c)
		}
	}
	return x, nil
}

// hasGaps reports whether any cell is missing or cannot be read.
func hasGaps(c *table.Column) bool {
	if _, err := c.Floats(); err != nil && c.Kind() != table.Text {
		return true
	}
	for i := range c.Len() {
		if c.Missing(i) {
			return true
		}
	}
	return false
}
