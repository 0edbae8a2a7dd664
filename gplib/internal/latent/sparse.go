package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Sparse engine maximises the variational bound through inducing points
// (Hensman, Matthews and Ghahramani 2015), by natural gradients. The rows stream
// past in blocks, so for C functions and m points a pass takes O(n C²m²) time and
// O(C²m²) memory, beside two numbers for each row and function. Like an [Engine],
// it starts from its last evaluation. It serves log-concave likelihoods only.
type Sparse struct {
	Problem
	inducing
	stream
	tolerance float64 // nats for each row

	natural, accepted, target natural
	sites                     sites // by row, then function
	passes                    int
	converged                 bool
}

// natural is a Gaussian over u by its precision and its precision times its mean.
type natural struct {
	precision linalg.Matrix
	shift     []float64
}

// blend sets q to a + step·(b − a).
func (q natural) blend(a natural, step float64, b natural) {
	simd.Axpby(q.precision.Data, 1-step, a.precision.Data, step, b.precision.Data)
	simd.Axpby(q.shift, 1-step, a.shift, step, b.shift)
}

// toPrior sets q to N(0, I).
func (q natural) toPrior() {
	q.precision.Zero()
	for i := range q.shift {
		q.precision.Set(i, i, 1)
		q.shift[i] = 0
	}
}

// SparseBytes is the memory that a sparse engine with m inducing points holds.
func (p Problem) SparseBytes(m int) float64 {
	size := float64(len(p.Covs) * m)
	return 8 * (size*(7*size+blockRows*float64(len(p.Covs)+4)) + float64(len(p.Y)*(3*len(p.Covs)+len(p.X))))
}

// NewSparse returns an engine with the inducing points z that works on w's threads.
func NewSparse(p Problem, z cov.Points, w *linalg.Worker) *Sparse {
	size := len(p.Covs) * z.Len()
	s := &Sparse{Problem: p, inducing: newInducing(p, z), tolerance: 1e-8, sites: newSites(len(p.Y) * len(p.Covs))}
	s.stream = s.newStream(w, len(p.Y))
	for _, q := range []*natural{&s.natural, &s.accepted, &s.target} {
		*q = natural{linalg.New(size, size), make([]float64, size)}
	}
	return s
}

// Precise makes the engine converge further than a fit needs.
func (s *Sparse) Precise() { s.tolerance = 1e-14 }

// Evidence returns the bound, or −Inf if theta is beyond its arithmetic.
func (s *Sparse) Evidence(ctx context.Context, theta []float64) (float64, error) {
	warm := s.converged
	s.converged, s.passes = false, 0
	err := s.set(ctx, s.worker, theta)
	bound := math.Inf(-1)
	if err == nil {
		bound, err = s.climb(ctx, warm)
	}
	if err == nil && warm && !s.converged {
		bound, err = s.climb(ctx, false)
	}
	if singular(err) {
		return math.Inf(-1), nil
	}
	return bound, err
}

// firstBatch is the fewest rows in a minibatch.
const firstBatch = 1000

// start sets q from the last sites or, cold, from the optimum for a minibatch of a quarter
// of the rows. That starts likewise, so most steps are taken on few rows.
func (s *Sparse) start(ctx context.Context, warm bool) error {
	n := len(s.Y)
	// A count is a good guess at its own rate, and a rate that a minibatch missed might overflow.
	if _, counts := s.Likelihood.(likelihood.Numeric); !warm && n >= 4*firstBatch && (!counts || s.coupled()) {
		batch := *s
		batch.Problem, batch.tolerance = s.Pick(rand.New(rand.NewPCG(1, uint64(n))).Perm(n)[:n/4]), 1e-4
		if bound, err := batch.climb(ctx, false); err != nil || !math.IsInf(bound, -1) {
			s.target.toPrior()
			s.natural.blend(s.target, float64(n)/float64(n/4), s.natural)
			return err
		}
	}
	size := len(s.Covs)
	for i := 0; i < n && !warm; i++ {
		tau, nu := s.row(s.sites, i)
		f := make([]float64, size)
		for c := range size {
			f[c], tau[c] = s.Likelihood.Guess(s.datum(i, c))
			f[c], nu[c] = f[c]-s.Mean[i], 0
		}
		addPull(nu, tau, f)
	}
	s.natural.toPrior()
	for lo := 0; lo < n; lo += blockRows {
		if err := s.load(ctx, &s.inducing, s.X.Slice(lo, min(n, lo+blockRows))); err != nil {
			return err
		}
		if err := s.accumulate(ctx, lo, s.natural); err != nil {
			return err
		}
	}
	return nil
}

const maxPasses = 200

