package chart

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/trials"
)

// Study draws the results in order and, beside them, the surrogate: as a map over two
// inputs, and else as cuts through the best point. With several objectives it draws the front.
func Study(ctx context.Context, s *trials.Study, level float64) (*figure.Figure, error) {
	const mostCuts = 8
	s, err := s.Current(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.Trials, trials.Trial.Done) {
		return nil, errors.New("the study has no result to plot yet")
	}
	objectives := s.Objectives()
	if len(objectives) > 1 {
		return front(s), nil
	}
	m := objectives[0]
	run := history(s, m)
	if s.Surrogates[m] == nil || s.Leader < 0 {
		return run, nil
	}
	if len(s.Columns) == 2 && input.RequireBox(s.Space, s.Columns) == nil {
		panel, err := basins(ctx, s, m)
		return figure.Grid(2, run, panel), err
	}
	panels := []*figure.Figure{run}
	for j := range min(len(s.Columns), mostCuts) {
		panel, err := cut(ctx, s, m, j, level)
		if err != nil {
			return nil, err
		}
		panels = append(panels, panel)
	}
	return figure.Grid(2+len(panels)/5, panels...), nil
}

// byLimits splits the trials that are done into those within the limits and the rest.
func byLimits(s *trials.Study) (within, beyond []trials.Trial) {
	return s.Those(func(t trials.Trial) bool { return t.Done() && s.Feasible(t.Y) }),
		s.Those(func(t trials.Trial) bool { return t.Done() && !s.Feasible(t.Y) })
}

// front draws each objective against each other, with the front marked.
func front(s *trials.Study) *figure.Figure {
	within, beyond := byLimits(s)
	best := cov.Pick(s.Trials, s.Front)
	objectives := s.Objectives()
	var panels []*figure.Figure
	for k, a := range objectives {
		for _, b := range objectives[k+1:] {
			f := figure.New().XLabel(objectiveName(s, a)).YLabel(objectiveName(s, b))
			add := func(some []trials.Trial, layer func(x, y []float64) figure.Layer) {
				if len(some) == 0 {
					return
				}
				marks := layer(trials.Results(some, a), trials.Results(some, b))
				if len(panels) > 0 {
					marks = marks.Label("")
				}
				f = f.Add(marks)
			}
			add(beyond, infeasibleMarks)
			add(within, func(x, y []float64) figure.Layer { return figure.Points(x, y).Dark().Label("results") })
			add(best, func(x, y []float64) figure.Layer { return figure.Points(x, y).Color(4).Marker(3).Label("front") })
			panels = append(panels, f)
		}
	}
	if len(panels) == 1 {
		return panels[0]
	}
	return figure.Grid(3, panels...)
}

func objectiveName(s *trials.Study, m int) string {
	if s.Sign(m) < 0 {
		return s.Goals[m].Name + " (higher is better)"
	}
	return s.Goals[m].Name + " (lower is better)"
}

// history draws each of result m, and the best so far as stairs.
func history(s *trials.Study, m int) *figure.Figure {
	sign := s.Sign(m)
	var feasible, infeasible, failed, stairX, stairY []float64
	for i, t := range s.Trials {
		n := float64(i + 1)
		switch {
		case t.Failed():
			failed = append(failed, n)
			continue
		case !t.Done():
			continue
		case !s.Feasible(t.Y):
			infeasible = append(infeasible, n)
			continue
		}
		feasible = append(feasible, n)
		switch {
		case !s.Box.Holds(t.X):
		case stairY == nil:
			stairX, stairY = []float64{n}, []float64{t.Y[m]}
		default:
			best := stairY[len(stairY)-1]
			stairX = append(stairX, n, n)
			stairY = append(stairY, best, sign*min(sign*t.Y[m], sign*best))
		}
	}
	within, beyond := byLimits(s)
	f := figure.New()
	if feasible != nil {
		f = f.Add(figure.Line(stairX, stairY).Label("best so far"), figure.Points(feasible, trials.Results(within, m)).Dark().Label("results"))
	}
	if infeasible != nil {
		f = f.Add(infeasibleMarks(infeasible, trials.Results(beyond, m)))
	}
	y := trials.Results(s.Those(trials.Trial.Done), m)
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
	return f.XLabel("evaluation").YLabel(s.Goals[m].Name)
}

