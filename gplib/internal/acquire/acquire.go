// Package acquire chooses where to evaluate a function next, to find its minimum.
// Points are rows in the unit cube.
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
)

// A Process is a fitted Gaussian process over the box.
type Process struct {
	*exact.Posterior
	Theta []float64
}

// A Search is what is known of a function.
type Search struct {
	Box    design.Box
	Rule   Rule
	Value  Process // of the function
	Spread float64 // the sd of its values

	Done, Failed, Pending [][]float64
	Noisy                 bool // a second evaluation at a point can tell more
}

// Distances, in the unit cube.
const (
	same = 1e-6 // within which two points count as one
	// No point comes closer to one that is pending, unless very many are.
	pendingReach = 0.02
)

// Gains, as logarithms of a share of the function's spread.
var (
	slightGain = math.Log(1e-4)
	noGain     = math.Log(1e-8)
)

// boldMargin is the share of the function's spread by which a bold step aims below the best.
const boldMargin = 0.3

// Next returns the point to evaluate. Once little is left to gain near the best,
// every other step aims far below it, in case the model is too sure of the rest
// of the box. Where nothing is left, it fills the widest gap.
func (s Search) Next(ctx context.Context, random *rand.Rand) ([]float64, error) {
	w := linalg.NewWorker(1)
	believed, err := s.believe(ctx, w)
	if err != nil {
		return nil, err
	}
	good, best, err := s.leaders(ctx, w)
	if err != nil {
		return nil, err
	}
	us, taken := candidates(len(s.Box.Lo), good, random), slices.Concat(s.Done, s.Failed, s.Pending)
	fresh := func(u []float64) bool {
		return s.Noisy && design.Gap(u, s.Pending) > same || design.Gap(u, taken) > same
	}
	u, gain, err := maximise(ctx, s.score(w, believed, best), us)
	if err != nil || fresh(u) && (gain > slightGain || gain > noGain && len(taken)%2 == 0) {
		return u, err
	}
	u, gain, err = maximise(ctx, s.wary(s.score(w, believed, best-boldMargin*s.Spread)), us)
	if err != nil || fresh(u) && gain > 3*noGain {
		return u, err
	}
	u, _, err = maximise(ctx, s.wary(func(ctx context.Context, us [][]float64) ([]float64, error) {
		scores := make([]float64, len(us))
		for i, u := range us {
			scores[i] = s.allowance(u) + math.Log(design.Gap(u, taken))
		}
		return scores, ctx.Err()
	}), us)
	return u, err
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

func (p Process) at(ctx context.Context, w *linalg.Worker, x cov.Points) (cov.Marginals, error) {
	return p.Marginals(ctx, w, cov.Target{Cov: p.Cov, X: x})
}

// believe returns the process as if the pending and failed points had given just
// what it expects, without noise. That leaves its mean as it was, and takes away
// the reason to look there (Ginsbourger, Le Riche and Carraro 2010).
func (s Search) believe(ctx context.Context, w *linalg.Worker) (Process, error) {
	p, extra := s.Value, s.Box.Points(slices.Concat(s.Pending, s.Failed))
	if extra.Len() == 0 {
		return p, nil
	}
	m, err := p.at(ctx, w, extra)
	if err != nil {
		return p, err
	}
	all := exact.Problem{Cov: p.Cov, Y: slices.Concat(p.Y, m.Mean), Known: make([]float64, len(p.Y))}
	for j, column := range extra {
		all.X = append(all.X, slices.Concat(p.X[j], column))
	}
	for i, noise := range m.Noise {
		all.Known = append(all.Known, min(0, 1e-9*m.Prior[i]-noise)) // cancels the covariance's own
	}
	p.Posterior, err = p.Extend(ctx, w, all)
	return p, err
}

// leaders returns the few points where the process is lowest, of those in the
// cube that are done or pending, and its value at the first.
func (s Search) leaders(ctx context.Context, w *linalg.Worker) (good [][]float64, best float64, err error) {
	const few = 5
	us := slices.Concat(s.Done, s.Pending)
	for i, u := range us {
		us[i] = slices.Clone(u)
		for j, v := range u {
			us[i][j] = max(0, min(1, v))
		}
	}
	m, err := s.Value.at(ctx, w, s.Box.Points(us))
	if err != nil {
		return nil, 0, err
	}
	order := ranking(m.Mean)
	return cov.Pick(us, order[:min(few, len(order))]), m.Mean[order[0]], nil
}

// ranking returns the places of the values, the least first.
func ranking(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// score is the rule's gain below a target. It is scaled by 1 − sn/√(sd² + sn²),
// as an evaluation tells little where f is already known better than the noise
// (Huang and others 2006).
func (s Search) score(w *linalg.Worker, p Process, target float64) score {
	return func(ctx context.Context, us [][]float64) ([]float64, error) {
		m, err := p.at(ctx, w, s.Box.Points(us))
		if err != nil {
			return nil, err
		}
		scores := make([]float64, len(us))
		for i, u := range us {
			variance := max(m.Variance[i], 1e-15*m.Prior[i], 1e-200)
			total := math.Sqrt(variance + m.Noise[i])
			scores[i] = s.allowance(u) + s.Rule((target-m.Mean[i])/s.Spread, math.Sqrt(variance)/s.Spread) + math.Log(variance/total/(total+math.Sqrt(m.Noise[i])))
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
