package trials

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Batch is a log of some points to try, and of those alone.
type Batch struct {
	Log
	Expected []Expectation

	from *Study
}

// An Expectation is what one goal should come to at each point: the median of
// a new result, with its 95% interval.
type Expectation struct {
	Name                string
	Value, Lower, Upper []float64 // the ends are nil for a formula, which is exact
}

// batch expects nothing of a result until the opening is done, as its model has too little to go on.
func (s *Study) batch(ctx context.Context, points []Trial) (*Batch, error) {
	b := &Batch{Log: s.Log, from: s}
	b.Trials = points
	for _, m := range s.tabled() {
		e := Expectation{Name: s.Goals[m].Name}
		switch surrogate := s.Surrogates[m]; {
		case s.isKnown(m):
			e.Value = list.Map(points, func(t Trial) float64 { return s.computed(m, t.X) })
		case surrogate != nil && len(s.Those(Trial.Done)) >= s.opening():
			var err error
			e.Value, e.Lower, e.Upper, err = surrogate.expect(progress.With(ctx, nil), s.Points(points))
			if err != nil {
				return nil, err
			}
		default:
			continue
		}
		b.Expected = append(b.Expected, e)
	}
	return b, nil
}

// Round returns the batch in as few digits as keep each point within the limits, and new.
func (b *Batch) Round(ctx context.Context) (*Batch, error) {
	s := b.from
	barred := s.Those(func(t Trial) bool { return !t.Done() || !s.repeats() })
	points := slices.Clone(b.Trials)
	domain := s.domain()
	for i := range points {
		others := slices.Concat(barred, points[:i], points[i+1:])
		points[i] = s.pending(s.round(points[i].X, func(x []float64) bool {
			return domain.Allows(x) && !slices.ContainsFunc(others, func(t Trial) bool { return slices.Equal(t.X, x) })
		}))
	}
	return s.batch(ctx, points)
}

// round tries the nearest round setting, then that with one input rounded the other way, and then one more digit.
func (l Log) round(x []float64, suits func(x []float64) bool) []float64 {
	const mostExtra = 10
	for extra := range mostExtra {
		nearest, other := slices.Clone(x), slices.Clone(x)
		for _, j := range l.Space.Reals() {
			nearest[j], other[j] = roundings(l.Space[j], l.Columns[j].Time, x[j], extra)
		}
		if suits(nearest) {
			return nearest
		}
		for j := range x {
			changed := slices.Clone(nearest)
			changed[j] = other[j]
			if suits(changed) {
				return changed
			}
		}
	}
	return x
}

// roundings returns the round values on either side of v, the nearer first. Their step is at most
// a 200th of the side, or a hundredth of v on a logarithmic one, and finer by some extra digits.
func roundings(side design.Side, isTime bool, v float64, extra int) (nearer, farther float64) {
	if v == side.Lo || v == side.Hi {
		return v, v
	}
	width := side.Hi - side.Lo
	if side.Log {
		width = v * min(2, math.Log(side.Hi/side.Lo))
	}
	widest := width / 200 / math.Pow10(extra)
	step := math.Pow10(int(math.Floor(math.Log10(widest))))
	if isTime {
		step = timeStep(widest)
	}
	multiple := func(k float64) float64 {
		rounded := cmp.Or(k*step, 0) // never −0
		if !isTime {
			rounded = tidy(rounded)
		}
		return max(side.Lo, min(side.Hi, rounded))
	}
	k := math.Round(v / step)
	return multiple(k), multiple(k + math.Copysign(1, v/step-k))
}

// timeStep returns the longest of a day, an hour, a minute and a second that is at most so many days.
func timeStep(widest float64) float64 {
	for _, step := range []float64{1, 1.0 / 24, 1.0 / 1440, 1.0 / 86400} {
		if step <= widest {
			return step
		}
	}
	return widest
}
