package cov

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Target is what a prediction is about: the function with covariance Cov at
// the points X or, if Step is set, its slope along one column; or a [Functional].
type Target struct {
	Cov *Covariance // the model's, or a part of it
	X   Points

	// The slope is (f(x + Step) − f(x − Step)) / 2 Step. That is linear in f, so
	// its mean and variance follow from k alone, for any term.
	Column int
	Step   float64

	Functional *Functional // if set, X is one point that stands for it
}

// A Functional is a number that is linear in f, such as an integral, at one theta.
type Functional struct {
	Variance float64 // under the prior
	// Cross returns its covariance with f at each point.
	Cross func(ctx context.Context, x Points) ([]float64, error)

	// A method that cannot solve with all the rows at once needs one of these besides.

	// Rule returns a weighted sum of f that is the number, or that comes near it with about so many nodes.
	Rule func(nodes int) (x Points, weights []float64)
	// OfTrend are its weights on the u of [Trend.At], if it depends on nothing else.
	OfTrend []float64
}

// Marginals are the posterior moments of a target, point by point. A variance
// may be slightly negative from rounding.
type Marginals struct {
	Mean, Variance []float64
	Prior, Noise   []float64 // the target's prior variance, and what an observation adds
}

// Len returns the number of points.
func (t Target) Len() int { return t.X.Len() }

// Slice returns the target at some of its points.
func (t Target) Slice(lo, hi int) Target {
	t.X = t.X.Slice(lo, hi)
	return t
}

// Derived returns the target with the derived inputs among its points, and so among its sides.
func (t Target) Derived() Target {
	t.X = t.Cov.Derive(t.X)
	return t
}

// Sides returns the points a step above and below X, and the distances between
// them as rounded.
func (t Target) Sides() (above, below Points, gap []float64) {
	above, below = slices.Clone(t.X), slices.Clone(t.X)
	n := t.Len()
	above[t.Column] = make([]float64, n)
	below[t.Column] = make([]float64, n)
	gap = make([]float64, n)
	for i, v := range t.X[t.Column] {
		step := max(t.Step, 0x1p-50*math.Abs(v))
		above[t.Column][i], below[t.Column][i] = v+step, v-step
		gap[i] = above[t.Column][i] - below[t.Column][i]
	}
	if len(t.X) > len(t.Cov.Columns) {
		return t.Cov.Derive(above), t.Cov.Derive(below), gap
	}
	return above, below, gap
}

// Cross writes the covariance of the target with the function at e's points.
func (t Target) Cross(ctx context.Context, e *Evaluator, k linalg.Matrix) error {
	if t.Functional != nil {
		row, err := t.Functional.Cross(ctx, e.x[:len(e.cov.Columns)])
		copy(k.Row(0), row)
		return err
	}
	if t.Step == 0 {
		return e.Cross(ctx, t.X, k)
	}
	above, below, gap := t.Sides()
	lower := linalg.New(k.Rows, k.Cols)
	if err := e.Cross(ctx, above, k); err != nil {
		return err
	}
	err := e.Cross(ctx, below, lower)
	for i, g := range gap {
		simd.Axpy(k.Row(i), -1, lower.Row(i))
		simd.Affine(k.Row(i), 1/g, k.Row(i), 0)
	}
	return err
}

// Variances returns the target's prior variance at each point, and the noise
// that an observation of it would add.
func (t Target) Variances(w *linalg.Worker, theta []float64) (prior, noise []float64) {
	if t.Functional != nil {
		return []float64{t.Functional.Variance}, []float64{0}
	}
	at := func(x Points) *Evaluator {
		e := t.Cov.Evaluator(w, x)
		e.Set(theta)
		return e
	}
	if t.Step == 0 {
		prior, noise = at(t.X).Variances()
		simd.Axpy(noise, -1, prior)
		return prior, noise
	}
	above, below, gap := t.Sides()
	e := at(above)
	prior = e.Paired(above)
	between, lower := e.Paired(below), at(below).Paired(below)
	for i, g := range gap {
		prior[i] = (prior[i] - between[i] + lower[i] - between[i]) / (g * g)
	}
	return prior, make([]float64, len(gap))
}

// Slope returns the target for the derivative along a column whose values span
// about the given distance. The step is the largest over which the function
// changes by at most 10⁻⁴ of its size: rounding then costs about 10⁻⁸ of the
// variance, and truncation less.
func (t Target) Slope(theta []float64, column int, span float64) Target {
	w, probe := linalg.NewWorker(1), t.Slice(0, min(t.Len(), 64))
	level, _ := probe.Variances(w, theta)
	probe.Column = column
	for probe.Step = span / 100; probe.Step > span*1e-12; probe.Step /= 2 {
		slope, _ := probe.Variances(w, theta)
		if simd.Sum(slope)*4*probe.Step*probe.Step <= 1e-8*simd.Sum(level) {
			break
		}
	}
	t.Column, t.Step = column, probe.Step
	return t
}

// Diverges reports whether a slope's variance grows as its step shrinks, so that there is no derivative.
func (t Target) Diverges(theta []float64) bool {
	w, probe := linalg.NewWorker(1), t.Slice(0, min(t.Len(), 64))
	fine, _ := probe.Variances(w, theta)
	probe.Step *= 4
	coarse, _ := probe.Variances(w, theta)
	return simd.Sum(fine) > 1.1*simd.Sum(coarse)
}
