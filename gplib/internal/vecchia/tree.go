package vecchia

import (
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A tree is a k-d tree that finds neighbours among the first so many of its points. It is immutable.
type tree struct {
	nodes  []node
	points []int32    // leaf by leaf, and rising within each
	z      cov.Points // in that order
}

type node struct {
	box
	from, to    int32 // in points
	left, right int32 // 0 for a leaf
	first       int32 // the least of its points
}

const leafSize = 64

func newTree(z cov.Points) *tree {
	t := &tree{points: sequence(z.Len())}
	t.grow(z, 0, z.Len())
	t.z = pick(z, t.points)
	return t
}

// grow adds the node for a run of the points, and those below it.
func (t *tree) grow(z cov.Points, from, to int) int32 {
	points, at := t.points[from:to], len(t.nodes)
	n := node{box: newBox(len(z)), from: int32(from), to: int32(to), first: slices.Min(points)}
	n.fit(z, points)
	t.nodes = append(t.nodes, n)
	if len(points) <= leafSize {
		slices.Sort(points)
		return int32(at)
	}
	below, _ := n.halve(z, points)
	n.left = t.grow(z, from, from+below)
	n.right = t.grow(z, from+below, to)
	t.nodes[at] = n
	return int32(at)
}

func pick(x cov.Points, rows []int32) cov.Points {
	part := make(cov.Points, len(x))
	for j, column := range x {
		part[j] = pickValues(column, rows)
	}
	return part
}

func pickValues[T any](v []T, rows []int32) []T {
	part := make([]T, len(rows))
	for i, row := range rows {
		part[i] = v[row]
	}
	return part
}

// A neighbour is a point with its squared distance.
type neighbour struct {
	distance float64
	point    int32
}

// A searcher is one goroutine's means to search a tree.
type searcher struct {
	*tree
	query  []float64
	k      int
	before int32
	effort int
	found  []neighbour // a heap with the farthest on top
	leaf   [leafSize]float64
}

// mostCompared is the number of points after which a search settles for what it has. It matters
// only where the points fill many dimensions, and there the nearest are little nearer than the next.
const mostCompared = 8192

func (t *tree) searcher() *searcher { return &searcher{tree: t, query: make([]float64, len(t.z))} }

// aim sets the query to a point of z.
func (s *searcher) aim(z cov.Points, i int) {
	for j, column := range z {
		s.query[j] = column[i]
	}
}

// nearest returns the k nearest to the query of the points before one, the farthest
// of them first. The result lasts until the next call.
func (s *searcher) nearest(k, before int) []neighbour {
	s.k, s.before = k, int32(before)
	s.effort = mostCompared
	s.found = s.found[:0]
	s.visit(&s.nodes[0], 0)
	return s.found
}

// visit searches below a node whose box is at that squared distance.
func (s *searcher) visit(n *node, distance float64) {
	full := len(s.found) == s.k
	if n.first >= s.before || full && (distance >= s.found[0].distance || s.effort < 0) {
		return
	}
	if n.left == 0 {
		s.scan(n)
		return
	}
	near, far := &s.nodes[n.left], &s.nodes[n.right]
	toNear, toFar := s.distanceTo(near.box), s.distanceTo(far.box)
	if toFar < toNear {
		near, far = far, near
		toNear, toFar = toFar, toNear
	}
	s.visit(near, toNear)
	s.visit(far, toFar)
}

func (s *searcher) distanceTo(b box) (sum float64) {
	for j, v := range s.query {
		if d := b.lo[j] - v; d > 0 {
			sum += d * d
		} else if d := v - b.hi[j]; d > 0 {
			sum += d * d
		}
	}
	return sum
}

// tieBreak decides among rows at one distance, as on a grid. Were that left to rounding,
// a saved model would find other neighbours on another processor.
const tieBreak = 1e-9

func (s *searcher) scan(n *node) {
	points := s.points[n.from:n.to]
	count := len(points)
	if points[count-1] >= s.before {
		count, _ = slices.BinarySearch(points, s.before)
	}
	s.effort -= count
	distances := s.leaf[:count]
	clear(distances)
	for j, v := range s.query {
		simd.AddSqDiff(distances, v, s.z[j][n.from:])
	}
	for i, d := range distances {
		d *= 1 + tieBreak*float64(points[i]&1023)
		if len(s.found) < s.k {
			s.push(neighbour{d, points[i]})
		} else if d < s.found[0].distance {
			s.replaceFarthest(neighbour{d, points[i]})
		}
	}
}

// The heap is by hand, as container/heap would allocate for each neighbour.

func (s *searcher) push(n neighbour) {
	i := len(s.found)
	s.found = append(s.found, n)
	for i > 0 && s.found[(i-1)/2].distance < n.distance {
		s.found[i] = s.found[(i-1)/2]
		i = (i - 1) / 2
	}
	s.found[i] = n
}

func (s *searcher) replaceFarthest(n neighbour) {
	heap, i := s.found, 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].distance > heap[child].distance {
			child++
		}
		if heap[child].distance <= n.distance {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = n
}
