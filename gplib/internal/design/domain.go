package design

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Limit keeps a known function of the inputs finite, and from Lo to Hi.
type Limit struct {
	Value  func(x []float64) float64
	Lo, Hi float64
	Spread float64 // of its values over the space
}

// excess is how far the value at x is above Hi or, if negative, below Lo, in units of the spread.
func (l Limit) excess(x []float64) float64 {
	const undefined = 1e3
	v := l.Value(x)
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return undefined
	}
	return (v - max(l.Lo, min(l.Hi, v))) / l.Spread
}

// A Domain is the part of a space that is within some limits.
type Domain struct {
	Space  Space
	Limits []Limit
}

// Allows reports whether a setting, in the inputs' own units, is within the limits.
func (d Domain) Allows(x []float64) bool {
	return !slices.ContainsFunc(d.Limits, func(l Limit) bool { return l.excess(x) != 0 })
}

// Holds is Allows for a point of the unit cube.
func (d Domain) Holds(u []float64) bool { return d.Limits == nil || d.Allows(d.Space.At(u)) }

// Breach returns the sum of the squared excesses at u, which has a slope along whole numbers too.
func (d Domain) Breach(u []float64) (total float64) {
	for _, l := range d.Limits {
		excess := l.excess(d.Space.Between(u))
		total += excess * excess
	}
	return total
}

// Enter returns u if it holds; else a setting near it that does, or nil if none is found.
func (d Domain) Enter(u []float64) []float64 {
	const mostHops = 10
	if d.Holds(u) {
		return u
	}
	u = d.Space.Snap([][]float64{d.project(u, d.Space.Ordered())})[0]
	for range mostHops {
		u = d.project(u, d.Space.Reals())
		if d.Holds(u) {
			return u
		}
		near := d.Space.Neighbours(u)
		if near == nil {
			break
		}
		u = near[floats.MinIdx(list.Map(near, d.Breach))]
	}
	return nil
}

// project moves along some sides, by a Newton step on each broken limit in turn. Each aims
// a little inside, so that the steps come to an end (Motzkin and Schoenberg 1954).
func (d Domain) project(u []float64, free []int) []float64 {
	const mostRounds, least, most = 50, 1e-10, 1e-3 // of the spread
	u = slices.Clone(u)
	for range mostRounds {
		moved := false
		for _, l := range d.Limits {
			excess := l.excess(d.Space.Between(u))
			if excess == 0 {
				continue
			}
			depth := min(least+math.Abs(excess), most, (l.Hi-l.Lo)/l.Spread/2)
			change := -excess - math.Copysign(depth, excess)
			slopes := d.slopes(l, u, free, change)
			size := floats.Dot(slopes, slopes)
			if !(size > 0) || math.IsInf(size, 0) {
				continue
			}
			for k, j := range free {
				u[j] = d.Space[j].clamp(u[j] + change*slopes[k]/size)
			}
			moved = true
		}
		if !moved {
			break
		}
	}
	return u
}

// slopes returns those of a limit along some sides, or 0 where a bound is in the way of the wanted change.
func (d Domain) slopes(l Limit, u []float64, free []int, change float64) []float64 {
	const step = 1e-6
	x := d.Space.Between(u)
	return list.Map(free, func(j int) float64 {
		side, own := d.Space[j], x[j]
		below, above := side.clamp(u[j]-step), side.clamp(u[j]+step)
		x[j] = side.Between(above)
		rise := l.Value(x)
		x[j] = side.Between(below)
		rise -= l.Value(x)
		x[j] = own
		if above == below || rise*change > 0 && above <= u[j] || rise*change < 0 && below >= u[j] {
			return 0
		}
		return rise / (above - below) / l.Spread
	})
}

// Fill returns some settings with each that breaks a limit moved inside, or else left out. Those would
// crowd on the limits, so they then wander: in turn along one side, and by the difference between
// two others (ter Braak 2006), which keeps to a domain however thin it is.
func (d Domain) Fill(us [][]float64, random *rand.Rand) (inside [][]float64) {
	const rounds = 60
	var moved []int
	for _, u := range us {
		entered := d.Enter(u)
		if entered == nil {
			continue
		}
		if !slices.Equal(entered, u) {
			moved = append(moved, len(inside))
		}
		inside = append(inside, entered)
	}
	for round := range rounds {
		for _, i := range moved {
			u := slices.Clone(inside[i])
			if round%2 == 0 {
				u[random.IntN(len(u))] += random.Float64() * (2*random.Float64() - 1)
			} else {
				share := random.Float64()
				floats.AddScaled(u, share, inside[random.IntN(len(inside))])
				floats.AddScaled(u, -share, inside[random.IntN(len(inside))])
			}
			if slices.Min(u) >= 0 && slices.Max(u) <= 1 && d.Holds(d.Space.Snap([][]float64{u})[0]) {
				inside[i] = u
			}
		}
	}
	return inside
}

// Scatter returns all the settings that hold if they are few, and else up to n at random.
func (d Domain) Scatter(n int, random *rand.Rand) [][]float64 {
	if every := d.Space.Every(); every != nil {
		return list.Filter(every, d.Holds)
	}
	return d.Fill(d.Space.Snap(Uniform(n, len(d.Space), random)), random)
}

// Size returns the number of settings or, if they are too many to list, that of the space.
func (d Domain) Size() float64 {
	if every := d.Space.Every(); every != nil {
		return float64(len(list.Filter(every, d.Holds)))
	}
	return d.Space.Size()
}
