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
			thetas[i] = u.theta(v)
		}
		c.Draws = append(c.Draws, thetas)
	}
	c.LogEvidence, err = u.integrate(ctx, slices.Concat(run.Draws...), l.Draws, p.Seed)
	return c, err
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
