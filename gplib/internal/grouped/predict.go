package grouped

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// At a point, f = φᵀw + h, where h is the curve of the point's block. With k the covariance of h with
// the block's rows, and d = φ − FᵀR⁻¹k, its mean is φᵀw + kᵀα and its variance is h's less kᵀR⁻¹k, plus dᵀΣd.
// The blocks' own weights are eliminated from d as they are from A, which leaves a sum of independent parts.

// A projection is what the posterior at one point depends on.
type projection struct {
	mean   float64
	unseen []float64 // φ for each function whose level there is new, and else 0
	shared []entry   // d for the shared weights, less Bᵀ times d for each block's own
	own    []ownPart // there is one at most, unless the point's levels contradict a nesting that the rows showed

	block    int       // of h, if whitened is set
	whitened []float64 // L⁻¹k, where LLᵀ = R
	knots    []float64 // the same for the curves that join the blocks, under G
}

type entry struct {
	weight int32
	value  float64
}

// An ownPart is d for the weights that one block owns.
type ownPart struct {
	block int
	d     []float64
}

// A projector serves one target.
type projector struct {
	*Posterior
	target       cov.Target
	inputs       cov.Points // the target's points, with any derived inputs
	above, below cov.Points // those of a slope
	gap          []float64
	included     []int           // the functions of the basis that the target has
	curves       *cov.Covariance // those of its summands that stay within the blocks; may be nil
	atKnots      *cov.Evaluator  // those that join them, at the knots; may be nil
	wholeJoining bool            // the target has the values of all of those
	rest         *cov.Covariance // both together; may be nil
	worker       *linalg.Worker
	evaluators   map[int]*cov.Evaluator // of curves, by block
}

func (p *Posterior) newProjector(w *linalg.Worker, t cov.Target) *projector {
	j := &projector{Posterior: p, target: t, worker: w, evaluators: map[int]*cov.Evaluator{}}
	j.included = list.Where(len(p.basis), func(m int) bool { return t.Cov.Includes(&p.basis[m]) })
	within, joining := t.Cov.Having(p.within), t.Cov.Having(p.joining)
	if len(within) > 0 {
		j.curves = p.cov.SumOf(within)
	}
	if len(joining) > 0 {
		j.atKnots = p.cov.SumOf(joining).Evaluator(w, p.knotPoints)
		j.atKnots.Set(p.theta)
		j.wholeJoining = len(joining) == len(p.joining) && t.Step == 0
	}
	if len(within)+len(joining) > 0 {
		j.rest = p.cov.SumOf(slices.Concat(within, joining))
	}
	j.inputs = t.Derived().X
	if t.Step != 0 {
		j.above, j.below, j.gap = t.Derived().Sides()
	}
	return j
}

// phi returns function m, or its slope, at point i.
func (j *projector) phi(m, i int) float64 {
	mode := &j.basis[m]
	at := func(x cov.Points) float64 {
		envelope, _ := mode.Envelopes(x, i)
		return math.Sqrt(mode.Level()) * envelope
	}
	if j.gap == nil {
		return at(j.inputs)
	}
	return (at(j.above) - at(j.below)) / j.gap[i]
}

func (j *projector) project(ctx context.Context, i int) (*projection, error) {
	r := &projection{unseen: make([]float64, j.functions)}
	for _, m := range j.included {
		phi := j.phi(m, i)
		level, seen := j.factors[m].find(j.target.X, i)
		if !seen {
			r.unseen[m] = phi
			continue
		}
		j.addWeight(r, int32(j.first[m])+level, phi)
	}
	if j.atKnots != nil {
		if err := j.addJoining(ctx, r, i); err != nil {
			return nil, err
		}
	}
	if block, seen := j.block.find(j.target.X, i); seen && j.curves != nil {
		if err := j.addCurve(ctx, r, int(block), i); err != nil {
			return nil, err
		}
	}
	for _, part := range r.own {
		b := &j.blocks[part.block]
		rows := j.eliminated(b)
		for slot, k := range b.shared() {
			sum := 0.0
			for own, d := range part.d {
				sum += rows.At(own, b.own+slot) * d
			}
			j.add(r, k, -sum)
		}
	}
	return r, nil
}

// addWeight adds phi times weight k to f.
func (j *projector) addWeight(r *projection, k int32, phi float64) {
	r.mean += phi * j.fit.weights[k]
	j.add(r, k, phi)
}

// add adds to d at weight k.
func (j *projector) add(r *projection, k int32, value float64) {
	if int(k) < j.Shared {
		at, found := slices.BinarySearchFunc(r.shared, k, func(e entry, k int32) int { return int(e.weight - k) })
		if !found {
			r.shared = slices.Insert(r.shared, at, entry{weight: k})
		}
		r.shared[at].value += value
		return
	}
	block := int(j.owner[k])
	at := slices.IndexFunc(r.own, func(part ownPart) bool { return part.block == block })
	if at < 0 {
		at = len(r.own)
		r.own = append(r.own, ownPart{block, make([]float64, j.blocks[block].own)})
	}
	r.own[at].d[j.ownSlot[k]] += value
}

