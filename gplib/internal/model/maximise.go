package model

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/mean"
)

// An optimum is the result of a search, with the problem at the start that led to it.
type optimum struct {
	problem *Problem
	search  fit.Problem
	solver  *infer.Solver
	result  *fit.Result
}

// maximise searches from each start of the mean, and keeps the best. A start gets a
// search of its own, since the covariance's starts are taken from what the mean leaves.
func (p *Problem) maximise(ctx context.Context) (optimum, error) {
	best, err := p.maximiseOnce(ctx)
	best, err = p.improve(ctx, best, err, p.otherDesigns)
	if err != nil {
		return best, err
	}
	return p.improve(ctx, best, nil, p.designsUnder(ctx, best.result.Theta))
}

// improve searches from some designs, given the best optimum so far or the failure to find one.
func (p *Problem) improve(ctx context.Context, best optimum, err error, designs []*mean.Design) (optimum, error) {
	for _, d := range designs {
		other, failure := p.withDesign(d).maximiseOnce(ctx)
		switch {
		case ctx.Err() != nil:
			return best, ctx.Err()
		case failure != nil:
		case err != nil:
			best, err = other, nil
		case other.result.Value > best.result.Value+sameHeight:
			other.result = other.result.Against(best.result, other.search)
			best = other
		default:
			other.result.Value = min(other.result.Value, best.result.Value)
			best.result = best.result.Against(other.result, best.search)
		}
	}
	return best, err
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
	return o, err
}
