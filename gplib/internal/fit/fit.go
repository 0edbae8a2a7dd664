package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// Tolerances, in nats left to gain.
const (
	roughTolerance = 3e-3
	fineTolerance  = 1e-5
	rowTolerance   = 1e-8 // for each row: steps on large data are dear, and rounding grows
	// Where a few more steps cost nothing, they settle the last digits that users read.
	smallTolerance, smallRows = 1e-9, 100
)

// Which optima are climbed to their tops.
const (
	mostFinalists, thoroughFinalists = 3, 8
	// A stand-in may be wrong about the gap between two optima by so many nats, and so many more for each row.
	standInMargin, standInRowMargin = 5, 0.01
	thoroughMargin                  = 4 // times the usual
)

// Maximise returns the best optimum that it finds.
func Maximise(ctx context.Context, p Problem) (*Result, error) {
	s := NewSpace(p)
	if s.Len() == 0 {
		return &Result{Optimum: Optimum{Theta: s.Theta(nil)}, Converged: true}, nil
	}
	full := newPool(p, s, p.Engine, p.Copies)
	standIn := full
	if p.Screen != nil {
		standIn = newPool(p, s, p.Screen, cmp.Or(p.ScreenCopies, math.MaxInt))
	}
	meter := &meter{ctx: ctx}
	defer meter.finish()
	standIn.meter, full.meter = meter, meter

	found, err := climbFromGuesses(ctx, standIn, p)
	if err != nil {
		return nil, err
	}
	tolerance := p.tolerance()
	// The stand-in may rank optima wrongly; the engine itself has only left some unfinished.
	margin, most := 2*CloseRival, mostFinalists
	meter.stage = stage{0.9, 1}
	if standIn != full {
		margin = standInMargin + standInRowMargin*float64(len(p.Y))
		meter.stage = stage{0.3, 1}
	}
	if p.Thorough {
		margin, most = thoroughMargin*margin, thoroughFinalists
	}
	finalists := s.shortlist(found, margin, most)
	if standIn != full {
		finalists, err = standIn.finish(ctx, finalists)
		if err != nil {
			return nil, err
		}
		finalists = s.shortlist(finalists, margin, most)
	}
	ends, err := full.race(ctx, places(finalists), rules{tolerance: tolerance, keep: most}, nil)
	if err != nil {
		return nil, err
	}
	if len(ends) == 0 {
		return nil, ErrNoStart
	}
	ends, err = anneal(ctx, p, full, ends, tolerance)
	if err != nil {
		return nil, err
	}
	return s.result(ends, full), nil
}

// Climb returns the best of the optima to which some thetas lead.
func Climb(ctx context.Context, p Problem, starts [][]float64) (*Result, error) {
	s := NewSpace(p)
	if s.Len() == 0 {
		return Maximise(ctx, p)
	}
	full := newPool(p, s, p.Engine, p.Copies)
	full.meter = &meter{ctx: ctx, stage: stage{0.9, 1}}
	defer full.meter.finish()
	ends, err := full.race(ctx, list.Map(starts, s.Point), rules{tolerance: p.tolerance(), keep: len(starts)}, nil)
	if err != nil {
		return nil, err
	}
	if len(ends) == 0 {
		return nil, ErrNoStart
	}
	return s.result(ends, full), nil
}

// tolerance is that of the last climb.
func (p Problem) tolerance() float64 {
	if len(p.Y) <= smallRows {
		return smallTolerance
	}
	return max(fineTolerance, rowTolerance*float64(len(p.Y)))
}

func (s *Space) result(ends []*optim.State, full *pool) *Result {
	return &Result{
		Optimum: s.optimum(ends[0]), Converged: !ends[0].Stuck, Rivals: s.rivals(ends),
		Evaluations: full.evaluations(), curvature: ends[0].Curvature,
	}
}

// distinct reports whether two ends are different optima. Two of one height are
// the same with terms exchanged, or with a term that does nothing.
func (s *Space) distinct(a, b *optim.State) bool {
	const sameHeight = 0.05 // nats
	return math.Abs(a.Value-b.Value) > sameHeight && !s.near(a.X, b.X)
}

func (s *Space) near(a, b []float64) bool {
	const samePlace = 0.7 // a factor of 2 in a positive parameter
	return distance(a, b) <= samePlace && s.sameCycles(a, b)
}

