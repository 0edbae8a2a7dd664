//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func TestIndexAndSlice(t *testing.T) {
	likeGo(t, func() {
		var grid [2][3]int
		p := &grid
		corner := &p[1][2]
		*corner, p[0][1] = 5, 4
		row := grid[1][1:2:3]
		row[0]++
		out(grid, cap(row), p[:1], "héé"[1:3], "abc"[len(row)], [3]int(grid[0][:]))
	})
}

func TestBoundsErrors(t *testing.T) {
	likeGo(t, func() {
		s, a, text := make([]int, 2, 3), [2]int{}, "ab"
		var p *[2]int
		for _, i := range []int{-1, 4} {
			try(func() { s[i] = 1 })
			try(func() { _ = a[i] })
			try(func() { _ = text[i] })
			try(func() { _ = s[:i] })
			try(func() { _ = s[i:] })
			try(func() { _ = a[:i] })
			try(func() { _ = text[:i] })
			try(func() { _ = s[:1:i] })
			try(func() { _ = s[:i:3] })
		}
		try(func() { _ = p[1] })
		try(func() { _ = [3]int(s) })
	})
}

func TestBoundsInLoops(t *testing.T) {
	play(t,
		step{"s := []int{1}\nfor i := range 2 {\n s[i]++\n}", "error: In[1]:3: panic: runtime error: index out of range"},
		step{"s := []int{1}\nfor i := range 2 { fmt.Print(s[i]) }", "error: index out of range [1] with length 1"},
		step{"s := []int{1}\nfor i := range 3 { _ = s[:i] }", "error: runtime error: slice bounds out of range"},
	)
}
