package lvm

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// ErrNotPositive reports that a covariance matrix could not be factorised.
var ErrNotPositive = errors.New("the covariance matrix of the latent points is not positive definite")

// A Solution holds all that is fitted.
type Solution struct {
	Theta []float64
	X     cov.Points // the coordinates, or their means

	// These are nil in the exact model.
	SD       cov.Points // of the coordinates
	Inducing cov.Points
}

// Variational reports which model the solution belongs to.
func (s Solution) Variational() bool { return s.Inducing != nil }

// A model is an objective of theta and of its own unknowns, which it reads at
// each Evidence and whose slopes it writes at each Gradient.
type model interface {
	fit.Engine
	fields() []field
	solution(theta []float64) Solution
	// posterior returns the map at the last Evidence. The model is then used up.
	posterior() *Map
}

// A field is a set of unknowns of one kind, held dimension by dimension.
type field struct {
	values, slopes cov.Points
	widths         cov.Points // how far each can move compared with the others; nil if alike
}

func newField(values cov.Points) field {
	return field{values: clone(values), slopes: newPoints(len(values), values.Len())}
}

func newModel(w *linalg.Worker, c *cov.Covariance, y linalg.Matrix, s Solution) model {
	if s.Variational() {
		return newVariational(w, c, y, s)
	}
	return newExact(w, c, y, s.X)
}

// Solve returns the map of a solution, and its log likelihood or bound.
func Solve(ctx context.Context, c *cov.Covariance, y linalg.Matrix, s Solution) (*Map, float64, error) {
	m := newModel(linalg.NewWorker(0), c, y, s)
	value, err := m.Evidence(ctx, s.Theta)
	if err != nil {
		return nil, 0, err
	}
	if math.IsInf(value, -1) {
		return nil, 0, ErrNotPositive
	}
	return m.posterior(), value, nil
}

// Bytes is about the memory that a fit of n rows of d columns needs in q
// dimensions, with m inducing points or, if m is 0, with none.
func Bytes(n, d, q, m int) float64 {
	rows := float64(n)
	dims := float64(q)
	inducing := float64(m)
	vectors := 3 * rows * float64(d)
	if m == 0 {
		return 8 * (rows*rows + vectors + (2*optim.LongMemory+12)*rows*dims)
	}
	return 8 * (vectors + (2*optim.LongMemory+12)*2*rows*dims + inducing*inducing*(12+blockRows+maxBands*(dims+1)))
}

// singular turns the failure of a factorisation into an objective of −Inf.
func singular(err error) (float64, error) {
	if _, ok := errors.AsType[*linalg.NotPositiveError](err); ok {
		return math.Inf(-1), nil
	}
	return 0, err
}

func orMinusInf(v float64) float64 {
	if math.IsNaN(v - v) {
		return math.Inf(-1)
	}
	return v
}

func newPoints(dims, n int) cov.Points {
	x := make(cov.Points, dims)
	for k := range x {
		x[k] = make([]float64, n)
	}
	return x
}

func clone(x cov.Points) cov.Points {
	copied := make(cov.Points, len(x))
	for k := range x {
		copied[k] = slices.Clone(x[k])
	}
	return copied
}

// inner returns Σ Aᵢⱼ Bᵢⱼ.
func inner(a, b linalg.Matrix) float64 {
	total := 0.0
	for i := range a.Rows {
		total += simd.Dot(a.Row(i), b.Row(i))
	}
	return total
}

// combine sets C = α A + β B.
func combine(c linalg.Matrix, alpha float64, a linalg.Matrix, beta float64, b linalg.Matrix) {
	for i := range c.Rows {
		simd.Axpby(c.Row(i), alpha, a.Row(i), beta, b.Row(i))
	}
}

// firstError returns the first of several steps' errors. Each linalg routine
// returns at once when its context is cancelled, so the later steps cost nothing.
func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
