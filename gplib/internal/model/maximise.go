package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mean"
)

// An optimum is the result of a search, with the problem at the start that led to it.
type optimum struct {
	problem *Problem
	search  fit.Problem
	solver  *infer.Solver
	result  *fit.Result

	otherCurves []fit.Optimum // too far behind to be rivals, but not to be ruled out
}

// maximise searches from each start of the mean, and keeps the best. A start gets a
// search of its own, since the covariance's starts are taken from what the mean leaves.
func (p *Problem) maximise(ctx context.Context) (optimum, error) {
	const decisive = 20 // nats
	first, err := p.maximiseOnce(ctx)
	if len(p.otherDesigns) == 0 || ctx.Err() != nil {
		return first, err
	}
	c := contest{of: p, tried: []*mean.Design{p.Mean.Design}}
	if err == nil {
		c.enter(first)
	}
	if failure := c.try(ctx, p.otherDesigns); failure != nil || c.best.result == nil {
		return first, cmp.Or(failure, err)
	}
	// A covariance bends to suit a wrong curve, and then hides the right one. That beside the weakest curve has bent least.
	under := [][]float64{c.best.result.Theta}
	if behind := c.best.result.Value - c.weakest.Value; behind > sameHeight && behind < decisive {
		under = append(under, c.weakest.Theta)
	}
	for _, theta := range under {
		if err := c.try(ctx, p.designsUnder(ctx, theta, c.tried)); err != nil {
			return first, err
		}
	}
	c.best.otherCurves = c.otherCurves()
	return c.best, nil
}

// A contest is the searches from several starts of a mean.
type contest struct {
	of      *Problem
	tried   []*mean.Design
	best    optimum
	weakest fit.Optimum
	ends    []fit.Optimum // of all the searches
}

// try searches from some designs, and passes over any that fail.
func (c *contest) try(ctx context.Context, designs []*mean.Design) error {
	for _, d := range designs {
		c.tried = append(c.tried, d)
		o, err := c.of.withDesign(d).maximiseOnce(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			c.enter(o)
		}
	}
	return nil
}

func (c *contest) enter(o optimum) {
	c.ends = append(append(c.ends, o.result.Optimum), o.result.Rivals...)
	if c.best.result == nil {
		c.best, c.weakest = o, o.result.Optimum
		return
	}
	if o.result.Value < c.weakest.Value {
		c.weakest = o.result.Optimum
	}
	if o.result.Value > c.best.result.Value+sameHeight {
		c.best, o = o, c.best
	}
	o.result.Value = min(o.result.Value, c.best.result.Value)
	c.best.result = c.best.result.Against(o.result, c.best.search)
	c.best.dropTwins()
}

// otherCurves returns the best ends whose curves are unlike those of the optimum and its rivals. Their margin
// is wider than a rival's, since a curve gains as much by taking up a cycle that the covariance cannot.
func (c *contest) otherCurves() []fit.Optimum {
	const margin, most = 5, 2 // nats, and curves
	best := c.best.result
	named := append([]fit.Optimum{best.Optimum}, best.Rivals...)
	slices.SortStableFunc(c.ends, func(a, b fit.Optimum) int { return cmp.Compare(b.Value, a.Value) })
	near := list.Filter(c.ends, func(e fit.Optimum) bool { return e.Value > best.Value-margin })
	return list.First(c.best.problem.unlikeCurves(near, named...), most)
}

// dropTwins drops the rivals that are the optimum under other values of the mean's parameters,
// as when two epochs are whole periods apart.
func (o optimum) dropTwins() {
	p, best := o.problem, o.result.Theta
	if !p.Mean.Fitted() {
		return
	}
	space := fit.NewSpace(o.search)
	o.result.Rivals = slices.DeleteFunc(o.result.Rivals, func(r fit.Optimum) bool {
		return p.sameCurve(best, r.Theta) && space.SameCovariance(best, r.Theta)
	})
}

// sameHeight is a gain, in nats, for which the likelier start is not given up.
const sameHeight = 1e-3

func (p *Problem) maximiseOnce(ctx context.Context) (o optimum, err error) {
	o.problem = p
	o.search, err = p.search()
	if err != nil {
		return o, err
	}
	o.solver, o.result, err = infer.Maximise(ctx, p.inference(), o.search)
	if err != nil {
		return o, err
	}
	o.dropTwins()
	// A search takes a prior's density per typical step, and each start of the mean has steps of its own.
	for _, q := range p.Mean.Params {
		if q.Prior == nil || q.Fixed {
			continue
		}
		o.result.Value -= math.Log(q.Unit)
		for k := range o.result.Rivals {
			o.result.Rivals[k].Value -= math.Log(q.Unit)
		}
	}
	return o, nil
}
