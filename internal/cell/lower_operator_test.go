//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func TestArithmetic(t *testing.T) {
	likeGo(t, func() {
		small, wide, single, address := int8(-128), uint64(1)<<63, float32(1e8), uintptr(7)
		n := 255
		address++
		out(small/-1, -small, small-(small-1), wide>>(n-200), small<<(n+1), single+1-single, wide/3, ^address, n&^1<<2.0)
		try(func() { _ = n << small })
		try(func() { _ = n % (n - 255) })
	})
}

func TestConditions(t *testing.T) {
	likeGo(t, func() {
		flags := []bool{true, false}
		for i := range flags {
			p := &flags[i]
			out(*p || i > 5, !*p && i > 0, i < 1 || i > 3 && i < 9, (i < 1 || i > 3) && i > 0, i < 1 && flags[i+1] == *p)
		}
	})
}

func TestComparisons(t *testing.T) {
	likeGo(t, func() {
		var a, b any = 1, []int{}
		var text *string
		out(a == 1, a == 1.0, a != b, nil == a, [2]any{a} == [2]any{1})
		try(func() { _ = b == b })
		try(func() { _ = *text + "!" })
	})
}
