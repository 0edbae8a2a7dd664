// Package acquire chooses where to evaluate a function next, to minimise some of its
// outcomes and keep others within limits. Points are rows in the unit cube.
package acquire

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// An Outcome is a fitted Gaussian process for one result, with what is asked of it.
type Outcome struct {
	*exact.Posterior
	Spread float64 // the sd of its values
	Sought bool    // it is an objective, to minimise
	Lo, Hi float64 // its limits, which may be infinite
}

// A Search is what is known of a function.
type Search struct {
	Space    design.Space
	Features func(us [][]float64) cov.Points // what the processes take for some points
	Rule     Rule
	Outcomes []Outcome

	Done, Failed, Pending [][]float64
	Feasible              []bool // for each that is done
	Noisy                 bool   // a second evaluation at a point can tell more
}

// Distances, in the unit cube.
const (
	same = 1e-6 // within which two points count as one
	// No point comes closer to one that is pending, unless very many are.
	pendingReach = 0.02
)

// Gains, as logarithms of a share of an objective's spread.
var (
	slightGain = math.Log(1e-4)
	noGain     = math.Log(1e-8)
)

// boldMargin is the share of an objective's spread by which a bold step aims below the best.
const boldMargin = 0.3

// A step is what the choice of one point works from.
type step struct {
	Search
	climber
	w           *linalg.Worker
	believed    []Outcome
	good, front [][]float64 // as from leaders
	taken       [][]float64
}

func (s Search) newStep(ctx context.Context) (st step, err error) {
	st = step{Search: s, w: linalg.NewWorker(1), taken: slices.Concat(s.Done, s.Failed, s.Pending)}
	st.climber = climber{space: s.Space, barred: st.taken}
	if s.Noisy {
		st.barred = slices.Concat(s.Failed, s.Pending)
	}
	st.believed, err = s.believe(ctx, st.w)
	if err != nil {
		return st, err
	}
	st.good, st.front, err = s.leaders(ctx, st.w)
	return st, err
}

// Next returns the point to evaluate, or nil if a finite space has none left. Once little is
// left to gain near the best, some steps look elsewhere, in case the model is too sure of the rest.
func (s Search) Next(ctx context.Context, random *rand.Rand) ([]float64, error) {
	st, err := s.newStep(ctx)
	if err != nil {
		return nil, err
	}
	us := st.candidates(st.good, random)
	if len(us) == 0 {
		return nil, nil
	}
	u, gain, err := st.maximise(ctx, s.score(st.w, st.believed, st.front, 0), us)
	if err != nil {
		return nil, err
	}
	if away, err := st.escape(ctx, gain, random); away != nil || err != nil {
		return away, err
	}
	size := float64(1+len(s.objectives())) / 2 // a volume is a product of shares
	if st.fresh(u) && (gain > size*slightGain || gain > size*noGain && len(st.taken)%2 == 0) {
		return u, nil
	}
	u, gain, err = st.maximise(ctx, s.wary(s.score(st.w, st.believed, st.front, boldMargin)), us)
	if err != nil || st.fresh(u) && gain > 3*size*noGain {
		return u, err
	}
	u, _, err = st.maximise(ctx, s.wary(func(ctx context.Context, us [][]float64) ([]float64, error) {
		return list.Map(us, func(u []float64) float64 { return s.allowance(u) + math.Log(design.Gap(u, st.taken)) }), ctx.Err()
	}), us)
	return u, err
}

// objectives returns the places of the outcomes that are sought.
func (s Search) objectives() []int {
	return list.Where(len(s.Outcomes), func(m int) bool { return s.Outcomes[m].Sought })
}

// wary rules out what is nearer to a failure than to a success: only a real gain is worth that risk.
func (s Search) wary(f score) score {
	return func(ctx context.Context, us [][]float64) ([]float64, error) {
		scores, err := f(ctx, us)
		for i := range scores {
			if len(s.Failed) > 0 && design.Gap(us[i], s.Failed) < design.Gap(us[i], s.Done) {
				scores[i] = math.Inf(-1)
			}
		}
		return scores, err
	}
}

// predict returns each outcome at some points, with a variance that rounding has left above 0.
func (s Search) predict(ctx context.Context, w *linalg.Worker, outcomes []Outcome, us [][]float64) ([]cov.Marginals, error) {
	x := s.Features(us)
	all := make([]cov.Marginals, len(outcomes))
	for k, o := range outcomes {
		m, err := o.Marginals(ctx, w, cov.Target{Cov: o.Cov, X: x})
		if err != nil {
			return nil, err
		}
		for i, v := range m.Variance {
			m.Variance[i] = max(v, 1e-15*m.Prior[i], 1e-200)
		}
		all[k] = m
	}
	return all, nil
}

// believe returns the outcomes as if the pending and failed points had given just
// what is expected, without noise. That leaves the means as they were, and takes away
// the reason to look there (Ginsbourger, Le Riche and Carraro 2010).
func (s Search) believe(ctx context.Context, w *linalg.Worker) ([]Outcome, error) {
	extra := slices.Concat(s.Pending, s.Failed)
	if len(extra) == 0 {
		return s.Outcomes, nil
	}
	expected, err := s.predict(ctx, w, s.Outcomes, extra)
	if err != nil {
		return nil, err
	}
	believed := slices.Clone(s.Outcomes)
	for k, o := range s.Outcomes {
		m := expected[k]
		all := exact.Problem{Cov: o.Cov, Y: slices.Concat(o.Y, m.Mean), Known: make([]float64, len(o.Y))}
		for j, column := range s.Features(extra) {
			all.X = append(all.X, slices.Concat(o.X[j], column))
		}
		for i, noise := range m.Noise {
			all.Known = append(all.Known, min(0, 1e-9*m.Prior[i]-noise)) // cancels the covariance's own
		}
		believed[k].Posterior, err = o.Extend(ctx, w, all)
		if err != nil {
			return nil, err
		}
	}
	return believed, nil
}

