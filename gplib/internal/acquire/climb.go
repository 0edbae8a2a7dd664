package acquire

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// A score rates points of the unit cube, in nats.
type score func(ctx context.Context, us [][]float64) ([]float64, error)

// A climber finds the top of a score over a space. Its candidates and its discrete
// steps keep off the barred points; a climb along the real sides may end on one.
type climber struct {
	space  design.Space
	barred [][]float64
}

func (c climber) fresh(u []float64) bool {
	reach := same
	if !math.IsInf(c.space.Size(), 1) {
		reach = 0 // a slice may be narrower
	}
	return design.Gap(u, c.barred) > reach
}

// candidates scatters points over the cube and, at every scale, about some good ones.
// Those that would leave the cube land on its faces, where optima often are. Among
// many inputs only a few move at once (Regis and Shoemaker 2013).
func (c climber) candidates(good [][]float64, random *rand.Rand) [][]float64 {
	const moving = 4
	if every := c.space.Every(); every != nil {
		return list.Filter(every, c.fresh)
	}
	d := len(c.space)
	n := min(600, 150*d)
	us := design.Uniform(n, d, random)
	for i := range n {
		u := slices.Clone(good[i%len(good)])
		reach := 0.5 * math.Pow(1e-3, random.Float64())
		moved := list.First(random.Perm(d), max(moving, random.IntN(d+1)))
		if i%2 == 0 { // a leap along one or two inputs, which may reach another basin
			reach = 0.3
			moved = list.First(moved, 1+random.IntN(2))
		}
		for _, j := range moved {
			u[j] = clamp(u[j] + reach*random.NormFloat64())
		}
		us = append(us, u)
	}
	return list.Filter(c.space.Snap(us), c.fresh)
}

// maximise climbs from the best few candidates that lie apart.
func (c climber) maximise(ctx context.Context, f score, us [][]float64) (best []float64, value float64, err error) {
	const climbs, apart = 4, 0.1
	values, err := f(ctx, us)
	if err != nil {
		return nil, 0, err
	}
	order := ranking(values)
	slices.Reverse(order)
	best, value = us[order[0]], values[order[0]]
	var starts [][]float64
	for _, i := range order {
		if len(starts) == climbs || design.Gap(us[i], starts) < apart {
			continue
		}
		starts = append(starts, us[i])
		u, top, err := c.climb(ctx, f, us[i], values[i])
		if err != nil {
			return nil, 0, err
		}
		if top > value {
			best, value = u, top
		}
	}
	return best, value, nil
}

// climb takes turns along the real sides and the discrete ones.
func (c climber) climb(ctx context.Context, f score, u []float64, value float64) (_ []float64, _ float64, err error) {
	const mostTurns = 3
	for range mostTurns {
		u, value, err = c.slide(ctx, f, u, value)
		if err != nil {
			return nil, 0, err
		}
		before := value
		u, value, err = c.hop(ctx, f, u, value)
		if err != nil || value == before {
			break
		}
	}
	return u, value, err
}

// hop moves to the best neighbour until none is better.
func (c climber) hop(ctx context.Context, f score, u []float64, value float64) ([]float64, float64, error) {
	const mostHops = 20
	for range mostHops {
		near := list.Filter(c.space.Neighbours(u), c.fresh)
		if len(near) == 0 {
			break
		}
		values, err := f(ctx, near)
		if err != nil {
			return nil, 0, err
		}
		k := floats.MaxIdx(values)
		if !(values[k] > value) {
			break
		}
		u, value = near[k], values[k]
	}
	return u, value, nil
}

// slide follows the gradient along the real sides.
func (c climber) slide(ctx context.Context, f score, u []float64, value float64) ([]float64, float64, error) {
	const mostSteps, tolerance = 40, 1e-3
	reals := c.space.Reals()
	if len(reals) == 0 {
		return u, value, nil
	}
	objective := &differenced{score: f, through: u, free: reals}
	cube := optim.Box{Lo: make([]float64, len(reals)), Hi: slices.Repeat([]float64{1}, len(reals))}
	method := optim.LBFGS(cov.Pick(u, reals), cube)
	state := method.State()
	for !state.Done && state.Steps < mostSteps {
		if err := method.Step(ctx, objective, tolerance); err != nil {
			return nil, 0, err
		}
	}
	if !(state.Value > value) {
		return u, value, nil
	}
	return objective.point(state.X), state.Value, nil
}

// differenced is a score along some sides, with the others held. It takes
// derivatives by central differences, which serve any covariance.
type differenced struct {
	score   score
	through []float64
	free    []int
	last    []float64 // the point of the last Value
}

// difference is long enough to outweigh the rounding of a variance close to the data.
const difference = 1e-5

func (f *differenced) point(x []float64) []float64 {
	u := slices.Clone(f.through)
	for k, j := range f.free {
		u[j] = x[k]
	}
	return u
}

func (f *differenced) Value(ctx context.Context, x []float64) (float64, error) {
	f.last = f.point(x)
	values, err := f.score(ctx, [][]float64{f.last})
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

func (f *differenced) Curvature(context.Context, linalg.Matrix) (bool, error) { return false, nil }

func (f *differenced) Gradient(ctx context.Context, grad []float64) error {
	var us [][]float64
	for _, j := range f.free {
		above, below := slices.Clone(f.last), slices.Clone(f.last)
		above[j] += difference
		below[j] -= difference
		us = append(us, above, below)
	}
	values, err := f.score(ctx, us)
	if err != nil {
		return err
	}
	for k := range grad {
		grad[k] = (values[2*k] - values[2*k+1]) / (2 * difference)
	}
	return nil
}
