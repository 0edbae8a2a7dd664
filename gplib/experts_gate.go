package gplib

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Gate is how a mixture weighs its experts at some points.
type Gate struct {
	Weights [][]float64 // by point and expert; those of a point add up to 1
	Expert  []int       // in whose region each point lies

	columns []cov.Column
	x       cov.Points
}

// Gate returns the weight of each expert at the points x.
func (mix *Mixture) Gate(_ context.Context, x any, opts ...Option) (*Gate, error) {
	if _, err := newSettings("Gate", opts); err != nil {
		return nil, err
	}
	points, err := toPoints(mix.single.cov, x)
	if err != nil {
		return nil, err
	}
	return mix.gateAt(points), nil
}

func (mix *Mixture) gateAt(x cov.Points) *Gate {
	g := &Gate{columns: mix.single.cov.Columns, x: x}
	for i := range x.Len() {
		g.Weights, g.Expert = append(g.Weights, apply(mix.gate.LogWeights(x, i), math.Exp)), append(g.Expert, mix.gate.Ruler(x, i))
	}
	return g
}

// Table returns the points, with a column of weights for each expert.
func (g *Gate) Table() *table.Table {
	return tabulate(inputColumns(g.columns, g.x), probabilityColumns(apply(sequence(len(g.Weights[0])), expertName), g.Weights)...)
}

// String returns the table as text.
func (g *Gate) String() string { return g.Table().String() }

// HTML returns the table as a notebook shows it.
func (g *Gate) HTML() string { return g.Table().HTML() }

// Plot draws the weights: against the input if there is one, and else against the row.
func (g *Gate) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	_, err := newSettings("Plot", opts)
	if len(g.x) > 1 {
		return g.plotAlong(indices(len(g.Expert)), false).XLabel("row"), err
	}
	return along(g.plotAlong(g.x[0], len(g.Expert) > 30 && slices.IsSorted(g.x[0])), g.columns[0]), err
}

func (g *Gate) plotAlong(x []float64, joined bool) *figure.Figure {
	f, mark := figure.New().YLabel("weight").YRange(-0.06, 1.06), figure.Points
	if joined {
		mark = figure.Line
	}
	for k := range g.Weights[0] {
		f = f.Add(mark(x, byClass(g.Weights, k)).Color(k + 1).Marker(k).Label(expertName(k)))
	}
	return f
}

// Plot draws the mixture as [Model.Plot] draws a model. With one input or two, it adds the gate.
//
// Options: [Range], [Level], [Latent].
func (mix *Mixture) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	m := mix.asModel()
	f, err := m.Plot(ctx, opts...)
	if err != nil || len(mix.experts) == 1 {
		return f, err
	}
	s, _ := newSettings("Plot", opts, "Range", "Level", "Latent")
	switch levels, numeric := m.plotLevels(), m.numericColumns(); {
	case levels != nil:
		grid := m.grid(s, numeric[0], 0.05)
		gate := along(mix.gateAt(m.curvePoints(grid, levels[0])).plotAlong(grid, true), m.cov.Columns[numeric[0]])
		width, _ := f.Size()
		return figure.Grid(1, f.Resize(f.Size()), gate.XRange(grid[0], grid[len(grid)-1]).Resize(width, 150)), nil
	case len(numeric) == 2 && len(m.data.x) == 2:
		return figure.Grid(1, f, mix.plotRegions(m, s)), nil
	}
	return f, nil
}

// plotRegions draws the gate over two inputs, with each expert's rows.
func (mix *Mixture) plotRegions(m *Model, s settings) *figure.Figure {
	axes, x := m.mapPoints(s)
	weights := mix.gateAt(x).Weights
	f := figure.New(figure.Regions(axes[0], axes[1], apply(sequence(len(mix.experts)), func(k int) [][]float64 {
		return slices.Collect(slices.Chunk(byClass(weights, k), mapSide))
	})))
	for k, e := range mix.experts {
		f = f.Add(figure.Points(e.data.x[0], e.data.x[1]).Color(k).Marker(k).Label(expertName(k)))
	}
	return m.onMap(f, axes)
}
