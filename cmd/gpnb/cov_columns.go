package main

import (
	"slices"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/columnuse"
)

// covColumns is what --cov says of the columns. Its mistakes are left for the fit to report.
type covColumns struct {
	named        []*table.Column
	complete     bool // no term reads any others
	randomEffect bool
}

func readCovColumns(data *table.Table, cov string) covColumns {
	u := useOf(data)
	u.AddCovariance(cov, termUse)
	return covColumns{named: namedBy(u, data), complete: !u.Open, randomEffect: u.RandomEffect}
}

func useOf(data *table.Table) *columnuse.Use {
	columns := data.Columns()
	return &columnuse.Use{Find: func(name string) int {
		c, _ := data.Col(name) // nil if there is none
		return slices.Index(columns, c)
	}}
}

func namedBy(u *columnuse.Use, data *table.Table) (named []*table.Column) {
	for _, j := range u.Named {
		named = append(named, data.Columns()[j])
	}
	return named
}

func termUse(name string) (_ columnuse.Term, known bool) {
	for _, t := range gp.Terms() {
		if t.Name == name || slices.Contains(t.Aliases, name) {
			return columnuse.Term{ReadsColumns: t.ReadsColumns, RandomEffect: t.RandomEffect}, true
		}
	}
	return columnuse.Term{}, false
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
