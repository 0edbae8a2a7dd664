package gplib

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// Plot draws the results in order with the best so far and, beside them, the model:
// as a curve over one input, a map over two, or for more a cut through the best
// point along each of the first eight.
//
// Options: [Level].
func (s *Study) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	const mostCuts = 8
	set, err := newSettings("Plot", opts, "Level")
	if err != nil {
		return nil, err
	}
	if s, err = s.current(ctx); err != nil {
		return nil, err
	}
	if s.leader < 0 {
		return nil, errors.New("the study has no result to plot yet")
	}
	panels := []*figure.Figure{s.plotRun()}
	switch d := len(s.book.columns); {
	case s.belief.value == nil:
		return panels[0], nil
	case d == 2:
		panel, err := s.plotMap(ctx)
		return figure.Grid(2, panels[0], panel), err
	default:
		for j := range min(d, mostCuts) {
			panel, err := s.plotCut(ctx, j, set.level)
			if err != nil {
				return nil, err
			}
			panels = append(panels, panel)
		}
	}
	return figure.Grid(2+len(panels)/5, panels...), nil
}

func (s *Study) plotRun() *figure.Figure {
	var order, failed, stairX, stairY []float64
	for i, t := range s.book.trials {
		n := float64(i + 1)
		order = append(order, n)
		switch last := len(stairY) - 1; {
		case t.failed():
			failed = append(failed, n)
		case !t.done() || !s.book.box.Holds(t.x):
		case last < 0:
			stairX, stairY = append(stairX, n), append(stairY, t.y)
		default:
			stairX, stairY = append(stairX, n, n), append(stairY, stairY[last], s.sign()*min(s.sign()*t.y, s.sign()*stairY[last]))
		}
	}
	f := figure.New(figure.Line(stairX, stairY).Label("best so far"), figure.Points(order, resultsOf(s.book.trials)).Dark().Label("results"))
	y := resultsOf(s.book.those(trial.done))
	lo, hi := slices.Min(y), slices.Max(y)
	if worst := s.sign() * max(s.sign()*lo, s.sign()*hi); failed != nil {
		f = f.Add(failedMarks(failed, slices.Repeat([]float64{worst}, len(failed))))
	}
	if s.SD > 0 {
		f = f.Add(figure.HLine(s.Value).Color(2).Dashed().Label("estimate"))
	}
	if s.sign() > 0 && lo > 0 && hi > 100*lo {
		f = f.YLog()
	}
	return f.XLabel("evaluation").YLabel(s.book.output)
}

func failedMarks(x, y []float64) figure.Layer {
	return figure.Points(x, y).Color(1).Marker(6).Label("failed")
}

func bestMark(x, y float64) figure.Layer {
	return figure.Points([]float64{x}, []float64{y}).Color(4).Marker(3).Label("best")
}

// plotCut draws the model along input j, with the others at the best point.
func (s *Study) plotCut(ctx context.Context, j int, level float64) (*figure.Figure, error) {
	b, best := s.book, s.book.trials[s.leader].x
	grid := floats.Span(make([]float64, 300), b.box.Lo[j], b.box.Hi[j])
	x := apply(best, func(v float64) []float64 { return slices.Repeat([]float64{v}, len(grid)) })
	x[j] = grid
	middle, lower, upper, err := s.belief.at(ctx, x, level)
	if err != nil {
		return nil, err
	}
	band, line, mark := figure.Band(grid, lower, upper), figure.Line(grid, middle), bestMark(best[j], s.Value)
	f := along(figure.New(), b.columns[j]).YLabel(b.output)
	if j > 0 {
		return f.Add(band, line, mark.Label("")), nil
	}
	f = f.Add(band.Label(percent(level)+" band"), line.Label("model"))
	if len(best) > 1 {
		return f.Add(mark), nil
	}
	f = f.Add(figure.Points(b.points(b.trials)[0], resultsOf(b.trials)).Dark())
	if failed := b.points(b.those(trial.failed))[0]; len(failed) > 0 {
		f = f.Add(failedMarks(failed, slices.Repeat([]float64{slices.Max(upper)}, len(failed))))
	}
	for _, t := range b.those(trial.pending) {
		f = f.Add(figure.VLine(t.x[0]).Dashed().Thin().Label("pending"))
	}
	return f.Add(mark), nil
}

func (s *Study) plotMap(ctx context.Context) (*figure.Figure, error) {
	b, m := s.book, s.belief.value
	axes, x := m.mapPoints(settings{ranges: [][2]float64{{b.box.Lo[0], b.box.Hi[0]}, {b.box.Lo[1], b.box.Hi[1]}}})
	middle, _, _, err := s.belief.at(ctx, x, defaultLevel)
	if err != nil {
		return nil, err
	}
	z, sorted := slices.Collect(slices.Chunk(middle, mapSide)), slices.Sorted(slices.Values(middle))
	// Contours about the best 2%, 10% and 30% of the box show the basins, whatever the range of the values.
	levels := apply([]float64{0.02, 0.1, 0.3}, func(share float64) float64 {
		return sorted[int(math.Abs(share+min(0, s.sign()))*float64(len(sorted)))]
	})
	f := figure.New(figure.Heat(axes[0], axes[1], z).Grey().Label("model of "+b.output), figure.Contour(axes[0], axes[1], z, levels).Color(5).Thin())
	mark := func(in func(trial) bool, layer func(x cov.Points) figure.Layer) {
		if trials := b.those(in); len(trials) > 0 {
			f = f.Add(layer(b.points(trials)))
		}
	}
	mark(trial.done, func(x cov.Points) figure.Layer { return figure.Points(x[0], x[1]).Color(0).Label("done") })
	mark(trial.failed, func(x cov.Points) figure.Layer { return failedMarks(x[0], x[1]) })
	mark(trial.pending, func(x cov.Points) figure.Layer { return figure.Points(x[0], x[1]).Color(2).Marker(1).Label("pending") })
	best := b.trials[s.leader].x
	return m.onMap(f.Add(bestMark(best[0], best[1])), axes), nil
}
