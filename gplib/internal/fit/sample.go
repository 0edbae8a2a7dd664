package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/mcmc"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
	"github.com/gpnb/gpnb/gplib/internal/prior"
	"github.com/gpnb/gpnb/internal/progress"
)

// Chains are draws from the posterior of the parameters.
type Chains struct {
	Draws       [][][]float64 // theta, by chain and draw
	Divergences int
	LogEvidence float64 // with the parameters integrated out
	Evaluations int
}

// A Launch is where the chains of NUTS begin. With the problem, it is all that one
// needs. Any engine that has a gradient will do.
type Launch struct {
	Optimum      []float64 // theta
	Start, Scale []float64 // in the sampler's coordinates
	Draws        int
}

// NewLaunch prepares chains of so many draws from an optimum.
func NewLaunch(ctx context.Context, p Problem, optimum []float64, draws int) (l Launch, err error) {
	l = Launch{Optimum: optimum, Draws: draws}
	l.Start, l.Scale, err = l.space(p).samplerStart(ctx, p, optimum)
	return l, err
}

func (l Launch) space(p Problem) *Space {
	s := NewSpace(p)
	s.usePriors(l.Optimum)
	return s
}

func (l Launch) target(p Problem) *unbounded {
	return newUnbounded(l.space(p).Objective(p.Engine(linalg.NewWorker(0)), false))
}

// acceptance is the rate that NUTS aims at; a high one keeps it from diverging in funnels.
const acceptance = 0.9

// Chain runs the chain with that index.
func (l Launch) Chain(ctx context.Context, p Problem, index int) (mcmc.Result, error) {
	return mcmc.Sample(ctx, l.target(p).density, l.Start, mcmc.Config{
		Draws: l.Draws, Seed: p.Seed, Scale: l.Scale, Acceptance: acceptance,
		Progress: func(fraction float64) { progress.Report(ctx, progress.Update{Task: "sampling", Fraction: fraction}) },
	}, index)
}

// Gather turns the chains into draws of theta, and estimates the evidence from them.
func (l Launch) Gather(ctx context.Context, p Problem, chains []mcmc.Result) (c *Chains, err error) {
	run, u := mcmc.Join(chains), l.target(p)
	c = &Chains{Divergences: run.Divergences, Evaluations: run.Evaluations + l.Draws}
	for _, chain := range run.Draws {
		thetas := make([][]float64, len(chain))
		for i, v := range chain {
			u.move(v)
			thetas[i] = u.f.space.Theta(u.x)
		}
		c.Draws = append(c.Draws, thetas)
	}
	c.LogEvidence, err = u.integrate(ctx, slices.Concat(run.Draws...), l.Draws, p.Seed)
	return c, err
}

// usePriors gives each coordinate a prior, and keeps only the bounds that priors have.
func (s *Space) usePriors(optimum []float64) {
	for k := range s.Coordinates {
		c := &s.Coordinates[k]
		p := s.params[c.Param]
		if c.Prior == nil {
			c.Prior = s.defaultPrior(k, optimum[c.Param])
		}
		s.Lo[k], s.Hi[k] = c.at(max(p.Lo, c.Prior.Lo)), c.at(min(p.Hi, c.Prior.Hi))
	}
}

// defaultPrior is weak and in the units of the data: two standard deviations
// span a factor of 20 each way about the typical value. A cycle's is centred on
// the optimum instead, as no sampler crosses between its narrow peaks.
func (s *Space) defaultPrior(k int, optimum float64) *prior.Prior {
	c := s.Coordinates[k]
	p := s.params[c.Param]
	const (
		logSD, unitsSD = 1.5, 2
		noiseShare     = 5 // y is typically so many times its noise
	)
	about := func(centre float64) *prior.Prior {
		switch {
		case p.Role == param.Change:
			return prior.Uniform(s.changeRange(k, optimum))
		case c.Unit != 0:
			return prior.Normal(centre, unitsSD*c.Unit).Within(p.Lo, p.Hi)
		}
		return prior.LogNormal(math.Log(centre), logSD*max(1, p.Role.Power())).Within(p.Lo, p.Hi)
	}
	centre := c.Typical
	switch {
	case p.Role.CycleSign() != 0:
		centre = optimum
	case s.isNoise(c.Param) && !p.HasValue():
		centre /= noiseShare
	case p.Role.Positive():
		centre = s.data.typicalNear(c.Param, centre, optimum)
	}
	return about(max(p.Lo, min(p.Hi, centre)))
}

// changeRange returns the limits of a changepoint's place. It leaves out the gap
// before any wild values, unless the optimum or the user's bounds lie in it.
func (s *Space) changeRange(k int, optimum float64) (lo, hi float64) {
	c := s.Coordinates[k]
	lo, hi = c.Value(s.Lo[k]), c.Value(s.Hi[k])
	bulk := s.data.axis(c.Param)
	if len(bulk.Sorted) < len(s.data.y) && bulk.Holds(optimum) && !s.params[c.Param].Bounded() {
		return bulk.Min(), bulk.Max()
	}
	return lo, hi
}

