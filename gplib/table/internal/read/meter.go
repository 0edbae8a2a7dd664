package read

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/gpnb/gpnb/internal/progress"
)

// A meter shows how far each step of a long reading has come, and tells it when to stop.
type meter struct {
	ctx   context.Context
	shown atomic.Bool
}

// report shows done out of total, which is 0 if unknown. Callers report only
// after a good deal of work, so that a small file shows nothing.
func (m *meter) report(step string, done, total int64) {
	update := progress.Update{Task: "reading", Detail: step}
	if total > 0 {
		update.Fraction = min(float64(done)/float64(total), 1)
	}
	m.shown.Store(true)
	progress.Report(m.ctx, update)
}

// stopsAt is called for row i of n in a loop, and reports whether to end it.
func (m *meter) stopsAt(step string, i, n int) bool {
	const stride = 1 << 14
	if i%stride != stride-1 {
		return false
	}
	m.report(step, int64(i), int64(n))
	return m.ctx.Err() != nil
}

func (m *meter) finish() {
	if m.shown.Load() {
		progress.Report(m.ctx, progress.Update{Task: "reading", Fraction: 1, Done: true})
	}
}

// watch returns a stream that reports its progress, and fails once the reading is stopped.
func (m *meter) watch(step string, src io.Reader, size int64) io.Reader {
	return &watched{meter: m, step: step, src: src, size: size}
}

type watched struct {
	*meter
	step       string
	src        io.Reader
	done, size int64
}

func (w *watched) Read(p []byte) (int, error) {
	const stride = 1 << 20
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.src.Read(p[:min(len(p), stride)])
	if (w.done+int64(n))/stride > w.done/stride {
		w.report(w.step, w.done, w.size)
	}
	w.done += int64(n)
	return n, err
}
