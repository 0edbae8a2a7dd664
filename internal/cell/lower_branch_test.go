//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func TestJumps(t *testing.T) {
	likeGo(t, func() {
		n := 0
	outer:
		for i := 0; ; i++ {
			for j := 0; j < 3; j++ {
				switch {
				case j == 1:
					continue outer
				case i == 3:
					break outer
				case i == 1:
					break
				}
				out(i, j)
			}
		}
		for k := 5; ; {
			if k++; k > 7 {
				break
			}
			n += k
		}
	again:
		if n--; n > 10 {
			goto again
		}
		out(n)
	})
}

func TestEachIterationHasItsVariables(t *testing.T) {
	likeGo(t, func() {
		var later []func() int
		for i, j := 0, 10; i < 6; i, j = i+1, j-1 {
			later = append(later, func() int { i++; return 100*i + j })
			if i == 1 {
				i += 2
				continue
			}
		}
		for _, f := range later {
			out(f(), f())
		}
	})
}
