package table

import (
	"math"
	"time"
)

// A Row is one row of a table, as [Table.Filter] and [Table.Derive] hand it to
// a function, and is valid during that call. Asking it for a column that is not
// there, or for a value that could not be read, makes the whole call fail.
type Row struct {
	index int
	walk  *walk
}

// A walk is one pass over a table's rows.
type walk struct {
	table *Table
	found map[string]*Column
	spell map[*Column]func(int) string
	err   error
}

func (t *Table) eachRow(visit func(Row)) error {
	w := &walk{table: t, found: map[string]*Column{}, spell: map[*Column]func(int) string{}}
	for i := 0; i < t.Len() && w.err == nil; i++ {
		visit(Row{i, w})
	}
	return w.err
}

// column returns nil once the walk has failed.
func (w *walk) column(name string) *Column {
	if w.err != nil {
		return nil
	}
	c, ok := w.found[name]
	if !ok {
		c, w.err = w.table.Col(name)
		w.found[name] = c
	}
	return c
}

// Index returns the row's place in the table, from 0.
func (r Row) Index() int { return r.index }

// Float returns the row's value as [Column.Floats] gives it.
func (r Row) Float(name string) float64 {
	switch c := r.walk.column(name); {
	case c == nil:
	case c.kind == Text:
		r.walk.err = c.wrongKind("numbers")
	case c.hasText(r.index):
		r.walk.err = c.unreadAt(r.index)
	default:
		return c.float(r.index)
	}
	return math.NaN()
}

// Time returns the row's value as [Column.Times] gives it.
func (r Row) Time(name string) time.Time {
	switch c := r.walk.column(name); {
	case c == nil:
	case c.kind != Time:
		r.walk.err = c.wrongKind("dates")
	case c.hasText(r.index):
		r.walk.err = c.unreadAt(r.index)
	default:
		return c.time(r.index)
	}
	return time.Time{}
}

// Text returns the row's value as [Column.Strings] gives it. It works on every
// cell, so it can filter out those that could not be read.
func (r Row) Text(name string) string {
	c := r.walk.column(name)
	if c == nil {
		return ""
	}
	if r.walk.spell[c] == nil {
		r.walk.spell[c] = c.speller()
	}
	return r.walk.spell[c](r.index)
}
