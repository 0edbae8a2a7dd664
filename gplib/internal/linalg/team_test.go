package linalg

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func mustRunEachTaskOnce(t *testing.T, w *Worker, tasks int) {
	t.Helper()
	runs, busy := make([]int, tasks), make([]atomic.Bool, w.Threads())
	must(t, w.Each(t.Context(), tasks, func(thread, task int) {
		if busy[thread].Swap(true) {
			t.Errorf("two tasks share thread %d", thread)
		}
		runs[task]++
		runtime.Gosched()
		busy[thread].Store(false)
	}))
	if slices.ContainsFunc(runs, func(n int) bool { return n != 1 }) {
		t.Fatalf("tasks ran %v times", runs)
	}
}

func TestEachRunsEveryTaskOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 2, 9} {
		w := NewWorker(threads)
		for round := range 200 {
			mustRunEachTaskOnce(t, w, round%23)
		}
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	for _, threads := range []int{1, 4} {
		w := NewWorker(threads)
		ctx, cancel := context.WithCancel(t.Context())
		var runs atomic.Int64
		err := w.Each(ctx, 1000, func(_, _ int) {
			runs.Add(1)
			cancel()
		})
		if !errors.Is(err, context.Canceled) || runs.Load() > int64(threads) {
			t.Errorf("%d tasks ran on %d threads, and the error is %v", runs.Load(), threads, err)
		}
		mustRunEachTaskOnce(t, w, 50)
	}
}

func TestEachEndsAsAFailingTaskDoes(t *testing.T) {
	const threads = 3
	w := NewWorker(threads)
	for _, want := range []any{"fault", nil} {
		for culprit := range threads {
			var together sync.WaitGroup // holds one task on each thread
			together.Add(threads)
			var finished atomic.Int64
			ended := make(chan any)
			go func() {
				defer func() { ended <- recover() }()
				err := w.Each(t.Context(), threads, func(thread, _ int) {
					together.Done()
					together.Wait()
					switch {
					case thread != culprit:
						time.Sleep(time.Millisecond)
						finished.Add(1)
					case want == nil:
						runtime.Goexit()
					default:
						panic(want)
					}
				})
				t.Errorf("Each returned %v", err)
			}()
			if got := <-ended; got != want || finished.Load() != threads-1 {
				t.Errorf("thread %d: recovered %v after %d other tasks, want %v", culprit, got, finished.Load(), want)
			}
			mustRunEachTaskOnce(t, w, 50)
		}
	}
}

func TestIdleHelpersExit(t *testing.T) {
	before := runtime.NumGoroutine()
	mustRunEachTaskOnce(t, NewWorker(50), 500)
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
		}
	}
}
