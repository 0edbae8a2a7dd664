package grouped

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// A factor numbers the combinations of values that some rows have in some columns,
// in the order of their first rows. With no columns it has one level.
type factor struct {
	columns []int
	of      []int32 // the level of each row
	count   int
	steps   []map[step]int32 // one for each column
}

// A step leads from a level of the earlier columns to one that takes in the next.
type step struct {
	from  int32
	value float64
}

func newFactor(x cov.Points, columns []int) *factor {
	f := &factor{columns: columns, of: make([]int32, x.Len()), count: 1}
	for _, j := range columns {
		next := map[step]int32{}
		for i, v := range x[j] {
			level, known := next[step{f.of[i], v}]
			if !known {
				level = int32(len(next))
				next[step{f.of[i], v}] = level
			}
			f.of[i] = level
		}
		f.steps = append(f.steps, next)
		f.count = len(next)
	}
	return f
}

// find returns the level of point i of z, if the rows have it.
func (f *factor) find(z cov.Points, i int) (level int32, seen bool) {
	for k, j := range f.columns {
		level, seen = f.steps[k][step{level, z[j][i]}]
		if !seen {
			return 0, false
		}
	}
	return level, true
}

// rows returns those of each level.
func (f *factor) rows() [][]int {
	sizes := make([]int, f.count)
	for _, level := range f.of {
		sizes[level]++
	}
	all := make([]int, len(f.of))
	rows := make([][]int, f.count)
	for level, size := range sizes {
		rows[level], all = all[:0:size], all[size:]
	}
	for i, level := range f.of {
		rows[level] = append(rows[level], i)
	}
	return rows
}

// nestedIn returns the level of outer in which each of f's lies, or nil if one straddles two.
func (f *factor) nestedIn(outer *factor) []int32 {
	within := make([]int32, 0, f.count)
	for i, level := range f.of {
		if int(level) == len(within) {
			within = append(within, outer.of[i])
		}
		if within[level] != outer.of[i] {
			return nil
		}
	}
	return within
}

// agree reports whether two points of z have the same level, seen or not.
func (f *factor) agree(z cov.Points, a, b int) bool {
	return !slices.ContainsFunc(f.columns, func(j int) bool { return z[j][a] != z[j][b] })
}
