package design

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Side is the values that one input may take. Those of a discrete side share
// [0, 1] in equal slices, and each stands at the middle of its own.
type Side struct {
	Lo, Hi    float64
	Log       bool      // it is spread evenly by its logarithm
	Count     int       // of its values, or 0 for real numbers
	Values    []float64 // in order; nil for the whole numbers from Lo to Hi
	Unordered bool      // its values only number some choices
}

// Discrete reports whether the side's values can be counted.
func (s Side) Discrete() bool { return s.Count > 0 }

func (s Side) slice(u float64) int { return max(0, min(s.Count-1, int(u*float64(s.Count)))) }

func (s Side) middle(k float64) float64 { return (k + 0.5) / float64(s.Count) }

// Place maps u from [0, 1] to the side. The ends map exactly.
func (s Side) Place(u float64) float64 {
	switch {
	case s.Values != nil:
		return s.Values[s.slice(u)]
	case s.Discrete():
		return s.Lo + float64(s.slice(u))
	case s.Log && u > 0.5:
		return s.Hi * math.Pow(s.Hi/s.Lo, u-1)
	case s.Log:
		return s.Lo * math.Pow(s.Hi/s.Lo, u)
	case u > 0.5:
		return s.Hi - (1-u)*(s.Hi-s.Lo)
	}
	return s.Lo + u*(s.Hi-s.Lo)
}

// Between is Place for a side whose ordered values are joined by straight lines.
func (s Side) Between(u float64) float64 {
	u = s.clamp(u)
	if !s.Discrete() || s.Unordered {
		return s.Place(u)
	}
	own := s.Place(u)
	offset := (u - s.middle(float64(s.slice(u)))) * float64(s.Count)
	next := s.Place(u + math.Copysign(1, offset)/float64(s.Count))
	return own + math.Abs(offset)*(next-own)
}

// clamp keeps u between the places of the side's ends.
func (s Side) clamp(u float64) float64 {
	if s.Discrete() {
		return max(s.middle(0), min(s.middle(float64(s.Count-1)), u))
	}
	return max(0, min(1, u))
}

// Unit is the inverse of Place.
func (s Side) Unit(v float64) float64 {
	switch {
	case s.Values != nil:
		return s.middle(float64(slices.Index(s.Values, v)))
	case s.Discrete():
		return s.middle(v - s.Lo)
	case s.Log:
		return math.Log(v/s.Lo) / math.Log(s.Hi/s.Lo)
	}
	return (v - s.Lo) / (s.Hi - s.Lo)
}

// A Space is a side for each input.
type Space []Side

// Box returns the least and the greatest value of each side.
func (s Space) Box() Box {
	return Box{Lo: list.Map(s, func(s Side) float64 { return s.Lo }), Hi: list.Map(s, func(s Side) float64 { return s.Hi })}
}

// At maps a point of the unit cube into the space.
func (s Space) At(u []float64) []float64 {
	return list.Make(len(s), func(j int) float64 { return s[j].Place(u[j]) })
}

// Between is At, as by [Side.Between].
func (s Space) Between(u []float64) []float64 {
	return list.Make(len(s), func(j int) float64 { return s[j].Between(u[j]) })
}

// Unit is the inverse of At.
func (s Space) Unit(x []float64) []float64 {
	return list.Make(len(s), func(j int) float64 { return s[j].Unit(x[j]) })
}

// Points maps points of the unit cube into the space, column by column.
func (s Space) Points(us [][]float64) cov.Points {
	return list.Make(len(s), func(j int) []float64 {
		return list.Map(us, func(u []float64) float64 { return s[j].Place(u[j]) })
	})
}

// Snap moves points of the unit cube, in place, to the middles of their slices, and returns them.
func (s Space) Snap(us [][]float64) [][]float64 {
	for j, side := range s {
		if !side.Discrete() {
			continue
		}
		for _, u := range us {
			u[j] = side.middle(float64(side.slice(u[j])))
		}
	}
	return us
}

// Reals returns the places of the sides that are not discrete.
func (s Space) Reals() []int { return list.Where(len(s), func(j int) bool { return !s[j].Discrete() }) }

// Ordered returns the places of the sides that are not choices.
func (s Space) Ordered() []int {
	return list.Where(len(s), func(j int) bool { return !s[j].Unordered })
}

// Size returns the number of settings, which is +Inf if any side is real.
func (s Space) Size() float64 {
	size := 1.0
	for _, side := range s {
		if !side.Discrete() {
			return math.Inf(1)
		}
		size *= float64(side.Count)
	}
	return size
}

// Every returns all the settings in the unit cube, or nil if there are over twice
// as many as a study can try. A random point is then more likely new than not.
func (s Space) Every() [][]float64 {
	const most = 4096
	if s.Size() > most {
		return nil
	}
	return list.Make(int(s.Size()), func(i int) []float64 {
		u := make([]float64, len(s))
		for j, side := range s {
			u[j] = side.middle(float64(i % side.Count))
			i /= side.Count
		}
		return u
	})
}

// Neighbours returns the points that differ from u on one discrete side: by any
// other choice, or by 1, 2, 4, … steps.
func (s Space) Neighbours(u []float64) (near [][]float64) {
	for j, side := range s {
		for step := 1; step < side.Count; {
			here := side.slice(u[j])
			for _, k := range []int{here - step, here + step} {
				if k >= 0 && k < side.Count {
					moved := slices.Clone(u)
					moved[j] = side.middle(float64(k))
					near = append(near, moved)
				}
			}
			if side.Unordered {
				step++
			} else {
				step *= 2
			}
		}
	}
	return near
}

// width is the number of a side's features.
func (s Side) width() int {
	if s.Unordered && s.Count > 2 {
		return s.Count
	}
	return 1
}

// FeatureSides returns the place of the side that each feature stands for.
func (s Space) FeatureSides() (sides []int) {
	for j, side := range s {
		sides = append(sides, slices.Repeat([]int{j}, side.width())...)
	}
	return sides
}

// Features returns points of the unit cube column by column, about its centre, with an
// indicator for each choice in place of an unordered side. That is ½ and not 1, so that
// two choices are about as far apart as two random values of a real input.
func (s Space) Features(us [][]float64) (x cov.Points) {
	for j, side := range s {
		if side.width() == 1 {
			x = append(x, list.Map(us, func(u []float64) float64 { return u[j] - 0.5 }))
			continue
		}
		for k := range side.Count {
			x = append(x, list.Map(us, func(u []float64) float64 {
				if side.slice(u[j]) == k {
					return 0.5
				}
				return 0
			}))
		}
	}
	return x
}

// Space returns the box as real sides.
func (b Box) Space() Space {
	return list.Make(len(b.Lo), func(j int) Side { return Side{Lo: b.Lo[j], Hi: b.Hi[j]} })
}
