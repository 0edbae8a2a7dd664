//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"strings"
	"testing"
)

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		defer out("closed", n)
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func find(product int) (int, int) {
	for i := range upTo(4) {
		defer out("deferred", i)
		for j := range upTo(3) {
			if i*j == product {
				return i, j
			}
		}
	}
	return -1, -1
}

func TestRangeOverFunctions(t *testing.T) {
	likeGo(t, func() {
		out(find(2))
	rows:
		for word := range strings.FieldsSeq("a b c d") {
			for i := range upTo(3) {
				switch {
				case word == "c":
					goto done
				case i == 1:
					continue rows
				}
				out(word, i)
			}
		}
	done:
		try(func() {
			for range func(yield func() bool) { yield(); yield() } {
				break
			}
		})
	})
}
