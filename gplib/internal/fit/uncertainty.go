package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// flatSD is the standard error, in coordinates, beyond which the data say nothing.
const flatSD = 10

// StandardErrors returns the standard error of each coordinate at an optimum:
// the root of the diagonal of minus the inverse Hessian, which it takes by
// differences of the gradient. It is +Inf where the evidence is flat.
func (s *Space) StandardErrors(ctx context.Context, e Engine, theta []float64) ([]float64, error) {
	n := s.Len()
	if n == 0 {
		return nil, nil
	}
	f, x := s.Objective(e, false), s.Point(theta)
	unit, err := s.Units(ctx, e, theta)
	if err != nil {
		return nil, err
	}
	// In these units the Hessian is near 1 on its diagonal, however sharp the peak.
	hessian, grad := linalg.New(n, n), make([]float64, n)
	for k := range n {
		const step = 0.01
		for _, sign := range []float64{1, -1} {
			near := slices.Clone(x)
			near[k] += sign * step * unit[k]
			value, err := f.Value(ctx, near)
			if err == nil && !math.IsInf(value, -1) {
				err = f.Gradient(ctx, grad)
			}
			if err != nil {
				return nil, err
			}
			for j, g := range grad {
				hessian.Row(k)[j] -= sign * g * unit[j] / (2 * step)
			}
		}
	}
	sd := inverseDiagonal(hessian)
	for k := range sd {
		sd[k] = unit[k] * math.Sqrt(sd[k])
		if !(sd[k] < flatSD) || x[k] <= s.Lo[k] || x[k] >= s.Hi[k] {
			sd[k] = math.Inf(1)
		}
	}
	return sd, nil
}

// Units returns how far each coordinate can move alone from theta at a cost of
// about one nat, and at most 1.
func (s *Space) Units(ctx context.Context, e Engine, theta []float64) ([]float64, error) {
	f := s.Objective(e, false)
	if value, err := f.Value(ctx, s.Point(theta)); err != nil || math.IsInf(value, -1) {
		return slices.Repeat([]float64{1}, s.Len()), err
	}
	return optim.Units(ctx, f, s.Len())
}

// inverseDiagonal returns the diagonal of h⁻¹, taking a direction that is flat or
// curves the wrong way as very wide.
func inverseDiagonal(h linalg.Matrix) []float64 {
	n := h.Rows
	symmetric, diagonal := mat.NewSymDense(n, nil), make([]float64, n)
	for i := range n {
		for j := range i + 1 {
			symmetric.SetSym(i, j, (h.At(i, j)+h.At(j, i))/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, true) {
		return slices.Repeat([]float64{math.Inf(1)}, n)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for k, value := range eigen.Values(nil) {
		for i := range diagonal {
			diagonal[i] += vectors.At(i, k) * vectors.At(i, k) / max(value, 1e-4)
		}
	}
	return diagonal
}
