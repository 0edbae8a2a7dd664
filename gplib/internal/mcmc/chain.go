package mcmc

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// A chain is one independent run of the sampler.
type chain struct {
	density     Density
	random      *rand.Rand
	metric      metric
	stepSize    float64
	evaluations int
}

// A site is a point with its log density and gradient. It never changes once made.
type site struct {
	x, grad []float64
	logp    float64 // −Inf if the point cannot be evaluated
}

func newChain(density Density, cfg Config, index int) *chain {
	// Seeding from another generator gives neighbouring seeds and chains unrelated streams.
	seeds := rand.NewPCG(cfg.Seed, uint64(index)*0x9e3779b97f4a7c15)
	return &chain{
		density: density,
		random:  rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64())),
		metric:  metric{scale: cfg.Scale},
	}
}

// run returns a result of one chain, and calls tick after each iteration.
func (c *chain) run(ctx context.Context, start []float64, cfg Config, tick func()) (Result, error) {
	at, err := c.scatter(ctx, start)
	if err != nil {
		return Result{}, err
	}
	at, err = c.warmUp(ctx, at, cfg, tick)
	if err != nil {
		return Result{}, err
	}
	var r Result
	draws := make([][]float64, cfg.Draws)
	for i := range draws {
		t, err := c.transition(ctx, at, maxDepth)
		if err != nil {
			return Result{}, err
		}
		at, draws[i] = t.next, slices.Clone(t.next.x)
		if t.diverged {
			r.Divergences++
		}
		if t.cutOff {
			r.MaxDepthHits++
		}
		tick()
	}
	r.Draws, r.Evaluations = [][][]float64{draws}, c.evaluations
	return r, nil
}

// evaluate returns the site at x, which it keeps.
func (c *chain) evaluate(ctx context.Context, x []float64) (site, error) {
	if err := ctx.Err(); err != nil {
		return site{}, err
	}
	s := site{x: x, grad: make([]float64, len(x)), logp: math.Inf(-1)}
	if !allFinite(x) {
		return s, nil
	}
	c.evaluations++
	logp, err := c.density(ctx, x, s.grad)
	if finite(logp) && allFinite(s.grad) {
		s.logp = logp
	}
	return s, err
}

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !finite(v) })
}

// scatter returns a random point near start, so that chains which agree are
// evidence of something. It draws nearer until the density there is plausible.
func (c *chain) scatter(ctx context.Context, start []float64) (site, error) {
	centre, err := c.evaluate(ctx, slices.Clone(start))
	if err != nil {
		return site{}, err
	}
	if !finite(centre.logp) {
		return site{}, errors.New("the density or its gradient is not finite at the starting point")
	}
	floor := centre.logp - 10 - 2*float64(len(start))
	for spread := 1.5; spread > 1e-9; spread /= 3 {
		s, err := c.evaluate(ctx, c.metric.move(start, spread, c.normal(len(start))))
		if err != nil || s.logp > floor {
			return s, err
		}
	}
	return centre, nil
}

func (c *chain) normal(dims int) []float64 {
	z := make([]float64, dims)
	for i := range z {
		z[i] = c.random.NormFloat64()
	}
	return z
}
