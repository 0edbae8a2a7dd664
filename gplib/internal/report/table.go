package report

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/table"
)

// Table puts columns of one length side by side. An input that is called "mean"
// or "sd" gives way to the result of that name.
func Table(inputs []*table.Column, results ...*table.Column) *table.Table {
	columns := slices.Concat(inputs, results)
	taken := map[string]bool{}
	fold := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	for j, c := range slices.Backward(columns) {
		name := c.Name()
		for taken[fold(name)] {
			name += " (x)"
		}
		taken[fold(name)] = true
		columns[j] = rename(c, name)
	}
	t, err := table.New(columns...)
	if err != nil {
		panic(err) // the lengths agree and the names differ
	}
	return t
}

func rename(c *table.Column, name string) *table.Column {
	if name == c.Name() {
		return c
	}
	if times, err := c.Times(); err == nil {
		return table.Times(name, times)
	}
	if values, err := c.Floats(); err == nil {
		return table.Numbers(name, values)
	}
	return table.Texts(name, c.Strings())
}

// Inputs shows points as the user wrote them: as numbers, dates or texts.
func Inputs(columns []cov.Column, x cov.Points) []*table.Column {
	shown := make([]*table.Column, len(columns))
	for j, c := range columns {
		switch {
		case c.Levels != nil || slices.ContainsFunc(x[j], c.IsNewLevel):
			shown[j] = table.Texts(c.Name, list.Map(x[j], func(v float64) string { return obs.ValueText(c, v) }))
		case c.Time:
			shown[j] = table.Times(c.Name, c.Zone.Times(x[j]))
		default:
			shown[j] = table.Numbers(c.Name, x[j])
		}
	}
	return shown
}

// Number returns a column of one value.
func Number(name string, v float64) *table.Column { return table.Numbers(name, []float64{v}) }

// Integers returns a column of whole numbers.
func Integers(name string, values []int) *table.Column {
	return table.Numbers(name, list.Map(values, func(v int) float64 { return float64(v) }))
}

// Rounded returns a column of values rounded to so many decimals.
func Rounded(name string, values []float64, decimals int) *table.Column {
	scale := math.Pow10(decimals)
	return table.Numbers(name, list.Map(values, func(v float64) float64 { return math.Round(scale*v) / scale }))
}

// Columns turns values by row into a column under each name.
func Columns(names []string, rows [][]float64) []*table.Column {
	return list.Make(len(names), func(j int) *table.Column { return table.Numbers(names[j], list.Column(rows, j)) })
}

// Stack puts tables one above another, after a column that gives each row its
// table's label. Columns are matched by name, and are missing where a table lacks them.
func Stack(name string, labels []string, tables []*table.Table) *table.Table {
	var rowLabels []string
	for k, t := range tables {
		rowLabels = append(rowLabels, slices.Repeat(labels[k:k+1], t.Len())...)
	}
	var stacks []*stack
	named := map[string]*stack{}
	row := 0
	for _, t := range tables {
		for _, c := range t.Columns() {
			if named[c.Name()] == nil {
				named[c.Name()] = newStack(c, len(rowLabels))
				stacks = append(stacks, named[c.Name()])
			}
			named[c.Name()].put(row, c)
		}
		row += t.Len()
	}
	return Table([]*table.Column{table.Texts(name, rowLabels)}, list.Map(stacks, (*stack).column)...)
}

// A stack gathers one column from many tables. It has the kind of the first.
type stack struct {
	first   *table.Column
	numbers []float64
	texts   []string
	times   []time.Time
}

// newStack returns n missing values.
func newStack(first *table.Column, n int) *stack {
	s := &stack{first: first}
	switch first.Kind() {
	case table.Number:
		s.numbers = slices.Repeat([]float64{math.NaN()}, n)
	case table.Time:
		s.times = make([]time.Time, n)
	case table.Text:
		s.texts = make([]string, n)
	}
	return s
}

func (s *stack) put(row int, c *table.Column) {
	switch s.first.Kind() {
	case table.Number:
		values, _ := c.Floats()
		copy(s.numbers[row:], values)
	case table.Time:
		values, _ := c.Times()
		zone := c.Zone()
		copy(s.times[row:], list.Map(values, func(t time.Time) time.Time { return t.In(zone) }))
	case table.Text:
		copy(s.texts[row:], c.Strings())
	}
}

func (s *stack) column() *table.Column {
	switch s.first.Kind() {
	case table.Number:
		return table.Numbers(s.first.Name(), s.numbers)
	case table.Time:
		return table.Times(s.first.Name(), s.times)
	}
	return table.Texts(s.first.Name(), s.texts)
}
