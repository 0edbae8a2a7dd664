package sparse

import (
	"cmp"
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// laneBudget is the memory, in bytes, past which threads share lanes.
const laneBudget = 256 << 20

// A lane works on one block of rows at a time, and holds what that block adds to the totals.
type lane struct {
	worker *linalg.Worker
	eval   *cov.Evaluator // at the inducing points
	v      linalg.Matrix  // a row for each of the block's

	sums
	grad []float64
	err  error
}

func laneBytes(m int) int { return 8 * m * (m + 2*blockRows) }

func (e *Engine) newLanes() []*lane {
	m, n := e.z.Len(), len(e.Y)
	lanes := make([]*lane, max(1, min(e.worker.Threads(), (n+blockRows-1)/blockRows, laneBudget/laneBytes(m))))
	for i := range lanes {
		w := linalg.NewWorker((e.worker.Threads() + i) / len(lanes))
		lanes[i] = &lane{
			worker: w, eval: e.Cov.Evaluator(w, e.z), v: linalg.New(min(blockRows, n), m),
			sums: newSums(m), grad: make([]float64, len(e.theta)),
		}
	}
	return lanes
}

// stream hands the blocks to the lanes side by side, and then gathers each lane
// in the order of the rows, so that the number of threads does not matter.
func (e *Engine) stream(ctx context.Context, work func(*lane, block) error, gather func(*lane)) error {
	for _, l := range e.lanes {
		l.eval.Set(e.theta)
	}
	n := len(e.Y)
	for first := 0; first < n; first += len(e.lanes) * blockRows {
		busy := e.lanes[:min(len(e.lanes), (n-first+blockRows-1)/blockRows)]
		err := e.worker.Each(ctx, len(busy), func(_, i int) {
			l, lo := busy[i], first+i*blockRows
			l.err = work(l, newBlock(l.worker, e.Problem, e.theta, lo, min(n, lo+blockRows)))
		})
		for _, l := range busy {
			if err := cmp.Or(err, l.err); err != nil {
				return err
			}
			gather(l)
		}
	}
	return nil
}

func top(a linalg.Matrix, rows int) linalg.Matrix { return a.View(0, 0, rows, a.Cols) }
