package generic

import (
	"cmp"
	"iter"
	"sort"
)

// Iterating.

func SlicesAll[Slice ~[]E, E any](s Slice) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i := 0; i < len(s) && yield(i, s[i]); {
			i++
		}
	}
}

func SlicesBackward[Slice ~[]E, E any](s Slice) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i := len(s) - 1; i >= 0 && yield(i, s[i]); {
			i--
		}
	}
}

func SlicesValues[Slice ~[]E, E any](s Slice) iter.Seq[E] {
	return func(yield func(E) bool) {
		for i := 0; i < len(s) && yield(s[i]); {
			i++
		}
	}
}

func SlicesChunk[Slice ~[]E, E any](s Slice, n int) iter.Seq[Slice] {
	if n <= 0 {
		panic("cannot be less than 1")
	}
	return func(yield func(Slice) bool) {
		for rest := s; len(rest) > 0; {
			size := min(n, len(rest))
			if !yield(rest[:size:size]) {
				break
			}
			rest = rest[size:]
		}
	}
}

func SlicesAppendSeq[Slice ~[]E, E any](s Slice, seq iter.Seq[E]) Slice {
	seq(func(e E) bool { s = append(s, e); return true })
	return s
}

func SlicesCollect[E any](seq iter.Seq[E]) []E { return SlicesAppendSeq[[]E](nil, seq) }

// Sorting. Package sort runs the same algorithms as package slices, so equal
// elements end in the same order, and it runs them compiled.

func SlicesSort[S ~[]E, E cmp.Ordered](x S) {
	switch plain := any([]E(x)).(type) {
	case []float64:
		sort.Float64s(plain)
	case []int:
		sort.Ints(plain)
	case []string:
		sort.Strings(plain)
	default:
		sort.Slice(x, func(i, j int) bool { return cmp.Less(x[i], x[j]) })
	}
}

func SlicesSortFunc[S ~[]E, E any](x S, compare func(a, b E) int) {
	sort.Slice(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 })
}

func SlicesSortStableFunc[S ~[]E, E any](x S, compare func(a, b E) int) {
	sort.SliceStable(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 })
}

func SlicesSorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	all := SlicesCollect(seq)
	SlicesSort(all)
	return all
}

func SlicesSortedFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := SlicesCollect(seq)
	SlicesSortFunc(all, compare)
	return all
}

func SlicesSortedStableFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := SlicesCollect(seq)
	SlicesSortStableFunc(all, compare)
	return all
}

func SlicesIsSorted[S ~[]E, E cmp.Ordered](x S) bool { return SlicesIsSortedFunc(x, cmp.Compare[E]) }

func SlicesIsSortedFunc[S ~[]E, E any](x S, compare func(a, b E) int) bool {
	return sort.SliceIsSorted(x, func(i, j int) bool { return compare(x[i], x[j]) < 0 })
}

// Searching.

func SlicesBinarySearch[S ~[]E, E cmp.Ordered](x S, target E) (int, bool) {
	return SlicesBinarySearchFunc(x, target, cmp.Compare[E])
}

func SlicesBinarySearchFunc[S ~[]E, E, T any](x S, target T, compare func(E, T) int) (int, bool) {
	at := sort.Search(len(x), func(i int) bool { return compare(x[i], target) >= 0 })
	return at, at < len(x) && compare(x[at], target) == 0
}

func SlicesIndex[S ~[]E, E comparable](s S, v E) int {
	for at, e := range s {
		if e == v {
			return at
		}
	}
	return -1
}

func SlicesIndexFunc[S ~[]E, E any](s S, f func(E) bool) int {
	for at, e := range s {
		if f(e) {
			return at
		}
	}
	return -1
}

func SlicesContains[S ~[]E, E comparable](s S, v E) bool { return SlicesIndex(s, v) != -1 }

func SlicesContainsFunc[S ~[]E, E any](s S, f func(E) bool) bool { return SlicesIndexFunc(s, f) != -1 }

func SlicesMin[S ~[]E, E cmp.Ordered](x S) E {
	least := first(x, "Min")
	for _, e := range x {
		least = min(least, e)
	}
	return least
}

func SlicesMax[S ~[]E, E cmp.Ordered](x S) E {
	greatest := first(x, "Max")
	for _, e := range x {
		greatest = max(greatest, e)
	}
	return greatest
}

