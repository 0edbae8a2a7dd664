package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/statespace"
)

// thinRows is the length from which starts are screened on part of a series.
const thinRows = 6_000

const largeStateAdvice = `; in a product write matern32 for se, give periodic a larger l, or use gp.Method("sparse")`

var errLargeState = fmt.Errorf("the state-space form of this covariance needs more than %d numbers%s", statespace.MaxState, largeStateAdvice)

// A chainEngine filters the rows in order.
type chainEngine struct {
	*statespace.Series
	given exact.Problem // the rows as they came
	size  int
}

func newChainEngine(p exact.Problem) (engine, error) {
	chain, err := p.Cov.StateSpace()
	if err != nil {
		return nil, fmt.Errorf(`%w; use gp.Method("sparse") or gp.Method("exact")`, err)
	}
	size := typicalStateSize(p.Cov)
	if !stateFits(size) {
		return nil, errLargeState
	}
	if err := reserve(statespace.Bytes(len(p.Y), size), "filtering "+count(len(p.Y), "row"), `use fewer terms, or gp.Method("sparse")`); err != nil {
		return nil, err
	}
	return chainEngine{statespace.NewSeries(p, chain), p, size}, nil
}

func stateFits(size int) bool { return size <= statespace.MaxState }

// typicalStateSize takes 1 for what the string leaves open. Only a periodic term's l matters.
func typicalStateSize(c *cov.Covariance) int {
	return statespace.StateSize(c, apply(c.Params, func(p cov.Param) float64 {
		if math.IsNaN(p.Value) {
			return max(p.Lo, min(p.Hi, 1))
		}
		return p.Value
	}))
}

func (chainEngine) name() string { return "statespace" }

func (e chainEngine) kind() EvidenceKind {
	if e.Near != nil {
		return Approximate
	}
	return Exact
}

func (e chainEngine) equip(p *fit.Problem) {
	p.Engine = func(w *linalg.Worker) fit.Engine { return statespace.New(e.Series, w) }
	p.Scalable, p.Copies = scalable(e.Problem), copiesThatFit(statespace.Bytes(len(e.Y), 2*e.size))
	switch {
	case e.size > smallState/2: // dense blocks cost the same whatever the state
		screen := sync.OnceValue(func() func(*linalg.Worker) fit.Engine { return standIn(e.given) })
		p.Screen = func(w *linalg.Worker) fit.Engine { return screen()(w) }
	case len(e.Y) > thinRows:
		thin := sync.OnceValue(e.Thinned)
		p.Screen = func(w *linalg.Worker) fit.Engine { return statespace.New(thin(), w) }
	}
}

func (e chainEngine) solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error) {
	p, err := statespace.Solve(ctx, w, e.Series, theta)
	if errors.Is(err, statespace.ErrTooLarge) {
		return nil, errLargeState
	}
	return p, explainSingular(err)
}

func (e chainEngine) extend(ctx context.Context, w *linalg.Worker, _ posterior, theta []float64) (posterior, error) {
	return e.solve(ctx, w, theta)
}

func (e chainEngine) describe(p posterior, asked bool) (line string, warnings []string) {
	size := p.(*statespace.Posterior).StateSize()
	line = fmt.Sprintf("method: a filter along %s with a state of %s", e.Cov.Columns[e.Column].Name, count(size, "number"))
	if e.Near == nil {
		return line, nil
	}
	if !asked {
		warnings = append(warnings, fmt.Sprintf("%s are too many for a dense matrix, so the statespace method was used, which follows %s (term %d) to %g of its variance",
			count(len(e.Y), "row"), e.Near, e.Near.Index, cov.ModeTolerance))
	}
	if size > statespace.MaxState*9/10 {
		warnings = append(warnings, "the state is near its limit, which may have stopped the fit short"+largeStateAdvice)
	}
	return fmt.Sprintf("%s; each se or periodic term is within %g of its variance", line, cov.ModeTolerance), warnings
}
