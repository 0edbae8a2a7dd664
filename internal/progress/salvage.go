package progress

import (
	"context"
	"sync/atomic"
	"time"
)

// A reprieve lets work that can end early with a result, such as a search, hand it over after an interrupt.
type reprieve struct {
	interrupt context.Context
	salvagers atomic.Int64
}

type reprieveKey struct{}

// WithGrace returns a context that is cancelled with parent, unless work under
// [Salvage] is running just then. That work is then stopped alone, and the rest has
// the grace period in which to keep its result and end.
func WithGrace(parent context.Context, grace time.Duration) (_ context.Context, release func()) {
	r := &reprieve{interrupt: parent}
	ctx, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(parent), reprieveKey{}, r))
	if parent.Err() != nil {
		cancel()
	}
	stop := context.AfterFunc(parent, func() {
		if r.salvagers.Load() == 0 {
			cancel()
		} else {
			time.AfterFunc(grace, cancel)
		}
	})
	return ctx, func() { stop() }
}

// Salvage returns the context for work that answers an interrupt with its best
// result so far. The work calls release when it ends.
func Salvage(parent context.Context) (_ context.Context, release func()) {
	r, _ := parent.Value(reprieveKey{}).(*reprieve)
	if r == nil {
		return parent, func() {}
	}
	ctx, cancel := context.WithCancel(parent)
	if r.interrupt.Err() != nil {
		cancel()
		return ctx, cancel
	}
	r.salvagers.Add(1)
	stop := context.AfterFunc(r.interrupt, cancel)
	return ctx, func() {
		if stop() { // once interrupted, it stays counted, however soon it ends
			r.salvagers.Add(-1)
		}
		cancel()
	}
}
