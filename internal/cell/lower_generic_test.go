//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"testing"
)

type tree[T cmp.Ordered] struct {
	left, right *tree[T]
	key         T
}

func (t *tree[T]) insert(key T) *tree[T] {
	switch {
	case t == nil:
		return &tree[T]{key: key}
	case key < t.key:
		t.left = t.left.insert(key)
	default:
		t.right = t.right.insert(key)
	}
	return t
}

func (t *tree[T]) String() string {
	if t == nil {
		return "."
	}
	return fmt.Sprint("(", t.left, t.key, t.right, ")")
}

func describe[T fmt.Stringer](x T) any {
	type box struct{ text string }
	return box{x.String()}
}

func scale[T ~float32 | ~complex64](x T) T { return x * T(0.1) }

type coded struct{ n int }

func (c *coded) Error() string { return "coded" }

func TestGenericTypesAndFunctions(t *testing.T) {
	likeGo(t, func() {
		var words *tree[string]
		numbers := (*tree[int])(nil).insert(2).insert(1)
		out([]any{words.insert("a"), numbers}, fmt.Sprintf("%T", numbers))
		out(describe(words) == describe(words), describe(words) == describe(numbers.right), scale(float32(3)), scale(complex64(1i)))
	})
}

func TestStandardGenerics(t *testing.T) {
	likeGo(t, func() {
		m := map[string]int{"b": 1, "a": 1, "c": 0}
		keys := slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(m[a]-m[b], cmp.Compare(a, b)) })
		next, stop := iter.Pull(slices.Values(keys))
		out(next())
		stop()
		out(next())
		c, ok := errors.AsType[*coded](fmt.Errorf("in: %w", &coded{3}))
		out(keys, c.n, ok, sync.OnceValue(func() int { return 4 })())
	})
}

func TestGenericRefusals(t *testing.T) {
	play(t,
		step{"import \"sync/atomic\"\nvar p atomic.Pointer[int]", "error: 2:5: atomic.Pointer is a generic type of a compiled package"},
		step{"func grow[T any](n int) { if n > 0 { grow[[1]T](n - 1) } }\ngrow[int](1)", "error: grow has more than"},
		step{"func same[T any](x T) T { return x }\nsame(1)", "1"},
	)
}
