package kalman

import (
	"context"
	"sort"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A query is one point of a target.
type query struct {
	index int // in the target
	time  float64
	next  int // the first row after it, or the number of rows
	chunk int // of that row, or the last
}

// queries returns the points in order.
func (s *Series) queries(x cov.Points) []query {
	times := s.times()
	queries := make([]query, x.Len())
	for k, i := range Order(x[s.Column]) {
		t := x[s.Column][i]
		next := sort.Search(len(times), func(row int) bool { return times[row] > t })
		queries[k] = query{index: i, time: t, next: next, chunk: min(next, len(times)-1) / ChunkRows}
	}
	return queries
}

// smooth sets s.both to the posterior at a query, given s.past at or before it.
func (s *smoother) smooth(q query) {
	s.both.time = s.past.time
	copy(s.both.mean, s.past.mean)
	s.both.root.CopyFrom(s.past.root)
	s.advance(s.both, q.time)
	if q.next == len(s.Y) {
		return
	}
	s.later.set(s.after(q.next))
	s.absorb(s.later, q.next)
	s.retreat(s.later, q.time)
	s.combine(s.both, s.later)
}

// loadSlope sets s.target to the h of a slope at point i: a difference of two
// sides, each as the state at the point itself foretells it.
func (s *smoother) loadSlope(t cov.Target, i int) {
	point := t.Slice(i, i+1)
	above, below, gap := point.Sides()
	clear(s.target)
	addSide := func(x cov.Points, weight float64) {
		s.load(x, 0, t.Cov, s.h)
		from, to := point.X[s.Column][0], x[s.Column][0]
		for k := range s.blocks {
			b := &s.blocks[k]
			b.setStep(from, to)
			for j, v := range s.h[b.first:b.end] {
				linalg.Axpy(s.target[b.first:b.end], weight*v, b.a.Row(j))
			}
		}
	}
	addSide(above, 1/gap[0])
	addSide(below, -1/gap[0])
}

// Marginals returns the mean and the variance at each point of the target.
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	t = t.Derived()
	out := cov.Marginals{Mean: make([]float64, t.Len()), Variance: make([]float64, t.Len())}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	if t.Functional != nil {
		var err error
		out.Mean[0], out.Variance[0], err = p.Functional(ctx, t.Functional)
		return out, err
	}
	var groups [][]query // by chunk
	for queries := p.series.queries(t.X); len(queries) > 0; {
		n := sort.Search(len(queries), func(i int) bool { return queries[i].chunk > queries[0].chunk })
		groups = append(groups, queries[:n])
		queries = queries[n:]
	}
	return out, p.inParallel(ctx, w, len(groups), func(s *smoother, task int) {
		chunk := groups[task][0].chunk
		s.past.set(p.starts[chunk])
		row := chunk * ChunkRows
		for _, q := range groups[task] {
			if ctx.Err() != nil {
				return
			}
			for ; row < q.next; row++ {
				s.take(s.past, row)
			}
			s.smooth(q)
			if t.Step != 0 {
				s.loadSlope(t, q.index)
			} else {
				// The target's own noise is a difference of two variances, and may be lost to rounding.
				prior, noise := s.load(t.X, q.index, t.Cov, s.target)
				out.Noise[q.index] = noise + s.Jitter*prior
			}
			out.Mean[q.index], out.Variance[q.index] = s.moments(s.target)
		}
	})
}

// Joint returns the mean at the points x and their full covariance, without noise.
//
// The forward filter stops at each point, and keeps the loading on z of the function
// at the points passed. The rows below L begin as I at each stop, so they hold what
// has become of z since. If the later rows leave z with the covariance B Bᵀ, two
// points with the loadings c and φ have the covariance cᵀB Bᵀφ.
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, x cov.Points) ([]float64, linalg.Matrix, error) {
	x = p.series.Cov.Derive(x)
	mean, joint := make([]float64, x.Len()), linalg.New(x.Len(), x.Len())
	ends, err := p.chunkEnds(ctx)
	if err != nil || x.Len() == 0 {
		return mean, joint, err
	}
	d := ends[0].equations.Rows
	s := p.newSmoother(ends, d)
	queries := s.queries(x)
	s.past.set(p.starts[queries[0].chunk])
	row := queries[0].chunk * ChunkRows
	since, b := s.past.root.View(d, 0, d, d), s.both.root.View(d, 0, d, d)
	loadings, spare := linalg.New(x.Len(), d), linalg.New(x.Len(), d)
	v := make([]float64, d)
	for k, q := range queries {
		for ; row < q.next && ctx.Err() == nil; row++ {
			s.take(s.past, row)
		}
		if err := ctx.Err(); err != nil {
			return nil, joint, err
		}
		s.advance(s.past, q.time)
		linalg.MulSmall(spare.View(0, 0, k, d), loadings, since)
		loadings, spare = spare, loadings
		loadings.View(0, 0, k, d).Flush(negligible)
		since.Zero()
		for j := range d {
			since.Set(j, j, 1)
		}

		s.smooth(q)
		s.load(x, q.index, nil, s.target)
		s.past.project(s.target, loadings.Row(k))
		var variance float64
		mean[q.index], variance = s.moments(s.target)
		joint.Set(q.index, q.index, variance)
		linalg.MulVec(linalg.NoTrans, b, s.phi, v)
		for j, earlier := range queries[:k] {
			covariance := linalg.Dot(loadings.Row(j), v)
			joint.Set(q.index, earlier.index, covariance)
			joint.Set(earlier.index, q.index, covariance)
		}
	}
	return mean, joint, nil
}
