package vecchia

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Sizes are the numbers of rows that the approximation looks at.
type Sizes struct {
	Neighbours int // each row is conditioned on at least so many of the nearest earlier ones
	Block      int // the most rows in a block, neighbours included
	Near       int // a prediction takes so many of the nearest rows,
	Far        int // and so many at each coarser scale
}

// Usual are the sizes that users get.
var Usual = Sizes{Neighbours: 24, Block: 128, Near: 128, Far: 48}

// A Layout is an order of the rows, and their neighbours at one theta. It serves any theta, though
// less well as the lengths change their proportions. It is immutable.
type Layout struct {
	Sizes
	space  space
	order  []int32 // the row of each rank
	tree   *tree   // whose points are ranks
	blocks []block
}

// A block is rows that are conditioned on the same neighbours, and each on those of them before it.
type block struct {
	rows    []int32 // the neighbours, and then the members
	members int
}

func (b block) neighbours() int { return len(b.rows) - b.members }

// NewLayout returns that of the points x under a covariance.
func NewLayout(ctx context.Context, w *linalg.Worker, c *cov.Covariance, theta []float64, x cov.Points, sizes Sizes) (*Layout, error) {
	s, z := newSpace(c, slices.Clone(theta), x)
	return s.layout(ctx, w, z, sizes)
}

// A run is the ranks from lo up to hi.
type run struct{ lo, hi int }

// layout takes the places of the points.
func (s space) layout(ctx context.Context, w *linalg.Worker, z cov.Points, sizes Sizes) (*Layout, error) {
	const growth, runRows = 3, 2048
	n := z.Len()
	order, tour := maxMinOrder(z)
	// Within a level, which triples the rows so far, they follow the tour. So rows in turn share neighbours.
	first := min(n, sizes.Block)
	var runs []run
	for lo := first; lo < n; lo *= growth {
		hi := min(n, lo*growth)
		slices.SortFunc(order[lo:hi], func(a, b int32) int { return cmp.Compare(tour[a], tour[b]) })
		for at := lo; at < hi; at += runRows {
			runs = append(runs, run{at, min(hi, at+runRows)})
		}
	}
	z = pick(z, order)
	l := &Layout{Sizes: sizes, space: s, order: order, tree: newTree(z)}
	parts := make([][]block, 1+len(runs))
	parts[0] = []block{{rows: order[:first], members: first}}
	err := w.Each(ctx, len(runs), func(_, k int) { parts[1+k] = l.gather(z, runs[k]) })
	l.blocks = slices.Concat(parts...)
	return l, err
}

// gather makes the blocks of a run. Each takes in the next row for as long as that row's neighbours fit.
func (l *Layout) gather(z cov.Points, r run) (blocks []block) {
	s := l.tree.searcher()
	var shared, fresh []int32 // neighbours from before the block; the first are sorted
	start := r.lo
	finish := func(end int) {
		rows := append(pickValues(l.order, shared), l.order[start:end]...)
		blocks = append(blocks, block{rows: slices.Clone(rows), members: end - start})
		shared, start = shared[:0], end
	}
	lacking := func(found []neighbour) []int32 {
		fresh = fresh[:0]
		for _, n := range found {
			if _, has := slices.BinarySearch(shared, n.point); !has && int(n.point) < start {
				fresh = append(fresh, n.point)
			}
		}
		return fresh
	}
	for rank := r.lo; rank < r.hi; rank++ {
		s.aim(z, rank)
		found := s.nearest(l.Neighbours, rank)
		if len(shared)+len(lacking(found))+rank+1-start > l.Block {
			finish(rank)
			lacking(found)
		}
		for _, point := range fresh {
			at, _ := slices.BinarySearch(shared, point)
			shared = slices.Insert(shared, at, point)
		}
	}
	finish(r.hi)
	return blocks
}

// Len returns the number of rows.
func (l *Layout) Len() int { return len(l.order) }

// Whole reports whether every row is conditioned on all the earlier ones, so that nothing is approximate.
func (l *Layout) Whole() bool { return len(l.blocks) == 1 }

// MeanNeighbours returns the number of rows on which a row is conditioned, on average.
func (l *Layout) MeanNeighbours() float64 {
	pairs := 0
	for _, b := range l.blocks {
		pairs += b.members*b.neighbours() + b.members*(b.members-1)/2
	}
	return float64(pairs) / float64(l.Len())
}

// Sample returns about so many of the rows, which must be fewer than all. They fill a few regions,
// so that short and long distances count as they do among all the rows, and favour the same theta.
func (l *Layout) Sample(count int) []int {
	const regions = 32
	var ranks []int32
	for k := range regions {
		ranks = append(ranks, l.tree.points[k*l.Len()/regions:][:count/regions]...)
	}
	return list.Map(l.rowsOf(ranks), func(row int32) int { return int(row) })
}

// Bytes is about the memory that a fit takes, for so many inputs of all its terms and functions of its trend.
func Bytes(rows, inputs, functions int) float64 {
	return 8 * float64(rows) * float64(24+6*inputs+4*functions)
}
