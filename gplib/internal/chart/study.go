package chart

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/trials"
)

// Study draws the results in order and, beside them, the surrogate: as a map over
// two inputs, and else as cuts through the best point.
func Study(ctx context.Context, s *trials.Study, level float64) (*figure.Figure, error) {
	const mostCuts = 8
	s, err := s.Current(ctx)
	if err != nil {
		return nil, err
	}
	if s.Leader < 0 {
		return nil, errors.New("the study has no result to plot yet")
	}
	run := history(s)
	if s.Surrogate == nil {
		return run, nil
	}
	if len(s.Columns) == 2 {
		panel, err := basins(ctx, s)
		return figure.Grid(2, run, panel), err
	}
	panels := []*figure.Figure{run}
	for j := range min(len(s.Columns), mostCuts) {
		panel, err := cut(ctx, s, j, level)
		if err != nil {
			return nil, err
		}
		panels = append(panels, panel)
	}
	return figure.Grid(2+len(panels)/5, panels...), nil
}

// history draws each result, and the best so far as stairs.
func history(s *trials.Study) *figure.Figure {
	sign := s.Sign()
	var order, failed, stairX, stairY []float64
	for i, t := range s.Trials {
		n := float64(i + 1)
		order = append(order, n)
		switch {
		case t.Failed():
			failed = append(failed, n)
		case !t.Done() || !s.Box.Holds(t.X):
		case stairY == nil:
			stairX, stairY = []float64{n}, []float64{t.Y}
		default:
			best := stairY[len(stairY)-1]
			stairX = append(stairX, n, n)
			stairY = append(stairY, best, sign*min(sign*t.Y, sign*best))
		}
	}
	f := figure.New(figure.Line(stairX, stairY).Label("best so far"), figure.Points(order, trials.Results(s.Trials)).Dark().Label("results"))
	y := trials.Results(s.Those(trials.Trial.Done))
	lo, hi := slices.Min(y), slices.Max(y)
	if failed != nil {
		worst := sign * max(sign*lo, sign*hi)
		f = f.Add(failedMarks(failed, slices.Repeat([]float64{worst}, len(failed))))
	}
	if s.SD > 0 {
		f = f.Add(figure.HLine(s.Value).Color(2).Dashed().Label("estimate"))
	}
	if sign > 0 && lo > 0 && hi > 100*lo {
		f = f.YLog()
	}
	return f.XLabel("evaluation").YLabel(s.Output)
}

func failedMarks(x, y []float64) figure.Layer {
	return figure.Points(x, y).Color(1).Marker(6).Label("failed")
}

func bestMark(x, y float64) figure.Layer {
	return figure.Points([]float64{x}, []float64{y}).Color(4).Marker(3).Label("best")
}

// cut draws the surrogate along input j, with the others at the best point.
func cut(ctx context.Context, s *trials.Study, j int, level float64) (*figure.Figure, error) {
	best := s.Trials[s.Leader].X
	grid := floats.Span(make([]float64, 300), s.Box.Lo[j], s.Box.Hi[j])
	middle, lower, upper, err := s.Surrogate.At(ctx, model.Line(best, j, grid), level)
	if err != nil {
		return nil, err
	}
	shade := figure.Band(grid, lower, upper)
	median := figure.Line(grid, middle)
	mark := bestMark(best[j], s.Value)
	f := Along(figure.New(), s.Columns[j]).YLabel(s.Output)
	if j > 0 {
		return f.Add(shade, median, mark.Label("")), nil
	}
	f = f.Add(shade.Label(phrase.Percent(level)+" band"), median.Label("model"))
	if len(best) > 1 {
		return f.Add(mark), nil
	}
	f = f.Add(figure.Points(s.Points(s.Trials)[0], trials.Results(s.Trials)).Dark())
	if failed := s.Points(s.Those(trials.Trial.Failed))[0]; len(failed) > 0 {
		f = f.Add(failedMarks(failed, slices.Repeat([]float64{slices.Max(upper)}, len(failed))))
	}
	for _, t := range s.Those(trials.Trial.Pending) {
		f = f.Add(figure.VLine(t.X[0]).Dashed().Thin().Label("pending"))
	}
	return f.Add(mark), nil
}

// basins draws the surrogate over two inputs, with the trials.
func basins(ctx context.Context, s *trials.Study) (*figure.Figure, error) {
	grid := planeOver(s.Surrogate.Fit.Problem, s.Box)
	middle, _, _, err := s.Surrogate.At(ctx, grid.points(), model.DefaultLevel)
	if err != nil {
		return nil, err
	}
	// Contours about the best 2%, 10% and 30% of the box show them, whatever the range of the values.
	sorted := dist.Sorted(middle)
	levels := list.Map([]float64{0.02, 0.1, 0.3}, func(share float64) float64 {
		return sorted[int(math.Abs(share+min(0, s.Sign()))*float64(len(sorted)))]
	})
	f := figure.New(grid.heat(middle).Grey().Label("model of "+s.Output), grid.contours(middle, levels).Color(5).Thin())
	if x := s.Points(s.Those(trials.Trial.Done)); x.Len() > 0 {
		f = f.Add(figure.Points(x[0], x[1]).Color(0).Label("done"))
	}
	if x := s.Points(s.Those(trials.Trial.Failed)); x.Len() > 0 {
		f = f.Add(failedMarks(x[0], x[1]))
	}
	if x := s.Points(s.Those(trials.Trial.Pending)); x.Len() > 0 {
		f = f.Add(figure.Points(x[0], x[1]).Color(2).Marker(1).Label("pending"))
	}
	best := s.Trials[s.Leader].X
	return grid.frame(f.Add(bestMark(best[0], best[1]))), nil
}
