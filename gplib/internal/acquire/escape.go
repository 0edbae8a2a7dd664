package acquire

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Gains, as logarithms of a share of the objective's spread. The usual step's is modest, and then
// slight, as a basin is worked out. A move elsewhere is made only if its own is above some least.
var (
	modestGain, slightGain  = math.Log(0.2), math.Log(5e-3)
	sweepAbove, pursueAbove = math.Log(1e-3), math.Log(1e-2)
)

// escape returns, in its turns of a search for one objective, a point outside the basin
// of the best. It takes the gain of the usual step, and returns nil to leave that be.
func (st step) escape(ctx context.Context, gain float64, random *rand.Rand) ([]float64, error) {
	if st.front == nil || len(st.objectives()) > 1 {
		return nil, nil
	}
	if st.turn == pursueTurn && gain < slightGain {
		if u, err := st.pursue(ctx, random); u != nil || err != nil {
			return u, err
		}
	}
	if st.turn == pursueTurn && gain < modestGain || st.turn == sweepTurn && gain < slightGain {
		return st.sweep(ctx, random)
	}
	return nil, nil
}

// sweep changes one input of the best point, to a value far from any that was tried there.
// That finds a better basin of a function whose inputs act apart, and shows the model that they do.
func (st step) sweep(ctx context.Context, random *rand.Rand) ([]float64, error) {
	const stops, clearance = 32, 0.1
	const doubt = 3       // a model fitted mostly in one basin is too sure of the rest
	const mostInputs = 10 // more would take too many steps
	if len(st.Space) > mostInputs {
		return nil, nil
	}
	var us [][]float64
	for j := range st.Space {
		for k := range stops {
			u := slices.Clone(st.good[0])
			u[j] = (float64(k) + random.Float64()) / stops
			us = append(us, u)
		}
	}
	us = list.Filter(st.Space.Snap(us), func(u []float64) bool { return design.Gap(u, st.taken) > clearance && st.Holds(u) })
	spots, err := rate(ctx, st.wary(st.doubting(doubt).score(st.w, st.believed, st.front, boldMargin)), us, 0)
	if len(spots) == 0 || !(spots[0].value > sweepAbove) {
		return nil, err
	}
	return spots[0].u, nil
}

// pursue seeks to improve on the best point of another basin, as a restart would.
func (st step) pursue(ctx context.Context, random *rand.Rand) ([]float64, error) {
	const mostRivals = 3
	m := st.objectives()[0]
	us := st.inCube(cov.Pick(st.Done, list.Where(len(st.Done), func(i int) bool { return st.Feasible[i] })))
	heights := func(us [][]float64) ([]float64, error) {
		expected, err := st.predict(ctx, st.w, st.Outcomes[m:m+1], us)
		if err != nil {
			return nil, err
		}
		return list.Map(expected[0].Mean, func(v float64) float64 { return v / st.Outcomes[m].Spread }), nil
	}
	if len(us) < 2 {
		return nil, nil
	}
	values, err := heights(us)
	if err != nil {
		return nil, err
	}
	order := ranking(values)
	us, values = cov.Pick(us, order), cov.Pick(values, order)
	var leaders [][]float64
	for i := 0; i < len(us) && len(leaders) <= mostRivals; i++ {
		better := list.Filter(us[:i], func(u []float64) bool { return st.sameChoices(u, us[i]) })
		if len(better) > 0 {
			between, err := heights(st.Space.Snap(paths(us[i], better)))
			if err != nil {
				return nil, err
			}
			if runsDownhill(between, values[i]) {
				continue
			}
		}
		if i > 0 {
			near := st.candidates(us[i:i+1], random)
			if len(near) == 0 {
				break
			}
			f := st.within(st.score(st.w, st.believed, [][]float64{{values[i]}}, 0), us[i], leaders)
			top, err := st.maximise(ctx, st.wary(f), near)
			if err != nil || st.fresh(top.u) && top.value > pursueAbove {
				return top.u, err
			}
		}
		leaders = append(leaders, us[i])
	}
	return nil, nil
}

func (s Search) sameChoices(a, b []float64) bool {
	for j, side := range s.Space {
		if side.Unordered && a[j] != b[j] {
			return false
		}
	}
	return true
}

const pathStops = 5

// paths returns some stops on the line from a point to each of the few nearest others.
func paths(from []float64, others [][]float64) (stops [][]float64) {
	const few = 3
	order := ranking(list.Map(others, func(u []float64) float64 { return design.SquaredDistance(u, from) }))
	for _, to := range cov.Pick(others, list.First(order, few)) {
		for k := range pathStops {
			share := float64(k+1) / (pathStops + 1)
			stops = append(stops, list.Make(len(from), func(j int) float64 { return from[j] + share*(to[j]-from[j]) }))
		}
	}
	return stops
}

// runsDownhill reports whether any of the paths stays about as low as its start,
// which then is in the basin of a better point (Ursem 1999).
func runsDownhill(heights []float64, start float64) bool {
	const ripple = 0.01
	for path := range slices.Chunk(heights, pathStops) {
		if slices.Max(path) < start+ripple {
			return true
		}
	}
	return false
}

// within confines a score to the choices of a point, and to what is nearer to it than to any leader with those.
func (s Search) within(f score, centre []float64, leaders [][]float64) score {
	const margin = 2
	leaders = list.Filter(leaders, func(u []float64) bool { return s.sameChoices(u, centre) })
	return func(ctx context.Context, us [][]float64, blur float64) ([]float64, error) {
		scores, err := f(ctx, us, blur)
		for i := range scores {
			if !s.sameChoices(us[i], centre) || margin*design.Gap(us[i], [][]float64{centre}) > design.Gap(us[i], leaders) {
				scores[i] = math.Inf(-1)
			}
		}
		return scores, err
	}
}
