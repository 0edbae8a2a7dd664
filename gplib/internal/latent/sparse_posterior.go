package latent

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A SparsePosterior is a problem solved through inducing points at one theta. It is immutable.
type SparsePosterior struct {
	Problem
	Outcome
	inducing
	loss float64
}

// SolveSparse conditions on the data through the inducing points z.
func SolveSparse(ctx context.Context, w *linalg.Worker, p Problem, z cov.Points, theta []float64) (*SparsePosterior, error) {
	s := NewSparse(p, z, w)
	bound, err := s.Evidence(ctx, theta)
	if err != nil {
		return nil, err
	}
	if math.IsInf(bound, -1) {
		return nil, ErrUnstable
	}
	loss, err := s.Loss(ctx)
	return &SparsePosterior{s.Problem, Outcome{bound, s.steps, "sweep", s.converged}, s.inducing, loss}, err
}

// Loss estimates the nats that the last Evidence lost to the variance that the inducing points miss.
func (s *Sparse) Loss(ctx context.Context) (loss float64, err error) {
	p := s.Problem
	for lo, n := 0, len(p.Y); lo < n; lo += blockRows {
		if err := s.loadRows(ctx, lo); err != nil {
			return 0, err
		}
		for i := range s.rows {
			tau, _ := p.row(s.anderson.target, lo+i)
			for c, t := range tau {
				if p.coupled() {
					t *= 1 - t
				}
				loss += t * s.missed.At(i, c%len(s.covs)) / 2
			}
		}
	}
	return loss, nil
}

// Loss is as for [Sparse].
func (p *SparsePosterior) Loss() float64 { return p.loss }

// Vectors returns the posterior at each point of x.
func (p *SparsePosterior) Vectors(ctx context.Context, w *linalg.Worker, x cov.Points) ([]Vector, error) {
	return p.vectors(ctx, w, x, func(*stream, int) {})
}

func (p *SparsePosterior) vectors(ctx context.Context, w *linalg.Worker, x cov.Points, finish func(s *stream, lo int)) ([]Vector, error) {
	out, s := newVectors(x.Len(), p.size), p.newStream(w, x.Len())
	for lo := 0; lo < len(out); lo += blockRows {
		s.vectors = out[lo:]
		if err := s.load(ctx, &p.inducing, x.Slice(lo, min(len(out), lo+blockRows))); err != nil {
			return nil, err
		}
		if err := s.marginals(ctx, &p.inducing); err != nil {
			return nil, err
		}
		finish(&s, lo)
	}
	return out, nil
}

// LeftOutVectors is as for [Posterior]. The sites act on u alone, not on what it misses.
func (p *SparsePosterior) LeftOutVectors(ctx context.Context, w *linalg.Worker) ([]Vector, error) {
	slope, tau, none := make([]float64, p.size), make([]float64, p.size), make([]float64, p.size)
	lik := p.LikelihoodAt(p.theta)
	return p.vectors(ctx, w, p.X, func(s *stream, lo int) {
		for i, v := range s.vectors[:s.rows] {
			addMissed := func(sign float64) {
				for c := range p.size {
					v.Cov[c*p.size+c] += sign * s.missed.At(i, c%len(p.covs))
				}
			}
			p.expect(lik, lo+i, v, slope, tau)
			addMissed(-1)
			Vector{v.Mean, v.Cov, none}.withoutSites(tau, slope)
			addMissed(1)
		}
	})
}

// explained writes Vμ, V and V(I − Σ) for a target, under one latent function.
func (p *SparsePosterior) explained(ctx context.Context, w *linalg.Worker, t cov.Target, mean []float64) (v, gain linalg.Matrix, err error) {
	v = linalg.New(t.Len(), p.z.Len())
	if err := p.project(ctx, w, 0, t, v); err != nil {
		return v, v, err
	}
	linalg.MulVec(linalg.NoTrans, v, p.mean, mean)
	gain = v.Clone()
	return v, gain, w.Mul(ctx, -1, linalg.NoTrans, v, linalg.NoTrans, p.covariance, 1, gain)
}

// Marginals is as for [Posterior].
func (p *SparsePosterior) Marginals(ctx context.Context, w *linalg.Worker, t cov.Target) (cov.Marginals, error) {
	out := cov.Marginals{Mean: make([]float64, t.Len())}
	out.Prior, out.Noise = t.Variances(w, p.theta)
	out.Variance = slices.Clone(out.Prior)
	for lo := 0; lo < t.Len(); lo += blockRows {
		hi := min(t.Len(), lo+blockRows)
		v, gain, err := p.explained(ctx, w, t.Slice(lo, hi), out.Mean[lo:hi])
		if err != nil {
			return out, err
		}
		for i := range v.Rows {
			out.Variance[lo+i] -= simd.Dot(v.Row(i), gain.Row(i))
		}
	}
	return out, nil
}

// Joint is as for [Posterior].
func (p *SparsePosterior) Joint(ctx context.Context, w *linalg.Worker, x cov.Points) ([]float64, linalg.Matrix, error) {
	mean, joint := make([]float64, x.Len()), linalg.New(x.Len(), x.Len())
	v, gain, err := p.explained(ctx, w, cov.Target{Cov: p.Covs[0], X: x}, mean)
	if err == nil {
		err = errors.Join(p.evaluator(w, p.Covs[0], x).Cross(ctx, x, joint), w.Mul(ctx, -1, linalg.NoTrans, v, linalg.Trans, gain, 1, joint))
	}
	joint.MirrorLower()
	return mean, joint, err
}
