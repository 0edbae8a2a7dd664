package mcmc

import (
	"context"
	"math"
)

// earlyDepth caps trajectories while the metric is still poor, when a long one
// costs much and teaches no more than a short one.
const earlyDepth = 5

// windows divides a warm-up into stretches. The metric is learnt afresh after each
// but the last, which tunes only the step size. Short stretches come first, to
// escape a bad metric quickly.
func windows(warmup int) []int {
	const first = 8
	if warmup < 2*first {
		return []int{warmup}
	}
	last := max(warmup/4, first)
	left := warmup - last
	var sizes []int
	for size := first; left >= size*5/2; size = size * 3 / 2 {
		sizes, left = append(sizes, size), left-size
	}
	return append(sizes, left, last)
}

// warmUp tunes the chain's metric and step size, and returns where it ends.
func (c *chain) warmUp(ctx context.Context, at site, cfg Config, tick func()) (site, error) {
	sizes := windows(cfg.Warmup)
	sites := []site{at}
	for w, size := range sizes {
		if err := c.guessStepSize(ctx, at); err != nil {
			return site{}, err
		}
		tuner := stepTuner{target: cfg.Acceptance, anchor: math.Log(c.stepSize)}
		depth := maxDepth
		if w < len(sizes)-2 {
			depth = min(earlyDepth+w/2, maxDepth)
		}
		for range size {
			t, err := c.transition(ctx, at, depth)
			if err != nil {
				return site{}, err
			}
			at, sites = t.next, append(sites, t.next)
			c.stepSize = tuner.update(t.acceptance())
			tick()
		}
		if w < len(sizes)-1 {
			// A window too short for a dense metric borrows from those before it.
			recent := max(size+1, min(denseDrawsPerDim*len(at.x), 2*size))
			c.metric = c.metric.learn(sites[max(len(sites)-recent, 0):])
		} else {
			c.stepSize = math.Exp(tuner.average)
		}
	}
	return at, nil
}

// guessStepSize halves or doubles a step size, starting from what a perfect metric
// would allow, to find the largest for which one step keeps the energy well.
func (c *chain) guessStepSize(ctx context.Context, at site) error {
	const maxTrials = 60
	start := state{at, c.normal(len(at.x))}
	c.stepSize = math.Pow(float64(len(at.x)), -0.25)
	growing := false
	for trial := range maxTrials {
		to, err := c.leapfrog(ctx, start, c.stepSize)
		if err != nil {
			return err
		}
		change := math.Abs(start.energy() - to.energy())
		if trial == 0 {
			growing = change < 1e-4 // doubling on less evidence overshoots
		}
		switch good := change < 0.5; {
		case good && !growing:
			return nil
		case good:
			c.stepSize *= 2
		case growing:
			c.stepSize /= 2
			return nil
		default:
			c.stepSize /= 2
		}
	}
	return nil
}

// A stepTuner finds the step size that gives the target acceptance, by dual
// averaging of its logarithm (Hoffman and Gelman, 2014, section 3.2).
type stepTuner struct {
	target    float64
	anchor    float64 // μ, the log step size that the iterates are drawn towards
	t         float64
	shortfall float64 // the running mean of target − acceptance
	average   float64 // of the iterates: the answer
}

// update takes the acceptance of an iteration and returns the next step size.
func (s *stepTuner) update(acceptance float64) float64 {
	// γ is twice the paper's. Its wider swings settle, in a short window, on a step
	// that is needlessly small.
	const gamma, t0, kappa = 0.1, 10, 0.75
	s.t++
	s.shortfall += (s.target - acceptance - s.shortfall) / (s.t + t0)
	iterate := s.anchor - math.Sqrt(s.t)/gamma*s.shortfall
	s.average += math.Pow(s.t, -kappa) * (iterate - s.average)
	return math.Exp(iterate)
}
