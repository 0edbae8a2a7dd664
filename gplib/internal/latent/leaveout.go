package latent

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// LeftOutVectors returns the posterior at each row without that row's sites. The other
// sites stay as they are, so it approximates leave-one-out (Vehtari et al. 2016).
func (p *Posterior) LeftOutVectors(ctx context.Context, w *linalg.Worker) ([]Vector, error) {
	vectors, err := p.Vectors(ctx, w, p.X)
	if err != nil {
		return nil, err
	}
	n, size := len(p.Y), len(p.Covs)
	tau, alpha := make([]float64, size), make([]float64, size)
	for i, v := range vectors {
		for c, b := range p.blocks {
			tau[c], alpha[c] = b.s[i]*b.s[i], p.alpha[c*n+i]
		}
		if p.Likelihood.ScaleFromNoise {
			v.Mean[0], v.Cov[0] = cavity(v.Mean[0], v.Cov[0], tau[0], alpha[0])
			continue
		}
		v.withoutSites(tau, alpha)
	}
	return vectors, nil
}

// withoutSites takes a row's sites out of the posterior there. They act on the
// functions plus their noise, with precision W = diag(τ), less ττᵀ/Στ under the softmax.
func (v Vector) withoutSites(tau, alpha []float64) {
	size := len(tau)
	w, through := linalg.New(size, size), slices.Clone(tau)
	// Seen from the functions alone, the noise weakens each site.
	for c := range tau {
		through[c] /= 1 + tau[c]*v.Noise[c]
	}
	// W is a sum of rank-one terms, each removed by Sherman and Morrison's formula.
	covariance, pull := linalg.FromSlice(size, size, v.Cov), make([]float64, size)
	rest := simd.Sum(through)
	for c, t := range through {
		direction, weight := w.Row(c), t
		direction[c] = 1
		if size > 1 {
			after := simd.Sum(through[c+1:])
			simd.Affine(direction[c+1:], -1/after, through[c+1:], 0)
			weight, rest = t*after/rest, after
		}
		linalg.MulVec(linalg.NoTrans, covariance, direction, pull)
		gain := weight / max(1-weight*simd.Dot(direction, pull), 1e-12)
		for d := range size {
			simd.Axpy(covariance.Row(d), gain*pull[d], pull)
		}
	}
	linalg.MulVec(linalg.NoTrans, covariance, alpha, pull)
	simd.Axpy(v.Mean, -1, pull)
}
