package table

import (
	"fmt"
	"math"
	"slices"
)

// groupRows numbers the different combinations of the keys' values, in order of
// appearance. It returns each row's number, and the first row that has each.
// A missing value is one more value.
func groupRows(keys []*Column, n int) (groups, firsts []int) {
	groups = make([]int, n)
	for _, c := range keys {
		switch c.kind {
		case Number:
			refine(groups, func(i int) uint64 { return numberKey(c.numbers[i]) })
		case Time:
			refine(groups, func(i int) int64 { return c.micros[i] })
		case Text:
			refine(groups, func(i int) string { return c.texts[i] })
		}
	}
	for i, g := range groups {
		if g == len(firsts) {
			firsts = append(firsts, i)
		}
	}
	return groups, firsts
}

// refine splits each group by one more value.
func refine[T comparable](groups []int, value func(i int) T) {
	type key struct {
		group int
		value T
	}
	numbers := map[key]int{}
	for i, group := range groups {
		k := key{group, value(i)}
		number, seen := numbers[k]
		if !seen {
			number = len(numbers)
			numbers[k] = number
		}
		groups[i] = number
	}
}

// numberKey is the same for 0 and −0, and for every NaN.
func numberKey(v float64) uint64 {
	switch {
	case v == 0:
		return 0
	case math.IsNaN(v):
		return math.MaxUint64
	}
	return math.Float64bits(v)
}

// readable returns an error for the first cell of the columns that could not be read.
func readable(cols []*Column) error {
	for _, c := range cols {
		if err := c.unread(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) empty() bool {
	for i := range c.Len() {
		if !c.Missing(i) {
			return false
		}
	}
	return true
}

// concat returns readable columns end to end. One with no values suits any kind.
// If two differ in kind, the error says so, and its caller adds the mend.
func concat(name string, cols []*Column) (*Column, error) {
	model := cols[max(0, slices.IndexFunc(cols, func(c *Column) bool { return !c.empty() }))]
	all := &Column{name: name, kind: model.kind, zone: model.zone}
	for _, c := range cols {
		switch {
		case c.kind == all.kind:
		case c.empty():
			c = model.at(slices.Repeat([]int{noRow}, c.Len()))
		default:
			return nil, fmt.Errorf("%s holds %s but %s holds %s", model.title(), model.kind.plural(), c.title(), c.kind.plural())
		}
		all.numbers = append(all.numbers, c.numbers...)
		all.micros = append(all.micros, c.micros...)
		if all.kind == Text {
			all.texts = append(all.texts, c.texts...)
		}
	}
	return all, nil
}

func (k Kind) plural() string { return [...]string{Number: "numbers", Text: "text", Time: "dates"}[k] }

// noRow asks [Column.at] for a missing value.
const noRow = -1

// at returns the values at some rows, as a column from no file.
func (c *Column) at(rows []int) *Column {
	part := &Column{name: c.name, kind: c.kind, zone: c.zone, fault: c.fault, role: c.role}
	switch c.kind {
	case Number:
		part.numbers = pickOr(c.numbers, rows, math.NaN())
	case Time:
		part.micros = pickOr(c.micros, rows, noTime)
	case Text:
	}
	if c.kind == Text || c.texts != nil {
		part.texts = pickOr(c.texts, rows, "")
	}
	return part
}

func pickOr[T any](values []T, rows []int, missing T) []T {
	picked := make([]T, len(rows))
	for k, i := range rows {
		picked[k] = missing
		if i != noRow {
			picked[k] = values[i]
		}
	}
	return picked
}
