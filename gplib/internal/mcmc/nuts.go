package mcmc

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// This is the No-U-Turn sampler (Hoffman and Gelman, 2014) with multinomial
// sampling and the generalised criterion of Betancourt (2017). Momenta are
// whitened by the metric, so the kinetic energy is p·p/2.

const (
	maxDepth      = 10   // a trajectory has fewer than 2^maxDepth steps
	maxEnergyGain = 1000 // beyond which a trajectory has diverged
)

// A state is a site with a momentum.
type state struct {
	site
	p []float64
}

func (s state) energy() float64 {
	if !finite(s.logp) {
		return math.Inf(1)
	}
	return floats.Dot(s.p, s.p)/2 - s.logp
}

// leapfrog takes one step of size h, which is negative to go back in time.
func (c *chain) leapfrog(ctx context.Context, from state, h float64) (state, error) {
	p := c.metric.kick(from.p, h/2, from.grad)
	to, err := c.evaluate(ctx, c.metric.move(from.x, h, p))
	if err != nil {
		return state{}, err
	}
	return state{to, c.metric.kick(p, h/2, to.grad)}, nil
}

// A tree is a stretch of trajectory.
type tree struct {
	first, last state     // in the order in which they were reached
	momentum    []float64 // summed over the states
	sample      site
	logWeight   float64 // log Σ exp(H₀ − H) over the states
}

// join returns a followed by b, with a's sample, and whether the whole has turned
// back on itself. Each half is also checked with the nearest state of the other,
// since a turn can hide at the seam.
func join(a, b tree) (joined tree, turned bool) {
	joined = tree{
		first:     a.first,
		last:      b.last,
		momentum:  floats.AddTo(make([]float64, len(a.momentum)), a.momentum, b.momentum),
		sample:    a.sample,
		logWeight: floats.LogSumExp([]float64{a.logWeight, b.logWeight}),
	}
	return joined, turns(a.first.p, b.last.p, a.momentum, b.momentum) ||
		turns(a.first.p, b.first.p, a.momentum, b.first.p) ||
		turns(a.last.p, b.last.p, a.last.p, b.momentum)
}

// turns reports whether the momentum at either end opposes the total, u + v.
func turns(first, last, u, v []float64) bool {
	return floats.Dot(first, u)+floats.Dot(first, v) <= 0 || floats.Dot(last, u)+floats.Dot(last, v) <= 0
}

// A trajectory is the record of one iteration.
type trajectory struct {
	next             site
	diverged, cutOff bool

	energy   float64 // H₀, at the start
	steps    int
	accepted float64 // Σ min(1, exp(H₀ − H)) over the steps
}

// acceptance is the statistic that tunes the step size.
func (t *trajectory) acceptance() float64 { return t.accepted / float64(t.steps) }

// transition doubles a trajectory from at, in random directions, until it turns
// or has doubled depth times.
func (c *chain) transition(ctx context.Context, at site, depth int) (*trajectory, error) {
	start := state{at, c.normal(len(at.x))}
	t := &trajectory{next: at, energy: start.energy()}
	whole := tree{first: start, last: start, momentum: start.p}
	h := c.stepSize
	for d := range depth {
		if c.random.IntN(2) == 0 {
			whole.first, whole.last = whole.last, whole.first
			h = -h
		}
		half, ok, err := c.grow(ctx, t, whole.last, h, d)
		if !ok {
			return t, err
		}
		// Favouring the new half keeps the density and moves further.
		if c.random.Float64() < math.Exp(half.logWeight-whole.logWeight) {
			t.next = half.sample
		}
		var turned bool
		whole, turned = join(whole, half)
		if turned {
			return t, nil
		}
	}
	t.cutOff = true
	return t, nil
}

// grow takes 2^depth steps of size h. They are not ok if they turn, diverge or fail.
func (c *chain) grow(ctx context.Context, t *trajectory, from state, h float64, depth int) (_ tree, ok bool, err error) {
	if depth == 0 {
		to, err := c.leapfrog(ctx, from, h)
		if err != nil {
			return tree{}, false, err
		}
		t.steps++
		logWeight := t.energy - to.energy()
		if !(logWeight > -maxEnergyGain) {
			t.diverged = true
			return tree{}, false, nil
		}
		t.accepted += min(1, math.Exp(logWeight))
		return tree{first: to, last: to, momentum: to.p, sample: to.site, logWeight: logWeight}, true, nil
	}
	a, ok, err := c.grow(ctx, t, from, h, depth-1)
	if !ok {
		return tree{}, false, err
	}
	b, ok, err := c.grow(ctx, t, a.last, h, depth-1)
	if !ok {
		return tree{}, false, err
	}
	joined, turned := join(a, b)
	if c.random.Float64() < math.Exp(b.logWeight-joined.logWeight) {
		joined.sample = b.sample
	}
	return joined, !turned, nil
}