// climb steps along the natural gradient until the bound settles, and halves a step that lowers it.
func (s *Sparse) climb(ctx context.Context, warm bool) (float64, error) {
	if err := s.start(ctx, warm); err != nil {
		return 0, err
	}
	best, step, enough := math.Inf(-1), 1.0, s.tolerance*float64(len(s.Y))
	wish := natural{s.target.precision.Clone(), slices.Clone(s.target.shift)}
	for s.passes = 1; ; s.passes++ {
		bound, err := s.pass(ctx)
		if err != nil && !singular(err) {
			return 0, err
		}
		rose := err == nil && bound >= best-enough && !math.IsInf(bound, 0)
		switch s.converged = rose && bound-best < enough*step; {
		case rose && (s.converged || s.passes >= maxPasses):
			return bound, nil
		case rose:
			best, step = bound, min(1, 1.3*step)
			s.accepted.blend(s.natural, 0, s.natural)
			wish.blend(s.target, 0, s.target)
		case s.passes == 1 || s.passes > 2*maxPasses:
			return math.Inf(-1), nil
		default:
			step /= 2
		}
		s.natural.blend(s.accepted, step, wish)
	}
}

// pass returns the bound under the present q, and leaves in target the q that its sites ask for.
func (s *Sparse) pass(ctx context.Context) (float64, error) {
	divergence, err := s.setMoments(ctx, s.worker, s.natural)
	if err != nil {
		return 0, err
	}
	s.target.toPrior()
	bound, n := -divergence, len(s.Y)
	for lo := 0; lo < n; lo += blockRows {
		value, err := s.visit(ctx, lo)
		if err == nil {
			err = s.accumulate(ctx, lo, s.target)
		}
		if bound += value; err != nil {
			return 0, err
		}
	}
	return bound, nil
}

// visit loads the block of rows from lo, sets their sites and slopes, and returns their expected log likelihood.
func (s *Sparse) visit(ctx context.Context, lo int) (float64, error) {
	if err := s.load(ctx, &s.inducing, s.X.Slice(lo, min(len(s.Y), lo+blockRows))); err != nil {
		return 0, err
	}
	if err := s.marginals(ctx, &s.inducing); err != nil {
		return 0, err
	}
	const task = 32 // rows
	values := make([]float64, s.rows)
	err := s.worker.Each(ctx, (s.rows+task-1)/task, func(_, k int) {
		for i := k * task; i < min(s.rows, (k+1)*task); i++ {
			tau, nu := s.row(s.sites, lo+i)
			values[i] = s.expect(lo+i, s.vectors[i], s.slopes.Row(i), tau)
			copy(nu, s.slopes.Row(i))
			addPull(nu, tau, s.vectors[i].Mean)
		}
	})
	return simd.Sum(values), err
}

func (p Problem) row(s sites, i int) (tau, nu []float64) {
	size := len(p.Covs)
	return s.tau[i*size : (i+1)*size], s.nu[i*size : (i+1)*size]
}

// expect returns E log p(y|f) for row i, and writes its slope and its sites' precisions.
func (p Problem) expect(i int, v Vector, slope, tau []float64) float64 {
	if !p.coupled() {
		x := likelihood.Expect(p.Likelihood, p.datum(i, 0), p.Mean[i]+v.Mean[0], v.Cov[0]+v.Noise[0])
		slope[0], tau[0] = x.Slope, max(x.Precision, minPrecision)
		return x.Value
	}
	value := likelihood.ExpectSoftmax(int(p.Y[i]), v.Mean, v.Noisy(), tau)
	for c, share := range tau {
		slope[c], tau[c] = p.datum(i, c).Y-share, max(share, minPrecision)
	}
	return value
}

// addPull adds W f to nu, where W is diag(τ), less ττᵀ/Στ under the softmax.
func addPull(nu, tau, f []float64) {
	centre := 0.0
	if len(tau) > 1 {
		centre = simd.Dot(tau, f) / simd.Sum(tau)
	}
	for c, t := range tau {
		nu[c] += t * (f[c] - centre)
	}
}

// accumulate adds VᵀWV and Vᵀν to q, for the block that is loaded.
func (s *Sparse) accumulate(ctx context.Context, lo int, q natural) error {
	m, scaled := s.z.Len(), s.work.View(0, 0, s.rows, s.work.Cols)
	for c := range s.Covs {
		v, part := s.projection(c), scaled.View(0, c*m, s.rows, m)
		for i := range s.rows {
			tau, nu := s.row(s.sites, lo+i)
			simd.Affine(part.Row(i), math.Sqrt(tau[c]), v.Row(i), 0)
			simd.Axpy(q.shift[c*m:(c+1)*m], nu[c], v.Row(i))
		}
		if err := s.worker.SymUpdate(ctx, 1, linalg.Trans, part, 1, q.precision.View(c*m, c*m, m, m)); err != nil || !s.coupled() {
			return err
		}
		for i := range s.rows {
			tau, _ := s.row(s.sites, lo+i)
			simd.Affine(part.Row(i), math.Sqrt(tau[c]/simd.Sum(tau)), part.Row(i), 0)
		}
	}
	return s.worker.SymUpdate(ctx, -1, linalg.Trans, scaled, 1, q.precision)
}
