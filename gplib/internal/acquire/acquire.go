// Package acquire chooses where to evaluate a function next, to minimise some of its
// outcomes and keep others within limits. Points are rows in the unit cube.
package acquire

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// An Outcome is a fitted Gaussian process for one result, or a known function, with what is asked of it.
type Outcome struct {
	*exact.Posterior
	Known  func(u []float64) float64 // nil if there is a posterior
	Spread float64                   // the sd of its values
	Sought bool                      // it is an objective, to minimise
	Lo, Hi float64                   // its limits, which may be infinite
	Bend   *Bend                     // nil if its values are proportional to the result's
}

// A Bend is a rising map between a result, in any unit, and the values of its process, in units of their spread.
type Bend struct {
	Forward, Back func(float64) float64
	Spread        float64 // of the result
}

func (o Outcome) limited() bool { return !math.IsInf(o.Lo, 0) || !math.IsInf(o.Hi, 0) }

// A Search is what is known of a function.
type Search struct {
	design.Domain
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

// The least gains that are worth a step of each kind, as logarithms of a share of an objective's spread.
var (
	usualAbove  = math.Log(1e-4)
	polishAbove = math.Log(1e-7)
	boldAbove   = math.Log(1e-24)
)

// Steps take turns at what they try besides the rule's own choice. A turn follows from the
// number of trials, and not from a budget, so that a search may stop or resume anywhere.
const (
	polishTurn = iota
	pursueTurn
	sweepTurn
	turns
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
	turn        int
}

func (s Search) newStep(ctx context.Context) (st step, err error) {
	st = step{Search: s, w: linalg.NewWorker(1), taken: slices.Concat(s.Done, s.Failed, s.Pending)}
	st.climber = climber{space: s.Space, limits: s.Limits, barred: st.taken}
	st.turn = len(st.taken) % turns
	if s.Limits != nil || slices.ContainsFunc(s.Outcomes, Outcome.limited) {
		st.blurs = []float64{1e-2, 1e-3, 1e-4} // along a limit that is well known, the score is a knife's edge
	}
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
	if u, err := st.polish(ctx, us); u != nil || err != nil {
		return u, err
	}
	usual, err := st.maximise(ctx, s.score(st.w, st.believed, st.front, 0), us)
	if err != nil {
		return nil, err
	}
	if u, err := st.escape(ctx, usual.value, random); u != nil || err != nil {
		return u, err
	}
	size := float64(1+len(s.objectives())) / 2 // a volume is a product of shares
	if st.fresh(usual.u) && usual.value > size*usualAbove {
		return usual.u, nil
	}
	bold, err := st.maximise(ctx, s.wary(s.score(st.w, st.believed, st.front, boldMargin)), us)
	if err != nil || st.fresh(bold.u) && bold.value > size*boldAbove {
		return bold.u, err
	}
	widest, err := st.maximise(ctx, s.wary(func(ctx context.Context, us [][]float64, _ float64) ([]float64, error) {
		return list.Map(us, func(u []float64) float64 { return s.allowance(u) + math.Log(design.Gap(u, st.taken)) }), ctx.Err()
	}), us)
	return widest.u, err
}

// polish returns, in its turn, the best point for a search that has little doubt of its models, or
// else nil. The rule alone circles an optimum, where the doubt is, and is slow to try the middle.
func (st step) polish(ctx context.Context, us [][]float64) ([]float64, error) {
	const doubt = 0.2
	if st.turn != polishTurn || st.front == nil {
		return nil, nil
	}
	top, err := st.maximise(ctx, st.doubting(doubt).score(st.w, st.believed, st.front, 0), us)
	if err != nil || !st.fresh(top.u) || !(top.value > polishAbove) {
		return nil, err
	}
	return top.u, nil
}

// doubting returns the search with each objective's sd multiplied by a factor.
func (s Search) doubting(factor float64) Search {
	rule := s.Rule
	s.Rule = func(margin, sd float64) float64 { return rule(margin, factor*sd) }
	return s
}

// objectives returns the places of the outcomes that are sought.
func (s Search) objectives() []int {
	return list.Where(len(s.Outcomes), func(m int) bool { return s.Outcomes[m].Sought })
}

// wary rules out what is nearer to a failure than to a success: only a real gain is worth that risk.
func (s Search) wary(f score) score {
	return func(ctx context.Context, us [][]float64, blur float64) ([]float64, error) {
		scores, err := f(ctx, us, blur)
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
		if o.Known != nil {
			all[k] = o.exactly(us)
			continue
		}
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

// exactly returns a known outcome at some points, with just enough doubt that its gain keeps a slope.
func (o Outcome) exactly(us [][]float64) cov.Marginals {
	sd := 1e-6 * o.Spread
	return cov.Marginals{Mean: list.Map(us, o.Known), Variance: slices.Repeat([]float64{sd * sd}, len(us))}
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
		if o.Known != nil {
			continue
		}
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
		return doubts[i] < math.Ln2 && s.Holds(us[i])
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

// region returns what a new point may come to dominate, up to somewhat beyond the
// front's worst values, so that to extend the front is a gain too.
func (s Search) region(front [][]float64) region {
	const beyond, least = 0.1, 0.5 // of the front's extent, and of the spread
	if len(front[0]) == 1 {
		return newRegion(front, front[0])
	}
	past := func(lo, hi, spread float64) float64 { return hi + max(least*spread, beyond*(hi-lo)) }
	objectives := cov.Pick(s.Outcomes, s.objectives())
	r := newRegion(front, list.Make(len(objectives), func(k int) float64 {
		values := list.Column(front, k)
		lo, hi := slices.Min(values), slices.Max(values)
		top := past(lo, hi, 1)
		if b := objectives[k].Bend; b != nil {
			if nearer := b.Forward(past(b.Back(lo), b.Back(hi), b.Spread)); nearer < top && nearer > hi {
				return nearer
			}
		}
		return top
	}))
	for k, o := range objectives {
		if o.Bend != nil {
			r.stretch(k, o.Bend.Back)
		}
	}
	return r
}

// score is the rule's gain beyond the front and a margin, times the chance of being
// feasible (Gardner and others 2014); with no front yet, it is that chance alone. It is
// scaled by 1 − sn/√(sd² + sn²), as an evaluation tells little where every outcome is
// already known better than its noise (Huang and others 2006).
func (s Search) score(w *linalg.Worker, outcomes []Outcome, front [][]float64, margin float64) score {
	var open region
	if front != nil {
		open = s.region(front)
	}
	objectives := s.objectives()
	means, sds := make([]float64, len(objectives)), make([]float64, len(objectives))
	return func(ctx context.Context, us [][]float64, blur float64) ([]float64, error) {
		expected, err := s.predict(ctx, w, outcomes, us)
		if err != nil {
			return nil, err
		}
		for m, o := range outcomes {
			floats.AddConst(blur*o.Spread*blur*o.Spread, expected[m].Variance)
		}
		scores := make([]float64, len(us))
		for i, u := range us {
			scores[i] = s.allowance(u) + s.feasibility(expected, i) + math.Log(s.news(expected, i))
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

// news is the greatest 1 − sn/√(sd² + sn²) at point i among the outcomes that are measured, or 1 if none is.
func (s Search) news(expected []cov.Marginals, i int) (most float64) {
	for k, m := range expected {
		if s.Outcomes[k].Known == nil {
			total := math.Sqrt(m.Variance[i] + m.Noise[i])
			most = max(most, m.Variance[i]/total/(total+math.Sqrt(m.Noise[i])))
		}
	}
	return cmp.Or(most, 1)
}

// outerness is a slight penalty near the faces of the cube. A model is always least sure there,
// so it would try nothing but the two ends of an input that seems idle, and miss a dip between them.
func (s Search) outerness(u []float64) (penalty float64) {
	const onFace = 0.4 // nats
	for j, side := range s.Space {
		if v := 2*u[j] - 1; !side.Unordered {
			penalty += onFace * v * v * v * v
		}
	}
	return penalty
}

// allowance is the log of the chance that an evaluation succeeds, less penalties close to
// the faces and to a point that is pending. The odds of success are a power of the distance
// to the nearest failure over that to the nearest success. So they vanish among
// failures, are even halfway to a success, and a stray failure rules out little.
func (s Search) allowance(u []float64) float64 {
	const steepness = 6
	reach := min(pendingReach, 0.25/float64(len(s.Pending)+1))
	allowed := math.Log(max(0, 1-math.Pow(reach/design.Gap(u, s.Pending), 4))) - s.outerness(u)
	if len(s.Failed) > 0 {
		allowed -= math.Log1p(math.Pow((design.Gap(u, s.Done)+same)/design.Gap(u, s.Failed), steepness))
	}
	return allowed
}
