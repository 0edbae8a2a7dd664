package kalman

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A Pass returns, chunk after chunk, each row's error of prediction and its variance.
type Pass func() (errs, variances []float64)

// NewPass returns the square-root filter's pass at theta.
func (s *Series) NewPass(theta []float64) Pass { return NewFilter(*s, theta).Next }

// A probe is a pass at a theta with one parameter nudged.
type probe struct {
	next  Pass
	param int
	nudge float64
}

// probes returns one at theta itself, and one for each parameter that may move.
func (s *Series) probes(theta []float64, newPass func([]float64) Pass) []probe {
	probes := []probe{{next: newPass(theta)}}
	for i, p := range s.Cov.Params {
		if p.Pinned {
			continue
		}
		moved, nudge := s.Cov.Nudged(theta, i, s.X)
		if next := newPass(moved); next != nil {
			probes = append(probes, probe{next, i, nudge})
		}
	}
	return probes
}

// Curvature adds weight times the information Σ (∂e ∂eᵀ/D + ½ ∂D ∂Dᵀ/D²) to the
// lower triangle of h (Harvey 1989, section 3.4). It only guides a climb, so
// the derivatives are differences between filters that run side by side.
// newPass makes them, by any method, and returns nil for a theta that it cannot take.
func (s *Series) Curvature(
	ctx context.Context, w *linalg.Worker, theta []float64, newPass func([]float64) Pass,
	weight float64, h linalg.Matrix,
) error {
	const batchRows = 16 * ChunkRows
	n := len(s.Y)
	probes := s.probes(theta, newPass)
	nudged := probes[1:]
	out := linalg.New(len(probes), 2*min(batchRows, n)) // for each probe, the errors and then the variances
	information := linalg.New(len(nudged), len(nudged))
	for first := 0; first < n; first += batchRows {
		rows := min(batchRows, n-first)
		err := w.Each(ctx, len(probes), func(_, i int) {
			for done := 0; done < rows && ctx.Err() == nil; done += ChunkRows {
				errs, variances := probes[i].next()
				copy(out.Row(i)[done:], errs)
				copy(out.Row(i)[rows+done:], variances)
			}
		})
		if err != nil {
			return err
		}
		addInformation(information, out.View(0, 0, out.Rows, 2*rows), nudged)
	}
	for i, p := range nudged {
		for j, other := range nudged[:i+1] {
			if v := information.At(i, j); finite(v) {
				h.Row(p.param)[other.param] += weight * v
			}
		}
	}
	return nil
}

// addInformation adds the share of a batch of rows. It uses up out.
func addInformation(information, out linalg.Matrix, nudged []probe) {
	base := out.Row(0)
	slopes := out.View(1, 0, len(nudged), out.Cols)
	for i, p := range nudged {
		simd.Axpy(slopes.Row(i), -1, base)
		simd.Affine(slopes.Row(i), 1/p.nudge, slopes.Row(i), 0)
	}
	scale, rows := base, out.Cols/2
	simd.Sqrt(scale[:rows], scale[rows:])
	simd.Affine(scale[rows:], math.Sqrt2, scale[rows:], 0)
	for i := range slopes.Rows {
		simd.Div(slopes.Row(i), slopes.Row(i), scale)
		for j := range i + 1 {
			information.Row(i)[j] += simd.Dot(slopes.Row(i), slopes.Row(j))
		}
	}
}

// Gradient writes the gradient of the log evidence at theta, by central differences.
// The evidence has digits to spare for that, where the usual adjoint formulas, which
// subtract variances, have none left. It leaves 0 for a parameter that is pinned.
func (s *Series) Gradient(ctx context.Context, w *linalg.Worker, theta, grad []float64) error {
	clear(grad)
	return w.Each(ctx, len(grad), func(_, i int) {
		if s.Cov.Params[i].Pinned {
			return
		}
		above, below, gap := s.sides(theta, i)
		high, low := s.NewPass(above), s.NewPass(below)
		change := 0.0 // in −2 log p(y)
		for chunk := 0; chunk < s.chunks() && ctx.Err() == nil; chunk++ {
			highMisfit, highLogDet := totals(high())
			lowMisfit, lowLogDet := totals(low())
			change += (highMisfit - lowMisfit) + (highLogDet - lowLogDet)
		}
		if slope := -change / 2 / gap; finite(slope) {
			grad[i] = slope
		}
	})
}

// sides returns theta with parameter i a step up and a step down, and the distance
// between the two in the gradient's coordinate.
func (s *Series) sides(theta []float64, i int) (above, below []float64, gap float64) {
	const (
		usualStep = 1e-4  // of a logarithm, or as a share of a value
		fineStep  = 1e-6  // in cycles, or as a share of a column's span
		leastStep = 1e-12 // as a share of a value, so that rounding does not undo it
	)
	p := s.Cov.Params[i]
	span := func() float64 {
		column := s.X[p.Term.Columns[0]]
		return cmp.Or(slices.Max(column)-slices.Min(column), math.Abs(column[0]), 1)
	}
	step := usualStep
	switch {
	case p.Role.CycleSign() != 0:
		cycles := span() * math.Pow(theta[i], p.Role.CycleSign())
		step = max(leastStep, fineStep/max(1, cycles))
	case p.Role.Place():
		step = max(leastStep*math.Abs(theta[i]), fineStep*span())
	case !p.Role.Positive() && theta[i] != 0:
		step *= math.Abs(theta[i])
	}
	above, below = slices.Clone(theta), slices.Clone(theta)
	if p.Role.Positive() {
		above[i] *= math.Exp(step)
		below[i] *= math.Exp(-step)
		return above, below, math.Log1p((above[i] - below[i]) / below[i])
	}
	above[i] += step
	below[i] -= step
	return above, below, above[i] - below[i]
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
