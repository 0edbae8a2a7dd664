package infer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/statespace"
)

var stateSpaceKind = Kind{
	Name:   "statespace",
	Doc:    "a Kalman filter along one input, in O(n)",
	Takes:  needsGaussian,
	Serves: servesStateSpace,
	New:    newStateSpaceEngine,
}

const (
	// FilterRows is the length from which an exact state-space form with a small state is far quicker than a matrix.
	FilterRows = 2_000
	// smallState is cheap at any length. A larger one is filtered if rows × size² is at most maxFilterWork.
	smallState, maxFilterWork = 32, 2e9
	// thinRows is the length from which starts are screened on part of a series.
	thinRows = 6_000
)

const largeStateAdvice = `; in a product write matern32 for se, give periodic a larger l, or use gp.Method("sparse")`

var errLargeState = fmt.Errorf("the state-space form of this covariance needs more than %d numbers%s",
	statespace.MaxState, largeStateAdvice)

func quickInStateSpace(p Problem) bool {
	form, err := p.Cov.StateSpace()
	return err == nil && form.Near == nil && p.Rows.Len() > FilterRows && typicalStateSize(p.Cov) <= smallState
}

func affordableInStateSpace(p Problem) bool {
	if _, err := p.Cov.StateSpace(); err != nil {
		return false
	}
	size := typicalStateSize(p.Cov)
	return size <= smallState || size <= statespace.MaxState && float64(p.Rows.Len())*float64(size*size) <= maxFilterWork
}

func servesStateSpace(p Problem) error {
	if _, err := p.Cov.StateSpace(); err != nil {
		return fmt.Errorf(`%w; use gp.Method("sparse") or gp.Method("exact")`, err)
	}
	size := typicalStateSize(p.Cov)
	if size > statespace.MaxState {
		return errLargeState
	}
	n := p.Rows.Len()
	return budget.Reserve(statespace.Bytes(n, size), "filtering "+phrase.Count(n, "row"), `use fewer terms, or gp.Method("sparse")`)
}

// typicalStateSize takes 1 for what the string leaves open. Only a periodic term's l matters.
func typicalStateSize(c *cov.Covariance) int {
	return statespace.StateSize(c, list.Map(c.Params, func(p cov.Param) float64 {
		if math.IsNaN(p.Value) {
			return max(p.Lo, min(p.Hi, 1))
		}
		return p.Value
	}))
}

// A stateSpaceEngine filters the rows in order.
type stateSpaceEngine struct {
	*statespace.Series
	given exact.Problem // the rows as they came
	size  int
	asked bool
}

func newStateSpaceEngine(p Problem, _ cov.Points) Engine {
	form, _ := p.Cov.StateSpace()
	given := p.gaussian()
	return stateSpaceEngine{Series: statespace.NewSeries(given, form), given: given, size: typicalStateSize(p.Cov), asked: p.asked()}
}

func (e stateSpaceEngine) Evidence() Evidence {
	if e.Near != nil {
		return Approximate
	}
	return Exact
}

func (e stateSpaceEngine) Equip(f *fit.Problem, _ bool) {
	f.Engine = func(w *linalg.Worker) fit.Engine { return statespace.New(e.Series, w) }
	f.Scalable = scalable(e.Problem)
	f.Copies = budget.Copies(statespace.Bytes(len(e.Y), 2*e.size))
	switch {
	case e.size > smallState/2: // dense blocks cost the same whatever the state
		screen := sync.OnceValue(func() func(*linalg.Worker) fit.Engine { return standIn(e.given) })
		f.Screen = func(w *linalg.Worker) fit.Engine { return screen()(w) }
	case len(e.Y) > thinRows:
		thin := sync.OnceValue(e.Thinned)
		f.Screen = func(w *linalg.Worker) fit.Engine { return statespace.New(thin(), w) }
	}
}

func (e stateSpaceEngine) quick() bool {
	const mostWork = 1e7 // rows × size²
	return len(e.Y)*e.size*e.size <= mostWork
}

func (e stateSpaceEngine) fallback() (*Kind, error) {
	if e.Near == nil {
		return nil, nil
	}
	return &sparseKind, fmt.Errorf("the state-space form is singular or too large at every start%s", largeStateAdvice)
}

func (e stateSpaceEngine) Solve(ctx context.Context, w *linalg.Worker, theta []float64) (Posterior, error) {
	p, err := statespace.Solve(ctx, w, e.Series, theta)
	if errors.Is(err, statespace.ErrTooLarge) {
		return nil, errLargeState
	}
	return stateSpacePosterior{Posterior: p, engine: e}, ExplainSingular(err)
}

type stateSpacePosterior struct {
	*statespace.Posterior
	engine stateSpaceEngine
}

func (p stateSpacePosterior) LeftOut(ctx context.Context, w *linalg.Worker) (cov.Marginals, error) {
	return noisyMarginals(p.LeaveOneOut(ctx, w))
}

func (p stateSpacePosterior) whitened(_ func() []int, most int) []float64 {
	if len(p.engine.X) > 1 {
		return nil
	}
	return p.Whitened(most)
}

func (p stateSpacePosterior) Describe() (d Description) {
	e, size := p.engine, p.StateSize()
	d.Method = fmt.Sprintf("a filter along %s with a state of %s", e.Cov.Input(e.Column).Name, phrase.Count(size, "number"))
	if e.Near == nil {
		return d
	}
	d.Method += fmt.Sprintf("; each se or periodic term is within %g of its variance", cov.ModeTolerance)
	if !e.asked {
		d.Doubts = append(d.Doubts, fmt.Sprintf(
			"%s are too many for a dense matrix, so the statespace method was used, which follows %s (term %d) to %g of its variance",
			phrase.Count(len(e.Y), "row"), e.Near, e.Near.Index, cov.ModeTolerance))
	}
	if size > statespace.MaxState*9/10 {
		d.Doubts = append(d.Doubts, "the state is near its limit, which may have stopped the fit short"+largeStateAdvice)
	}
	return d
}