// samplerStart climbs from the optimum to the mode under the priors, and
// measures the posterior's width there.
func (s *Space) samplerStart(ctx context.Context, p Problem, optimum []float64) (v, scale []float64, err error) {
	f := s.Objective(p.Engine(linalg.NewWorker(0)), false)
	c := optim.LBFGS(s.Point(optimum), s.Box)
	for !c.State().Done {
		if err := c.Step(ctx, f, 0.01); err != nil {
			return nil, nil, err
		}
	}
	x := c.State().X
	if _, err := f.Value(ctx, x); err != nil {
		return nil, nil, err
	}
	scale, err = optim.Units(ctx, f, len(x))
	if err != nil {
		return nil, nil, err
	}
	u := newUnbounded(f)
	v = u.locate(x, scale)
	u.move(v)
	for k := range scale {
		scale[k] = min(1, scale[k]/math.Abs(u.slope[k]))
	}
	return v, scale, nil
}

// unbounded is an objective in coordinates v that have no walls for a sampler
// to hit: x is a sigmoid of v between two bounds, and an exponential beyond one.
type unbounded struct {
	f              *Objective
	x, slope, bend []float64 // x, dx/dv and d log|dx/dv| / dv
}

func newUnbounded(f *Objective) *unbounded {
	n := f.space.Len()
	return &unbounded{f, make([]float64, n), make([]float64, n), make([]float64, n)}
}

// move goes to v and returns log|dx/dv|.
func (u *unbounded) move(v []float64) (logJacobian float64) {
	for k, t := range v {
		switch lo, hi := u.f.space.Lo[k], u.f.space.Hi[k]; {
		case !math.IsInf(hi-lo, 0):
			s := 1 / (1 + math.Exp(-t))
			u.x[k] = lo + (hi-lo)*s
			u.slope[k] = (hi - lo) * s * (1 - s)
			u.bend[k] = 1 - 2*s
		case !math.IsInf(lo, 0):
			u.x[k] = lo + math.Exp(t)
			u.slope[k] = math.Exp(t)
			u.bend[k] = 1
		case !math.IsInf(hi, 0):
			u.x[k] = hi - math.Exp(t)
			u.slope[k] = -math.Exp(t)
			u.bend[k] = 1
		default:
			u.x[k] = t
			u.slope[k] = 1
			u.bend[k] = 0
		}
		logJacobian += math.Log(math.Abs(u.slope[k]))
	}
	return logJacobian
}

// locate returns the v of a point near x, kept a margin inside the bounds.
func (u *unbounded) locate(x, margin []float64) []float64 {
	v := slices.Clone(x)
	for k := range v {
		lo, hi := u.f.space.Lo[k], u.f.space.Hi[k]
		least := min(margin[k]/2, (hi-lo)/10)
		above, below := max(least, x[k]-lo), max(least, hi-x[k])
		switch {
		case !math.IsInf(hi-lo, 0):
			v[k] = math.Log(above / below)
		case !math.IsInf(min(above, below), 0):
			v[k] = math.Log(min(above, below))
		}
	}
	return v
}

// density is an mcmc.Density. A nil grad is not computed.
func (u *unbounded) density(ctx context.Context, v, grad []float64) (float64, error) {
	logJacobian := u.move(v)
	value, err := u.f.Value(ctx, u.x)
	if err != nil || math.IsInf(value, -1) || grad == nil {
		return value + logJacobian, err
	}
	err = u.f.Gradient(ctx, grad)
	floats.Mul(grad, u.slope)
	floats.Add(grad, u.bend)
	return value + logJacobian, err
}

// integrate estimates the logarithm of the density's integral by importance
// sampling from a Student's t that is fitted to the draws.
func (u *unbounded) integrate(ctx context.Context, draws [][]float64, count int, seed uint64) (float64, error) {
	n := len(u.x)
	sample, mean := mat.NewDense(len(draws), n, slices.Concat(draws...)), make([]float64, n)
	var spread mat.SymDense
	stat.CovarianceMatrix(&spread, sample, nil)
	for k := range mean {
		mean[k] = stat.Mean(mat.Col(nil, k, sample), nil)
		spread.SetSym(k, k, spread.At(k, k)*(1+1e-6)+1e-20)
	}
	const df = 8 // tails heavier than the posterior's keep the weights bounded
	proposal, ok := distmv.NewStudentsT(mean, &spread, df, rand.NewPCG(seed, 2))
	if !ok {
		return 0, ErrNoStart
	}
	logWeights, v := make([]float64, count), make([]float64, n)
	for i := range logWeights {
		value, err := u.density(ctx, proposal.Rand(v), nil)
		if err != nil {
			return 0, err
		}
		logWeights[i] = value - proposal.LogProb(v)
	}
	return floats.LogSumExp(logWeights) - math.Log(float64(count)), nil
}
