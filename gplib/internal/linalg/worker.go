package linalg

import (
	"context"
	"runtime"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Worker owns scratch memory and a thread budget. One goroutine may use it at a time.
// Once its buffers have grown to fit, its methods do not allocate. It needs no closing.
type Worker struct {
	kernel kernel
	team   team

	a, b, corner panels

	// The jobs live here so that handing one to the team does not allocate.
	each      eachJob
	pack      packJob
	product   product
	trailing  trailingJob
	inversion inversionJob
}

// NewWorker returns a Worker that uses up to threads threads; 0 means GOMAXPROCS.
func NewWorker(threads int) *Worker {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	w := &Worker{kernel: kernels[simd.Active()]}
	w.team.init(threads)
	return w
}

// Threads returns the thread budget.
func (w *Worker) Threads() int { return len(w.team.helpers) + 1 }

// Each calls f once for every task in [0, tasks), handing them out in order to whichever
// thread is free. Calls that overlap in time have different values of thread, all below
// Threads. f must not use w. If ctx is cancelled, no more tasks start.
//
// If f panics or calls runtime.Goexit, Each waits for the running tasks and then does the same.
func (w *Worker) Each(ctx context.Context, tasks int, f func(thread, task int)) error {
	defer w.release()
	w.each = f
	return w.team.run(ctx, w.each, tasks, w.Threads())
}

type eachJob func(thread, task int)

func (f eachJob) do(thread, task int) { f(thread, task) }

// flopsPerThread is the least work that repays bringing in another thread.
const flopsPerThread = 400_000

// threadsFor returns the number of threads to use for so many floating-point operations.
func (w *Worker) threadsFor(flops float64) int {
	return int(max(1, min(float64(w.Threads()), flops/flopsPerThread)))
}

// release drops the references to the caller's memory, so that an idle Worker keeps no matrix alive.
func (w *Worker) release() {
	w.each = nil
	w.pack = packJob{}
	w.product = product{}
	w.trailing = trailingJob{}
	w.inversion = inversionJob{}
}

// blockSize returns the number of rows that a factorisation or inversion of order n takes
// in one step. One thread is fastest with the largest blocks, but a middling matrix needs
// several steps for threads to share it, and the result must not depend on their number.
func (w *Worker) blockSize(n int) int {
	const unit = 48 // a multiple of every kernel's panel width
	if n <= w.kernel.depth {
		return w.kernel.depth
	}
	return min(w.kernel.depth, (2+n/400)*unit)
}
