package kalman

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A Posterior is a series solved at one theta. It is safe to share.
type Posterior struct {
	series           Series
	theta            []float64
	evidence, misfit float64
	least            float64
	starts           []*state // before each chunk

	mu   sync.Mutex
	ends []*information // after each chunk, made when first needed
}

// Solve conditions on the data. Its only error is the context's.
func Solve(ctx context.Context, s Series, theta []float64) (*Posterior, error) {
	p := &Posterior{series: s, theta: slices.Clone(theta)}
	f := NewFilter(s, theta)
	logDet := 0.0
	for range s.chunks() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.starts = append(p.starts, f.state.clone())
		misfit, logs := totals(f.Next())
		p.misfit += misfit
		logDet += logs
	}
	p.least = f.least
	p.evidence = -(p.misfit + logDet + float64(len(s.Y))*math.Log(2*math.Pi)) / 2
	if math.IsNaN(p.evidence) {
		p.evidence = math.Inf(-1)
	}
	return p, nil
}

// totals returns Σ e²/D and Σ log D, for errors e with variances D.
func totals(errs, variances []float64) (misfit, logDet float64) {
	for k, e := range errs {
		misfit += e * e / variances[k]
		logDet += math.Log(variances[k])
	}
	return misfit, logDet
}

// LogEvidence returns log p(y) = −½ Σ (e²/D + log 2πD). It is −Inf if a row has no
// variance at all, and the posterior is then of no use.
func (p *Posterior) LogEvidence() float64 { return p.evidence }

// Misfit returns yᵀK⁻¹y.
func (p *Posterior) Misfit() float64 { return p.misfit }

// Least returns the smallest share of a row's variance that the earlier rows leave.
func (p *Posterior) Least() float64 { return p.least }

// Filter returns a filter before the given chunk.
func (p *Posterior) Filter(chunk int) *Filter {
	f := NewFilter(p.series, p.theta)
	f.chunk = chunk
	f.state.set(p.starts[chunk])
	return f
}

// chunkEnds runs the backward filter over all the rows, once.
func (p *Posterior) chunkEnds(ctx context.Context) ([]*information, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ends != nil {
		return p.ends, nil
	}
	m := newModel(p.series, p.theta)
	n := newInformation(m.size)
	ends := make([]*information, m.chunks())
	for chunk := len(ends) - 1; chunk > 0; chunk-- {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ends[chunk] = n.clone()
		lo, hi := m.span(chunk)
		for i := hi - 1; i >= lo; i-- {
			m.retreat(n, m.times()[i])
			m.absorb(n, i)
		}
	}
	ends[0] = n
	p.ends = ends
	return ends, nil
}

// A smoother joins the two filters, within one chunk at a time.
type smoother struct {
	*model
	ends    []*information
	chunk   int            // the one replayed last
	history []*information // at each of its rows, from the rows after it
	later   *information
	past    *state // from the rows so far
	both    *state // from all the rows
	target  []float64
}

// newSmoother returns one whose states have so many rows below L.
func (p *Posterior) newSmoother(ends []*information, extra int) *smoother {
	m := newModel(p.series, p.theta)
	s := &smoother{
		model: m, ends: ends, chunk: -1, later: newInformation(m.size),
		past: newState(m.size, extra), both: newState(m.size, extra), target: make([]float64, m.size),
	}
	for range min(ChunkRows, len(m.Y)) {
		s.history = append(s.history, newInformation(m.size))
	}
	return s
}

// after returns the information at a row from the rows after it.
func (s *smoother) after(row int) *information {
	chunk := row / ChunkRows
	lo, hi := s.span(chunk)
	if chunk != s.chunk {
		s.chunk = chunk
		s.later.set(s.ends[chunk])
		for i := hi - 1; i >= lo; i-- {
			s.retreat(s.later, s.times()[i])
			s.history[i-lo].set(s.later)
			s.absorb(s.later, i)
		}
	}
	return s.history[row-lo]
}

// moments returns the mean and the variance of hᵀx under s.both. It leaves Lᵀh in s.phi.
func (s *smoother) moments(h []float64) (mean, variance float64) {
	s.both.project(h, s.phi)
	return linalg.Dot(h, s.both.mean), linalg.Dot(s.phi, s.phi)
}

// inParallel runs tasks side by side, with a smoother for each thread.
func (p *Posterior) inParallel(ctx context.Context, w *linalg.Worker, tasks int, run func(*smoother, int)) error {
	ends, err := p.chunkEnds(ctx)
	if err != nil {
		return err
	}
	smoothers := make([]*smoother, w.Threads())
	return w.Each(ctx, tasks, func(thread, task int) {
		if smoothers[thread] == nil {
			smoothers[thread] = p.newSmoother(ends, 0)
		}
		run(smoothers[thread], task)
	})
}

// eachLeftOut predicts each row from all the others, and visits the rows in no set order.
func (p *Posterior) eachLeftOut(ctx context.Context, w *linalg.Worker, visit func(i int, mean, variance float64)) error {
	return p.inParallel(ctx, w, p.series.chunks(), func(s *smoother, chunk int) {
		s.past.set(p.starts[chunk])
		lo, hi := s.span(chunk)
		for i := lo; i < hi; i++ {
			later := s.after(i)
			s.advance(s.past, later.time)
			s.both.set(s.past)
			s.combine(s.both, later)
			_, noise := s.loadRow(i)
			mean, variance := s.moments(s.h)
			visit(i, mean, variance+noise)
			s.take(s.past, i)
		}
	})
}

// LeaveOneOut predicts each observation from all the others.
func (p *Posterior) LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error) {
	mean = make([]float64, len(p.series.Y))
	variance = make([]float64, len(p.series.Y))
	err = p.eachLeftOut(ctx, w, func(i int, m, v float64) {
		row := p.series.row(i)
		mean[row], variance[row] = m, v
	})
	return mean, variance, err
}

// Residuals writes K⁻¹y, which is each row's leave-one-out error over its variance.
func (p *Posterior) Residuals(ctx context.Context, w *linalg.Worker, r []float64) error {
	return p.eachLeftOut(ctx, w, func(i int, mean, variance float64) {
		r[p.series.row(i)] = (p.series.Y[i] - mean) / variance
	})
}

// Functional returns the posterior mean zᵀK⁻¹y and variance v − zᵀK⁻¹z of a
// functional whose covariance with the rows is z. Filtering z as if it were data
// gives L⁻¹z.
func (p *Posterior) Functional(ctx context.Context, of *cov.Functional) (mean, variance float64, err error) {
	cross := p.series
	cross.Y, err = of.Cross(ctx, cross.X)
	if err != nil {
		return 0, 0, err
	}
	y, z := NewFilter(p.series, p.theta), NewFilter(cross, p.theta)
	explained := 0.0
	for chunk := 0; chunk < cross.chunks() && ctx.Err() == nil; chunk++ {
		yErrs, variances := y.Next()
		zErrs, _ := z.Next()
		for k, e := range zErrs {
			mean += e * yErrs[k] / variances[k]
			explained += e * e / variances[k]
		}
	}
	return mean, of.Variance - explained, ctx.Err()
}
