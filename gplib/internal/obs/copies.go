package obs

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Sites finds rows by their x.
type Sites struct {
	x     cov.Points
	first map[uint64]int // by hash
}

// NewSites indexes some points. Of two whose hashes collide, which is all but impossible, it loses the second.
func NewSites(x cov.Points) Sites {
	s := Sites{x: x, first: make(map[uint64]int, x.Len())}
	for i := x.Len() - 1; i >= 0; i-- {
		s.first[hash(x, i)] = i
	}
	return s
}

// Find returns the first row that is equal to row i of z.
func (s Sites) Find(z cov.Points, i int) (row int, found bool) {
	row, found = s.first[hash(z, i)]
	for j, column := range s.x {
		found = found && column[row] == z[j][i]
	}
	return row, found
}

func hash(x cov.Points, row int) (h uint64) {
	const odd = 0x9e3779b97f4a7c15
	for _, column := range x {
		h = (h ^ math.Float64bits(column[row]+0)) * odd // adding 0 turns −0 into 0
		h ^= h >> 32
	}
	return h
}

// Repeats describes the rows whose x is that of an earlier row.
type Repeats struct {
	Count    int
	Copies   []int   // those at an x where every row has the same y
	Variance float64 // of y among the rows of one x, pooled
}

// Repeats finds them.
func (r Rows) Repeats() (found Repeats) {
	if rising(r.X[0]) {
		return found
	}
	sites := NewSites(r.X)
	later := map[int][]int{} // by the first row at their x
	var firsts []int
	for i := range r.Y {
		first, ok := sites.Find(r.X, i)
		if !ok || first == i {
			continue
		}
		if later[first] == nil {
			firsts = append(firsts, first)
		}
		later[first] = append(later[first], i)
		found.Count++
	}
	for _, first := range firsts {
		var sum, squares float64
		for _, i := range later[first] {
			d := r.Y[i] - r.Y[first]
			sum += d
			squares += d * d
		}
		found.Variance += (squares - sum*sum/float64(1+len(later[first]))) / float64(found.Count)
		if squares == 0 {
			found.Copies = append(found.Copies, later[first]...)
		}
	}
	slices.Sort(found.Copies)
	return found
}

func rising(v []float64) bool {
	for i := 1; i < len(v); i++ {
		if v[i] <= v[i-1] {
			return false
		}
	}
	return true
}

// Without returns the rows but for some, which are sorted.
func (r Rows) Without(rows []int) Rows {
	return r.Pick(list.Where(r.Len(), func(i int) bool {
		_, left := slices.BinarySearch(rows, i)
		return !left
	}))
}
