package trials

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/acquire"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/progress"
)

// Rules are the ways to rate a point.
var Rules = map[string]acquire.Rule{"ei": acquire.ExpectedImprovement, "bound": acquire.ConfidenceBound(2)}

// errExhausted says that a finite space has no setting left to try.
var errExhausted = errors.New("every setting in the space is done, failed or pending; widen it or, if the results vary, say so with gp.Noisy")

// Ask returns the next n points, or as many as a finite space has left.
func (s *Study) Ask(ctx context.Context, n int) (*Batch, error) {
	const maxBatch = 200
	if n < 1 || n > maxBatch {
		return nil, fmt.Errorf("cannot give %d points; ask for 1 to %d", n, maxBatch)
	}
	s, err := s.Current(ctx)
	if err != nil {
		return nil, err
	}
	defer progress.Report(ctx, progress.Update{Task: "choosing points", Fraction: 1, Done: true})
	l := s.Log
	for k := range n {
		progress.Report(ctx, progress.Update{Task: "choosing points", Fraction: float64(k) / float64(n)})
		l, err = s.queueNext(ctx, l, len(s.Trials)+n)
		if errors.Is(err, errExhausted) && k > 0 {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return s.batch(ctx, l.Trials[len(s.Trials):])
}

// queueNext adds a point to a log that has the study's trials and perhaps more that
// are pending, and is to grow to a given length.
func (s *Study) queueNext(ctx context.Context, l Log, length int) (_ Log, err error) {
	if err := ctx.Err(); err != nil {
		return l, err
	}
	var u []float64
	switch size := l.opening(); {
	case len(s.Trials) == 0:
		u = s.spreading(l, max(size, length))
	case len(l.Trials) < size || !s.hasLead():
		u = s.spreading(l, size)
	default:
		u, err = s.search(l).Next(ctx, s.options.random(len(l.Trials)))
	}
	if u == nil {
		return l, cmp.Or(err, errExhausted)
	}
	return l.queue(u)
}

// hasLead reports whether the surrogates have anything to follow: a limit that no
// trial has met yet, or else an objective. A result that is constant has no surrogate.
func (s *Study) hasLead() bool {
	done := s.Those(Trial.Done)
	lead := len(done) > 0 && s.seeksOnlyKnown()
	for _, m := range s.measured() {
		switch g := s.Goals[m]; {
		case s.Surrogates[m] != nil:
			lead = lead || g.Sense != 0 || !slices.Contains(s.feasible, true)
		case len(done) > 0 && !g.Allows(done[0].Y[m]):
			return false
		}
	}
	return lead
}

func (s *Study) search(l Log) acquire.Search {
	search := acquire.Search{
		Domain:   l.domain(),
		Features: l.features(s.options),
		Rule:     Rules[cmp.Or(s.options.Rule, "ei")],
		Noisy:    s.repeats(),
		Done:     l.units(l.Those(Trial.Done)),
		Failed:   l.units(l.Those(Trial.Failed)),
		Pending:  l.units(l.Those(Trial.Pending)),
		Feasible: s.feasible,
	}
	for m, surrogate := range s.Surrogates {
		switch {
		case surrogate != nil:
			search.Outcomes = append(search.Outcomes, surrogate.outcome(l.Goals[m]))
		case l.isKnown(m) && l.Goals[m].Sense != 0:
			search.Outcomes = append(search.Outcomes, l.knownOutcome(m))
		}
	}
	return search
}

// spreading returns the point that best fills the space: one of a Latin hypercube of so many
// while there are fewer trials, and after that the one in the widest gap. It is nil if none is left.
func (s *Study) spreading(l Log, size int) []float64 {
	d, n := len(l.Columns), len(l.Trials)
	taken := l.units(l.Trials)
	if n < size {
		random := s.options.random(-1)
		latin := l.domain().Fill(l.Space.Snap(design.Latin(size, d, random)), random)
		if u, gap := design.Farthest(latin, taken); gap > 0 {
			return u
		}
	}
	candidates := l.domain().Scatter(1000, s.options.random(n))
	if u, gap := design.Farthest(candidates, taken); gap > 0 {
		return u
	}
	if !s.repeats() || len(candidates) == 0 {
		return nil
	}
	return candidates[n%len(candidates)]
}

// Await returns the study with some points marked as pending.
func (s Study) Await(rows [][]float64) (_ *Study, err error) {
	s.Log, err = s.with(list.Map(rows, s.pending)...)
	return &s, err
}

// Tell returns the study with the results y at some points. Each takes the place of a pending trial nearby.
func (s *Study) Tell(ctx context.Context, rows [][]float64, y any) (*Study, error) {
	results, err := s.readTold(y, len(rows))
	if err != nil {
		return nil, err
	}
	l := s.Log
	for i, x := range rows {
		t := l.outcome(x, results[i])
		if k := l.awaiting(x); k >= 0 {
			l = l.replacing(k, t)
			continue
		}
		l, err = l.with(t)
		if err != nil {
			return nil, err
		}
	}
	return l.study(ctx, s.options)
}

// awaiting returns the pending trial that a result at x answers, or −1.
func (l Log) awaiting(x []float64) int {
	match := -1
	nearest := 0.02 // of a real side, which allows for rounded settings
	for k, t := range l.Trials {
		if !t.Pending() {
			continue
		}
		gap := 0.0
		for j, side := range l.Space {
			gap = max(gap, math.Abs(side.Unit(x[j])-side.Unit(t.X[j])))
			if side.Discrete() && x[j] != t.X[j] {
				gap = math.Inf(1)
			}
		}
		if gap < nearest {
			match, nearest = k, gap
		}
	}
	return match
}