func SlicesMinFunc[S ~[]E, E any](x S, compare func(a, b E) int) E {
	least := first(x, "MinFunc")
	for _, e := range x[1:] {
		if compare(e, least) < 0 {
			least = e
		}
	}
	return least
}

func SlicesMaxFunc[S ~[]E, E any](x S, compare func(a, b E) int) E {
	greatest := first(x, "MaxFunc")
	for _, e := range x[1:] {
		if compare(e, greatest) > 0 {
			greatest = e
		}
	}
	return greatest
}

func first[S ~[]E, E any](x S, caller string) E {
	if len(x) == 0 {
		panic("slices." + caller + ": empty list")
	}
	return x[0]
}

// Comparing.

func SlicesEqual[S ~[]E, E comparable](s1, s2 S) bool {
	same := len(s1) == len(s2)
	for i := 0; same && i < len(s1); i++ {
		same = s1[i] == s2[i]
	}
	return same
}

func SlicesEqualFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, eq func(E1, E2) bool) bool {
	same := len(s1) == len(s2)
	for i := 0; same && i < len(s1); i++ {
		same = eq(s1[i], s2[i])
	}
	return same
}

func SlicesCompare[S ~[]E, E cmp.Ordered](s1, s2 S) int {
	return SlicesCompareFunc(s1, s2, cmp.Compare[E])
}

func SlicesCompareFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, compare func(E1, E2) int) int {
	for i := range min(len(s1), len(s2)) {
		if order := compare(s1[i], s2[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(s1), len(s2))
}

// Editing.

func SlicesClip[S ~[]E, E any](s S) S {
	n := len(s)
	return s[:n:n]
}

func SlicesClone[S ~[]E, E any](s S) (out S) {
	if s != nil {
		out = append(make(S, 0), s...)
	}
	return out
}

func SlicesGrow[S ~[]E, E any](s S, n int) S {
	if n < 0 {
		panic("cannot be negative")
	}
	if missing := len(s) + n - cap(s); missing > 0 {
		return append(s[:cap(s)], make(S, missing)...)[:len(s)]
	}
	return s
}

func SlicesConcat[S ~[]E, E any](parts ...S) (out S) {
	total := 0
	for i := range parts {
		total += len(parts[i])
	}
	out = SlicesGrow(out, total)
	for i := range parts {
		out = append(out, parts[i]...)
	}
	return out
}

func SlicesRepeat[S ~[]E, E any](x S, count int) S {
	if count < 0 {
		panic("cannot be negative")
	}
	out := make(S, len(x)*count)
	for done := copy(out, x); done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
	return out
}

func SlicesReverse[S ~[]E, E any](s S) {
	last := len(s) - 1
	for i := range len(s) / 2 {
		s[i], s[last-i] = s[last-i], s[i]
	}
}

func SlicesReplace[S ~[]E, E any](s S, i, j int, v ...E) S {
	_ = s[i:j:len(s)] // panics if the range is bad
	rest := append(SlicesClone(v), s[j:]...)
	if i+len(rest) > cap(s) {
		// Start from full capacity, so that s is left alone and growth is append's.
		grown := append(s[:cap(s)], rest[cap(s)-i:]...)
		copy(grown[i:], rest)
		return grown
	}
	return shrink(s, append(s[:i], rest...))
}

func SlicesInsert[S ~[]E, E any](s S, i int, v ...E) S { return SlicesReplace(s, i, i, v...) }

func SlicesDelete[S ~[]E, E any](s S, i, j int) S { return SlicesReplace(s, i, j) }

func SlicesDeleteFunc[S ~[]E, E any](s S, del func(E) bool) S {
	kept := s[:0]
	for _, e := range s {
		if !del(e) {
			kept = append(kept, e)
		}
	}
	return shrink(s, kept)
}

func SlicesCompact[S ~[]E, E comparable](s S) S {
	return SlicesCompactFunc(s, func(a, b E) bool { return a == b })
}

func SlicesCompactFunc[S ~[]E, E any](s S, eq func(E, E) bool) S {
	kept := s[:0]
	var previous E
	for i, e := range s {
		if i == 0 || !eq(e, previous) {
			kept = append(kept, e)
		}
		previous = e
	}
	return shrink(s, kept)
}

// shrink returns edited, which shares s's array, and zeroes what it leaves of s.
func shrink[S ~[]E, E any](s, edited S) S {
	if len(edited) < len(s) {
		clear(s[len(edited):])
	}
	return edited
}
