package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/memory"
	"github.com/gpnb/gpnb/internal/progress"
)

// runHere gives each running task an equal share of the threads, which grows as
// the last ones end. A task's panic is raised again in the caller's goroutine.
func (k Kind[S, T, R]) runHere(parent context.Context, job Job[S, T], done func(int, R, error) error) error {
	n := len(job.Tasks)
	lanes := max(1, min(n, linalg.Threads(parent), roomFor(job.Bytes)))
	var left atomic.Int64
	left.Store(int64(n))
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	shared := linalg.WithThreads(ctx, func() int { return linalg.Threads(parent) / max(1, min(lanes, int(left.Load()))) })

	var oneAtATime sync.Mutex
	order, meter := LongestFirst(job.seconds()), newMeter(parent, job.Title, n)
	err := linalg.NewWorker(lanes).Each(ctx, n, func(_, place int) {
		i, returned := order[place], false
		defer func() {
			if !returned {
				stop(nil) // or the panic would wait for the other tasks
			}
		}()
		result, err := k.do(meter.follow(shared, i), job.Shared, job.Tasks[i])
		left.Add(-1)
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		if ctx.Err() == nil {
			meter.advance(i, 1, 1)
			if err := done(i, result, err); err != nil {
				stop(err)
			}
		}
		returned = true
	})
	if err != nil {
		return cmp.Or(parent.Err(), context.Cause(ctx))
	}
	return nil
}

// LongestFirst returns the places of some costs, from the greatest down. Equal ones keep their order.
func LongestFirst(seconds []float64) []int {
	order := make([]int, len(seconds))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(seconds[b], seconds[a]) })
	return order
}

// roomFor returns how many tasks of so many bytes fit in half of the free memory.
func roomFor(bytes float64) int {
	const plenty = 1 << 20
	free, known := memory.Available()
	if !known || bytes <= 0 {
		return plenty
	}
	return int(min(plenty, float64(free)/2/bytes))
}

// A meter adds up the progress of the tasks. It is nil if nobody listens.
type meter struct {
	ctx   context.Context
	title string

	mu        sync.Mutex
	fractions []float64
	sum       float64
	finished  int
}

func newMeter(ctx context.Context, title string, tasks int) *meter {
	if !progress.Wanted(ctx) {
		return nil
	}
	return &meter{ctx: ctx, title: title, fractions: make([]float64, tasks)}
}

// follow returns the context for task i.
func (m *meter) follow(ctx context.Context, i int) context.Context {
	if m == nil {
		return ctx
	}
	return progress.With(ctx, func(u progress.Update) {
		if !u.Done {
			m.advance(i, u.Fraction, 0)
		}
	})
}

func (m *meter) advance(i int, fraction float64, finished int) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if fraction > m.fractions[i] {
		m.sum, m.fractions[i] = m.sum+fraction-m.fractions[i], fraction
	}
	m.finished += finished
	n := len(m.fractions)
	progress.Report(m.ctx, progress.Update{Task: m.title, Fraction: m.sum / float64(n), Detail: fmt.Sprintf("%s of %s done", phrase.Int(m.finished), phrase.Int(n))})
}
