package table

import (
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
)

// Select returns the named columns, in the order given. All of them count
// among [Table.DataNames].
func (t *Table) Select(names ...string) (*Table, error) {
	cols, err := t.named(names)
	if err != nil {
		return nil, err
	}
	for j, c := range cols {
		chosen := *c
		chosen.role = read.Data
		cols[j] = &chosen
	}
	return t.withColumns(cols)
}

// Drop returns the table without the named columns.
func (t *Table) Drop(names ...string) (*Table, error) {
	cols, err := t.named(names)
	if err != nil {
		return nil, err
	}
	return t.withColumns(slices.DeleteFunc(t.Columns(), func(c *Column) bool { return slices.Contains(cols, c) }))
}

// With returns the table with more columns at its end. One that has the name
// of an existing column takes its place.
func (t *Table) With(cols ...*Column) (*Table, error) {
	if _, err := New(cols...); err != nil {
		return nil, err
	}
	all, names := t.Columns(), t.Names()
	for _, c := range cols {
		if j, err := lookup.Find("column", c.name, names); err == nil {
			all[j] = c
		} else {
			all = append(all, c)
		}
	}
	return t.withColumns(all)
}

// Derive is [Table.With] for a column of numbers computed from each row.
func (t *Table) Derive(name string, value func(Row) float64) (*Table, error) {
	c := &Column{name: name, kind: Number, numbers: make([]float64, t.Len())}
	if len(t.cols) > 0 {
		c.origin = t.cols[0].origin
	}
	if err := t.eachRow(func(r Row) { c.numbers[r.index] = value(r) }); err != nil {
		return nil, err
	}
	return t.With(c)
}

// DeriveTime is [Table.Derive] for times, as from columns of year, month and day.
func (t *Table) DeriveTime(name string, value func(Row) time.Time) (*Table, error) {
	times := make([]time.Time, t.Len())
	if err := t.eachRow(func(r Row) { times[r.index] = value(r) }); err != nil {
		return nil, err
	}
	c := Times(name, times)
	if len(t.cols) > 0 {
		c.origin = t.cols[0].origin
	}
	return t.With(c)
}

// Rename returns the table with one column under a new name.
func (t *Table) Rename(from, to string) (*Table, error) {
	j, err := lookup.Find("column", from, t.Names())
	if err != nil {
		return nil, err
	}
	renamed := *t.cols[j]
	renamed.name = to
	renamed.role = read.Data
	cols := t.Columns()
	cols[j] = &renamed
	return t.withColumns(cols)
}

func (t *Table) named(names []string) ([]*Column, error) {
	cols, all := make([]*Column, len(names)), t.Names()
	for k, name := range names {
		j, err := lookup.Find("column", name, all)
		if err != nil {
			return nil, err
		}
		cols[k] = t.cols[j]
	}
	return cols, nil
}

func (t *Table) withColumns(cols []*Column) (*Table, error) {
	changed, err := New(cols...)
	if err != nil {
		return nil, err
	}
	changed.notes = t.notes
	return changed, nil
}
