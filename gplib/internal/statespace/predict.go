package statespace

import (
	"context"
	"slices"
	"sort"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A query is one point of a target.
type query struct {
	index int // in the target
	time  float64
	row   int // the last at or before it, or −1
}

// An answer is the posterior at a query. For a query a at or before b, the
// covariance is b.h times a.g, once that has been filtered up to b.
type answer struct {
	mean, variance float64
	g, h           []float64
}

// queries returns the target's points in order.
func (p *Posterior) queries(x cov.Points) []query {
	times, queries := p.series.times(), make([]query, x.Len())
	for k, i := range kalman.Order(x[p.series.Column]) {
		t := x[p.series.Column][i]
		queries[k] = query{i, t, sort.Search(len(times), func(row int) bool { return times[row] > t }) - 1}
	}
	return queries
}

// vectorsOf returns a function that gives p and q at a point of the target. Those
// of a slope are differences, each side first moved to the point itself.
func (p *Posterior) vectorsOf(t cov.Target) func(i int) (pv, qv []float64) {
	s, column := p.system, p.series.Column
	at := func(x cov.Points, i int) (pv, qv []float64) {
		pv, qv = make([]float64, s.size), make([]float64, s.size)
		s.vectors(x, i, t.Cov, pv, qv)
		if lag := x[column][i] - t.X[column][i]; lag != 0 {
			there, back := s.step(lag), s.step(-lag)
			there.move(pv, backwards)
			back.move(qv, forwards)
		}
		return pv, qv
	}
	if t.Step == 0 {
		return func(i int) (pv, qv []float64) { return at(t.X, i) }
	}
	above, below, gap := t.Sides()
	return func(i int) (pv, qv []float64) {
		pv, qv = at(above, i)
		pLow, qLow := at(below, i)
		for j := range pv {
			pv[j], qv[j] = (pv[j]-pLow[j])/gap[i], (qv[j]-qLow[j])/gap[i]
		}
		return pv, qv
	}
}

// answer replays, side by side, the chunks in which the queries lie.
func (p *Posterior) answer(
	ctx context.Context, w *linalg.Worker, t cov.Target, queries []query, visit func(query, answer),
) error {
	ends, err := p.chunkEnds(ctx)
	if err != nil {
		return err
	}
	chunkOf := func(q query) int { return max(0, q.row) / chunkRows }
	var groups [][]query
	for len(queries) > 0 {
		n := sort.Search(len(queries), func(i int) bool { return chunkOf(queries[i]) > chunkOf(queries[0]) })
		groups, queries = append(groups, queries[:n]), queries[n:]
	}
	filters, vectors := make([]*filter, w.Threads()), p.vectorsOf(t)
	return w.Each(ctx, len(groups), func(thread, task int) {
		if filters[thread] == nil {
			filters[thread] = p.newFilter()
		}
		f, chunk := filters[thread], chunkOf(groups[task][0])
		f.replay(chunk, p.starts.at(chunk))
		b, k := slices.Clone(ends.at(chunk)), f.n-1
		for _, q := range slices.Backward(groups[task]) {
			for ; f.lo+k > q.row; k-- {
				f.back(k, b)
			}
			pv, qv := vectors(q.index)
			visit(q, f.between(q, pv, qv, b))
		}
	})
}

// between answers a query from the states of the rows before and after it, each
// moved to the query. With g = q − S p, the mean is pᵀf + gᵀr and the variance gᵀ(p − N g).
func (f *filter) between(q query, pv, qv []float64, b state) answer {
	a := answer{g: qv, h: pv}
	times := f.times()
	v, product := make([]float64, f.size), make([]float64, f.size)
	if k := q.row - f.lo; k >= 0 {
		st, s := f.step(q.time-times[q.row]), f.before(k)
		copy(v, pv)
		st.move(v, backwards)
		share := linalg.Dot(f.gain(k), v) / f.variances[k]
		a.mean = linalg.Dot(v, s) + share*f.errs[k]
		s.times(v, product)
		linalg.Axpy(product, share, f.gain(k))
		st.move(product, forwards)
		linalg.Axpy(a.g, -1, product)
	}
	if q.row+1 < len(times) {
		st := f.step(times[q.row+1] - q.time)
		copy(v, a.g)
		st.move(v, forwards)
		a.mean += linalg.Dot(v, b)
		b.times(v, product)
		st.move(product, backwards)
		linalg.Axpy(a.h, -1, product)
	}
	a.variance = linalg.Dot(a.g, a.h)
	return a
}

// Marginals returns the mean and the variance at each point of the target.
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	root, err := p.rootPredictor(ctx)
	if err != nil {
		return cov.Marginals{}, err
	}
	if root != nil {
		return root.Marginals(ctx, w, t)
	}
	t = t.Derived()
	out := cov.Marginals{Mean: make([]float64, t.Len()), Variance: make([]float64, t.Len())}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	if t.Step == 0 {
		simd.Axpy(out.Noise, p.jitter, out.Prior)
	}
	return out, p.answer(ctx, w, t, p.queries(t.X), func(q query, a answer) {
		out.Mean[q.index], out.Variance[q.index] = a.mean, a.variance
	})
}

