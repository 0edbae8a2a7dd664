package sparse

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Guide is an exact engine on some of the rows.
type Guide interface {
	Evidence(ctx context.Context, theta []float64) (float64, error)
	Curvature(ctx context.Context, weight float64, h linalg.Matrix) error
	Misfit() (misfit, n float64)
}

// A Guided engine also has a curvature, which tells a climb the scale of each parameter.
type Guided struct {
	*Engine
	guide Guide
}

// GuidedBy returns the engine with the curvature of g.
func (e *Engine) GuidedBy(g Guide) Guided { return Guided{e, g} }

// Curvature adds weight times a guess at minus the Hessian to the lower triangle
// of h. The guide's rows tell about as much of the function as all the rows do,
// but each row that it lacks adds an information of 2 to the log of the noise.
func (g Guided) Curvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	v, err := g.guide.Evidence(ctx, g.theta)
	if err != nil || math.IsInf(v, -1) {
		h.AddDiagonal(weight)
		return err
	}
	_, seen := g.guide.Misfit()
	rows := min(len(g.Y), blockRows)
	b, shares := newBlock(g.worker, g.Problem, g.theta, 0, rows), make([]float64, h.Rows)
	for i, noise := range b.noise {
		b.prior[i], b.noise[i] = 0, 1/noise/float64(rows)
	}
	b.eval.ContractVariances(b.prior, b.noise, shares) // the mean of ∂log Λᵢ/∂θ
	for i, share := range shares {
		simd.Axpy(h.Row(i)[:i+1], weight*(float64(len(g.Y))-seen)*share/2, shares)
	}
	if err := g.guide.Curvature(ctx, weight, h); err != nil {
		return err
	}
	return g.traceCurvature(ctx, weight, h)
}

// traceCurvature adds that of the trace term ½ Σ tᵢ, from a sample of the rows.
// If log tᵢ is about linear in θ, it is ½ Σ ∇tᵢ ∇tᵢᵀ/tᵢ.
func (g Guided) traceCurvature(ctx context.Context, weight float64, h linalg.Matrix) error {
	const leastTerm = 1e-6 // below it a tᵢ is rounding, and costs nothing
	rows := make([]int, min(len(g.Y), blockRows))
	for i := range rows {
		rows[i] = i * len(g.Y) / len(rows)
	}
	sample := New(g.Pick(rows), g.z, g.worker)
	base, err := sample.traceTerms(ctx, g.theta)
	slopes := linalg.New(h.Rows, len(rows))
	for i, p := range g.Cov.Params {
		if p.Pinned || err != nil {
			continue
		}
		theta, nudge := g.Cov.Nudged(g.theta, i, sample.X)
		var moved []float64
		moved, err = sample.traceTerms(ctx, theta)
		for k, t := range moved {
			if base[k] > leastTerm {
				slopes.Set(i, k, (t-base[k])/nudge/math.Sqrt(base[k]))
			}
		}
	}
	if err != nil {
		return ctx.Err() // a guess can do without
	}
	return g.worker.SymUpdate(ctx, weight/2*float64(len(g.Y))/float64(len(rows)), linalg.NoTrans, slopes, 1, h)
}

// traceTerms returns (Kᵢᵢ − ‖Vᵢ‖²)/Λᵢ for an engine of one block.
func (e *Engine) traceTerms(ctx context.Context, theta []float64) ([]float64, error) {
	e.eval.Set(theta)
	v := e.lanes[0].v
	if err := e.factorInducing(ctx); err != nil {
		return nil, err
	}
	if err := e.eval.Cross(ctx, e.X, v); err != nil {
		return nil, err
	}
	if err := e.worker.SolveRight(ctx, linalg.Trans, e.l, v); err != nil {
		return nil, err
	}
	b := newBlock(e.worker, e.Problem, theta, 0, len(e.Y))
	for i, noise := range b.noise {
		b.prior[i] = (b.prior[i] - simd.Dot(v.Row(i), v.Row(i))) / noise
	}
	return b.prior, nil
}
