package exact

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
)

// Rounding K's own elements hides any variance below 10⁻¹⁶ of the prior's. Where that
// matters and the covariance has an exact state-space form, the square-root filter
// of package kalman answers in place of the factor, since it never forms K.

const (
	// soundShare is the least share of the prior variance, in a squared pivot or in
	// the noise, at which the factor keeps about seven digits.
	soundShare = 1e-9
	// maxFilterState keeps the filter about as cheap as a factorisation.
	maxFilterState = 32
)

// filterColumn returns the column along which the filter can take the problem, if it can.
func (p Problem) filterColumn() (column int, ok bool) {
	form, err := p.Cov.StateSpace()
	if err != nil || form.Near != nil {
		return 0, false
	}
	anyTheta := slices.Repeat([]float64{1}, len(p.Cov.Params)) // the size of an exact form is fixed
	return form.Column, kalman.StateSize(p.Cov, anyTheta) <= maxFilterState
}

// needsNoJitter reports whether the filter can stand behind the factor at every theta.
func (p Problem) needsNoJitter() bool {
	_, ok := p.filterColumn()
	return ok && !p.Noiseless()
}

// Along returns the problem, with any derived inputs, in order along one input,
// and where each row was, or nil if none has moved.
func (p Problem) Along(column int) (sorted Problem, rows []int) {
	p.X = p.Cov.Derive(p.X)
	if slices.IsSorted(p.X[column]) {
		return p, nil
	}
	rows = kalman.Order(p.X[column])
	return p.Pick(rows), rows
}

func (p Problem) series(column int) *kalman.Series {
	sorted, rows := p.Along(column)
	return &kalman.Series{Cov: p.Cov, Column: column, X: sorted.X, Y: sorted.Y, Known: sorted.Known, Rows: rows}
}

// Noiseless reports whether some row has neither noise nor an error bar, so that K may be singular.
func (p Problem) Noiseless() bool {
	noisy := slices.ContainsFunc(p.Cov.Params, func(param cov.Param) bool {
		zero := param.Fixed && param.Value == 0
		return param.Term != nil && param.Term.Kind.White && !zero
	})
	return !noisy && (p.Known == nil || slices.Contains(p.Known, 0))
}

// refine hands a badly conditioned posterior to the filter. variance is the mean prior variance.
func (p *Posterior) refine(ctx context.Context, variance float64) error {
	column, ok := p.filterColumn()
	if !ok {
		return nil
	}
	series := p.series(column)
	sound := p.jitter == 0 && soundPivots(p.l, soundShare*variance) && series.NoiseShare(p.theta) >= soundShare
	if sound {
		return nil
	}
	filtered, err := kalman.Solve(ctx, *series, p.theta)
	if err != nil {
		return err
	}
	singular := filtered.Least() < minJitter(1) && p.Noiseless()
	if singular || math.IsInf(filtered.LogEvidence(), -1) {
		return nil
	}
	p.filtered = filtered
	p.inOrder = series.Rows == nil
	p.evidence = filtered.LogEvidence()
	return nil
}

// filterEvidence is [Engine.Evidence] by the filter.
func (e *Engine) filterEvidence(ctx context.Context, theta []float64) (float64, error) {
	if e.sorted == nil {
		column, _ := e.filterColumn()
		e.sorted = e.series(column)
	}
	filtered, err := kalman.Solve(ctx, *e.sorted, theta)
	if err != nil {
		return 0, err
	}
	if math.IsInf(filtered.LogEvidence(), -1) { // some row has no variance at all
		return e.factorise(ctx, theta, minJitter(len(e.Y)))
	}
	e.filtered = filtered
	e.theta = append(e.theta[:0], theta...)
	e.misfit = filtered.Misfit()
	return filtered.LogEvidence(), nil
}
