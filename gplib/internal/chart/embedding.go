package chart

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/embedding"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lvm"
)

// EmbeddingOptions are the user's choices for the picture of an embedding.
type EmbeddingOptions struct {
	Ranges [][2]float64
	Labels *input.Column // in place of its own
	PCA    bool          // the principal components are drawn beside it
	Extra  cov.Points    // new points, drawn over it
}

// Embedding draws the rows by label in the two most relevant dimensions, over the sd of the map.
func Embedding(ctx context.Context, e *embedding.Embedding, o EmbeddingOptions) (*figure.Figure, error) {
	name, labels, err := e.Data.LabelsFor(o.Labels)
	if err != nil {
		return nil, err
	}
	dims := list.First(e.ByRelevance(), 2)
	slices.Sort(dims)
	f, err := mapUncertainty(ctx, e, dims, o)
	if err != nil {
		return nil, err
	}
	f = f.Add(labelledPoints(cov.Pick(e.X, dims), name, labels)...)
	if o.Extra != nil {
		f = f.Add(scatter(cov.Pick(o.Extra, dims)).Dark().Marker(6).Label("new points"))
	}
	if !o.PCA {
		return f, nil
	}
	scores, err := lvm.PCA(ctx, e.Data.Y, len(dims))
	if err != nil {
		return nil, err
	}
	upwards := "second principal component"
	if len(dims) == 1 {
		scores = append(scores, list.Map(e.Data.Rows, func(i int) float64 { return float64(i) }))
		upwards = "row"
	}
	linear := figure.New(labelledPoints(scores, name, labels)...).XLabel("first principal component").YLabel(upwards)
	return figure.Grid(2, f.Title("GP-LVM"), linear.Title("PCA")), nil
}

// mapUncertainty draws the sd of the map along one dimension or over two.
func mapUncertainty(ctx context.Context, e *embedding.Embedding, dims []int, o EmbeddingOptions) (*figure.Figure, error) {
	const label = "sd of the map"
	grid := make(cov.Points, len(e.X))
	flat := plane{columns: cov.Pick(e.Cov.Columns, dims)}
	if len(dims) == 1 {
		grid[0] = latentAxis(e, o, 0, dims[0], 400)
	} else {
		flat.axes = [2][]float64{latentAxis(e, o, 0, dims[0], mapSide), latentAxis(e, o, 1, dims[1], mapSide)}
		points := flat.points()
		grid[dims[0]], grid[dims[1]] = points[0], points[1]
		fillHidden(grid, e.X, dims)
	}
	at, err := e.Map.At(ctx, grid)
	if err != nil {
		return nil, err
	}
	sd := list.Map(at.Variance, math.Sqrt)
	if len(dims) == 2 {
		return flat.frame(figure.New(flat.heat(sd).Grey().Label(label))), nil
	}
	f := figure.New(figure.Band(grid[0], make([]float64, len(sd)), sd).Color(greyColour))
	return spanning(Along(f, flat.columns[0]), grid[0]).YLabel(label), nil
}

// latentAxis returns the points of the first or second axis, which shows a dimension.
func latentAxis(e *embedding.Embedding, o EmbeddingOptions, axis, dim, points int) []float64 {
	if axis < len(o.Ranges) {
		return floats.Span(make([]float64, points), o.Ranges[axis][0], o.Ranges[axis][1])
	}
	shown := e.X[dim]
	if o.Extra != nil {
		shown = slices.Concat(shown, o.Extra[dim])
	}
	lo, hi := slices.Min(shown), slices.Max(shown)
	room := cmp.Or(0.08*(hi-lo), 1)
	return floats.Span(make([]float64, points), lo-room, hi+room)
}

// fillHidden gives the grid, in the dimensions that are not drawn, the coordinates
// of the rows that are drawn nearby. A flat slice would pass far from most rows.
func fillHidden(grid, rows cov.Points, dims []int) {
	hidden := list.Where(len(grid), func(k int) bool { return !slices.Contains(dims, k) })
	if len(hidden) == 0 {
		return
	}
	x := rows.Pick(list.Even(rows.Len(), 1000))
	across, up := grid[dims[0]], grid[dims[1]]
	width, height := across[len(across)-1]-across[0], up[len(up)-1]-up[0]
	weights := make([]float64, x.Len())
	for g := range across {
		for i := range weights {
			dx := (x[dims[0]][i] - across[g]) / width
			dy := (x[dims[1]][i] - up[g]) / height
			square := dx*dx + dy*dy + 1e-3
			weights[i] = 1 / (square * square * square)
		}
		total := floats.Sum(weights)
		for _, k := range hidden {
			grid[k] = append(grid[k], floats.Dot(weights, x[k])/total)
		}
	}
}
