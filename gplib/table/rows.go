package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// Head returns the first n rows, or all if there are fewer.
func (t *Table) Head(n int) *Table { return t.take(span(0, min(max(n, 0), t.Len()))) }

// Tail returns the last n rows, or all if there are fewer.
func (t *Table) Tail(n int) *Table { return t.take(span(t.Len()-min(max(n, 0), t.Len()), t.Len())) }

// Filter returns the rows for which keep is true.
func (t *Table) Filter(keep func(Row) bool) (*Table, error) {
	var rows []int
	err := t.eachRow(func(r Row) {
		if keep(r) {
			rows = append(rows, r.index)
		}
	})
	if err != nil {
		return nil, err
	}
	return t.take(rows), nil
}

// Sort returns the rows in rising order of the first named column, and of the
// next where that ties. Missing values go last, and equal rows keep their order.
func (t *Table) Sort(names ...string) (*Table, error) { return t.sort(names, 1) }

// SortDown is [Table.Sort] in falling order.
func (t *Table) SortDown(names ...string) (*Table, error) { return t.sort(names, -1) }

func (t *Table) sort(names []string, direction int) (*Table, error) {
	if len(names) == 0 {
		return nil, fmt.Errorf("name a column to sort by; the columns are %s", phrase.List(t.Names()))
	}
	keys, err := t.named(names)
	if err != nil {
		return nil, err
	}
	if err := readable(keys); err != nil {
		return nil, err
	}
	rows := span(0, t.Len())
	slices.SortFunc(rows, func(a, b int) int { return compareRows(keys, a, b, direction) })
	return t.take(rows), nil
}

func compareRows(keys []*Column, a, b, direction int) int {
	for _, c := range keys {
		if order := c.compare(a, b, direction); order != 0 {
			return order
		}
	}
	return a - b
}

func (c *Column) compare(a, b, direction int) int {
	switch noA, noB := c.Missing(a), c.Missing(b); {
	case noA && noB:
		return 0
	case noA:
		return 1
	case noB:
		return -1
	case c.kind == Number:
		return direction * cmp.Compare(c.numbers[a], c.numbers[b])
	case c.kind == Time:
		return direction * cmp.Compare(c.micros[a], c.micros[b])
	}
	return direction * strings.Compare(c.texts[a], c.texts[b])
}

// Split deals the rows at random into two tables, of which the first gets the
// given fraction of them. Both keep the rows' order. The same seed always
// gives the same split.
func (t *Table) Split(fraction float64, seed int) (train, test *Table, err error) {
	if !(0 < fraction && fraction < 1) {
		return nil, nil, fmt.Errorf("the fraction of rows to train on is %v; it must lie between 0 and 1, as 0.8 does", fraction)
	}
	if t.Len() < 2 {
		return nil, nil, fmt.Errorf("a table of %s cannot be split", phrase.Count(t.Len(), "row"))
	}
	n := min(max(int(math.Round(fraction*float64(t.Len()))), 1), t.Len()-1)
	rows := rand.New(rand.NewPCG(uint64(seed), 0)).Perm(t.Len())
	slices.Sort(rows[:n])
	slices.Sort(rows[n:])
	return t.take(rows[:n]), t.take(rows[n:]), nil
}

// SplitAt parts the rows whose value in a column is below at from the rest.
// For a column of numbers, at is a number; for one of times, a time.Time or a
// date as text. Rows with no value there are in neither part, with a warning.
func (t *Table) SplitAt(name string, at any) (before, after *Table, err error) {
	c, err := t.Col(name)
	if err != nil {
		return nil, nil, err
	}
	values, err := c.Floats()
	if err != nil {
		return nil, nil, err
	}
	limit, err := c.position(at)
	if err != nil {
		return nil, nil, fmt.Errorf("splitting at %v in column %q: %w", at, c.name, err)
	}
	var below, rest []int
	for i, v := range values {
		if v < limit {
			below = append(below, i)
		} else if v >= limit {
			rest = append(rest, i)
		}
	}
	before, after = t.take(below), t.take(rest)
	if lost := len(values) - len(below) - len(rest); lost > 0 {
		note := fmt.Sprintf("the split left out %s with no value in column %q", phrase.Count(lost, "row"), c.name)
		before.notes = append(slices.Clone(t.notes), note)
		after.notes = before.notes
	}
	return before, after, nil
}

// position puts a user's value on the scale of c.Floats.
func (c *Column) position(at any) (float64, error) {
	if c.kind == Time {
		switch at := at.(type) {
		case time.Time:
			return inDays(at.UnixMicro()), nil
		case string:
			t, err := ParseTime(at)
			return inDays(t.UnixMicro()), err
		}
		return 0, errors.New(`it holds dates, so give a date such as "2020-01-01"`)
	}
	if v, mark, ok := spelling.Plain(fmt.Sprint(at)); ok && mark != ',' {
		return v, nil
	}
	return 0, errors.New("it holds numbers, so give a number")
}

func span(from, to int) []int {
	rows := make([]int, to-from)
	for k := range rows {
		rows[k] = from + k
	}
	return rows
}

// take returns the rows in the order given.
func (t *Table) take(rows []int) *Table {
	taken := &Table{notes: t.notes}
	origins := map[*origin]*origin{nil: nil}
	for _, c := range t.cols {
		if _, ok := origins[c.origin]; !ok {
			origins[c.origin] = &origin{file: c.origin.file, rows: pick(c.origin.rows, rows)}
		}
		part := *c
		part.numbers, part.micros, part.texts = pick(c.numbers, rows), pick(c.micros, rows), pick(c.texts, rows)
		part.origin = origins[c.origin]
		taken.cols = append(taken.cols, &part)
	}
	return taken
}

// pick returns the values at the rows, or nil if there are no values.
func pick[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for k, i := range rows {
		picked[k] = values[i]
	}
	return picked
}
