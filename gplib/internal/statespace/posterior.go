package statespace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

const maxJitter = 1e-6

// ErrTooLarge reports a state of more than [MaxState] numbers.
var ErrTooLarge = errors.New("the state is too large")

// A Posterior is a series solved at one theta. It is safe to share.
type Posterior struct {
	series           *Series
	system           *system
	theta            []float64
	evidence, jitter float64
	least            float64 // as for an Engine
	starts           checkpoints

	mu   sync.Mutex
	ends *checkpoints // the backward state after each chunk, made when first needed
}

// Solve conditions on the data. It adds jitter only if K is singular to working precision.
func Solve(ctx context.Context, w *linalg.Worker, s *Series, theta []float64) (*Posterior, error) {
	if StateSize(s.Cov, theta) > MaxState {
		return nil, ErrTooLarge
	}
	e := New(s, w)
	f := e.filter
	for f.jitter = 0; f.jitter <= maxJitter; f.jitter = max(s.minJitter(), 10*f.jitter) {
		evidence, err := e.Evidence(ctx, theta)
		if err != nil {
			return nil, err
		}
		if !math.IsInf(evidence, -1) && (f.jitter > 0 || e.least >= s.minJitter()) {
			return &Posterior{series: s, system: f.system, theta: e.theta, evidence: evidence, jitter: f.jitter, least: e.least, starts: e.starts}, nil
		}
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
	if t := p.series.Near; t != nil && p.least < 100*cov.ModeTolerance {
		warnings = append(warnings, fmt.Sprintf("the noise is so small that the approximation of %s (term %d) shows: the evidence and the parameters may be far from those of the exact method", t, t.Index))
	}
	if p.jitter == 0 {
		return warnings
	}
	return append(warnings, fmt.Sprintf("the covariance matrix is singular to working precision, so a jitter of %.2g times the prior variance was added to its diagonal", p.jitter))
}

func (p *Posterior) newFilter() *filter { return newFilter(p.series, p.system, p.jitter) }

// sweepBack runs the backward filter over all the rows, and returns its state after each chunk.
func (p *Posterior) sweepBack(ctx context.Context, visit func(f *filter, row int)) (*checkpoints, error) {
	f, b, ends := p.newFilter(), newState(p.system.size), new(checkpoints)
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
func (p *Posterior) LeaveOneOut(ctx context.Context, _ *linalg.Worker) (mean, variance []float64, err error) {
	mean, variance = make([]float64, len(p.series.Y)), make([]float64, len(p.series.Y))
	_, err = p.sweepBack(ctx, func(f *filter, i int) {
		mean[f.row(i)], variance[f.row(i)] = f.Y[i]-f.alpha/f.precision, 1/f.precision
	})
	return mean, variance, err
}

// Whitened returns the standardised errors of predicting each row from those
// before it in x, for about so many rows in the middle.
func (p *Posterior) Whitened(rows int) []float64 {
	f := p.newFilter()
	count := min(f.chunks(), 1+rows/chunkRows)
	first := (f.chunks() - count) / 2
	s := append(state(nil), p.starts.at(first)...)
	var z []float64
	for chunk := first; chunk < first+count; chunk++ {
		f.advance(chunk, s)
		for k, e := range f.errs {
			z = append(z, e/math.Sqrt(f.variances[k]))
		}
	}
	return z
}
