package fit

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/internal/progress"
)

// A pool evaluates an objective: many points side by side on one thread each,
// or one at a time on all threads. Engines are made when first needed.
type pool struct {
	space   *Space
	method  optim.Method
	meter   *meter
	make    func(threads int) *Objective
	threads *linalg.Worker
	single  *Objective
	members []*Objective
	errs    []error
}

func newPool(p Problem, s *Space, engine func(*linalg.Worker) Engine, copies int) *pool {
	t := &pool{space: s, method: p.Method}
	if t.method == nil {
		t.method = optim.LBFGS
	}
	t.make = func(threads int) *Objective { return s.Objective(engine(linalg.NewWorker(threads)), p.Scalable) }
	threads := max(1, min(copies-1, runtime.GOMAXPROCS(0))) // one copy is the single engine's
	t.threads = linalg.NewWorker(threads)
	t.members = make([]*Objective, threads)
	t.errs = make([]error, threads)
	return t
}

// each calls work for every task.
func (t *pool) each(ctx context.Context, tasks int, work func(f *Objective, task int) error) error {
	if tasks == 1 || len(t.members) == 1 || linalg.Threads(ctx) == 1 {
		if t.single == nil {
			t.single = t.make(0)
		}
		for task := range tasks {
			if err := cmp.Or(ctx.Err(), work(t.single, task)); err != nil {
				return err
			}
		}
		return nil
	}
	err := t.threads.Each(ctx, tasks, func(thread, task int) {
		if t.members[thread] == nil {
			t.members[thread] = t.make(1)
		}
		if t.errs[thread] == nil {
			t.errs[thread] = work(t.members[thread], task)
		}
	})
	return cmp.Or(err, cmp.Or(t.errs...))
}

func (t *pool) evaluations() int {
	total := 0
	for _, f := range append([]*Objective{t.single}, t.members...) {
		if f != nil {
			total += f.Evaluations
		}
	}
	return total
}

// residuals returns what the model at x leaves unexplained, if that is wanted
// and the engine can say.
func (t *pool) residuals(ctx context.Context, x []float64, wanted bool) (r []float64, err error) {
	if !wanted {
		return nil, nil
	}
	err = t.each(ctx, 1, func(f *Objective, _ int) error {
		e, ok := f.engine.(residual)
		if !ok {
			return nil
		}
		_, err := f.Value(ctx, slices.Clone(x))
		r = make([]float64, len(t.space.data.y))
		e.Residuals(r)
		return err
	})
	return r, err
}

// A meter reports the progress of a fit, whose length is not known beforehand.
type meter struct {
	ctx      context.Context
	stage    stage
	fraction float64
}

// A stage is the part of the progress bar that a race fills.
type stage struct{ from, to float64 }

func (m *meter) report(round int, lead float64) {
	const halfway = 3 // rounds
	m.fraction = max(m.fraction, m.stage.from+(m.stage.to-m.stage.from)*float64(round)/float64(round+halfway))
	if progress.Wanted(m.ctx) {
		detail := fmt.Sprintf("log evidence %.6g", lead)
		progress.Report(m.ctx, progress.Update{Task: "fitting", Fraction: m.fraction, Detail: detail})
	}
}

func (m *meter) finish() {
	progress.Report(m.ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
}
