package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// A Heritage is a warm start: what a fit takes over from that of a related covariance.
type Heritage struct {
	Theta []float64 // NaN for what is new; it may leave out the extras
	// Sizes holds, for each term, the prior sd of the product that it stood in, or 0
	// if it is new. Amplitudes follow from these, whichever factor now has them.
	Sizes []float64
	Clues []Clue // by column; may be nil, and may lack the derived ones
}

// A Warm fit starts from a heritage. It is for a covariance whose string leaves
// every parameter open. It holds one engine, as many such fits run side by side.
type Warm struct {
	problem       Problem
	space         *Space
	heritage      Heritage
	full, standIn *pool
}

// NoiseFloor is the least noise of a warm fit, as a share of the spread of y. Near
// the limit of the arithmetic, covariances would compete to fit rounding errors.
const NoiseFloor = 1e-4

// Tolerances, in nats left to gain, and limits in steps.
const (
	quickTolerance, quickSteps = 0.05, 25
	finalTolerance, finalSteps = 1e-4, 60
)

// smoothestFactor is the largest l of a periodic term in a product. A smoother one is
// mostly a constant, and se*periodic or linear*periodic would pass for a sum.
const smoothestFactor = 2

// rowsPerCycleShape ÷ n is the least l of a periodic term. Its shape has about 5/l
// degrees of freedom; with fewer than four rows for each, it passes for the noise, at
// a frequency that happens to pair rows of equal y. Few rows raise it no further than smoothestFloor.
const rowsPerCycleShape, smoothestFloor = 20, 1.5

// changesPerSpan is how many of the most gradual changes would fill the span.
const changesPerSpan = 10

func isFactor(c *cov.Covariance, t *cov.Term) bool {
	return slices.ContainsFunc(products(c.Root), func(n *cov.Node) bool { return n.IsProduct() && slices.Contains(n.Terms(), t) })
}

// NewWarm readies a fit in which no term can imitate another: a cycle repeats at
// least minCycles times, and a change is over well within the data.
func NewWarm(p Problem, h Heritage, minCycles float64) *Warm {
	s := NewSpace(p)
	for k, c := range s.Coordinates {
		switch role := s.params[c.Param].Role; {
		case role == param.Frequency:
			s.Lo[k] = min(s.Hi[k], c.at(minCycles/s.data.axis(c.Param).Span))
		case role == param.Width:
			s.Hi[k] = c.at(s.data.axis(c.Param).Span / changesPerSpan)
		case role == param.Smoothness:
			s.Lo[k] = max(s.Lo[k], c.at(min(smoothestFloor, rowsPerCycleShape/float64(len(p.Y)))))
			if c.Param < len(p.Cov.Params) && isFactor(p.Cov, p.Cov.Params[c.Param].Term) {
				s.Hi[k] = c.at(smoothestFactor)
			}
		case s.isNoise(c.Param):
			s.Lo[k] = c.at(NoiseFloor * cmp.Or(stat.PopStdDev(p.Y, nil), s.data.size))
		}
	}
	alone := func(engine func(*linalg.Worker) Engine) *pool {
		t := newPool(p, s, engine, 1)
		t.meter = &meter{ctx: context.Background()} // which nobody listens to
		return t
	}
	w := &Warm{problem: p, space: s, heritage: h, full: alone(p.Engine)}
	w.standIn = w.full
	if p.Screen != nil {
		w.standIn = alone(p.Screen)
	}
	return w
}

// products returns the nodes under n that are neither sums nor changepoints.
func products(n *cov.Node) []*cov.Node {
	if len(n.Children) == 0 || n.IsProduct() {
		return []*cov.Node{n}
	}
	var all []*cov.Node
	for _, child := range n.Children {
		all = append(all, products(child)...)
	}
	return all
}

// Sizes returns those of a heritage, at theta.
func (w *Warm) Sizes(theta []float64) []float64 {
	sizes := make([]float64, len(w.problem.Cov.Terms))
	for _, n := range products(w.problem.Cov.Root) {
		for _, t := range n.Terms() {
			sizes[t.Index] = w.space.data.sd(n, theta)
		}
	}
	return sizes
}

