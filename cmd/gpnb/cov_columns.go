package main

import (
	"slices"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/columnuse"
)

// covColumns is what --cov says of the columns. Its mistakes are left for the fit to report.
type covColumns struct {
	named    []*table.Column
	complete bool // no term reads any others
}

func readCovColumns(data *table.Table, cov string) covColumns {
	u := useOf(data)
	u.AddCovariance(cov, readsColumns)
	return covColumns{named: namedBy(u, data), complete: !u.Open}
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

func readsColumns(term string) bool {
	for _, t := range gp.Terms() {
		if t.Name == term || slices.Contains(t.Aliases, term) {
			return t.ReadsColumns
		}
	}
	return true
}

// inputs returns x: the columns of -x, and then those that only the model names. Without -x it is all but the
// others or, if the model names all that it reads, those alone.
func (f *fitFlags) inputs(data *table.Table, inCov covColumns, inMean, groups []*table.Column, others ...*table.Column) ([]*table.Column, error) {
	x, err := pick(data, f.x, others...)
	if err != nil {
		return nil, err
	}
	named := slices.Concat(inMean, inCov.named)
	unnamed := func(c *table.Column) bool { return !slices.Contains(named, c) }
	word, _ := meanWord(f.mean)
	switch {
	case len(f.x) > 0:
	case inCov.complete && !word.ReadsColumns && len(named) > 0:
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
