package gplib

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// How the automatic method chooses.
const (
	denseRows = 10_000 // up to here, a dense matrix is comfortable
	chainRows = 2_000  // from here, an exact state-space form with a small state is far quicker
	// smallState is cheap at any length. A larger one is filtered if rows × size² is at most maxChainWork.
	smallState, maxChainWork = 32, 2e9
)

// newEngine returns the engine for Gaussian noise that the settings name or that
// suits the data. It refuses if memory is short.
func newEngine(m *Model) (engine, error) {
	y, err := m.mean.residuals(m.data)
	if err != nil {
		return nil, err
	}
	p, method := exact.Problem{Cov: m.cov, X: m.data.x, Y: y, Known: m.data.variances()}, m.settings.method
	if method == "auto" {
		method = m.autoMethod()
	}
	switch {
	case method == "sparse" || method == "variational":
		return newSparseEngine(m, p)
	case m.settings.inducing.given():
		return nil, fmt.Errorf(`the %s method has no inducing points; leave out gp.Inducing, or use gp.Method("sparse")`, method)
	case method == "statespace":
		return newChainEngine(p)
	case method != "exact":
		return nil, fmt.Errorf(`the %s method is not for Gaussian noise; for counts add gp.Likelihood("poisson"), for classes use gp.Classify or gp.Likelihood("probit"), or else leave out the method`, method)
	}
	return exactEngine{p, m.settings.thorough}, m.reserveDense()
}

func (m *Model) reserveDense() error {
	alternative := `use gp.Method("sparse")`
	if _, err := m.cov.StateSpace(); err == nil {
		alternative = `use gp.Method("statespace"), which takes O(n), or gp.Method("sparse")`
	}
	return reserve(exact.Bytes(m.Len()), "exact inference on "+count(m.Len(), "row"), alternative)
}

func (m *Model) autoMethod() string {
	if m.settings.inducing.given() {
		return "sparse"
	}
	n, size := m.Len(), 0
	chain, err := m.cov.StateSpace()
	if err == nil {
		size = typicalStateSize(m.cov)
	}
	switch _, wasSparse := m.engine.(*sparseEngine); {
	case wasSparse:
		return "sparse"
	case err == nil && chain.Near == nil && size <= smallState && n > chainRows:
		return "statespace"
	case n <= denseRows && m.reserveDense() == nil:
		return "exact"
	case err == nil && (size <= smallState || stateFits(size) && float64(n)*float64(size*size) <= maxChainWork):
		return "statespace"
	}
	return "sparse"
}

// A searcher is an engine that chooses its inducing points along with the parameters.
type searcher interface {
	search(ctx context.Context, p fit.Problem) (*fit.Result, error)
}

// maximise finds the parameters, and leaves the engine and the problem ready for them.
func (m *Model) maximise(ctx context.Context, p *fit.Problem) (*fit.Result, error) {
	if e, ok := m.engine.(searcher); ok {
		r, err := e.search(ctx, *p)
		if err == nil {
			m.absorbJitter(r.Theta)
		}
		return r, err
	}
	climbed := *p
	if e, ok := m.engine.(latentEngine); ok && e.sampled {
		e.sampled = false
		e.equip(&climbed)
	}
	r, err := fit.Maximise(ctx, climbed)
	if err == nil {
		m.absorbJitter(r.Theta)
	}
	e, isChain := m.engine.(chainEngine)
	if !isChain || e.Near == nil || !errors.Is(err, fit.ErrNoStart) {
		return r, err
	}
	if m.settings.method != "auto" {
		return nil, fmt.Errorf("the state-space form is singular or too large at every start%s", largeStateAdvice)
	}
	if m.engine, err = newSparseEngine(m, e.given); err != nil {
		return nil, err
	}
	if *p, err = m.problem(); err != nil {
		return nil, err
	}
	return m.maximise(ctx, p)
}

// An absorber is an engine whose search may add to the noise, to keep clear of rounding.
type absorber interface {
	// Absorb moves that into the fitted noise, and returns the share of the noise variance that it makes up.
	Absorb(theta []float64) (share float64)
}

// absorbJitter makes theta the model that was searched.
func (m *Model) absorbJitter(theta []float64) {
	e, ok := m.engine.(absorber)
	if !ok {
		return
	}
	share := e.Absorb(theta)
	if share > 0.5 && !constant(m.data.y) {
		m.note("the noise is as small as rounding allows beside the prior sd; to resolve less, subtract any large trend or offset from y first")
	}
}

// A describer is an engine with more to say of a posterior than its name.
type describer interface {
	// describe returns a line for the summary, and any reasons for doubt. An
	// approximation that the user did not ask for is one.
	describe(p posterior, asked bool) (line string, warnings []string)
}

func (m *Model) describeEngine() (lines, warnings []string) {
	e, ok := m.engine.(describer)
	if !ok {
		return nil, nil
	}
	line, warnings := e.describe(m.posterior, m.settings.method != "auto" || m.settings.inducing.given())
	return []string{line}, warnings
}

// standIn returns a cheap view of the exact evidence, on which to choose among starts.
func standIn(p exact.Problem) func(*linalg.Worker) fit.Engine {
	var dense fit.Problem
	if (exactEngine{Problem: p}).equip(&dense); dense.Screen != nil {
		return dense.Screen
	}
	return dense.Engine
}

// scalable reports whether the covariance is all there is to K.
func scalable(p exact.Problem) bool { return p.Known == nil && p.Cov.TrendPart() == nil }
