//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

type pair struct{ a, b int }

func twice(n int) int { return 2 * n }

func TestParallelAssignment(t *testing.T) {
	likeGo(t, func() {
		x, y := 3, 4
		x, y = twice(y), twice(x)
		i, s := 0, []int{1, 2, 3}
		i, s[i] = 2, 9
		s[0], s[0] = 5, 6
		p := &pair{1, 2}
		q := p
		p, p.a = &pair{}, 7
		out(x, y, i, s, *p, *q)
	})
}

func TestAssignmentKeepsPointers(t *testing.T) {
	likeGo(t, func() {
		p, a := pair{1, 2}, [2]int{1, 2}
		q, first := &p, &a[0]
		p, a = pair{p.b, p.a}, [2]int{a[1], a[0]}
		p = pair{p.a + 10, p.b}
		out(*q, *first)
	})
}

func TestMapEntries(t *testing.T) {
	likeGo(t, func() {
		m, words := map[string]int{"a": 1}, map[any]string{}
		for _, k := range []string{"a", "z"} {
			v, ok := m[k]
			m[k] += 5
			m[k] <<= 1
			m[k]--
			words[v] += k
			out(v, ok, m, words)
		}
		var none map[int]int
		try(func() { none[0]++ })
	})
}
