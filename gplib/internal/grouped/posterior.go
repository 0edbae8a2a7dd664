package grouped

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Posterior is a problem solved at one theta. It is immutable.
type Posterior struct {
	*system
	y        []float64
	fit      *solution
	sigma    linalg.Matrix // the covariance of the shared weights
	evidence float64
	raised   bool // the floor stands in for some row's noise
}

// Solve conditions on the data.
func Solve(ctx context.Context, w *linalg.Worker, l *Layout, p exact.Problem, theta []float64) (*Posterior, error) {
	e := New(l, p, w)
	evidence, err := e.Evidence(ctx, theta)
	if err != nil {
		return nil, err
	}
	return newPosterior(ctx, e.system, e.y, e.fit, evidence)
}

// newPosterior takes over a system that has been factored.
func newPosterior(ctx context.Context, s *system, y []float64, fit *solution, evidence float64) (*Posterior, error) {
	if math.IsInf(evidence, -1) {
		return nil, exact.ErrNotPositive
	}
	p := &Posterior{system: s, y: y, fit: fit, sigma: linalg.New(s.Shared, s.Shared), evidence: evidence}
	p.raised = !slices.ContainsFunc(s.within, (*cov.Node).HasNoise) && len(list.Where(len(y), s.floored)) > 0
	err := s.sharedCovariance(ctx, p.sigma)
	s.worker, s.evaluators, s.square, s.across = nil, nil, nil, nil
	if s.knots != nil {
		s.knots = &knots{first: s.knots.first, t: s.knots.t}
	}
	return p, err
}

// LogEvidence returns log p(y).
func (p *Posterior) LogEvidence() float64 { return p.evidence }

// Warnings tells of rows whose noise is below the floor.
func (p *Posterior) Warnings() []string {
	if !p.raised {
		return nil
	}
	return []string{fmt.Sprintf(`the grouped method needs some noise, so rows with less were given an sd of %.2g; `+
		`add "+noise" if there is none, or use gp.Method("exact")`, math.Sqrt(p.floor))}
}

// LeaveOneOut predicts each observation from all the others, with mean yᵢ − αᵢ/K⁻¹ᵢᵢ and variance 1/K⁻¹ᵢᵢ.
func (p *Posterior) LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error) {
	s := *p.system // with scratch space of its own
	s.worker = w
	s.square = make([]float64, p.mostWeights*p.mostWeights)
	if p.dense() {
		s.across = make([]float64, p.mostWeights*p.mostRows)
	}
	v := p.newInverse(p.sigma)
	if err := s.invert(ctx, v, nil); err != nil {
		return nil, nil, err
	}
	mean, variance = p.vector(), p.vector()
	for i, row := range p.order {
		variance[row] = 1 / v.diagonal[i]
		mean[row] = p.y[i] - p.fit.alpha[i]*variance[row]
	}
	return mean, variance, nil
}

// functional returns the posterior of a number that is linear in the function.
func (p *Posterior) functional(ctx context.Context, f *cov.Functional) (mean, variance float64, err error) {
	k, err := f.Cross(ctx, p.sorted)
	if err != nil {
		return 0, 0, err
	}
	solved := p.newSolution()
	p.solve(k, solved)
	return simd.Dot(k, p.fit.alpha), f.Variance - solved.misfit, nil
}
