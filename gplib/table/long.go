package table

import (
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/read"
)

// Long turns a wide table into a long one. The columns to keep are repeated, and each
// cell of the others gets a row: its column's name goes in a new column, and its value
// in another. So a column for each station becomes
//
//	t.Long("station", "speed", "date")
//
// The stacked columns must be of one kind. Missing values stay, and a file's row names are kept.
func (t *Table) Long(names, values string, keep ...string) (*Table, error) {
	chosen, err := t.named(keep)
	if err != nil {
		return nil, err
	}
	var kept, stacked []*Column
	for _, c := range t.cols {
		if slices.Contains(chosen, c) || c.role == read.RowNames {
			kept = append(kept, c)
		} else {
			stacked = append(stacked, c)
		}
	}
	if len(stacked) == 0 {
		return nil, fmt.Errorf("no column is left to stack among %s; name only those to keep", phrase.List(t.Names()))
	}
	if err := readable(stacked); err != nil {
		return nil, err
	}
	all, err := concat(values, stacked)
	if err != nil {
		return nil, fmt.Errorf("%w, so they cannot be stacked; name one among the columns to keep, or drop it", err)
	}
	n, width := t.Len(), len(stacked)
	if cells := n * width * (len(kept) + 2); cells > read.MaxCells {
		return nil, fmt.Errorf("the long table would have %s, and the limit is %s; keep fewer columns",
			phrase.Count(cells, "cell"), phrase.Int(read.MaxCells))
	}
	long := (&Table{cols: kept}).take(list.Make(n*width, func(i int) int { return i / width }))
	labels := list.Make(n*width, func(i int) string { return stacked[i%width].name })
	return t.withColumns(append(long.cols,
		&Column{name: names, kind: Text, texts: labels},
		all.at(list.Make(n*width, func(i int) int { return i%width*n + i/width }))))
}
