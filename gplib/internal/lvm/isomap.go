package lvm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
	"github.com/gpnb/gpnb/internal/progress"
)

// Isomap returns q coordinates whose distances are near those along the graph
// that joins each row to its nearest neighbours. It measures paths from a few
// landmarks only (de Silva and Tenenbaum 2003).
func Isomap(ctx context.Context, y linalg.Matrix, q int, seed uint64) (cov.Points, error) {
	defer progress.Report(ctx, progress.Update{Task: "finding neighbours", Fraction: 1, Done: true})
	n, rows := y.Rows, columnsOf(y)
	g := simple.NewWeightedUndirectedGraph(0, math.Inf(1))
	if err := joinNeighbours(ctx, g, rows, min(n-1, max(2, min(10, n/15)))); err != nil {
		return nil, err
	}
	if err := joinParts(ctx, g, rows); err != nil {
		return nil, err
	}
	landmarks := spreadOut(rows, min(n, max(50, 2*q)), rand.New(rand.NewPCG(seed, 0x69736f)))
	squares := linalg.New(len(landmarks), n)
	err := linalg.NewWorker(0).Each(ctx, len(landmarks), func(_, j int) {
		paths := path.DijkstraFrom(simple.Node(landmarks[j]), g)
		for i := range n {
			squares.Set(j, i, math.Pow(paths.WeightTo(int64(i)), 2))
		}
	})
	if err != nil {
		return nil, err
	}
	return triangulate(squares, landmarks, q), nil
}

func join(g *simple.WeightedUndirectedGraph, i, j int, square float64) {
	g.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(i), T: simple.Node(j), W: math.Sqrt(square)})
}

func joinNeighbours(ctx context.Context, g *simple.WeightedUndirectedGraph, rows cov.Points, k int) error {
	squares := make([]float64, rows.Len())
	for i := range squares {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress.Report(ctx, progress.Update{Task: "finding neighbours", Fraction: float64(i) / float64(len(squares))})
		squaredDistances(squares, rows, i)
		squares[i] = math.Inf(1)
		for _, j := range smallest(squares, k) {
			join(g, i, j, squares[j])
		}
	}
	return nil
}

// joinParts gives each part of the graph its shortest link to another, until there is one part.
func joinParts(ctx context.Context, g *simple.WeightedUndirectedGraph, rows cov.Points) error {
	squares := make([]float64, rows.Len())
	for parts := topo.ConnectedComponents(g); len(parts) > 1; parts = topo.ConnectedComponents(g) {
		for _, part := range parts {
			members := make([]int, len(part))
			for k, node := range part {
				members[k] = int(node.ID())
			}
			slices.Sort(members) // the graph's order is random, and must not settle ties
			from := 0
			to := 0
			shortest := math.Inf(1)
			for _, i := range members {
				if err := ctx.Err(); err != nil {
					return err
				}
				squaredDistances(squares, rows, i)
				for _, j := range members {
					squares[j] = math.Inf(1)
				}
				if j := floats.MinIdx(squares); squares[j] < shortest {
					from = i
					to = j
					shortest = squares[j]
				}
			}
			join(g, from, to, shortest)
		}
	}
	return nil
}

// triangulate lays out the landmarks by classical scaling, and every row by its
// squared distances from them.
func triangulate(squares linalg.Matrix, landmarks []int, q int) cov.Points {
	m := len(landmarks)
	means := make([]float64, m)
	for j := range means {
		means[j] = stat.Mean(cov.Pick(squares.Row(j), landmarks), nil)
	}
	gram, overall := mat.NewSymDense(m, nil), stat.Mean(means, nil)
	for j := range m {
		for k, row := range landmarks[:j+1] {
			gram.SetSym(j, k, (means[j]+means[k]-overall-squares.At(j, row))/2)
		}
	}
	values, vectors := leading(gram)
	scores := linalg.New(q, squares.Cols)
	for k := 0; k < min(q, m) && values[k] > 1e-10*values[0]; k++ {
		x := scores.Row(k)
		for j, weight := range vectors[k] {
			simd.Axpy(x, -weight/(2*math.Sqrt(values[k])), squares.Row(j))
		}
		floats.AddConst(-stat.Mean(x, nil), x)
	}
	return principal(scores, q)
}
