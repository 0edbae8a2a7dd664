package task

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/internal/progress"
)

// calls is a kind whose tasks are functions.
var calls = Define("call", func(ctx context.Context, _ struct{}, f func(context.Context) error) (bool, error) {
	return true, f(ctx)
})

func callAll(ctx context.Context, threads int, tasks ...func(context.Context) error) error {
	ctx = linalg.WithThreads(ctx, func() int { return threads })
	_, err := calls.All(ctx, nil, Job[struct{}, func(context.Context) error]{Title: "calling", Tasks: tasks})
	return err
}

var roots = Define("root", func(_ context.Context, scale, v float64) (float64, error) {
	if v == 0 {
		return 0, errors.New("nothing to do")
	}
	return scale * math.Sqrt(v), nil
})

// loopback is a cluster in this process.
type loopback struct{}

func (loopback) Run(ctx context.Context, b Batch, done func(Outcome) error) error {
	return Work(ctx, b, done)
}

func TestResultsAndErrorsAreTheSameThroughACluster(t *testing.T) {
	for _, on := range []Cluster{nil, loopback{}} {
		results, errs := make([]float64, 3), make([]error, 3)
		err := roots.Run(t.Context(), on, Job[float64, float64]{Shared: 0.1, Tasks: []float64{2, -1, 0}}, func(i int, r float64, err error) error {
			results[i], errs[i] = r, err
			return nil
		})
		if scale := 0.1; err != nil || results[0] != scale*math.Sqrt(2) || !math.IsNaN(results[1]) || errs[1] != nil || errs[2].Error() != "nothing to do" {
			t.Errorf("on %T: %v, %v, %v", on, results, errs, err)
		}
	}
}

func TestAWorkerRefusesWhatItDoesNotKnow(t *testing.T) {
	for _, b := range []Batch{{Kind: "future"}, {Kind: "call", Shared: []byte(`{"Future": 1}`)}} {
		if err := Work(t.Context(), b, nil); err == nil || !strings.Contains(err.Error(), "version of gpnb") {
			t.Errorf("%s: got the error %v", b.Kind, err)
		}
	}
}

func TestTasksShareTheThreadsAndTheLastGetsAll(t *testing.T) {
	var started sync.WaitGroup
	started.Add(2)
	var shares [2]int
	var busy, most atomic.Int64
	err := callAll(t.Context(), 6, func(ctx context.Context) error {
		shares[0] = linalg.Threads(ctx)
		err := linalg.NewWorker(8).Each(ctx, 1000, func(thread, _ int) {
			most.Store(max(most.Load(), busy.Add(1), int64(thread+1)))
			runtime.Gosched()
			busy.Add(-1)
		})
		started.Done()
		started.Wait()
		return err
	}, func(ctx context.Context) error {
		shares[1] = linalg.Threads(ctx)
		started.Done()
		for linalg.Threads(ctx) != 6 {
			runtime.Gosched()
		}
		return nil
	})
	if err != nil || shares != [2]int{3, 3} || most.Load() > 3 {
		t.Errorf("shares of %v, %d threads at once, and the error %v", shares, most.Load(), err)
	}
}

func TestLargeTasksTakeTurnsLongestFirst(t *testing.T) {
	var order []int
	job := Job[float64, float64]{Tasks: []float64{1, 3, 2, 3}, Seconds: func(v float64) float64 { return v }, Bytes: 1e18}
	threads := 1
	if roomFor(job.Bytes) == 0 { // where free memory is known
		threads = 4
	}
	err := roots.Run(linalg.WithThreads(t.Context(), func() int { return threads }), nil, job, func(i int, _ float64, _ error) error {
		order = append(order, i)
		return nil
	})
	if err != nil || !slices.Equal(order, []int{1, 3, 2, 0}) {
		t.Errorf("the order is %v, with the error %v", order, err)
	}
}

func TestOneTaskStopsTheRest(t *testing.T) {
	endless := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	failure := errors.New("out of memory")
	if err := callAll(t.Context(), 3, endless, endless, func(context.Context) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("after an error: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := callAll(ctx, 2, endless, func(context.Context) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	returned := make(chan bool)
	go func() {
		defer close(returned)
		_ = callAll(t.Context(), 2, endless, func(context.Context) error { runtime.Goexit(); return nil })
		returned <- true
	}()
	if <-returned {
		t.Error("Goexit did not reach the caller")
	}
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v, want boom", cause)
		}
	}()
	_ = callAll(t.Context(), 2, endless, func(context.Context) error { panic("boom") })
}

func TestProgressAddsUpTheTasks(t *testing.T) {
	var seen []float64
	ctx := progress.With(t.Context(), func(u progress.Update) {
		if u.Task == "calling" && !u.Done {
			seen = append(seen, u.Fraction)
		}
	})
	half := func(ctx context.Context) error {
		progress.Report(ctx, progress.Update{Task: "inner", Fraction: 0.5})
		return nil
	}
	if err := callAll(ctx, 1, half, half); err != nil || !slices.Equal(seen, []float64{0.25, 0.5, 0.75, 1}) {
		t.Errorf("progress = %v, error %v", seen, err)
	}
}
