//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func TestRangeForms(t *testing.T) {
	likeGo(t, func() {
		n := uint8(3)
		for i := range n {
			n, i = 0, i+10
			out(i)
		}
		for i, r := range "a\xffé" {
			out(i, r)
		}
		a := [2]int{1, 2}
		for i, v := range a {
			a[1] = 9
			out(i, v)
		}
		for i, v := range &a {
			a[1] = 7
			out(i, v)
		}
		var none *[2]int
		var last any
		for last = range none {
		}
		s := []int{1, 0}
		for a[0], a[1] = range s {
			s = nil
		}
		for k, v := range map[string]int{"k": 1} {
			out(k, v, last, a)
		}
	})
}
