package trials

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// What a model takes for noise may be only fine detail. A probe settles the matter: it is a
// twin of the best point, so close that an exact function hardly differs there.

// twinGap is how far a probe moves the last input, as a share of its side.
const twinGap = 1e-9

// probes reports whether an evaluation may be spent to find out if the function is noisy.
func (l Log) probes() bool { return l.source == "" && !l.textGoals }

// probe returns a twin of the best point, or nil if none is called for.
func (s *Study) probe() []float64 {
	noisy, known := s.noise(0)
	if !s.probes() || !noisy || known || s.Leader < 0 || len(s.Trials) < 2*s.opening() {
		return nil
	}
	x := slices.Clone(s.Trials[s.Leader].X)
	if len(s.Those(func(t Trial) bool { return s.twins(t.X, x) })) > 1 {
		return nil
	}
	j := len(x) - 1
	side := s.Space[j]
	x[j] += math.Copysign(twinStep(side), 0.5-side.Unit(x[j]))
	return x
}

// twinStep is never lost in rounding.
func twinStep(side design.Side) float64 {
	size := max(math.Abs(side.Lo), math.Abs(side.Hi))
	return max(twinGap*(side.Hi-side.Lo), math.Nextafter(size, math.Inf(1))-size)
}

// twins reports whether two points are the same, or as close as a probe is.
func (l Log) twins(a, b []float64) bool {
	j := len(a) - 1
	return slices.Equal(a[:j], b[:j]) && math.Abs(a[j]-b[j]) <= 2*twinStep(l.Space[j])
}

// replicates reports whether any point was evaluated twice or, failing that, probed; and whether its result m differs.
func (l Log) replicates(m int) (exist, differ bool) {
	done := l.Those(Trial.Done)
	slices.SortStableFunc(done, func(p, q Trial) int { return slices.Compare(p.X, q.X) })
	var probed, jumps bool
	for i := 1; i < len(done); i++ {
		p, q := done[i-1], done[i]
		change := math.Abs(p.Y[m] - q.Y[m])
		changes := change > 1e-13*math.Abs(p.Y[m])
		switch {
		case slices.Equal(p.X, q.X):
			exist = true
			differ = differ || changes
		case l.probes() && l.twins(p.X, q.X):
			probed = true
			jumps = jumps || changes && change > l.slightChange(p, m)
		}
	}
	if exist {
		return true, differ
	}
	return probed, jumps
}

// slightChange is a small share of how result m differs between a trial and its nearest
// neighbours. Noise would set a twin about as far apart as it does them.
func (l Log) slightChange(t Trial, m int) float64 {
	const neighbours, share = 5, 0.003
	others := l.Those(func(other Trial) bool { return other.Done() && !l.twins(t.X, other.X) })
	if len(others) == 0 {
		return math.Inf(1)
	}
	u := l.Space.Unit(t.X)
	distance := func(other Trial) float64 { return design.SquaredDistance(u, l.Space.Unit(other.X)) }
	slices.SortStableFunc(others, func(a, b Trial) int { return cmp.Compare(distance(a), distance(b)) })
	changes := dist.Sorted(list.Map(list.First(others, neighbours), func(other Trial) float64 { return math.Abs(other.Y[m] - t.Y[m]) }))
	return share * changes[len(changes)/2]
}
