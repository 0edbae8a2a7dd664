package latent

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

const (
	blockRows = 480
	// jitter is added to K(Z, Z), as a share of its mean diagonal. With any, the bound still holds.
	jitter = 1e-10
)

// inducing is a Gaussian over u = L⁻¹f(Z), where K(Z, Z) = L Lᵀ. Under the prior,
// u is a standard normal. It lists the points for one function, then for the next.
type inducing struct {
	covs  []*cov.Covariance // one for each function, or one for them all
	size  int               // the number of functions
	z     cov.Points
	theta []float64
	l     []linalg.Matrix // one for each of covs

	mean       []float64
	covariance linalg.Matrix
}

func newInducing(p Problem, z cov.Points) inducing {
	total := len(p.Covs) * z.Len()
	u := inducing{covs: slices.Compact(slices.Clone(p.Covs)), size: len(p.Covs), z: z, mean: make([]float64, total), covariance: linalg.New(total, total)}
	for range u.covs {
		u.l = append(u.l, linalg.New(z.Len(), z.Len()))
	}
	return u
}

func (u *inducing) evaluator(w *linalg.Worker, c *cov.Covariance, x cov.Points) *cov.Evaluator {
	e := c.Evaluator(w, x)
	e.Set(u.theta)
	return e
}

// set chooses theta, and factors K(Z, Z).
func (u *inducing) set(ctx context.Context, w *linalg.Worker, theta []float64) error {
	u.theta = slices.Clone(theta)
	for k, l := range u.l {
		if err := u.evaluator(w, u.covs[k], u.z).Cross(ctx, u.z, l); err != nil {
			return err
		}
		l.AddDiagonal(max(jitter*l.Trace()/float64(l.Rows), minPrecision))
		if err := w.Cholesky(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

// setMoments takes the Gaussian q, and returns its divergence from the prior.
func (u *inducing) setMoments(ctx context.Context, w *linalg.Worker, q natural) (float64, error) {
	u.covariance.CopyFrom(q.precision)
	if err := w.Cholesky(ctx, u.covariance); err != nil {
		return 0, err
	}
	copy(u.mean, q.shift)
	linalg.SolveVec(linalg.NoTrans, u.covariance, u.mean)
	linalg.SolveVec(linalg.Trans, u.covariance, u.mean)
	logDet := linalg.LogDet(u.covariance)
	err := w.InvertCholesky(ctx, u.covariance)
	u.covariance.MirrorLower()
	return (u.covariance.Trace() + simd.Dot(u.mean, u.mean) - float64(len(u.mean)) + logDet) / 2, err
}

// between returns the covariance of u between two functions.
func (u *inducing) between(c, d int) linalg.Matrix {
	m := u.z.Len()
	return u.covariance.View(c*m, d*m, m, m)
}

// project writes V = K(X, Z) L⁻ᵀ, for a target under covariance k or a part of it.
func (u *inducing) project(ctx context.Context, w *linalg.Worker, k int, t cov.Target, v linalg.Matrix) error {
	if err := t.Cross(ctx, u.evaluator(w, t.Cov, u.z), v); err != nil {
		return err
	}
	return w.SolveRight(ctx, linalg.Trans, u.l[k], v)
}

// A stream holds one block of rows at a time.
type stream struct {
	worker  *linalg.Worker
	rows    int
	v       []linalg.Matrix // for each covariance
	missed  linalg.Matrix   // by row and covariance: the prior variance that u leaves open
	vectors []Vector
	slopes  linalg.Matrix // by row and function
	work    linalg.Matrix
}

func (u *inducing) newStream(w *linalg.Worker, rows int) stream {
	rows = min(rows, blockRows)
	s := stream{
		worker: w, missed: linalg.New(rows, len(u.covs)), vectors: newVectors(rows, u.size),
		slopes: linalg.New(rows, u.size), work: linalg.New(rows, len(u.mean)),
	}
	for range u.covs {
		s.v = append(s.v, linalg.New(rows, u.z.Len()))
	}
	return s
}

// projection returns V for function c.
func (s *stream) projection(c int) linalg.Matrix {
	return s.v[c%len(s.v)].View(0, 0, s.rows, s.v[0].Cols)
}

// load projects a block of points.
func (s *stream) load(ctx context.Context, u *inducing, x cov.Points) error {
	s.rows = x.Len()
	for k, c := range u.covs {
		t, v := cov.Target{Cov: c, X: x}, s.projection(k)
		if err := u.project(ctx, s.worker, k, t, v); err != nil {
			return err
		}
		prior, noise := t.Variances(s.worker, u.theta)
		for i := range s.rows {
			s.missed.Set(i, k, max(0, prior[i]-simd.Dot(v.Row(i), v.Row(i))))
			for f := k; f < u.size; f += len(u.covs) {
				s.vectors[i].Noise[f] = noise[i]
			}
		}
	}
	return nil
}

// projected is a copy of what load computes for a block.
type projected struct {
	v, missed, noise []float64
	rows             int
}

func (s *stream) keep(p *projected) {
	p.rows, p.v, p.noise, p.missed = s.rows, p.v[:0], p.noise[:0], append(p.missed[:0], s.missed.Data...)
	for _, v := range s.v {
		p.v = append(p.v, v.Data...)
	}
	for _, at := range s.vectors[:s.rows] {
		p.noise = append(p.noise, at.Noise...)
	}
}

func (s *stream) restore(p projected) {
	s.rows = p.rows
	copy(s.missed.Data, p.missed)
	for _, v := range s.v {
		p.v = p.v[copy(v.Data, p.v):]
	}
	for _, at := range s.vectors[:s.rows] {
		p.noise = p.noise[copy(at.Noise, p.noise):]
	}
}

// marginals sets the block's vectors: mean Vμ, and covariance VΣVᵀ plus what u misses.
func (s *stream) marginals(ctx context.Context, u *inducing) error {
	m := u.z.Len()
	product := s.work.View(0, 0, s.rows, m)
	for c := range u.size {
		v := s.projection(c)
		for d := range c + 1 {
			if err := s.worker.Mul(ctx, 1, linalg.NoTrans, s.projection(d), linalg.NoTrans, u.between(d, c), 0, product); err != nil {
				return err
			}
			for i, at := range s.vectors[:s.rows] {
				at.Cov[c*u.size+d] = simd.Dot(product.Row(i), v.Row(i))
				at.Cov[d*u.size+c] = at.Cov[c*u.size+d]
			}
		}
		for i, at := range s.vectors[:s.rows] {
			at.Mean[c] = simd.Dot(v.Row(i), u.mean[c*m:])
			at.Cov[c*u.size+c] = max(0, at.Cov[c*u.size+c]) + s.missed.At(i, c%len(s.v))
		}
	}
	return nil
}
