package acquire

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// A score rates points of the unit cube, in nats. A blur above 0 smooths it, as if
// every outcome were in doubt by that further share of its spread.
type score func(ctx context.Context, us [][]float64, blur float64) ([]float64, error)

// A climber finds the top of a score over a space. Its candidates and its discrete
// steps keep off the barred points; a climb along the real sides may end on one.
// It never returns a point beyond its limits.
type climber struct {
	space  design.Space
	limits []design.Limit
	barred [][]float64
	blurs  []float64 // through which a climb descends, before it takes the score itself
}

func (c climber) domain() design.Domain { return design.Domain{Space: c.space, Limits: c.limits} }

// fresh reports whether a point may be tried.
func (c climber) fresh(u []float64) bool {
	reach := same
	if !math.IsInf(c.space.Size(), 1) {
		reach = 0 // a slice may be narrower
	}
	return design.Gap(u, c.barred) > reach && c.domain().Holds(u)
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
	us := c.domain().Fill(c.space.Snap(design.Uniform(n, d, random)), random)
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
		if inside := c.domain().Enter(c.space.Snap([][]float64{u})[0]); inside != nil {
			us = append(us, inside)
		}
	}
	return list.Filter(us, c.fresh)
}

// A spot is a point with its score.
type spot struct {
	u     []float64
	value float64
}

func higher(a, b spot) spot {
	if b.value > a.value {
		return b
	}
	return a
}

// rate returns some points with their scores, the best first.
func rate(ctx context.Context, f score, us [][]float64, blur float64) ([]spot, error) {
	if len(us) == 0 {
		return nil, nil
	}
	values, err := f(ctx, us, blur)
	if err != nil {
		return nil, err
	}
	spots := list.Make(len(us), func(i int) spot { return spot{us[i], values[i]} })
	slices.SortStableFunc(spots, func(a, b spot) int { return cmp.Compare(b.value, a.value) })
	return spots, nil
}

// maximise climbs from the best few candidates that lie apart.
func (c climber) maximise(ctx context.Context, f score, us [][]float64) (spot, error) {
	const climbs, apart = 4, 0.1
	spots, err := rate(ctx, f, us, 0)
	if err != nil {
		return spot{}, err
	}
	best := spots[0]
	var starts [][]float64
	for _, start := range spots {
		if len(starts) == climbs || design.Gap(start.u, starts) < apart {
			continue
		}
		starts = append(starts, start.u)
		top, err := c.climb(ctx, f, start)
		if err != nil {
			return spot{}, err
		}
		best = higher(best, top)
	}
	return c.sidestep(ctx, f, best)
}

// climb takes turns along the real sides and the discrete ones.
func (c climber) climb(ctx context.Context, f score, at spot) (spot, error) {
	const mostTurns = 3
	at, err := c.relax(ctx, f, at)
	if err != nil {
		return at, err
	}
	for range mostTurns {
		slid, err := c.slide(ctx, f, at.u)
		if err != nil {
			return at, err
		}
		slid = higher(at, slid)
		at, err = c.hop(ctx, f, slid)
		if err != nil || at.value == slid.value {
			return at, err
		}
	}
	return at, nil
}

// relax climbs as if whole numbers were real, and rounds them. That follows a ridge
// along which several inputs must move together.
func (c climber) relax(ctx context.Context, f score, at spot) (spot, error) {
	ordered := c.space.Ordered()
	if len(ordered) == len(c.space.Reals()) {
		return at, nil
	}
	top, err := c.ascend(ctx, f, at.u, ordered, c.widestBlur())
	if err != nil {
		return at, err
	}
	rounded, err := c.slide(ctx, f, c.space.Snap([][]float64{top.u})[0])
	if err != nil || !c.fresh(rounded.u) {
		return at, err
	}
	return higher(at, rounded), nil
}

func (c climber) widestBlur() float64 { return cmp.Or(c.blurs...) }

// hop moves to the best neighbour until none is better.
func (c climber) hop(ctx context.Context, f score, at spot) (spot, error) {
	const mostHops = 20
	for range mostHops {
		near, err := rate(ctx, f, list.Filter(c.space.Neighbours(at.u), c.fresh), 0)
		if len(near) == 0 || !(near[0].value > at.value) {
			return at, err
		}
		at = near[0]
	}
	return at, nil
}

// sidestep tries a few neighbours, which may be better only once their real sides have moved too.
func (c climber) sidestep(ctx context.Context, f score, at spot) (spot, error) {
	const few = 3
	if len(c.space.Reals()) == 0 {
		return at, nil
	}
	near, err := rate(ctx, f, c.space.Neighbours(at.u), c.widestBlur())
	if err != nil {
		return at, err
	}
	for _, next := range list.First(near, few) {
		slid, err := c.slide(ctx, f, next.u)
		if err != nil {
			return at, err
		}
		at = higher(at, slid)
	}
	return at, nil
}

// slide climbs along the real sides, at each blur in turn and then at none.
func (c climber) slide(ctx context.Context, f score, u []float64) (spot, error) {
	reals := c.space.Reals()
	for _, blur := range c.blurs {
		top, err := c.ascend(ctx, f, u, reals, blur)
		if err != nil {
			return top, err
		}
		u = top.u
	}
	top, err := c.ascend(ctx, f, u, reals, 0)
	if err != nil || c.domain().Holds(top.u) {
		return top, err
	}
	inside := c.domain().Enter(top.u)
	if inside == nil {
		return spot{top.u, math.Inf(-1)}, nil
	}
	return c.ascend(ctx, f, inside, nil, 0)
}

// fenced adds a penalty beyond the limits, which is the steeper the less the blur.
func (c climber) fenced(f score) score {
	const narrowest = 1e-4
	return func(ctx context.Context, us [][]float64, blur float64) ([]float64, error) {
		scores, err := f(ctx, us, blur)
		width := max(blur, narrowest)
		for i := range scores {
			scores[i] -= c.domain().Breach(us[i]) / (2 * width * width)
		}
		return scores, err
	}
}

// ascend follows the gradient along some sides.
func (c climber) ascend(ctx context.Context, f score, u []float64, free []int, blur float64) (spot, error) {
	const mostSteps, tolerance = 40, 1e-3
	objective := &differenced{score: c.fenced(f), blur: blur, through: u, free: free}
	if len(free) == 0 {
		value, err := objective.Value(ctx, nil)
		return spot{u, value}, err
	}
	sides := cov.Pick(c.space, free)
	box := optim.Box{
		Lo: list.Map(sides, func(s design.Side) float64 { return s.Unit(s.Lo) }),
		Hi: list.Map(sides, func(s design.Side) float64 { return s.Unit(s.Hi) }),
	}
	method := optim.LBFGS(cov.Pick(u, free), box)
	state := method.State()
	for !state.Done && state.Steps < mostSteps {
		if err := method.Step(ctx, objective, tolerance); err != nil {
			return spot{}, err
		}
	}
	return spot{objective.point(state.X), state.Value}, nil
}

// differenced is a score along some sides, with the others held. It takes
// derivatives by central differences, which serve any covariance.
type differenced struct {
	score   score
	blur    float64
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
	values, err := f.score(ctx, [][]float64{f.last}, f.blur)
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
	values, err := f.score(ctx, us, f.blur)
	if err != nil {
		return err
	}
	for k := range grad {
		grad[k] = (values[2*k] - values[2*k+1]) / (2 * difference)
	}
	return nil
}
