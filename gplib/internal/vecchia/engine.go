package vecchia

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// An Engine evaluates the evidence under Gaussian noise, and its derivatives, again and again.
// Its methods are those of an [exact.Engine].
type Engine struct {
	*system
	y   []float64
	fit *solution
}

// New returns an engine for a problem whose rows have that layout. It works on w's threads.
func New(l *Layout, p exact.Problem, w *linalg.Worker) *Engine {
	s := newSystem(l, p.Cov, p.X, p.Known, w)
	return &Engine{system: s, y: p.Y, fit: s.newSolution()}
}

// Evidence returns log p(y), or −Inf if a block cannot be factorised.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	e.eval.Set(theta)
	if err := e.solve(ctx, e.y, e.fit); err != nil {
		return failure(err)
	}
	return e.fit.logEvidence(), nil
}

// Gradient writes that of the last evidence.
func (e *Engine) Gradient(ctx context.Context, grad []float64) error {
	return e.differentiate(ctx, e.fit, slopes{theta: grad})
}

// Curvature adds weight times a guess at minus the Hessian to the lower triangle of h.
func (e *Engine) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	return e.curvature(ctx, e.fit, weight, h)
}

// Misfit returns yᵀΣ⁻¹y and n.
func (e *Engine) Misfit() (misfit, n float64) { return e.fit.misfit, float64(len(e.y)) }

// Rescale moves to a theta whose covariance is s² times the last one. There must be no trend or known errors.
func (e *Engine) Rescale(theta []float64, s float64) {
	e.eval.Set(theta)
	e.fit.misfit /= s * s
	simd.Affine(e.fit.alpha, 1/(s*s), e.fit.alpha, 0)
}

// Residuals writes Σ⁻¹y.
func (e *Engine) Residuals(r []float64) { copy(r, e.fit.alpha) }
