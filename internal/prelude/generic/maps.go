package generic

import "iter"

func MapsAll[Map ~map[K]V, K comparable, V any](m Map) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for key, value := range m {
			if !yield(key, value) {
				break
			}
		}
	}
}

func MapsKeys[Map ~map[K]V, K comparable, V any](m Map) iter.Seq[K] {
	return func(yield func(K) bool) { MapsAll(m)(func(k K, _ V) bool { return yield(k) }) }
}

func MapsValues[Map ~map[K]V, K comparable, V any](m Map) iter.Seq[V] {
	return func(yield func(V) bool) { MapsAll(m)(func(_ K, v V) bool { return yield(v) }) }
}

func MapsInsert[Map ~map[K]V, K comparable, V any](m Map, seq iter.Seq2[K, V]) {
	seq(func(k K, v V) bool { m[k] = v; return true })
}

func MapsCollect[K comparable, V any](seq iter.Seq2[K, V]) map[K]V {
	out := map[K]V{}
	MapsInsert(out, seq)
	return out
}

func MapsCopy[M1 ~map[K]V, M2 ~map[K]V, K comparable, V any](dst M1, src M2) {
	MapsInsert(dst, MapsAll(src))
}

func MapsClone[M ~map[K]V, K comparable, V any](m M) (out M) {
	if m != nil {
		out = make(M, len(m))
		MapsCopy(out, m)
	}
	return out
}

func MapsDeleteFunc[M ~map[K]V, K comparable, V any](m M, del func(K, V) bool) {
	for key := range m {
		if del(key, m[key]) {
			delete(m, key)
		}
	}
}

func MapsEqual[M1, M2 ~map[K]V, K, V comparable](m1 M1, m2 M2) bool {
	return MapsEqualFunc(m1, m2, func(a, b V) bool { return a == b })
}

func MapsEqualFunc[M1 ~map[K]V1, M2 ~map[K]V2, K comparable, V1, V2 any](m1 M1, m2 M2, eq func(V1, V2) bool) bool {
	same := len(m1) == len(m2)
	for key, a := range m1 {
		b, found := m2[key]
		same = same && found && eq(a, b)
		if !same {
			break
		}
	}
	return same
}
