package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// screen evaluates the guesses and returns the best of each of the best families.
func (t *pool) screen(ctx context.Context, guesses []guess, count int) ([][]float64, error) {
	if len(guesses) > 1 {
		err := t.each(ctx, len(guesses), func(f *Objective, i int) (err error) {
			guesses[i].value, err = f.Value(ctx, guesses[i].x)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.value, a.value) })
	var starts [][]float64
	taken := map[string]bool{}
	for _, g := range guesses {
		if len(starts) < count && !taken[g.family] {
			starts, taken[g.family] = append(starts, g.x), true
		}
	}
	return starts, nil
}

// A climb is dropped if projectedSteps as good as its next would leave it more
// than dropMargin nats behind the leader.
const (
	projectedSteps = 4
	dropMargin     = 3.0
	halvingRounds  = 3

	patientRounds, patientMargin = 3, 5 // times the usual
	meeting                      = 0.15 // the distance within which two climbs have met
)

// rules say how a race is run.
type rules struct {
	tolerance float64
	keep      int  // the field is halved every few rounds, but not below this
	patient   bool // drop climbs later
	steps     int  // if not 0, the most that a climb may take
	// bar, if set, counts as the leader until a climb passes it.
	bar *float64
}

// race climbs from all the starts in step with each other, and drops those that
// fall behind or meet another. As it decides only between rounds, the number of
// threads does not matter. It returns the ends, with the earlier ones, best first.
func (t *pool) race(ctx context.Context, starts [][]float64, r rules, earlier []*optim.State) ([]*optim.State, error) {
	ends := slices.Clone(earlier)
	live := make([]optim.Climber, len(starts))
	for i, x := range starts {
		live[i] = t.method(slices.Clone(x), t.space.Box)
	}
	step := func(f *Objective, i int) error { return live[i].Step(ctx, f, r.tolerance) }
	interval, margin := halvingRounds, dropMargin
	if r.patient {
		interval, margin = patientRounds*interval, patientMargin*margin
	}
	for round := 1; len(live) > 0; round++ {
		if err := t.each(ctx, len(live), step); err != nil {
			return nil, err
		}
		slices.SortStableFunc(live, func(a, b optim.Climber) int {
			return cmp.Compare(projected(b.State(), 1), projected(a.State(), 1))
		})
		lead := math.Inf(-1)
		if r.bar != nil {
			lead = *r.bar
		}
		for _, st := range ends {
			lead = max(lead, st.Value)
		}
		for _, c := range live {
			lead = max(lead, c.State().Value)
		}
		t.meter.report(round, lead)
		field := len(live)
		if round%interval == 0 {
			field = max(r.keep, (field+1)/2)
		}
		next := live[:0]
		for _, c := range live {
			st := c.State()
			met := func(other *optim.State) bool {
				return other.Value >= st.Value-r.tolerance && distance(other.X, st.X) < meeting && t.space.sameCycles(other.X, st.X)
			}
			switch {
			case math.IsInf(st.Value, -1):
			case slices.ContainsFunc(ends, met), slices.ContainsFunc(next, func(c optim.Climber) bool { return met(c.State()) }):
			case st.Done, round == r.steps, len(next) >= field, round > 1 && projected(st, projectedSteps)+margin < lead:
				ends = append(ends, st)
			default:
				next = append(next, c)
			}
		}
		live = next
	}
	slices.SortStableFunc(ends, func(a, b *optim.State) int { return cmp.Compare(b.Value, a.Value) })
	return ends, nil
}

// projected is where a climb would stand after so many steps as good as its next.
func projected(st *optim.State, steps float64) float64 { return st.Value + steps*st.Promise }

func distance(a, b []float64) float64 { return floats.Distance(a, b, math.Inf(1)) }

// sameCycles reports whether two points have their frequencies on the same peaks,
// which are narrow where the data span many cycles, and these are not damped.
func (s *Space) sameCycles(a, b []float64) bool {
	const samePeak = 0.1 // of its width
	for k, c := range s.Coordinates {
		sign := s.params[c.Param].Role.CycleSign()
		if sign == 0 {
			continue
		}
		apart := math.Abs(math.Exp(sign*a[k]) - math.Exp(sign*b[k]))
		width := 1 / s.data.axis(c.Param).Span
		if q := s.data.quality(c.Param); q >= 0 {
			width = max(width, math.Exp(sign*a[k])/max(s.value(q, a), s.value(q, b)))
		}
		if apart > samePeak*width {
			return false
		}
	}
	return true
}

// value returns parameter i at a point.
func (s *Space) value(i int, x []float64) float64 {
	if k := s.of[i]; k >= 0 {
		return s.Coordinates[k].Value(x[k])
	}
	return s.fixed[i]
}
