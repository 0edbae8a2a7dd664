package generic

import "cmp"

// CmpLess puts NaN, the only value unequal to itself, before all others.
func CmpLess[T cmp.Ordered](x, y T) bool {
	return x < y || x != x && y == y //nolint:staticcheck // tests for NaN
}

func CmpCompare[T cmp.Ordered](x, y T) int {
	switch {
	case x == y:
		return 0
	case x < y:
		return -1
	case x > y, x == x: //nolint:staticcheck // tests for NaN
		return 1
	case y == y: //nolint:staticcheck // tests for NaN
		return -1
	}
	return 0
}

func CmpOr[T comparable](vals ...T) (first T) {
	for i := range vals {
		if vals[i] != first {
			return vals[i]
		}
	}
	return first
}