// leaders looks at the points that are done or pending, moved into the cube. It returns
// the front of those that are feasible, as expected values in units of their spreads,
// and some points near which to search: the front's, or the few best.
func (s Search) leaders(ctx context.Context, w *linalg.Worker) (good, front [][]float64, err error) {
	const few = 5
	us := s.inCube(slices.Concat(s.Done, s.Pending))
	expected, err := s.predict(ctx, w, s.Outcomes, us)
	if err != nil {
		return nil, nil, err
	}
	doubts := list.Make(len(us), func(i int) float64 { return -s.feasibility(expected, i) })
	feasible := list.Where(len(us), func(i int) bool {
		if i < len(s.Done) {
			return s.Feasible[i]
		}
		return doubts[i] < math.Ln2
	})
	objectives := s.objectives()
	if len(feasible) == 0 || len(objectives) == 0 {
		return cov.Pick(us, list.First(ranking(doubts), few)), nil, nil
	}
	values := list.Map(feasible, func(i int) []float64 {
		return list.Map(objectives, func(m int) float64 { return expected[m].Mean[i] / s.Outcomes[m].Spread })
	})
	best := Front(values)
	front = cov.Pick(values, best)
	if len(objectives) == 1 {
		best = list.First(ranking(list.Column(values, 0)), few)
	}
	return cov.Pick(us, cov.Pick(feasible, best)), front, nil
}

// inCube returns the nearest settings to some points.
func (s Search) inCube(us [][]float64) [][]float64 {
	return s.Space.Snap(list.Map(us, func(u []float64) []float64 { return list.Map(u, clamp) }))
}

func clamp(u float64) float64 { return max(0, min(1, u)) }

// ranking returns the places of the values, the least first.
func ranking(values []float64) []int {
	order := list.Indices(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// feasibility is the log of the chance that point i is within every limit.
func (s Search) feasibility(expected []cov.Marginals, i int) (total float64) {
	for m, o := range s.Outcomes {
		total += logChance(expected[m].Mean[i], math.Sqrt(expected[m].Variance[i]), o.Lo, o.Hi)
	}
	return total
}

// reference returns the point up to which volume counts: somewhat beyond the
// front's worst values, so that to extend the front is a gain too.
func reference(front [][]float64) []float64 {
	const beyond, least = 0.1, 0.5 // of the front's extent, and of the spread
	if len(front[0]) == 1 {
		return front[0]
	}
	return list.Make(len(front[0]), func(m int) float64 {
		values := list.Column(front, m)
		return slices.Max(values) + max(least, beyond*(slices.Max(values)-slices.Min(values)))
	})
}

// score is the rule's gain beyond the front and a margin, times the chance of being
// feasible (Gardner and others 2014); with no front yet, it is that chance alone. It is
// scaled by 1 − sn/√(sd² + sn²), as an evaluation tells little where every outcome is
// already known better than its noise (Huang and others 2006).
func (s Search) score(w *linalg.Worker, outcomes []Outcome, front [][]float64, margin float64) score {
	var open region
	if front != nil {
		open = newRegion(front, reference(front))
	}
	objectives := s.objectives()
	means, sds := make([]float64, len(objectives)), make([]float64, len(objectives))
	return func(ctx context.Context, us [][]float64) ([]float64, error) {
		expected, err := s.predict(ctx, w, outcomes, us)
		if err != nil {
			return nil, err
		}
		scores := make([]float64, len(us))
		for i, u := range us {
			news := 0.0
			for _, m := range expected {
				total := math.Sqrt(m.Variance[i] + m.Noise[i])
				news = max(news, m.Variance[i]/total/(total+math.Sqrt(m.Noise[i])))
			}
			scores[i] = s.allowance(u) + s.feasibility(expected, i) + math.Log(news)
			if front == nil {
				continue
			}
			for k, m := range objectives {
				means[k] = expected[m].Mean[i]/outcomes[m].Spread + margin
				sds[k] = math.Sqrt(expected[m].Variance[i]) / outcomes[m].Spread
			}
			scores[i] += open.logGain(s.Rule, means, sds)
		}
		return scores, nil
	}
}

// allowance is the log of the chance that an evaluation succeeds, less a penalty
// close to one that is pending. The odds of success are a power of the distance to
// the nearest failure over that to the nearest success. So they vanish among
// failures, are even halfway to a success, and a stray failure rules out little.
func (s Search) allowance(u []float64) float64 {
	const steepness = 6
	reach := min(pendingReach, 0.25/float64(len(s.Pending)+1))
	allowed := math.Log(max(0, 1-math.Pow(reach/design.Gap(u, s.Pending), 4)))
	if len(s.Failed) > 0 {
		allowed -= math.Log1p(math.Pow((design.Gap(u, s.Done)+same)/design.Gap(u, s.Failed), steepness))
	}
	return allowed
}
