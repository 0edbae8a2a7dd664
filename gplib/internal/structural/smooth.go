package structural

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A record is what the backward pass needs of a row.
type record struct {
	move     move
	h, gain  []float64 // the second over the sd
	whitened float64   // the error over the sd
	sd       float64
}

// sweep filters a series and then goes back over it. It calls forwards with the filter before
// each row is taken, and backwards with what that row and the later ones say of the state, and
// with the row's entries α of K⁻¹y and κ of the diagonal of K⁻¹. With g the gain over the sd and c = N g/sd,
//
//	α = (e/sd − gᵀr)/sd,  κ = (1 + gᵀN g)/sd²,  r ← r + α h,  N ← N − h cᵀ − c hᵀ + κ h hᵀ.
func (f *Form) sweep(ctx context.Context, s *Series, theta []float64,
	forwards func(i int, k *Filter), backwards func(i int, later state, alpha, kappa float64),
) error {
	d := f.StateSize()
	if err := budget.Reserve(float64(s.Len())*float64(16*d+100), "smoothing "+phrase.Count(s.Len(), "row"), "use fewer rows"); err != nil {
		return err
	}
	k := f.NewFilter()
	k.Reset(theta)
	k.prepare(s)
	records := make([]record, s.Len())
	for i, y := range s.Y {
		if err := ctx.Err(); err != nil {
			return err
		}
		mean, variance := k.advance(s, i)
		forwards(i, k)
		k.observe(y-mean, variance)
		sd := math.Sqrt(variance)
		records[i] = record{move: k.move, h: slices.Clone(k.h), gain: slices.Clone(k.gain), whitened: (y - mean) / sd, sd: sd}
	}
	later, c := newState(d), make([]float64, d)
	for i, r := range slices.Backward(records) {
		if err := ctx.Err(); err != nil {
			return err
		}
		alpha := (r.whitened - simd.Dot(r.gain, later.vector)) / r.sd
		kappa := (1 + later.times(r.gain, c)) / square(r.sd)
		simd.Axpy(later.vector, alpha, r.h)
		simd.Axpby(c, kappa/2, r.h, -1/r.sd, c)
		later.addOuter(1, r.h, c)
		later.addOuter(1, c, r.h)
		backwards(i, later, alpha, kappa)
		later.retreat(r.move)
	}
	return nil
}

// Shocks returns two estimates for each row, in their own sds: the error that it would have if it
// were an outlier, and the shift that the level would have made just before it (de Jong and Penzer 1998).
func (f *Form) Shocks(ctx context.Context, s *Series, theta []float64) (outliers, shifts []float64, err error) {
	outliers, shifts = make([]float64, s.Len()), make([]float64, s.Len())
	err = f.sweep(ctx, s, theta, func(int, *Filter) {}, func(i int, later state, alpha, kappa float64) {
		outliers[i] = alpha / math.Sqrt(kappa)
		shifts[i] = later.vector[level] / math.Sqrt(later.matrix.At(level, level))
	})
	return outliers, shifts, err
}

// The parts that [Form.Smooth] returns.
const (
	TrendPart = iota // with the average of the mean
	SwingPart
	MeanPart // less its average
	Parts    // their number
)

// Smooth returns all of the function but its seasons at some rows, given all the rows.
func (f *Form) Smooth(ctx context.Context, s *Series, theta []float64, rows []int) ([]Marginals, error) {
	out := list.Make(Parts, func(int) Marginals { return newMarginals(len(rows)) })
	averages := list.Map(s.Basis, dist.Mean)
	d := f.StateSize()
	gains := make([][Parts][]float64, len(rows)) // the filter's covariance times each part's loading
	forwards := func(i int, k *Filter) {
		at, wanted := slices.BinarySearch(rows, i)
		if !wanted {
			return
		}
		for part, w := range partLoadings(k.h, averages) {
			gains[at][part] = make([]float64, d)
			out[part].Mean[at] = simd.Dot(w, k.vector)
			out[part].Variance[at] = k.times(w, gains[at][part])
		}
	}
	scratch := make([]float64, d)
	backwards := func(i int, later state, _, _ float64) {
		at, wanted := slices.BinarySearch(rows, i)
		if !wanted {
			return
		}
		for part, gain := range gains[at] {
			out[part].Mean[at] += simd.Dot(gain, later.vector)
			out[part].Variance[at] = max(0, out[part].Variance[at]-later.times(gain, scratch))
		}
	}
	return out, f.sweep(ctx, s, theta, forwards, backwards)
}

func partLoadings(h, averages []float64) [][]float64 {
	w := list.Make(Parts, func(int) []float64 { return make([]float64, len(h)) })
	w[TrendPart][level], w[TrendPart][line] = h[level], h[line]
	w[SwingPart][swing] = h[swing]
	for j, average := range averages {
		at := len(h) - len(averages) + j
		w[TrendPart][at] = average
		w[MeanPart][at] = h[at] - average
	}
	return w
}
