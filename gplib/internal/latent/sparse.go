package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Sparse engine maximises the variational bound through inducing points
// (Hensman, Matthews and Ghahramani 2015), by natural gradients. The rows stream
// past in blocks, so for C functions and m points a pass takes O(n C²m²) time and
// O(C²m²) memory, beside the sites, which lie row by row. Like an [Engine],
// it starts from its last evaluation. It serves log-concave likelihoods only.
type Sparse struct {
	Problem
	inducing
	stream
	iteration
	lik     likelihood.Likelihood // at the last theta
	natural natural

	meanSlopes []float64   // may be nil
	kept       []projected // the first blocks of rows, at the last theta
}

// natural is a Gaussian over u by its precision and its precision times its mean.
type natural struct {
	precision linalg.Matrix
	shift     []float64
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
	return min(keptBytes, 8*size*float64(len(p.Y))) + 8*(size*(4*size+blockRows*float64(len(p.Covs)+4))+float64(len(p.Y)*(40*len(p.Covs)+len(p.X))))
}

// NewSparse returns an engine with the inducing points z that works on w's threads.
func NewSparse(p Problem, z cov.Points, w *linalg.Worker) *Sparse {
	size := len(p.Covs) * z.Len()
	s := &Sparse{Problem: p, inducing: newInducing(p, z), iteration: newIteration(len(p.Y) * len(p.Covs))}
	s.stream = s.newStream(w, len(p.Y))
	s.natural = natural{linalg.New(size, size), make([]float64, size)}
	return s
}

// Evidence returns the bound, or −Inf if theta is beyond its arithmetic.
func (s *Sparse) Evidence(ctx context.Context, theta []float64) (float64, error) {
	warm := s.converged
	s.converged = false
	s.kept = s.kept[:0]
	s.lik = s.LikelihoodAt(theta)
	s.moveLevels(s.Shares.At(theta), warm)
	err := s.set(ctx, s.worker, theta)
	bound := math.Inf(-1)
	if err == nil {
		bound, err = s.climb(ctx, warm)
	}
	if err == nil && warm && !s.converged {
		bound, err = s.climb(ctx, false)
	}
	if singular(err) || math.IsNaN(bound) {
		return math.Inf(-1), nil
	}
	return bound, err
}

// moveLevels takes new levels. Sites lie about the prior mean, so any that are kept move the other way.
func (s *Sparse) moveLevels(levels []float64, keepSites bool) {
	if keepSites && levels != nil {
		back := floats.SubTo(make([]float64, len(levels)), s.levels, levels)
		for i := range s.Y {
			tau, nu := s.row(s.sites, i)
			addPull(nu, tau, back)
		}
	}
	s.levels = levels
}

// StartFrom makes the next evaluation start from the sites of another engine for the same
// rows. They belong to the rows, so they suit any inducing points.
func (s *Sparse) StartFrom(other *Sparse) {
	if other != nil && other.converged {
		s.copyFrom(other.sites)
		s.levels = other.levels
		s.converged = true
	}
}

// keptBytes is the most memory that is spent on not projecting the rows again in each sweep.
const keptBytes = 64 << 20

// loadRows loads the block of the data's rows from lo. Blocks are first asked for in order.
func (s *Sparse) loadRows(ctx context.Context, lo int) error {
	n, block := len(s.Y), lo/blockRows
	if block < len(s.kept) {
		s.restore(s.kept[block])
		return nil
	}
	err := s.load(ctx, &s.inducing, s.X.Slice(lo, min(n, lo+blockRows)))
	if err == nil && block == len(s.kept) && 8*(lo+blockRows)*len(s.covs)*s.z.Len() <= keptBytes {
		s.kept = slices.Grow(s.kept, 1)[:block+1] // which brings back the last theta's memory
		s.keep(&s.kept[block])
	}
	return err
}

// firstBatch is the fewest rows in a minibatch.
const firstBatch = 1000

// start sets the sites from the optimum for a minibatch of a quarter of the rows.
// That starts likewise, so most steps are taken on few rows.
func (s *Sparse) start(ctx context.Context) error {
	n, size := len(s.Y), len(s.Covs)
	// A count is a good guess at its own rate, and a rate that a minibatch missed might overflow.
	if n >= 4*firstBatch && s.Likelihood.Support == likelihood.Classes {
		batch := *s
		batch.Problem, batch.iteration = s.Pick(rand.New(rand.NewPCG(1, uint64(n))).Perm(n)[:n/4]), newIteration(n/4*size)
		batch.Rough()
		batch.kept = nil
		if _, err := batch.climb(ctx, false); err != nil || batch.converged {
			if err == nil {
				_, err = s.aim(ctx, s.sites)
			}
			return err
		}
	}
	f := make([]float64, size)
	for i := range n {
		tau, nu := s.row(s.sites, i)
		for c := range size {
			f[c], tau[c] = s.lik.Guess(s.datum(i, c))
			f[c], nu[c] = f[c]-s.Mean[i]-s.levelOf(c), 0
		}
		addPull(nu, tau, f)
	}
	return nil
}

