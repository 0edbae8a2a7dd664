package statespace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// ErrTooLarge reports a state of more than [MaxState] numbers.
var ErrTooLarge = errors.New("the state is too large")

// A Posterior is a series solved at one theta. It is safe to share.
type Posterior struct {
	series           *Series
	system           *system
	theta            []float64
	evidence, jitter float64
	loss             loss
	starts           checkpoints
	root             *kalman.Posterior // if set, it answers everything

	// These are made when first needed.
	mu        sync.Mutex
	ends      *checkpoints      // the backward state after each chunk
	judged    bool              // predictor has been made, or is not needed
	predictor *kalman.Posterior // for a model whose predictions alone are beyond the fast filter
}

// Solve conditions on the data. It adds jitter only if K is singular to working precision.
func Solve(ctx context.Context, w *linalg.Worker, s *Series, theta []float64) (*Posterior, error) {
	sys := newSystem(s.Cov, theta)
	if sys.size > MaxState {
		return nil, ErrTooLarge
	}
	e := New(s, w)
	for jitter := 0.0; jitter <= maxJitter; jitter = max(s.minJitter(), 10*jitter) {
		evidence, err := e.evaluate(ctx, sys, jitter, s.solveHandover(sys))
		if err != nil {
			return nil, err
		}
		singular := jitter == 0 && e.loss.ratio*s.minJitter() > 1 && (e.root == nil || s.noiseless)
		if singular || math.IsInf(evidence, -1) {
			continue
		}
		return &Posterior{
			series: s, system: sys, theta: e.theta, evidence: evidence, jitter: jitter,
			loss: e.loss, starts: e.starts, root: e.root,
		}, nil
	}
	return nil, exact.ErrNotPositive
}

// LogEvidence returns log p(y).
func (p *Posterior) LogEvidence() float64 { return p.evidence }

// StateSize returns how many numbers carry the covariance from row to row.
func (p *Posterior) StateSize() (size int) {
	for _, t := range p.system.tracks {
		size = t.end
	}
	return size
}

// Warnings tells of any jitter, and of noise too small to hide the error of a term.
func (p *Posterior) Warnings() (warnings []string) {
	if t := p.series.Near; t != nil && p.approximationShows() {
		warnings = append(warnings, fmt.Sprintf("the noise is so small that the approximation of %s (term %d) shows: "+
			"the evidence and the parameters may be far from those of the exact method", t, t.Index))
	}
	if p.jitter > 0 {
		warnings = append(warnings, fmt.Sprintf("the covariance matrix is singular to working precision, "+
			"so a jitter of %.2g times the prior variance was added to its diagonal", p.jitter))
	}
	return warnings
}

// approximationShows reports whether the error of the terms that are not exact is a
// visible share of what the earlier rows leave of a row's variance.
func (p *Posterior) approximationShows() bool {
	const visible = 0.01
	s := p.series
	share := p.loss.ratio * cov.ModeTolerance
	if share > visible && s.Cov.TrendPart() != nil { // the mean's share of the prior is exact
		share *= s.MeanVariance(s.Cov.Part(s.Cov.Root), p.theta) / s.MeanVariance(s.Cov, p.theta)
	}
	return share > visible
}

func (p *Posterior) newFilter() *filter { return newFilter(p.series, p.system, p.jitter) }

// rootPredictor returns the square-root smoother, or nil if the fast one will do.
func (p *Posterior) rootPredictor(ctx context.Context) (*kalman.Posterior, error) {
	if p.root != nil {
		return p.root, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.judged && p.predictsBadly() {
		predictor, err := kalman.Solve(ctx, *p.series.forRoot(p.jitter), p.theta)
		if err != nil {
			return nil, err
		}
		p.predictor = predictor
	}
	p.judged = true
	return p.predictor, nil
}

// predictsBadly reports whether the fast smoother would lose too much, and the other can take its place.
func (p *Posterior) predictsBadly() bool {
	limit := predictionLoss
	if p.system.size > searchRootSize {
		limit = largePredictionLoss
	}
	// One of the two factors is the prior over the variance that is predicted, which may be as small as the noise.
	lost := p.loss
	lost.ratio = math.Sqrt(lost.ratio * max(lost.ratio, 1/p.series.forRoot(0).NoiseShare(p.theta)))
	return lost.exceeds(limit) && kalman.StateSize(p.series.Cov, p.theta) <= MaxState
}

// sweepBack runs the backward filter over all the rows, and returns its state after each chunk.
func (p *Posterior) sweepBack(ctx context.Context, visit func(f *filter, row int)) (*checkpoints, error) {
	f := p.newFilter()
	b := newState(f.size)
	ends := new(checkpoints)
	ends.resize(f.chunks(), f.size)
	for chunk := f.chunks() - 1; chunk >= 0; chunk-- {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		copy(ends.at(chunk), b)
		f.replay(chunk, p.starts.at(chunk))
		for k := f.n - 1; k >= 0; k-- {
			f.back(k, b)
			visit(f, f.lo+k)
		}
	}
	return ends, nil
}

func (p *Posterior) chunkEnds(ctx context.Context) (_ *checkpoints, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ends == nil {
		p.ends, err = p.sweepBack(ctx, func(*filter, int) {})
	}
	return p.ends, err
}

// LeaveOneOut predicts each observation from all the others, with mean
// yᵢ − αᵢ/K⁻¹ᵢᵢ and variance 1/K⁻¹ᵢᵢ.
func (p *Posterior) LeaveOneOut(ctx context.Context, w *linalg.Worker) (mean, variance []float64, err error) {
	if p.root != nil {
		return p.root.LeaveOneOut(ctx, w)
	}
	mean = make([]float64, len(p.series.Y))
	variance = make([]float64, len(p.series.Y))
	_, err = p.sweepBack(ctx, func(f *filter, i int) {
		mean[f.row(i)] = f.Y[i] - f.alpha/f.precision
		variance[f.row(i)] = 1 / f.precision
	})
	return mean, variance, err
}

// Whitened returns the standardised errors of predicting each row from those
// before it in x, for about so many rows in the middle.
func (p *Posterior) Whitened(rows int) []float64 {
	chunks := p.series.chunks()
	count := min(chunks, 1+rows/chunkRows)
	first := (chunks - count) / 2
	var next kalman.Pass
	if p.root != nil {
		next = p.root.Filter(first).Next
	} else {
		next = p.newFilter().passFrom(first, slices.Clone(p.starts.at(first)))
	}
	var z []float64
	for range count {
		errs, variances := next()
		for k, e := range errs {
			z = append(z, e/math.Sqrt(variances[k]))
		}
	}
	return z
}
