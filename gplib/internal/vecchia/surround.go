package vecchia

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// In a gap, the nearest rows all lie on one edge and say nothing of the other sides. So a
// prediction also takes the nearest among the first quarter of the order, the first sixteenth, and
// so on. Each of those covers the data evenly, and the coarser it is the farther its neighbours reach.

// surround appends to ranks those of the rows from which the searcher's query is predicted, unsorted and with repeats.
func (l *Layout) surround(s *searcher, near, far int, ranks []int32) []int32 {
	const thinning = 4
	for k, among := near, l.Len(); ; k, among = far, among/thinning {
		for _, n := range s.nearest(k, max(k, among)) {
			ranks = append(ranks, n.point)
		}
		if among <= k {
			return ranks
		}
	}
}

// rowsOf returns the rows of some ranks, each once. It uses up its argument.
func (l *Layout) rowsOf(ranks []int32) []int32 { return pickValues(l.order, distinct(ranks)) }

func distinct(ranks []int32) []int32 {
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// few reports whether all the rows are about as many as a prediction would take.
func (l *Layout) few() bool { return l.Len() <= 3*l.Near }

// A patch is points that are predicted from the rows that surround one place.
type patch struct {
	place  []float64
	points []int
}

// In more dimensions than this, few points would share a patch.
const mostGridDimensions = 3

// patches groups some points. In few dimensions, each is moved to a grid whose step is about
// the distance to a quarter of its neighbours. So its patch does not depend on the other points.
func (l *Layout) patches(ctx context.Context, w *linalg.Worker, x cov.Points) ([]patch, error) {
	const taskPoints, mostPoints = 256, 512
	z := l.space.places(x)
	places := list.Make(x.Len(), func(i int) []float64 { return list.Column(z, i) })
	switch {
	case l.few():
		for _, place := range places {
			clear(place)
		}
	case len(z) <= mostGridDimensions:
		tasks := slices.Collect(slices.Chunk(places, taskPoints))
		err := w.Each(ctx, len(tasks), func(_, k int) {
			s := l.tree.searcher()
			for _, place := range tasks[k] {
				copy(s.query, place)
				snap(place, math.Sqrt(s.nearest(l.Near/4, l.Len())[0].distance))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	points := list.Indices(len(places))
	slices.SortStableFunc(points, func(a, b int) int { return slices.Compare(places[a], places[b]) })
	var all []patch
	for from, i := 0, 1; i <= len(points); i++ {
		place := places[points[from]]
		if i == len(points) || i-from == mostPoints || !slices.Equal(place, places[points[i]]) {
			all = append(all, patch{place, points[from:i]})
			from = i
		}
	}
	return all, nil
}

// snap rounds a place to multiples of the largest power of two that is within reach.
func snap(place []float64, reach float64) {
	const offset = 1e-6 // keeps the rows of a grid off the boundaries
	if reach == 0 || math.IsInf(reach, 1) {
		return
	}
	step := math.Ldexp(1, math.Ilogb(reach*(1+offset)))
	for j, v := range place {
		place[j] = step * math.Round(v/step+offset)
	}
}

// rowsAround returns the rows from which a patch is predicted.
func (l *Layout) rowsAround(place []float64) []int32 {
	if l.few() {
		return l.order
	}
	s := l.tree.searcher()
	copy(s.query, place)
	far := l.Far
	if len(place) <= mostGridDimensions && l.inGap(s) { // where patches are wide, and so can afford it
		far *= 3
	}
	return l.rowsOf(l.surround(s, l.Near, far, nil))
}

// inGap reports whether the row nearest to the searcher's query is not much nearer than the next few.
func (l *Layout) inGap(s *searcher) bool {
	nearest := s.nearest(1, l.Len())[0].distance
	return 4*nearest > s.nearest(l.Near/4, l.Len())[0].distance
}
