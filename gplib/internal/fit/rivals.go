package fit

import (
	"cmp"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// mostRivals is how many other optima a result names.
const mostRivals = 3

// rivals returns the distinct optima that are close behind the first of some ends.
func (s *Space) rivals(ends []*optim.State) []Optimum {
	finished := slices.DeleteFunc(slices.Clone(ends), func(e *optim.State) bool { return !e.Done && e != ends[0] })
	var rivals []Optimum
	for _, e := range s.shortlist(finished, CloseRival, 1+mostRivals)[1:] {
		rivals = append(rivals, s.optimum(e))
	}
	return rivals
}

// Against returns the result with the optima of another search of the problem,
// which ended no higher, among its rivals.
func (r Result) Against(other *Result, p Problem) *Result {
	s := NewSpace(p)
	var ends []*optim.State
	for _, o := range slices.Concat([]Optimum{r.Optimum, other.Optimum}, r.Rivals, other.Rivals) {
		ends = append(ends, &optim.State{X: s.Point(o.Theta), Value: o.Value, Done: true})
	}
	slices.SortStableFunc(ends, func(a, b *optim.State) int { return cmp.Compare(b.Value, a.Value) })
	r.Rivals = s.rivals(ends)
	r.Evaluations += other.Evaluations
	return &r
}

// SameCovariance reports whether two values of theta are too near to be rivals, but for the
// parameters that are not the covariance's. Amplitudes that have collapsed count as equal.
func (s *Space) SameCovariance(a, b []float64) bool {
	const collapsed = 0.05 // of the typical value
	point := func(theta []float64) []float64 {
		theta = slices.Concat(theta[:len(s.cov.Params)], a[len(s.cov.Params):])
		for _, c := range s.Coordinates {
			if s.params[c.Param].Role == param.Amplitude {
				theta[c.Param] = max(theta[c.Param], collapsed*c.Typical)
			}
		}
		return s.Point(theta)
	}
	return s.near(point(a), point(b))
}
