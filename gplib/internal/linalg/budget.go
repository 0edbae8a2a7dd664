package linalg

import (
	"context"
	"runtime"
)

type budgetKey struct{}

// WithThreads returns a context under which no Worker uses more than threads()
// threads, so that computations side by side share the cores. The answer may grow.
func WithThreads(ctx context.Context, threads func() int) context.Context {
	return context.WithValue(ctx, budgetKey{}, threads)
}

// Threads returns how many threads the work under ctx may use now.
func Threads(ctx context.Context) int {
	if threads, ok := ctx.Value(budgetKey{}).(func() int); ok {
		return max(1, threads())
	}
	return runtime.GOMAXPROCS(0)
}

// allowed cuts a number of threads to the budget, if ctx has one.
func allowed(ctx context.Context, threads int) int {
	if threads > 1 && ctx.Value(budgetKey{}) != nil {
		return min(threads, Threads(ctx))
	}
	return threads
}