// shortlist returns the best distinct ends that are within margin of the first.
func (s *Space) shortlist(found []*optim.State, margin float64, most int) []*optim.State {
	var listed []*optim.State
	for _, e := range found {
		known := slices.ContainsFunc(listed, func(other *optim.State) bool { return !s.distinct(e, other) })
		if e.Value > found[0].Value-margin && len(listed) < most && !known {
			listed = append(listed, e)
		}
	}
	return listed
}

// finish resumes the climbs that a race cut short. Most were on their way to an
// optimum that is already known, which is cheaper to learn on the stand-in.
func (t *pool) finish(ctx context.Context, ends []*optim.State) ([]*optim.State, error) {
	var done []*optim.State
	var cut [][]float64
	for _, e := range ends {
		if e.Done {
			done = append(done, e)
		} else {
			cut = append(cut, e.X)
		}
	}
	return t.race(ctx, cut, rules{tolerance: roughTolerance, keep: len(cut), patient: true}, done)
}

// climbFromGuesses returns the ends of many climbs, the best first.
func climbFromGuesses(ctx context.Context, t *pool, p Problem) ([]*optim.State, error) {
	g := newGuesser(t.space, p, nil)
	effort := g.effort(p)
	t.meter.stage = stage{0, 0.2}
	starts, err := t.screen(ctx, g.firstGuesses(effort.guesses), effort.climbs)
	if err != nil {
		return nil, err
	}
	r := rules{tolerance: roughTolerance, keep: effort.keep, patient: p.Thorough}
	found, err := t.race(ctx, starts, r, nil)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNoStart
	}
	return escape(ctx, t, g, effort, r, found)
}

// escape climbs from changes to the best of the ends found, for as long as that gains.
func escape(ctx context.Context, t *pool, g *guesser, effort effort, r rules, found []*optim.State) ([]*optim.State, error) {
	const worthwhile = 0.2 // nats
	for round := range effort.rounds {
		best := found[0]
		t.meter.stage = stage{0.2 + 0.02*float64(round), 0.3}
		residuals, err := t.residuals(ctx, best.X, g.wantsResiduals())
		if err != nil {
			return nil, err
		}
		theta := t.space.Theta(best.X)
		hidden, err := g.hiddenCycles(ctx, t, theta)
		if err != nil {
			return nil, err
		}
		starts, err := t.screen(ctx, append(g.moves(theta, residuals), hidden...), effort.moves)
		if err != nil {
			return nil, err
		}
		found, err = t.race(ctx, starts, r, found)
		if err != nil {
			return nil, err
		}
		if found[0].Value < best.Value+worthwhile {
			break
		}
	}
	return found, nil
}

// Polish takes a few steps up from theta, on the stand-in if there is one. It
// returns where it ended, and the value at theta. A length that is far too short
// or long for the data feels no slope, so it is also tried at a typical value.
func Polish(ctx context.Context, p Problem, theta []float64) (end Optimum, began float64, err error) {
	const steps, tolerance = 8, 0.1
	s, engine := NewSpace(p), p.Engine
	if p.Screen != nil {
		engine = p.Screen
	}
	f := s.Objective(engine(linalg.NewWorker(1)), false)
	began, err = f.Value(ctx, s.Point(theta))
	if err != nil {
		return end, 0, err
	}
	f.profile, end.Value = p.Scalable, math.Inf(-1)
	for _, start := range s.withinReach(theta) {
		c := optim.LBFGS(s.Point(start), s.Box)
		for st := c.State(); err == nil && !st.Done && st.Steps < steps; {
			err = c.Step(ctx, f, tolerance)
		}
		if c.State().Value > end.Value {
			end = s.optimum(c.State())
		}
	}
	return end, began, err
}

// withinReach returns theta and, if it has a length that the data cannot see,
// two starts with every such length inside their range.
func (s *Space) withinReach(theta []float64) [][]float64 {
	const tooShort, tooLong = 4, 100 // times beyond what the data can tell apart
	starts := [][]float64{theta}
	for _, place := range []float64{0.3, 0.7} {
		start, moved := slices.Clone(theta), false
		for i, p := range s.cov.Params {
			if p.Role != param.Length || p.Element >= 0 {
				continue
			}
			if short, long := s.data.reach(i); theta[i] < short/tooShort || theta[i] > tooLong*long {
				start[i], moved = short*math.Pow(long/short, place), true
			}
		}
		for i, p := range s.cov.Params {
			if moved && p.Role == param.Amplitude && !p.Fixed { // one of them may have died away
				start[i] = max(start[i], s.data.noise)
			}
		}
		if moved {
			starts = append(starts, start)
		}
	}
	return starts
}
