package generic

import "iter"

// IterPull runs seq on a goroutine that takes turns with the caller.
func IterPull[V any](seq iter.Seq[V]) (next func() (V, bool), stop func()) {
	var (
		current, zero V
		over          bool
		panicked      any
		resume        chan bool // whether more is wanted
		paused        = make(chan bool)
	)
	produce := func() {
		defer func() {
			current, over, panicked = zero, true, recover()
			paused <- true
		}()
		wanted := true
		seq(func(v V) bool {
			if wanted {
				current = v
				paused <- true
				wanted = <-resume
			}
			return wanted
		})
	}
	turn := func(more bool) {
		switch {
		case over || resume == nil && !more:
			over = true
			return
		case resume == nil:
			resume = make(chan bool)
			go produce()
		default:
			resume <- more
		}
		if <-paused; panicked != nil {
			panic(panicked)
		}
	}
	return func() (V, bool) { turn(true); return current, !over }, func() { turn(false) }
}

func IterPull2[K, V any](seq iter.Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	var key K
	values, stop := IterPull(func(yield func(V) bool) {
		seq(func(k K, v V) bool { key = k; return yield(v) })
	})
	return func() (K, V, bool) {
		key = *new(K)
		v, ok := values()
		return key, v, ok
	}, stop
}