// climb steps along the natural gradient until the sites settle.
func (s *Sparse) climb(ctx context.Context, warm bool) (float64, error) {
	if !warm {
		if err := s.start(ctx); err != nil {
			return 0, err
		}
	}
	n := len(s.Y)
	s.anderson.classes = len(s.Covs)
	return s.settle(n, true, func(target sites) (float64, error) {
		s.natural.toPrior()
		for lo := 0; lo < n; lo += blockRows {
			if err := s.loadRows(ctx, lo); err != nil {
				return 0, err
			}
			if err := s.accumulate(ctx, lo, s.natural); err != nil {
				return 0, err
			}
		}
		divergence, err := s.setMoments(ctx, s.worker, s.natural)
		if err != nil {
			return 0, err
		}
		value, err := s.aim(ctx, target)
		return value - divergence, err
	})
}

// aim writes the sites that q asks for, and returns its expected log likelihood.
func (s *Sparse) aim(ctx context.Context, target sites) (total float64, err error) {
	for lo := 0; lo < len(s.Y) && err == nil; lo += blockRows {
		var value float64
		value, err = s.visit(ctx, lo, target)
		total += value
	}
	return total, err
}

// visit loads the block of rows from lo, sets their targets and slopes, and returns their expected log likelihood.
func (s *Sparse) visit(ctx context.Context, lo int, target sites) (float64, error) {
	if err := s.loadRows(ctx, lo); err != nil {
		return 0, err
	}
	if err := s.marginals(ctx, &s.inducing); err != nil {
		return 0, err
	}
	const task = 32 // rows
	values := make([]float64, s.rows)
	err := s.worker.Each(ctx, (s.rows+task-1)/task, func(_, k int) {
		for i := k * task; i < min(s.rows, (k+1)*task); i++ {
			tau, nu := s.row(target, lo+i)
			values[i] = s.expect(s.lik, lo+i, s.vectors[i], s.slopes.Row(i), tau)
			copy(nu, s.slopes.Row(i))
			addPull(nu, tau, s.vectors[i].Mean)
			s.locate(lo, i, tau)
		}
	})
	return simd.Sum(values), err
}

// locate records the mean and variance on which the sites of a row of the block act: those
// of the function through u or, under the softmax, of it less the τ-weighted average.
func (s *Sparse) locate(lo, i int, tau []float64) {
	v, first := s.vectors[i], (lo+i)*s.size
	var centre, shared float64
	for c := 0; c < s.size && s.coupled(); c++ {
		centre, shared = centre+tau[c]*v.Mean[c], shared+tau[c]*simd.Dot(tau, v.Cov[c*s.size:])
	}
	for c, mean := range v.Mean {
		variance := v.Cov[c*s.size+c] - s.missed.At(i, c%len(s.covs))
		if s.coupled() {
			variance += shared - 2*simd.Dot(tau, v.Cov[c*s.size:]) + tau[c]*s.missed.At(i, c%len(s.covs))
		}
		s.iteration.mean[first+c], s.variance[first+c] = mean-centre, max(variance, minPrecision)
	}
}

func (p Problem) row(s sites, i int) (tau, nu []float64) {
	size := len(p.Covs)
	return s.tau[i*size : (i+1)*size], s.nu[i*size : (i+1)*size]
}

// expect returns E log p(y|f) for row i, and writes its slope and its sites' precisions.
func (p Problem) expect(lik likelihood.Likelihood, i int, v Vector, slope, tau []float64) float64 {
	if !p.coupled() {
		x := lik.Expect(p.datum(i, 0), p.Mean[i]+p.levelOf(0)+v.Mean[0], v.Cov[0]+v.Noise[0])
		slope[0], tau[0] = x.Slope, max(x.Precision, minPrecision)
		return x.Value
	}
	f := v.Mean
	if p.levels != nil {
		f = floats.AddTo(slope, f, p.levels) // slope is free until it is written
	}
	value := likelihood.ExpectSoftmax(int(p.Y[i]), f, v.Noisy(), tau)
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
			pull := nu[c]
			if s.coupled() {
				pull -= tau[c] * simd.Sum(nu) / simd.Sum(tau)
			}
			simd.Axpy(q.shift[c*m:(c+1)*m], pull, v.Row(i))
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
