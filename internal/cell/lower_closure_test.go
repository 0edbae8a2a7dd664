//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func total(xs ...int) (sum int) {
	for _, x := range xs {
		sum += x
	}
	return
}

func flipped() (a, b int) {
	a, b = 1, 2
	return b, a
}

func counter(start int) (next func() int) {
	return func() int {
		return func() int { start++; return start }()
	}
}

func TestNamedResults(t *testing.T) {
	likeGo(t, func() {
		for range 2 {
			out(total(1, 2))
		}
		out(flipped())
	})
}

func TestClosuresKeepTheirOwnVariables(t *testing.T) {
	likeGo(t, func() {
		a, b := counter(0), counter(10)
		var fib func(int) int
		fib = func(n int) int {
			if n < 2 {
				return n
			}
			return fib(n-1) + fib(n-2)
		}
		out(a(), b(), a(), fib(10))
	})
}
