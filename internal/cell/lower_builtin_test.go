//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"math"
	"testing"
)

type nest []nest

func TestMinAndMax(t *testing.T) {
	likeGo(t, func() {
		zero, nan, s := 0.0, math.NaN(), "b"
		out(min(zero, -zero), max(-zero, zero), min(1, nan, zero), max(float32(nan), 2), min(s, "a", "c"), max(int8(len(s)), -3))
	})
}

func TestAppendCopyClear(t *testing.T) {
	likeGo(t, func() {
		var all []any
		all = append(all, []any{1, 2})
		all = append(all, all...)
		bytes := append([]byte("a"), "bc"...)
		m := map[float64]int{math.NaN(): 1}
		clear(m)
		clear(bytes[copy(bytes, "xy"):])
		out(all, bytes, len(m), append(nest{}, nest{nil, nil}), *new(len(all) + 1))
	})
}

func TestComplexParts(t *testing.T) {
	likeGo(t, func() {
		a := float32(0.1)
		z := complex(a, 2)
		out(z*z, real(z), imag(complex128(z)))
	})
}

func TestMake(t *testing.T) {
	likeGo(t, func() {
		n := -1
		out(cap(make([]int, 1, uint8(n))), cap(make(chan<- int, 2)), len(make(map[int]int, n)))
		try(func() { _ = make([]int, n) })
		try(func() { _ = make([]int, 2, -n) })
		try(func() { _ = make(chan int, n) })
	})
}

func TestPrintln(t *testing.T) {
	play(t, step{`println("a", 1.5, true); print(1, 2)`, "a 1.5 true\n12"})
}
