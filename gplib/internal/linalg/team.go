package linalg

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// A job is a set of independent tasks.
type job interface{ do(thread, task int) }

// linger is how long a thread polls before it gives up its processor. Jobs come in quick
// succession, and waking a sleeping thread takes about this long.
const linger = 100 * time.Microsecond

// A team runs one job at a time on the calling goroutine and its helpers. Helpers start
// on demand and exit when idle. The caller waits only for tasks that have been claimed,
// so a helper that is slow to start delays nothing.
type team struct {
	helpers []helper

	// Set before unclaimed is raised, and read only by holders of a task.
	ctx   context.Context
	job   job
	tasks int

	unclaimed  atomic.Int64
	unfinished atomic.Int64
	failure    atomic.Pointer[failure]
	finished   chan struct{} // gets one value for each job
}

type helper struct {
	running atomic.Bool
	main    func() // made once, as a go statement with arguments allocates
}

// A failure is a task's panic or, if value is nil, its call of runtime.Goexit.
type failure struct{ value any }

func (t *team) init(threads int) {
	t.finished = make(chan struct{}, 1)
	t.helpers = make([]helper, threads-1)
	for i := range t.helpers {
		t.helpers[i].main = func() { t.help(i + 1) }
	}
}

// run does every task of j, starting helpers to make up the given number of threads.
func (t *team) run(ctx context.Context, j job, tasks, threads int) error {
	threads = allowed(ctx, min(threads, tasks))
	if threads <= 1 {
		for task := 0; task < tasks && ctx.Err() == nil; task++ {
			j.do(0, task)
		}
		return ctx.Err()
	}
	t.ctx = ctx
	t.job = j
	t.tasks = tasks
	t.unfinished.Store(int64(tasks))
	t.unclaimed.Store(int64(tasks))
	for i := range threads - 1 {
		if h := &t.helpers[i]; h.running.CompareAndSwap(false, true) {
			go h.main()
		}
	}
	t.lead()
	if f := t.failure.Swap(nil); f != nil {
		if f.value == nil {
			runtime.Goexit()
		}
		panic(f.value)
	}
	return ctx.Err()
}

// lead is the caller's share of a job. However it ends, no task is running afterwards.
func (t *team) lead() {
	returned := false
	defer func() {
		if !returned {
			t.abandon()
		}
		poll(func() bool { return len(t.finished) > 0 })
		<-t.finished
		t.ctx, t.job = nil, nil
		if !returned {
			t.failure.Store(nil) // the caller's own panic goes first
		}
	}()
	t.work(0)
	returned = true
}

// help is the life of a helper goroutine.
func (t *team) help(thread int) {
	running, returned := &t.helpers[thread-1].running, false
	defer func() {
		if !returned {
			t.failure.CompareAndSwap(nil, &failure{recover()})
			running.Store(false)
			t.abandon()
		}
	}()
	waiting := func() bool { return t.unclaimed.Load() > 0 }
	for !returned {
		for poll(waiting) {
			t.work(thread)
		}
		// A job posted just now saw this helper as running, and did not replace it.
		running.Store(false)
		returned = !waiting() || !running.CompareAndSwap(false, true)
	}
}

// work claims and does tasks until none is left.
func (t *team) work(thread int) {
	for left := t.unclaimed.Load(); left > 0; left = t.unclaimed.Load() {
		if !t.unclaimed.CompareAndSwap(left, left-1) {
			continue
		}
		if t.ctx.Err() != nil {
			t.abandon()
			return
		}
		t.job.do(thread, t.tasks-int(left))
		t.finish(1)
	}
}

// abandon gives up the task that this thread holds, and all unclaimed tasks.
func (t *team) abandon() { t.finish(1 + t.unclaimed.Swap(0)) }

func (t *team) finish(tasks int64) {
	if t.unfinished.Add(-tasks) == 0 {
		t.finished <- struct{}{}
	}
}

// poll reports whether ready becomes true within the linger time.
func poll(ready func() bool) bool {
	if ready() {
		return true
	}
	for start := time.Now(); time.Since(start) < linger; runtime.Gosched() {
		for range 1000 {
			if ready() {
				return true
			}
		}
	}
	return false
}
