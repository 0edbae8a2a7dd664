package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
)

// A Table is a list of columns of one length, each with its own name.
type Table struct {
	cols  []*Column
	notes []string // what reading did on the user's behalf
}

// New returns a table of the columns, which must have one length and
// different names.
func New(cols ...*Column) (*Table, error) {
	if slices.Contains(cols, nil) {
		return nil, errors.New("a table cannot hold a nil column")
	}
	seen := make(map[string]bool, len(cols))
	for _, c := range cols {
		if first := cols[0]; c.Len() != first.Len() {
			return nil, fmt.Errorf("column %q has %s but column %q has %s",
				first.name, phrase.Count(first.Len(), "row"), c.name, phrase.Int(c.Len()))
		}
		if seen[c.name] {
			return nil, fmt.Errorf("two columns are named %q; give each its own name", c.name)
		}
		seen[c.name] = true
	}
	return &Table{cols: slices.Clone(cols)}, nil
}

// FromMatrix returns a table of m's columns, named "0", "1" and so on.
func FromMatrix(m mat.Matrix) *Table {
	_, n := m.Dims()
	cols := make([]*Column, n)
	for j := range cols {
		cols[j] = &Column{name: strconv.Itoa(j), kind: Number, numbers: mat.Col(nil, j, m)}
	}
	return &Table{cols: cols}
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.cols) == 0 {
		return 0
	}
	return t.cols[0].Len()
}

// Columns returns the columns in order.
func (t *Table) Columns() []*Column { return slices.Clone(t.cols) }

// Names returns the names of the columns in order.
func (t *Table) Names() []string {
	names := make([]string, len(t.cols))
	for j, c := range t.cols {
		names[j] = c.name
	}
	return names
}

// DataNames returns the names of the columns that a command takes by default:
// all but a file's row names, such as R and pandas write, and its empty columns.
func (t *Table) DataNames() []string {
	var names []string
	for _, c := range t.cols {
		if c.role == read.Data {
			names = append(names, c.name)
		}
	}
	return names
}

// Col returns the column of that name, regardless of letter case and spacing.
func (t *Table) Col(name string) (*Column, error) {
	j, err := lookup.Find("column", name, t.Names())
	if err != nil {
		return nil, err
	}
	return t.cols[j], nil
}

// Warnings lists what reading did on the user's behalf, such as skipping a
// title, and the first cell of each column that could not be read.
func (t *Table) Warnings() []string {
	warnings := slices.Clone(t.notes)
	for _, c := range t.cols {
		if err := c.unread(); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings
}
