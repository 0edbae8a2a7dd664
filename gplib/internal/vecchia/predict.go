package vecchia

import (
	"cmp"
	"context"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A prediction is universal kriging (Rasmussen and Williams 2006, section 2.7), with K and K* at the
// surrounding rows alone and the coefficients β from all. With b* the trend's basis at a point,
//
//	mean = b*ᵀβ + K*K⁻¹r,  variance = K** − K*K⁻¹K*ᵀ + ‖L⁻¹(b* − BK⁻¹K*ᵀ)‖²,
//
// where A = LLᵀ. The vector in the last term is the point's loading on the error of β.

// A forecast is a target's posterior, point by point.
type forecast struct {
	cov.Marginals // whose variance leaves out the error of β
	loadings      linalg.Matrix
}

// Marginals returns the posterior at each point of a target.
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	f, err := p.forecast(ctx, w, t)
	for i := range f.Variance {
		f.Variance[i] += linalg.Dot(f.loadings.Row(i), f.loadings.Row(i))
	}
	return f.Marginals, err
}

func (p *Posterior) forecast(ctx context.Context, w *linalg.Worker, t cov.Target) (f forecast, err error) {
	m := t.Len()
	f.Prior, f.Noise = t.Variances(w, p.theta)
	f.Mean, f.Variance = make([]float64, m), make([]float64, m)
	f.loadings = linalg.New(m, len(p.beta))
	rest, trend := t.Cov.Apart()
	if trend != nil {
		for j, b := range basisAt(trend, t) {
			simd.Axpy(f.Mean, p.beta[j], b)
			for i, v := range b {
				f.loadings.Set(i, j, v)
			}
		}
	}
	if rest != nil {
		t.Cov = rest
		if err := p.addLocal(ctx, w, t, f); err != nil {
			return f, err
		}
	}
	for i := range m {
		linalg.SolveVec(linalg.NoTrans, p.factor, f.loadings.Row(i))
	}
	return f, nil
}

// basisAt returns the functions of a trend at a target, or their slopes.
func basisAt(trend *cov.Trend, t cov.Target) [][]float64 {
	if t.Step == 0 {
		return trend.At(t.X)
	}
	above, below, gap := t.Sides()
	slopes := trend.At(above)
	for j, lower := range trend.At(below) {
		simd.Axpy(slopes[j], -1, lower)
		simd.Div(slopes[j], slopes[j], gap)
	}
	return slopes
}

// addLocal adds what the rows say of a target that has no trend.
func (p *Posterior) addLocal(ctx context.Context, w *linalg.Worker, t cov.Target, f forecast) error {
	patches, err := p.layout.patches(ctx, w, t.X)
	if err != nil {
		return err
	}
	return p.eachKriger(ctx, w, len(patches), func(k *kriger, task int) error {
		part := t
		part.X = t.X.Pick(patches[task].points)
		v, err := k.project(ctx, p.layout.rowsAround(patches[task].place), part)
		if err != nil {
			return err
		}
		prior, _ := part.Variances(k.worker, p.theta)
		residual, basis := k.whitened(p.residual), list.Map(p.basis, k.whitened)
		for at, i := range patches[task].points {
			weights := v.Row(at)
			f.Mean[i] += simd.Dot(weights, residual)
			f.Variance[i] = prior[at] - simd.Dot(weights, weights)
			for j, b := range basis {
				f.loadings.Row(i)[j] -= simd.Dot(weights, b)
			}
		}
		return nil
	})
}

// A kriger is one thread's means to condition on some of the rows.
type kriger struct {
	*Posterior
	worker *linalg.Worker
	rows   []int32
	l      linalg.Matrix // the factor of their covariance

	factors, crosses linalg.Matrix // room
}

// eachKriger does some tasks on all threads, and returns the first error.
func (p *Posterior) eachKriger(ctx context.Context, w *linalg.Worker, tasks int, do func(k *kriger, task int) error) error {
	krigers := list.Make(w.Threads(), func(int) *kriger { return &kriger{Posterior: p, worker: linalg.NewWorker(1)} })
	errs := make([]error, len(krigers))
	err := w.Each(ctx, tasks, func(thread, task int) {
		if errs[thread] == nil {
			errs[thread] = do(krigers[thread], task)
		}
	})
	return explain(cmp.Or(err, cmp.Or(errs...)))
}

// within returns a view of some room, which grows if it must.
func within(room *linalg.Matrix, rows, cols int) linalg.Matrix {
	if room.Rows < rows || room.Cols < cols {
		*room = linalg.New(max(rows, room.Rows), max(cols, room.Cols))
	}
	return room.View(0, 0, rows, cols)
}

// project conditions on some rows, and returns K* L⁻ᵀ for a target that has no trend. That lasts until the next call.
func (k *kriger) project(ctx context.Context, rows []int32, t cov.Target) (v linalg.Matrix, err error) {
	k.rows = rows
	k.l = within(&k.factors, len(rows), len(rows))
	v = within(&k.crosses, t.Len(), len(rows))
	x := pick(k.problem.X, rows)
	rest, _ := k.problem.Cov.Apart()
	if err := k.evaluator(rest, x).Fill(ctx, k.l); err != nil {
		return v, err
	}
	if err := factorise(ctx, k.worker, k.l, k.problem.Known, rows); err != nil {
		return v, err
	}
	if err := t.Cross(ctx, k.evaluator(t.Cov, x), v); err != nil {
		return v, err
	}
	return v, k.worker.SolveRight(ctx, linalg.Trans, k.l, v)
}

func (k *kriger) evaluator(c *cov.Covariance, x cov.Points) *cov.Evaluator {
	e := c.Evaluator(k.worker, x)
	e.Set(k.theta)
	return e
}

// whitened returns L⁻¹v, on the rows of the last projection.
func (k *kriger) whitened(v []float64) []float64 {
	white := pickValues(v, k.rows)
	linalg.SolveVec(linalg.NoTrans, k.l, white)
	return white
}