func infeasibleMarks(x, y []float64) figure.Layer {
	return figure.Points(x, y).Color(3).Marker(5).Label("infeasible")
}

func failedMarks(x, y []float64) figure.Layer {
	return figure.Points(x, y).Color(1).Marker(6).Label("failed")
}

func bestMark(x, y float64) figure.Layer {
	return figure.Points([]float64{x}, []float64{y}).Color(4).Marker(3).Label("best")
}

// sideAxis runs along one side of a space.
func sideAxis(side design.Side, column cov.Column) xAxis {
	const steps, fewValues = 300, 12
	if side.Unordered || side.Discrete() && side.Count <= fewValues {
		return levelAxis(column, list.Make(side.Count, func(k int) float64 { return side.Place((float64(k) + 0.5) / float64(side.Count)) }))
	}
	values := slices.Compact(list.Map(floats.Span(make([]float64, steps), 0, 1), side.Place))
	return xAxis{column: column, values: values, log: side.Log}
}

// cut draws the surrogate of result m along input j, with the others at the best point.
func cut(ctx context.Context, s *trials.Study, m, j int, level float64) (*figure.Figure, error) {
	best := s.Trials[s.Leader].X
	axis := sideAxis(s.Space[j], s.Columns[j])
	middle, lower, upper, err := s.Surrogates[m].At(ctx, model.Line(best, j, axis.values), level)
	if err != nil {
		return nil, err
	}
	shade, median := axis.estimates(model.Band{Mean: middle, Lower: lower, Upper: upper}, 0)
	mark := bestMark(axis.places(best[j : j+1])[0], s.Value)
	f := axis.frame(figure.New()).YLabel(s.Goals[m].Name)
	if j > 0 {
		return f.Add(shade, median, mark.Label("")), nil
	}
	f = f.Add(shade.Label(phrase.Percent(level)+" band"), median.Label("model"))
	if len(best) > 1 || axis.discrete {
		return f.Add(mark), nil
	}
	f = f.Add(figure.Points(s.Points(s.Trials)[0], trials.Results(s.Trials, m)).Dark())
	if failed := s.Points(s.Those(trials.Trial.Failed))[0]; len(failed) > 0 {
		f = f.Add(failedMarks(failed, slices.Repeat([]float64{slices.Max(upper)}, len(failed))))
	}
	for _, t := range s.Those(trials.Trial.Pending) {
		f = f.Add(figure.VLine(t.X[0]).Dashed().Thin().Label("pending"))
	}
	return f.Add(mark), nil
}

// basins draws the surrogate of result m over two inputs, with the trials.
func basins(ctx context.Context, s *trials.Study, m int) (*figure.Figure, error) {
	grid := planeOver(s.Columns, s.Box)
	middle, err := s.Surrogates[m].Median(ctx, grid.points())
	if err != nil {
		return nil, err
	}
	// Contours about the best 2%, 10% and 30% of the box show them, whatever the range of the values.
	sorted := dist.Sorted(middle)
	levels := list.Map([]float64{0.02, 0.1, 0.3}, func(share float64) float64 {
		return sorted[int(math.Abs(share+min(0, s.Sign(m)))*float64(len(sorted)))]
	})
	f := figure.New(grid.heat(middle).Grey().Label("model of "+s.Goals[m].Name), grid.contours(middle, levels).Color(2).Thin())
	within, beyond := byLimits(s)
	if x := s.Points(within); x.Len() > 0 {
		f = f.Add(figure.Points(x[0], x[1]).Color(0).Label("done"))
	}
	if x := s.Points(beyond); x.Len() > 0 {
		f = f.Add(infeasibleMarks(x[0], x[1]))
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
