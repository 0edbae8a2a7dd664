// Package partial carries the best result so far of interrupted work, such as a
// search, to the notebook that ran it. A stopped cell assigns nothing, so the
// result cannot get there as a return value.
package partial

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Collector holds the results of the work that an interrupt cuts short.
type Collector struct {
	mu   sync.Mutex
	work []*Work // running, or ended by an interrupt
}

type key struct{}

// Collect returns a context whose work leaves its partial results with the collector.
func Collect(ctx context.Context) (context.Context, *Collector) {
	c := new(Collector)
	return context.WithValue(ctx, key{}, c), c
}

// Results waits up to grace for running work to end. It returns the latest result
// of each piece of work that has one, in the order in which they began.
func (c *Collector) Results(grace time.Duration) []any {
	c.mu.Lock()
	work := slices.Clone(c.work)
	c.mu.Unlock()

	waiting, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	for _, w := range work {
		select {
		case <-w.ended:
		case <-waiting.Done():
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	var results []any
	for _, w := range work {
		if w.result != nil {
			results = append(results, w.result)
		}
	}
	return results
}

// Work is one call that has something to show for itself before it is complete.
type Work struct {
	ctx       context.Context
	collector *Collector
	ended     chan struct{}
	result    any // guarded by the collector
}

// Begin announces work, which must defer [Work.End].
func Begin(ctx context.Context) *Work {
	c, ok := ctx.Value(key{}).(*Collector)
	if !ok {
		c = new(Collector) // which nobody reads
	}
	w := &Work{ctx: ctx, collector: c, ended: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.work = append(c.work, w)
	return w
}

// Keep sets what an interrupt would now leave: a pointer to a public type, which
// says that it is partial and does not change afterwards.
func (w *Work) Keep(result any) {
	w.collector.mu.Lock()
	defer w.collector.mu.Unlock()
	w.result = result
}

// End says that no better result will come. Work that was not interrupted leaves
// none, and neither does work that only reached a deadline of its own.
func (w *Work) End() {
	defer close(w.ended)
	if w.ctx.Err() == context.Canceled { //nolint:errorlint // a context's error is never wrapped
		return
	}
	c := w.collector
	c.mu.Lock()
	defer c.mu.Unlock()
	c.work = slices.DeleteFunc(c.work, func(other *Work) bool { return other == w })
}
