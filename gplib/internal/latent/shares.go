package latent

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Shares is a constant prior mean for each function of a classifier, under which the
// prior gives each class its share of the rows. It grows with the prior variance, and
// so depends on theta. A nil *Shares is a mean of 0.
type Shares struct {
	levels    []likelihood.Level
	covs      []*cov.Covariance
	probes    cov.Points // the rows over which the prior variance is averaged
	commonest int        // the function against which the others are measured
}

// NewShares returns the mean for the classes y, or nil if they are all equally common.
func NewShares(l *likelihood.Kind, covs []*cov.Covariance, x cov.Points, y []float64) *Shares {
	const probeRows = 16
	// Half a row for each class keeps one that has none possible.
	shares := slices.Repeat([]float64{0.5}, max(2, len(covs)))
	for _, class := range y {
		shares[int(class)]++
	}
	if slices.Min(shares) == slices.Max(shares) {
		return nil
	}
	floats.Scale(1/floats.Sum(shares), shares)
	s := &Shares{levels: l.Levels(shares), covs: covs, probes: x.Pick(list.Even(len(y), probeRows))}
	if len(covs) > 1 {
		s.commonest = floats.MaxIdx(shares)
	}
	return s
}

// At returns the mean of each function, or nil for 0.
func (s *Shares) At(theta []float64) []float64 {
	if s == nil {
		return nil
	}
	means, _ := s.at(s.evaluators(theta))
	return means
}

func (s *Shares) evaluators(theta []float64) []*cov.Evaluator {
	return list.Map(slices.Compact(slices.Clone(s.covs)), func(c *cov.Covariance) *cov.Evaluator {
		e := c.Evaluator(linalg.NewWorker(1), s.probes)
		e.Set(theta)
		return e
	})
}

// at returns each mean, and its slope in the average of two variances: its own
// function's, and that of the function against which it is measured.
func (s *Shares) at(evaluators []*cov.Evaluator) (means, slopes []float64) {
	variances := list.Map(evaluators, func(e *cov.Evaluator) float64 {
		_, noisy := e.Variances()
		return stat.Mean(noisy, nil)
	})
	means, slopes = make([]float64, len(s.levels)), make([]float64, len(s.levels))
	for c, level := range s.levels {
		means[c], slopes[c] = level.At((variances[c%len(variances)] + variances[s.commonest%len(variances)]) / 2)
	}
	return means, slopes
}

// AddGradient adds to grad what follows from pulls, the slopes of the evidence in each mean.
func (s *Shares) AddGradient(ctx context.Context, theta, pulls, grad []float64) error {
	if s == nil {
		return nil
	}
	evaluators := s.evaluators(theta)
	_, slopes := s.at(evaluators)
	weights := make([]float64, len(evaluators))
	for c, slope := range slopes {
		weights[c%len(weights)] += pulls[c] * slope / 2
		weights[s.commonest%len(weights)] += pulls[c] * slope / 2
	}
	n := s.probes.Len()
	average, part := linalg.New(n, n), make([]float64, len(grad))
	for k, e := range evaluators {
		average.Zero()
		average.AddDiagonal(1 / float64(n))
		if err := e.Contract(ctx, average, part); err != nil {
			return err
		}
		simd.Axpy(grad, weights[k], part)
	}
	return nil
}

// levelOf returns what [Shares] add to function c, at the last theta.
func (p Problem) levelOf(c int) float64 {
	if p.levels == nil {
		return 0
	}
	return p.levels[c]
}
