package trials

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A warp maps a result's values to those that a surrogate models: v = (y − origin)/unit
// or, bent, log(1 + |v|) with the sign of v. Of an objective's, lower is better.
type warp struct {
	origin, unit float64 // the unit is negative when maximising
	bent         bool
}

func (w warp) forward(y float64) float64 {
	v := (y - w.origin) / w.unit
	if w.bent {
		return math.Copysign(math.Log1p(math.Abs(v)), v)
	}
	return v
}

func (w warp) back(v float64) float64 {
	if w.bent {
		v = math.Copysign(math.Expm1(math.Abs(v)), v)
	}
	return w.origin + w.unit*v
}

// logSlope returns the sum of log |dv/dy|, which makes the evidences of two warps comparable.
func (w warp) logSlope(vs []float64) (total float64) {
	for _, v := range vs {
		total -= math.Log(math.Abs(w.unit))
		if w.bent {
			total -= math.Abs(v)
		}
	}
	return total
}

// sign turns an objective into one to minimise.
func sign(g dsl.Goal) float64 {
	if g.Sense == dsl.Max {
		return -1
	}
	return 1
}

// warps returns those worth trying on some values that are not all the same: a straight one, and
// then ever more bent. A few huge values would flatten the rest, which a logarithm undoes. It keeps
// the detail about the best value or, of a result that is only limited, about the one nearest to a limit.
func warps(y []float64, g dsl.Goal) []warp {
	distances := list.Map(y, func(v float64) float64 {
		if g.Sense == 0 {
			return min(math.Abs(v-g.Lo), math.Abs(v-g.Hi))
		}
		return sign(g) * v
	})
	origin := y[slices.Index(distances, slices.Min(distances))]
	sorted := slices.Compact(dist.Sorted(list.Map(y, func(v float64) float64 { return math.Abs(v - origin) })))
	n := len(sorted)
	whole, half := sorted[n-1], sorted[n/2]
	all := []warp{{origin: origin, unit: sign(g) * whole}}
	if n < 5 || whole/half > 1e300 {
		return all
	}
	for unit := min(whole/5, 2*half); unit > half/50; unit /= 8 {
		all = append(all, warp{origin: origin, unit: sign(g) * unit, bent: true})
	}
	return all
}