// Joint returns the mean at the points x and their full covariance, without noise.
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, x cov.Points) ([]float64, linalg.Matrix, error) {
	root, err := p.rootPredictor(ctx)
	if err != nil {
		return nil, linalg.Matrix{}, err
	}
	if root != nil {
		return root.Joint(ctx, w, x)
	}
	x = p.series.Cov.Derive(x)
	m := x.Len()
	queries, times := p.queries(x), p.series.times()
	mean, joint := make([]float64, m), linalg.New(m, m)
	answers := make([]answer, m)
	keep := func(q query, a answer) { answers[q.index] = a }
	if err := p.answer(ctx, w, cov.Target{Cov: p.series.Cov, X: x}, queries, keep); err != nil {
		return nil, joint, err
	}
	c := carrier{filter: p.newFilter(), starts: &p.starts, chunk: -1}
	gs, last := linalg.New(m, c.size), queries[0]
	for k, q := range queries {
		earlier := gs.View(0, 0, k, c.size)
		if q.row > last.row {
			c.moveRows(earlier, times[last.row+1]-last.time)
			if err := c.carry(ctx, w, earlier, last.row+1, q.row); err != nil {
				return nil, joint, err
			}
			last.time = times[q.row]
		}
		c.moveRows(earlier, q.time-last.time)
		a := answers[q.index]
		mean[q.index], last = a.mean, q
		copy(gs.Row(k), a.g)
		for j, other := range queries[:k+1] {
			v := linalg.Dot(gs.Row(j), a.h)
			joint.Set(q.index, other.index, v)
			joint.Set(other.index, q.index, v)
		}
	}
	return mean, joint, ctx.Err()
}

// A carrier filters vectors past rows, by v ← A (v − g pᵀv/D).
type carrier struct {
	*filter
	starts *checkpoints
	chunk  int // the one replayed last
}

func (c *carrier) moveRows(vs linalg.Matrix, lag float64) {
	st := c.step(lag)
	for i := range vs.Rows {
		st.move(vs.Row(i), forwards)
	}
	vs.Flush(decayed)
}

// carry takes each of vs from just before the first row to just after the last.
func (c *carrier) carry(ctx context.Context, w *linalg.Worker, vs linalg.Matrix, first, last int) error {
	const flushRows = 32
	basis := linalg.New(c.size, c.size)
	for j := range c.size {
		basis.Set(j, j, 1)
	}
	for row := first; row <= last && ctx.Err() == nil; row++ {
		if row%flushRows == 0 {
			empty := basis.Flush(decayed)
			if empty {
				break
			}
		}
		if chunk := row / chunkRows; chunk != c.chunk {
			c.chunk = chunk
			c.replay(chunk, c.starts.at(chunk))
		}
		k := row - c.lo
		p, _ := c.rowVectors(k)
		st := c.rowStep(k)
		for j := range c.size {
			v := basis.Row(j)
			linalg.Axpy(v, -linalg.Dot(p, v)/c.variances[k], c.gain(k))
			if row < last {
				st.move(v, forwards)
			}
		}
	}
	return w.Mul(ctx, 1, linalg.NoTrans, vs.Clone(), linalg.NoTrans, basis, 0, vs)
}

// decayed is the size at which a carried number is flushed, before it turns subnormal and slow.
const decayed = 1e-250
