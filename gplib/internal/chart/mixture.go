package chart

import (
	"context"

	"github.com/gpnb/gpnb/gplib/figure"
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
		axis := gridAxis(e, o, e.NumericColumns()[0], margin, curveSteps)
		gate := weights(axis.values, m.Weights(levels[0].Points(e.Problem, axis.values)), figure.Line)
		width, height := f.Size()
		return figure.Grid(1, f.Resize(width, height), axis.frame(gate).Resize(width, gateHeight)), nil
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

// Gate draws the experts' weights at some points, against one input.
func Gate(at Places, byPoint [][]float64) (*figure.Figure, error) {
	l, err := at.arrange(list.Indices(len(at.X)), list.Column(byPoint, 0))
	if err != nil {
		return nil, err
	}
	mark := figure.Points
	if l.joined && len(l.runs) == 1 && joinable(l.x) {
		mark = figure.Line
	}
	return l.frame(weights(l.x, byPoint, mark)), nil
}

func weights(x []float64, byPoint [][]float64, mark func(x, y []float64) figure.Layer) *figure.Figure {
	f := figure.New().YLabel("weight").YRange(-0.06, 1.06)
	for k := range byPoint[0] {
		f = f.Add(mark(x, list.Column(byPoint, k)).Color(k + 1).Marker(k).Label(mixture.Name(k)))
	}
	return f
}