// addCurve allows for h at point i, which lies in that block.
func (j *projector) addCurve(ctx context.Context, r *projection, block, i int) error {
	b := &j.blocks[block]
	if j.evaluators[block] == nil {
		j.evaluators[block] = j.curves.Evaluator(j.worker, j.sorted.Slice(b.lo, b.hi))
		j.evaluators[block].Set(j.theta)
	}
	cross := linalg.New(1, b.hi-b.lo)
	if err := j.target.Slice(i, i+1).Cross(ctx, j.evaluators[block], cross); err != nil {
		return err
	}
	k := cross.Row(0)
	r.mean += linalg.Dot(k, j.fit.alpha[b.lo:])
	linalg.SolveVec(linalg.NoTrans, j.roots[block], k)
	r.block, r.whitened = block, slices.Clone(k)
	linalg.SolveVec(linalg.Trans, j.roots[block], k)
	d := make([]float64, len(b.weights))
	for row, v := range k {
		f, slots := j.at(b.lo + row)
		for m, slot := range slots {
			d[slot] -= f[m] * v
		}
	}
	for slot, weight := range b.weights {
		j.add(r, weight, d[slot])
	}
	return nil
}

// sharedVariance returns dᵀΣd over the shared weights.
func (p *Posterior) sharedVariance(r *projection) (sum float64) {
	for _, e := range r.shared {
		row := p.sigma.Row(int(e.weight))
		for _, other := range r.shared {
			sum += e.value * row[other.weight] * other.value
		}
	}
	return sum
}

// covariance returns that of f at two points, but for the shared weights', and the prior's of curves and of new levels.
func (p *Posterior) covariance(a, b *projection) (sum float64) {
	for _, part := range a.own {
		at := slices.IndexFunc(b.own, func(other ownPart) bool { return other.block == part.block })
		if at < 0 {
			continue
		}
		rows := p.eliminated(&p.blocks[part.block])
		for i, d := range part.d {
			sum += d * linalg.Dot(b.own[at].d, rows.Row(i))
		}
	}
	if a.whitened != nil && b.whitened != nil && a.block == b.block {
		sum -= linalg.Dot(a.whitened, b.whitened)
	}
	return sum - linalg.Dot(a.knots, b.knots)
}

// Marginals returns the mean and variance at each point of the target. Each costs the same however many blocks there are.
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (out cov.Marginals, err error) {
	out = cov.Marginals{Mean: make([]float64, t.Len()), Variance: make([]float64, t.Len())}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	for i, noise := range out.Noise {
		if p.raised {
			out.Noise[i] = max(noise, p.floor)
		}
	}
	if t.Functional != nil {
		out.Mean[0], out.Variance[0], err = p.functional(ctx, t.Functional)
		return out, err
	}
	j := p.newProjector(w, t)
	if j.rest != nil {
		t.Cov = j.rest
		out.Variance, _ = t.Variances(w, p.theta)
	}
	for i := range out.Mean {
		r, err := j.project(ctx, i)
		if err != nil {
			return out, err
		}
		out.Mean[i] = r.mean
		out.Variance[i] += p.sharedVariance(r) + p.covariance(r, r) + linalg.Dot(r.unseen, r.unseen)
	}
	return out, ctx.Err()
}

// Joint returns the mean at the points z and their full covariance, without noise.
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, z cov.Points) (mean []float64, joint linalg.Matrix, err error) {
	j := p.newProjector(w, cov.Target{Cov: p.cov, X: z})
	joint = linalg.New(z.Len(), z.Len())
	if j.rest != nil {
		prior := j.rest.Evaluator(w, z)
		prior.Set(p.theta)
		if err := prior.Cross(ctx, z, joint); err != nil {
			return nil, joint, err
		}
	}
	all := make([]*projection, z.Len())
	spread := make([]float64, p.Shared) // Σd
	for i := range all {
		all[i], err = j.project(ctx, i)
		if err != nil || ctx.Err() != nil {
			return nil, joint, cmp.Or(err, ctx.Err())
		}
		mean = append(mean, all[i].mean)
		clear(spread)
		for _, e := range all[i].shared {
			linalg.Axpy(spread, e.value, p.sigma.Row(int(e.weight)))
		}
		for k, other := range all[:i+1] {
			for _, e := range other.shared {
				joint.Row(i)[k] += e.value * spread[e.weight]
			}
			joint.Row(i)[k] += p.covariance(all[i], other)
			for m, phi := range all[i].unseen {
				if phi != 0 && p.factors[m].agree(z, i, k) {
					joint.Row(i)[k] += phi * other.unseen[m]
				}
			}
		}
	}
	joint.MirrorLower()
	return mean, joint, nil
}
