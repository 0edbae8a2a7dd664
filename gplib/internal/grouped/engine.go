package grouped

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// An Engine evaluates the exact evidence and its derivatives again and again.
type Engine struct {
	*system
	y, known []float64
	fit      *solution
	inverse  *inverse // made when first needed
}

// noiseFloor is the least variance that a row's noise counts for, as a share of y's. R must
// have an inverse, and the elimination loses about as many digits as the noise is smaller.
const noiseFloor = 1e-11

// New returns an engine for a problem, whose rows have that layout.
func New(l *Layout, p exact.Problem, w *linalg.Worker) *Engine {
	e := &Engine{system: newSystem(l, w), y: l.inward(p.Y), known: l.inward(p.Known), fit: l.newSolution()}
	e.floor = noiseFloor * cmp.Or(simd.Dot(e.y, e.y)/float64(len(e.y)), 1)
	return e
}

// Evidence returns log p(y), or −Inf if K cannot be factorised.
func (e *Engine) Evidence(ctx context.Context, theta []float64) (float64, error) {
	e.set(theta)
	if err := e.factor(ctx, e.known); err != nil {
		return failure(err)
	}
	e.solve(e.y, e.fit)
	evidence := -(e.fit.misfit + e.logDet + float64(len(e.y))*math.Log(2*math.Pi)) / 2
	if math.IsNaN(evidence) {
		return math.Inf(-1), nil
	}
	return evidence, nil
}

// failure returns the evidence that goes with an error.
func failure(err error) (float64, error) {
	if errors.Is(err, errSingular) {
		return math.Inf(-1), nil
	}
	return 0, err
}

// Gradient writes that of the last evidence.
func (e *Engine) Gradient(ctx context.Context, grad []float64) (err error) {
	e.inverse, err = e.renew(ctx, e.inverse)
	if err != nil {
		return err
	}
	return e.gradient(ctx, e.fit, e.fit, e.inverse, grad)
}

// Curvature adds weight times the average information to the lower triangle of h, as the exact engine does.
func (e *Engine) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	return e.curvature(ctx, e.fit, weight, h)
}

// Residuals writes K⁻¹y.
func (e *Engine) Residuals(r []float64) { e.outward(r, e.fit.alpha) }