// size returns the sd that a product inherits, or 0.
func (w *Warm) size(n *cov.Node) (sd float64) {
	for _, t := range n.Terms() {
		sd = cmp.Or(sd, w.heritage.Sizes[t.Index])
	}
	return sd
}

// inherited returns the heritage's theta, with typical values for what is new.
func (w *Warm) inherited() []float64 {
	theta := w.space.data.typical()
	for i, v := range w.heritage.Theta {
		sized := i < len(w.problem.Cov.Params) && w.space.params[i].Role == param.Amplitude // from Sizes, below
		if !math.IsNaN(v) && !sized {
			theta[i] = v
		}
	}
	for _, n := range products(w.problem.Cov.Root) {
		if sd := w.size(n); sd > 0 {
			w.space.data.scale(n, theta, sd)
		}
	}
	return theta
}

// Sprout guesses what is new and climbs, until it converges or plainly will not reach the bar.
func (w *Warm) Sprout(ctx context.Context, bar float64) (Optimum, error) {
	var starts [][]float64
	var err error
	const spiky, mostStarts = 0.5, 4
	inheritsSignal := func(n *cov.Node) bool { return !n.White() && w.size(n) > 0 }
	warm := w.has(param.Change, math.IsNaN) || slices.ContainsFunc(products(w.problem.Cov.Root), inheritsSignal)
	if warm {
		starts, err = w.guess(ctx)
		if err != nil {
			return Optimum{}, err
		}
	}
	// A spiky cycle may be two smooth ones whose periods both divide its own.
	if !warm || w.has(param.Frequency, math.IsNaN) && w.has(param.Smoothness, func(l float64) bool { return l < spiky }) {
		g := newGuesser(w.space, w.problem, nil)
		effort := g.effort(w.problem)
		cold, err := w.standIn.screen(ctx, g.firstGuesses(effort.guesses), min(effort.climbs, mostStarts-len(starts)))
		if err != nil {
			return Optimum{}, err
		}
		starts = append(starts, cold...)
	}
	return w.climb(ctx, starts, rules{tolerance: quickTolerance, steps: quickSteps, keep: 1, bar: &bar})
}

// has reports whether the heritage has a matching value, or NaN, for a parameter of the role.
func (w *Warm) has(role param.Role, match func(float64) bool) bool {
	for i, p := range w.problem.Cov.Params {
		if p.Role == role && match(w.heritage.Theta[i]) {
			return true
		}
	}
	return false
}

// Refine tries to leave the inherited optimum, as [Maximise] does its best one.
func (w *Warm) Refine(ctx context.Context) (Optimum, error) {
	start := w.space.Point(w.inherited())
	r := rules{tolerance: quickTolerance, steps: quickSteps, keep: 2}
	found, err := w.standIn.race(ctx, [][]float64{start}, r, nil)
	if err != nil || len(found) == 0 {
		return Optimum{}, cmp.Or(err, ErrNoStart)
	}
	first := found[0]
	g := newGuesser(w.space, w.problem, nil)
	found, err = escape(ctx, w.standIn, g, effort{rounds: 3, moves: 4}, r, found)
	if err != nil {
		return Optimum{}, err
	}
	starts := [][]float64{start}
	if w.standIn == w.full {
		starts[0] = found[0].X
	} else if w.space.distinct(found[0], first) {
		starts = append(starts, found[0].X)
	}
	return w.climb(ctx, starts, r)
}

// Settle climbs to the top of the inherited optimum.
func (w *Warm) Settle(ctx context.Context) (Optimum, error) {
	return w.climb(ctx, [][]float64{w.space.Point(w.inherited())}, rules{tolerance: finalTolerance, steps: finalSteps, keep: 1})
}

func (w *Warm) climb(ctx context.Context, starts [][]float64, r rules) (Optimum, error) {
	ends, err := w.full.race(ctx, starts, r, nil)
	if err != nil || len(ends) == 0 {
		return Optimum{}, cmp.Or(err, ErrNoStart)
	}
	return w.space.optimum(ends[0]), nil
}
