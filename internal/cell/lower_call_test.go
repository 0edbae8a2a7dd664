//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"math"
	"strings"
	"testing"
)

func count(values ...any) (int, bool) { return len(values), values == nil }

func halves() (float64, string) { return 0.5, "half" }

func adder(n int) func(int) int { return func(k int) int { return n + k } }

func TestVariadicArguments(t *testing.T) {
	likeGo(t, func() {
		list := []any{1, 2, 3}
		out(count(list))
		out(count(list...))
		out(count())
		out(count(nil))
		out(count(halves()))
	})
}

func TestFunctionsAsValues(t *testing.T) {
	likeGo(t, func() {
		table := map[string]func(float64) float64{"sqrt": math.Sqrt}
		fs := make([]func(int) int, 2)
		for i := range fs {
			fs[i] = adder(i)
		}
		out(table["sqrt"](9), fs[0](5), fs[1](5), strings.Map(func(r rune) rune { return r + 1 }, "ab"))
		try(func() { table["none"](1) })
	})
}

func TestCallsRunInOrder(t *testing.T) {
	likeGo(t, func() {
		var s []int
		push := func(n int) int { s = append(s, n); return n }
		out(len(s), push(1)+push(2)*push(3), len(s), len(s) > 5 && push(4) > 0, push(5))
		out(s)
	})
}
