package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// unbounded is an objective in coordinates v that have no walls for a sampler
// to hit: x is a sigmoid of v between two bounds, and an exponential beyond one.
type unbounded struct {
	f              *Objective
	x, slope, bend []float64 // x, dx/dv and d log|dx/dv| / dv
}

func newUnbounded(f *Objective) *unbounded {
	n := f.space.Len()
	return &unbounded{f, make([]float64, n), make([]float64, n), make([]float64, n)}
}

// move goes to v and returns log|dx/dv|.
func (u *unbounded) move(v []float64) (logJacobian float64) {
	for k, t := range v {
		switch lo, hi := u.f.space.Lo[k], u.f.space.Hi[k]; {
		case !math.IsInf(hi-lo, 0):
			s := 1 / (1 + math.Exp(-t))
			u.x[k] = lo + (hi-lo)*s
			u.slope[k] = (hi - lo) * s * (1 - s)
			u.bend[k] = 1 - 2*s
		case !math.IsInf(lo, 0):
			u.x[k] = lo + math.Exp(t)
			u.slope[k] = math.Exp(t)
			u.bend[k] = 1
		case !math.IsInf(hi, 0):
			u.x[k] = hi - math.Exp(t)
			u.slope[k] = -math.Exp(t)
			u.bend[k] = 1
		default:
			u.x[k] = t
			u.slope[k] = 1
			u.bend[k] = 0
		}
		logJacobian += math.Log(math.Abs(u.slope[k]))
	}
	return logJacobian
}

// locate returns the v of a point near x, kept a margin inside the bounds.
func (u *unbounded) locate(x, margin []float64) []float64 {
	v := slices.Clone(x)
	for k := range v {
		lo, hi := u.f.space.Lo[k], u.f.space.Hi[k]
		least := min(margin[k]/2, (hi-lo)/10)
		above, below := max(least, x[k]-lo), max(least, hi-x[k])
		switch {
		case !math.IsInf(hi-lo, 0):
			v[k] = math.Log(above / below)
		case !math.IsInf(min(above, below), 0):
			v[k] = math.Log(min(above, below))
		}
	}
	return v
}

// theta returns all the parameters at v.
func (u *unbounded) theta(v []float64) []float64 {
	u.move(v)
	return u.f.space.Theta(u.x)
}

// Value implements optim.Objective.
func (u *unbounded) Value(ctx context.Context, v []float64) (float64, error) {
	logJacobian := u.move(v)
	value, err := u.f.Value(ctx, u.x)
	if math.IsNaN(value + logJacobian) {
		return math.Inf(-1), err
	}
	return value + logJacobian, err
}

// Gradient implements optim.Objective.
func (u *unbounded) Gradient(ctx context.Context, grad []float64) error {
	err := u.f.Gradient(ctx, grad)
	floats.Mul(grad, u.slope)
	floats.Add(grad, u.bend)
	return err
}

// Curvature implements optim.Objective.
func (u *unbounded) Curvature(ctx context.Context, h linalg.Matrix) (bool, error) {
	known, err := u.f.Curvature(ctx, h)
	if known {
		u.pullBack(h)
	}
	return known, err
}

// pullBack turns a curvature in x into one in v, near a mode.
func (u *unbounded) pullBack(h linalg.Matrix) {
	for k, slope := range u.slope {
		floats.Mul(h.Row(k), u.slope)
		floats.Scale(slope, h.Row(k))
		if u.f.space.walled(k) {
			h.Row(k)[k] += (1 + u.bend[k]*u.bend[k]) / 2
		}
	}
}

// walled reports whether coordinate k has a bound.
func (s *Space) walled(k int) bool { return !math.IsInf(s.Lo[k], 0) || !math.IsInf(s.Hi[k], 0) }

// density is an mcmc.Density. A nil grad is not computed.
func (u *unbounded) density(ctx context.Context, v, grad []float64) (float64, error) {
	value, err := u.Value(ctx, v)
	if err != nil || math.IsInf(value, -1) || grad == nil {
		return value, err
	}
	return value, u.Gradient(ctx, grad)
}
