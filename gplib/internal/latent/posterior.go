package latent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// ErrUnstable reports a theta at which no posterior can be computed.
var ErrUnstable = errors.New("the covariance is too large, or not positive definite, for the posterior to be computed")

// A Posterior is a problem solved at one theta. It is immutable.
type Posterior struct {
	Problem
	Outcome
	theta []float64

	blocks []block // with l and s only
	m      linalg.Matrix
	alpha  []float64
}

// Solve conditions on the data. The result depends on theta alone.
func Solve(ctx context.Context, w *linalg.Worker, p Problem, theta []float64) (*Posterior, error) {
	e := New(p, w)
	e.Precise()
	evidence, err := e.Evidence(ctx, theta)
	if err != nil {
		return nil, err
	}
	if math.IsInf(evidence, -1) {
		return nil, ErrUnstable
	}
	for c, b := range e.blocks {
		e.blocks[c] = block{l: b.l, s: b.s}
	}
	unit := "sweep"
	if p.Method == Laplace {
		unit = newtonStep
	}
	return &Posterior{e.Problem, Outcome{evidence, e.steps, unit, e.converged}, slices.Clone(theta), e.blocks, e.m, e.alpha}, nil
}

// An Outcome is how a search for a posterior ended.
type Outcome struct {
	evidence  float64
	steps     int
	unit      string
	converged bool
}

// NewtonOutcome is that of a search for the mode.
func NewtonOutcome(evidence float64, steps int, converged bool) Outcome {
	return Outcome{evidence, steps, newtonStep, converged}
}

const newtonStep = "Newton step"

// LogEvidence returns the method's approximation to log p(y).
func (p Outcome) LogEvidence() float64 { return p.evidence }

// Progress says how the search for the sites ended, as in "converged in 12 sweeps".
func (p Outcome) Progress() string {
	verb, unit := "converged", p.unit
	if !p.converged {
		verb = "did not converge"
	}
	if p.steps != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%s in %d %s", verb, p.steps, unit)
}

// Warnings tells of a search that did not converge.
func (p Outcome) Warnings() []string {
	if p.converged {
		return nil
	}
	return []string{"the posterior " + p.Progress() + ", so the evidence and the predictions are rough; try a smaller amplitude or another method"}
}

func (p *Posterior) evaluator(w *linalg.Worker, c *cov.Covariance, x cov.Points) *cov.Evaluator {
	e := c.Evaluator(w, x)
	e.Set(p.theta)
	return e
}

// batchRows bounds the memory of a prediction, however many points it has.
const batchRows = 256

// project writes K*α and V = K* S L⁻ᵀ for latent function c.
func (p *Posterior) project(ctx context.Context, w *linalg.Worker, c int, t cov.Target, mean []float64, v linalg.Matrix) error {
	if err := t.Cross(ctx, p.evaluator(w, t.Cov, p.X), v); err != nil {
		return err
	}
	n := len(p.Y)
	linalg.MulVec(linalg.NoTrans, v, p.alpha[c*n:(c+1)*n], mean)
	p.blocks[c].scaleColumns(v)
	return w.SolveRight(ctx, linalg.Trans, p.blocks[c].l, v)
}

// Marginals returns the mean K*α and the variance K** − K* E K*ᵀ of a target, for
// a problem with one latent function.
func (p *Posterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	m := t.Len()
	out := cov.Marginals{Mean: make([]float64, m), Variance: make([]float64, m)}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	batch := linalg.New(min(m, batchRows), len(p.Y))
	for lo := 0; lo < m; lo += batchRows {
		hi := min(m, lo+batchRows)
		v := batch.View(0, 0, hi-lo, batch.Cols)
		if err := p.project(ctx, w, 0, t.Slice(lo, hi), out.Mean[lo:hi], v); err != nil {
			return out, err
		}
		for i := range v.Rows {
			out.Variance[lo+i] = out.Prior[lo+i] - simd.Dot(v.Row(i), v.Row(i))
		}
	}
	return out, nil
}

// Joint returns the mean of the one latent function at the points z, and their
// full covariance, without noise.
func (p *Posterior) Joint(ctx context.Context, w *linalg.Worker, z cov.Points) ([]float64, linalg.Matrix, error) {
	m := z.Len()
	mean, joint, v := make([]float64, m), linalg.New(m, m), linalg.New(m, len(p.Y))
	if err := p.project(ctx, w, 0, cov.Target{Cov: p.Covs[0], X: z}, mean, v); err != nil {
		return nil, joint, err
	}
	if err := p.evaluator(w, p.Covs[0], z).Cross(ctx, z, joint); err != nil {
		return nil, joint, err
	}
	err := w.SymUpdate(ctx, -1, linalg.NoTrans, v, 1, joint)
	joint.MirrorLower()
	return mean, joint, err
}

// A Vector is the Gaussian posterior of all the latent functions at one point.
type Vector struct {
	Mean  []float64
	Cov   []float64 // row after row, without noise
	Noise []float64 // the variance that a new row adds to each
}

// Noisy returns the covariance with the noise added.
func (v Vector) Noisy() []float64 {
	covariance := slices.Clone(v.Cov)
	for c, noise := range v.Noise {
		covariance[c*len(v.Noise)+c] += noise
	}
	return covariance
}

func newVectors(count, size int) []Vector {
	vectors := make([]Vector, count)
	for i := range vectors {
		vectors[i] = Vector{make([]float64, size), make([]float64, size*size), make([]float64, size)}
	}
	return vectors
}

// Vectors returns the posterior at each point of x. Between functions c and d the covariance is
//
//	[c=d] (K** − K* E_c K*ᵀ) + K* E_c (ΣE)⁻¹ E_d K*ᵀ.
func (p *Posterior) Vectors(ctx context.Context, w *linalg.Worker, x cov.Points) ([]Vector, error) {
	size, rows := len(p.Covs), min(x.Len(), batchRows)
	out, batch, mean := newVectors(x.Len(), size), linalg.New(size*rows, len(p.Y)), make([]float64, rows)
	for lo := 0; lo < x.Len(); lo += rows {
		part := out[lo:min(x.Len(), lo+rows)]
		for c := range p.blocks {
			t, v := cov.Target{Cov: p.Covs[c], X: x.Slice(lo, lo+len(part))}, batch.View(c*rows, 0, len(part), batch.Cols)
			if err := p.project(ctx, w, c, t, mean[:len(part)], v); err != nil {
				return nil, err
			}
			prior, noise := t.Variances(w, p.theta)
			for i, at := range part {
				at.Mean[c], at.Noise[c], at.Cov[c*size+c] = mean[i], noise[i], max(0, prior[i]-simd.Dot(v.Row(i), v.Row(i)))
			}
			if size == 1 {
				break
			}
			if err := w.SolveRight(ctx, linalg.NoTrans, p.blocks[c].l, v); err != nil {
				return nil, err
			}
			p.blocks[c].scaleColumns(v)
			if err := w.SolveRight(ctx, linalg.Trans, p.m, v); err != nil {
				return nil, err
			}
			for i, at := range part {
				for d := range c + 1 {
					at.Cov[c*size+d] += simd.Dot(v.Row(i), batch.Row(d*rows+i))
					at.Cov[d*size+c] = at.Cov[c*size+d]
				}
			}
		}
	}
	return out, nil
}
