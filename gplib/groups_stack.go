package gplib

import (
	"math"
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib/table"
)

// stack puts tables one above another, after a column that gives each row its
// table's label. Columns are matched by name, and are missing where a table lacks them.
func stack(name string, labels []string, tables []*table.Table) *table.Table {
	type pile struct {
		first   *table.Column
		numbers []float64
		texts   []string
		times   []time.Time
	}
	var rowLabels []string
	for k, t := range tables {
		rowLabels = append(rowLabels, slices.Repeat(labels[k:k+1], t.Len())...)
	}
	var piles []*pile
	named, n, row := map[string]*pile{}, len(rowLabels), 0
	for _, t := range tables {
		for _, c := range t.Columns() {
			p := named[c.Name()]
			if p == nil {
				p = &pile{first: c}
				named[c.Name()], piles = p, append(piles, p)
			}
			switch p.first.Kind() {
			case table.Number:
				values, _ := c.Floats()
				p.numbers = pileUp(p.numbers, n, math.NaN(), row, values)
			case table.Time:
				values, _ := c.Times()
				p.times = pileUp(p.times, n, time.Time{}, row, values)
			case table.Text:
				p.texts = pileUp(p.texts, n, "", row, c.Strings())
			}
		}
		row += t.Len()
	}
	return tabulate([]*table.Column{table.Texts(name, rowLabels)}, apply(piles, func(p *pile) *table.Column {
		switch p.first.Kind() {
		case table.Number:
			return table.Numbers(p.first.Name(), p.numbers)
		case table.Time:
			return table.Times(p.first.Name(), p.times)
		}
		return table.Texts(p.first.Name(), p.texts)
	})...)
}

// pileUp copies values into a column from a row on. A nil column is first made of n missing values.
func pileUp[T any](column []T, n int, missing T, row int, values []T) []T {
	if column == nil {
		column = slices.Repeat([]T{missing}, n)
	}
	copy(column[row:], values)
	return column
}
