package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
	"github.com/gpnb/gpnb/internal/near"
)

// Join adds the columns of another table, giving each row those of the other's row with
// the same keys. With no keys named, they are the columns that both tables have.
//
// The rows stay as they are. One that has no match gets missing values, with a warning,
// and one that has several is an error. A missing key matches nothing.
func (t *Table) Join(other *Table, keys ...string) (*Table, error) {
	if other == nil {
		return nil, errors.New("there is no table to join: it is nil")
	}
	if len(keys) == 0 {
		keys = list.Filter(t.DataNames(), nameSet(other.DataNames()))
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("the tables have no column in common: one has %s, and the other %s; give their keys one name with Rename",
			phrase.List(t.Names()), phrase.List(other.Names()))
	}
	left, err := t.named(keys)
	if err != nil {
		return nil, err
	}
	right, err := other.named(keys)
	if err != nil {
		return nil, fmt.Errorf("in the table to join: %w", err)
	}
	added := list.Filter(other.cols, func(c *Column) bool { return !slices.Contains(right, c) && c.role != read.RowNames })
	taken := nameSet(t.Names())
	for _, c := range added {
		if taken(c.name) {
			return nil, fmt.Errorf("both tables have a column %q; name it among the keys, or Rename or Drop one", c.name)
		}
	}
	rows, err := matchRows(left, right)
	if err != nil {
		return nil, err
	}
	notes := slices.Concat(t.notes, other.notes)
	unmatched := list.Where(len(rows), func(i int) bool { return rows[i] == noRow })
	if len(unmatched) == 0 {
		added = (&Table{cols: added}).take(rows).cols
	} else {
		added = list.Map(added, func(c *Column) *Column { return c.at(rows) })
		notes = append(notes, fmt.Sprintf("the join found no match for %s of %s, such as that with %s; the new columns are missing there",
			phrase.Int(len(unmatched)), phrase.Count(len(rows), "row"), describeKey(left, unmatched[0])))
	}
	return &Table{cols: slices.Concat(t.cols, added), notes: notes}, nil
}

// nameSet returns a test of whether a name is among some, regardless of letter case and spacing.
func nameSet(names []string) func(string) bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[near.Fold(name)] = true
	}
	return func(name string) bool { return set[near.Fold(name)] }
}

// matchRows returns for each row of the left keys the row of the right that equals it, or noRow.
func matchRows(left, right []*Column) ([]int, error) {
	if err := readable(slices.Concat(left, right)); err != nil {
		return nil, err
	}
	both := make([]*Column, len(left))
	for k := range both {
		var err error
		both[k], err = concat("", []*Column{left[k], right[k]})
		if err != nil {
			return nil, fmt.Errorf("%w, so no key can match; read both as one kind, as with gp.AsText(%q)", err, left[k].name)
		}
	}
	n := left[0].Len()
	groups, firsts := groupRows(both, both[0].Len())
	matches := slices.Repeat([]int{noRow}, len(firsts))
	for i, g := range groups[n:] {
		switch {
		case firsts[g] >= n: // no row on the left asks for it
		case slices.ContainsFunc(right, func(c *Column) bool { return c.Missing(i) }):
		case matches[g] != noRow:
			return nil, fmt.Errorf("%s: the table to join has %s a second time, which would multiply rows; add a key, Summarize it, or swap the tables",
				right[0].Place(i), describeKey(right, i))
		default:
			matches[g] = i
		}
	}
	return list.Map(groups[:n], func(g int) int { return matches[g] }), nil
}

func describeKey(keys []*Column, row int) string {
	return strings.Join(list.Map(keys, func(c *Column) string {
		if c.Missing(row) {
			return "no " + c.name
		}
		return c.name + " " + phrase.Quote(c.speller()(row))
	}), " and ")
}
