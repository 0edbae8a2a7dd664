package lvm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/fit"
)

// An objective presents a model as a function of one unbounded vector: the
// coordinates of the free parameters, then each field dimension by dimension.
type objective struct {
	model       model
	space       *fit.Space
	parameters  *fit.Objective
	u           []float64 // the parameters' coordinates, inside their bounds
	stretch     []float64 // ∂u/∂(the vector)
	evaluations int
}

func newObjective(m model, space *fit.Space) *objective {
	n := space.Len()
	return &objective{
		model: m, space: space, parameters: space.Objective(m, false),
		u: make([]float64, n), stretch: make([]float64, n),
	}
}

// vector returns the point for theta and the model's present unknowns.
func (f *objective) vector(theta []float64) []float64 {
	x := f.space.Point(theta)
	for k, u := range x {
		x[k] = unfold(u, f.space.Lo[k], f.space.Hi[k])
	}
	for _, field := range f.model.fields() {
		x = append(x, slices.Concat(field.values...)...)
	}
	return x
}

// set moves the model to x.
func (f *objective) set(x []float64) {
	for k := range f.u {
		f.u[k], f.stretch[k] = fold(x[k], f.space.Lo[k], f.space.Hi[k])
	}
	x = x[len(f.u):]
	for _, field := range f.model.fields() {
		for _, values := range field.values {
			x = x[copy(values, x):]
		}
	}
}

// evaluate returns the objective at x, with the log prior of the parameters, and writes its gradient.
func (f *objective) evaluate(ctx context.Context, x, grad []float64) (float64, error) {
	f.evaluations++
	f.set(x)
	value, err := f.parameters.Value(ctx, f.u)
	if err != nil || math.IsInf(value, -1) {
		return value, err
	}
	if err := f.parameters.Gradient(ctx, grad[:len(f.u)]); err != nil {
		return 0, err
	}
	for k, stretch := range f.stretch {
		grad[k] *= stretch
	}
	rest := grad[len(f.u):]
	for _, field := range f.model.fields() {
		for _, slopes := range field.slopes {
			rest = rest[copy(rest, slopes):]
		}
	}
	if slices.ContainsFunc(grad, func(g float64) bool { return math.IsNaN(g - g) }) {
		return math.Inf(-1), nil
	}
	return value, nil
}

// units returns about how far each coordinate can move from x at a cost of one
// nat. A parameter is felt by every row and a latent point by few, so without
// such units a climb crawls. It follows evaluate at x, which gave grad.
//
// Each parameter is nudged alone. A whole field is nudged at once with random
// signs, which gives the mean curvature in each dimension (Hutchinson 1990).
func (f *objective) units(ctx context.Context, x, grad []float64, random *rand.Rand) ([]float64, error) {
	const nudge = 1e-4
	type group struct{ first, parts, size int }
	var groups []group
	units := make([]float64, len(f.u), len(x))
	for k := range units {
		units[k], groups = 1, append(groups, group{k, 1, 1})
	}
	for _, field := range f.model.fields() {
		g := group{len(units), len(field.values), field.values.Len()}
		groups = append(groups, g)
		if field.widths != nil {
			units = append(units, slices.Concat(field.widths...)...)
		} else {
			units = append(units, slices.Repeat([]float64{1}, g.parts*g.size)...)
		}
	}
	near, nearGrad := make([]float64, len(x)), make([]float64, len(x))
	for _, g := range groups {
		end := g.first + g.parts*g.size
		copy(near, x)
		for i := g.first; i < end; i++ {
			near[i] += nudge * units[i] * float64(1-2*random.IntN(2))
		}
		copy(nearGrad, grad)
		if _, err := f.evaluate(ctx, near, nearGrad); err != nil {
			return nil, err
		}
		for lo := g.first; lo < end; lo += g.size {
			var curvature, steepness float64
			for i := lo; i < lo+g.size; i++ {
				curvature += (near[i] - x[i]) * (grad[i] - nearGrad[i]) / (nudge * nudge)
				steepness += math.Abs(grad[i] * units[i])
			}
			// Where the function is nearly straight, keep the first step below 1.
			scale := math.Sqrt(max(1, max(orMinusInf(math.Abs(curvature)), steepness)/float64(g.size)))
			for i := lo; i < lo+g.size; i++ {
				units[i] /= scale
			}
		}
	}
	return units, nil
}

// corner is how far from a bound the rounding of fold begins.
func corner(lo, hi float64) float64 { return min(0.05, (hi-lo)/4) }

// fold maps the whole line smoothly into [lo, hi], and returns its slope. It
// leaves the inside as it is, and turns back at each end along a parabola, so
// that an optimum on a bound is an ordinary one with a gradient of 0.
func fold(v, lo, hi float64) (u, slope float64) {
	a := corner(lo, hi)
	if a == 0 {
		return lo, 0
	}
	sign := 1.0
	if v < lo-a || v > hi+a {
		offset := math.Remainder(v-(lo-a), 2*(hi-lo+2*a))
		v, sign = lo-a+math.Abs(offset), math.Copysign(1, offset)
	}
	switch below, above := v-(lo-a), hi+a-v; {
	case below < 2*a:
		return lo + below*below/(4*a), sign * below / (2 * a)
	case above < 2*a:
		return hi - above*above/(4*a), sign * above / (2 * a)
	}
	return v, sign
}

// unfold inverts fold, but stays just clear of the turning points, which a climb could not leave.
func unfold(u, lo, hi float64) float64 {
	switch a := corner(lo, hi); {
	case u < lo+a:
		return lo - a + max(0.01*a, 2*math.Sqrt(a*(u-lo)))
	case u > hi-a:
		return hi + a - max(0.01*a, 2*math.Sqrt(a*(hi-u)))
	}
	return u
}
