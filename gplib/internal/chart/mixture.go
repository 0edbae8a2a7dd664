package chart

import (
	"context"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/mixture"
)

// Mixture draws one as [Model] does. With one input or two, it adds the gate.
func Mixture(ctx context.Context, m *mixture.Mixture, o Options) (*figure.Figure, error) {
	const gateHeight = 150
	f, err := Model(ctx, m, o)
	if err != nil || len(m.Experts) == 1 {
		return f, err
	}
	e := m.About()
	switch levels := Levels(e.Problem); {
	case levels != nil:
		column := e.NumericColumns()[0]
		grid := Grid(e, o, column, margin)
		gate := Along(weights(grid, m.Weights(levels[0].Points(e.Problem, grid)), figure.Line), e.Cov.Columns[column])
		width, height := f.Size()
		return figure.Grid(1, f.Resize(width, height), spanning(gate, grid).Resize(width, gateHeight)), nil
	case e.Numeric(2):
		grid := newPlane(e.Problem, o)
		gate := figure.New(grid.regions(m.Weights(grid.points())))
		for k, expert := range m.Experts {
			gate = gate.Add(figure.Points(expert.Rows.X[0], expert.Rows.X[1]).Color(k).Marker(k).Label(mixture.Name(k)))
		}
		return figure.Grid(1, f, grid.frame(gate)), nil
	}
	return f, nil
}

// Gate draws the experts' weights at some points: against the input if there is one, and else against the row.
func Gate(columns []cov.Column, x cov.Points, byPoint [][]float64) *figure.Figure {
	switch {
	case len(x) > 1:
		return weights(list.Floats(x.Len()), byPoint, figure.Points).XLabel("row")
	case joinable(x[0]):
		return Along(weights(x[0], byPoint, figure.Line), columns[0])
	}
	return Along(weights(x[0], byPoint, figure.Points), columns[0])
}

func weights(x []float64, byPoint [][]float64, mark func(x, y []float64) figure.Layer) *figure.Figure {
	f := figure.New().YLabel("weight").YRange(-0.06, 1.06)
	for k := range byPoint[0] {
		f = f.Add(mark(x, list.Column(byPoint, k)).Color(k + 1).Marker(k).Label(mixture.Name(k)))
	}
	return f
}
