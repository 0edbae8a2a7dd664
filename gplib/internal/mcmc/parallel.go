package mcmc

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

var errExited = errors.New("sampling stopped because the density ended its goroutine")

// runAll runs jobs 0 to n−1, at most limit at once, and waits for them. The first
// to fail cancels the others. A panic is raised again in the caller's goroutine.
func runAll(parent context.Context, n, limit int, job func(context.Context, int) error) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)

	var (
		workers  sync.WaitGroup
		next     atomic.Int64
		panicked atomic.Pointer[any]
	)
	for range min(n, limit) {
		workers.Go(func() {
			returned := false
			defer func() {
				if cause := recover(); cause != nil {
					panicked.CompareAndSwap(nil, &cause)
				}
				if !returned {
					cancel(errExited)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := job(ctx, i); err != nil {
					cancel(err)
				}
			}
			returned = true
		})
	}
	workers.Wait()

	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	if err := parent.Err(); err != nil {
		return err
	}
	return context.Cause(ctx)
}
