package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A chain is Hamiltonian Monte Carlo (Neal 2011) in the coordinates that make a mode's
// normal round. It needs next to no warm-up, and unlike NUTS has a fixed cost.
type chain struct {
	*averager
	metric   normal
	stepSize float64
	site
}

// A site is a point with its log density and gradient.
type site struct {
	v, grad []float64
	value   float64
}

// runChains shares the evaluations among a few chains, and those among the modes by their mass.
func (a *averager) runChains(ctx context.Context, modes []mode) (sample, error) {
	const chainLength = 200 // the fewest evaluations
	chains := max(1, a.plan.evaluations/chainLength)
	bounds := floats.CumSum(make([]float64, len(modes)), modeShares(modes))
	var s sample
	for i := range chains {
		k, _ := slices.BinarySearch(bounds, (float64(i)+0.5)/float64(chains))
		if err := a.runChain(ctx, modes[k], a.plan.evaluations/chains, &s); err != nil {
			return s, err
		}
	}
	s.all.normalise()
	s.spaced.normalise()
	return s, nil
}

// runChain adds the chain's points to out, after its first few.
func (a *averager) runChain(ctx context.Context, m mode, evaluations int, out *sample) error {
	const (
		leapfrogs  = 6 // on average
		acceptance = 0.75
		warmUp     = 0.2 // as a share of the chain
	)
	n := len(m.centre)
	c := chain{averager: a, metric: m.normal, stepSize: 0.8 * math.Pow(float64(n), -0.25)}
	c.site = site{v: m.centre, grad: make([]float64, n)}
	var err error
	c.value, err = a.target.density(ctx, c.v, c.grad)
	if err != nil {
		return err
	}
	iterations := evaluations / leapfrogs
	for i := range iterations {
		var path cloud
		chance, err := c.transition(ctx, leapfrogs-2+a.random.IntN(5), &path)
		if err != nil {
			return err
		}
		c.stepSize *= math.Exp((chance - acceptance) / math.Sqrt(float64(i+1)))
		if float64(i) >= warmUp*float64(iterations) {
			out.spaced.add(c.v, 1)
			out.all.points = append(out.all.points, path.points...)
			out.all.weights = append(out.all.weights, path.weights...)
		}
	}
	return nil
}

// transition follows one trajectory, and returns the chance with which it moved to its end.
// Each step could have ended it, so it joins path by its own chance, and the start takes
// the rest of a total weight of 1 (Nishimura and Dunson 2020).
func (c *chain) transition(ctx context.Context, leapfrogs int, path *cloud) (chance float64, err error) {
	const diverged = 50 // nats of energy gained
	momentum := make([]float64, len(c.v))
	for k := range momentum {
		momentum[k] = c.random.NormFloat64()
	}
	threshold := c.random.Float64()
	energy := floats.Dot(momentum, momentum)/2 - c.value
	end := site{v: slices.Clone(c.v), grad: slices.Clone(c.grad)}
	path.add(c.v, 1)
	for range leapfrogs {
		c.kick(momentum, end.grad)
		for k, sd := range c.metric.sds {
			floats.AddScaled(end.v, c.stepSize*sd*momentum[k], c.metric.axes.Row(k))
		}
		end.value, err = c.target.density(ctx, end.v, end.grad)
		if err != nil {
			return 0, err
		}
		c.kick(momentum, end.grad)
		gained := floats.Dot(momentum, momentum)/2 - end.value - energy
		if !(gained < diverged) {
			return 0, nil
		}
		chance = min(1, math.Exp(-gained))
		path.add(slices.Clone(end.v), chance/float64(leapfrogs))
		path.weights[0] -= chance / float64(leapfrogs)
	}
	if threshold < chance {
		c.site = end
	}
	return chance, nil
}

// kick moves the momentum by half a step.
func (c *chain) kick(momentum, grad []float64) {
	for k, sd := range c.metric.sds {
		momentum[k] += c.stepSize / 2 * sd * floats.Dot(c.metric.axes.Row(k), grad)
	}
}
