package chart

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/sensitivity"
)

// drawsOf returns the chains of parameter i as they are plotted, with their label.
func drawsOf(e *model.Estimate, i int) (chains [][]float64, label string) {
	chains, p := e.ParamChains(i), e.Params[i]
	if !p.Role.Positive() {
		return chains, p.String()
	}
	return list.Map(chains, func(chain []float64) []float64 { return list.Map(chain, math.Log10) }), "log10 " + p.String()
}

// Traces draws each chain, for up to twelve parameters.
func Traces(e *model.Estimate) *figure.Figure {
	panels := list.Map(list.First(e.Free(), 12), func(i int) *figure.Figure {
		chains, label := drawsOf(e, i)
		panel := figure.New().XLabel("draw").YLabel(label)
		for k, chain := range chains {
			panel = panel.Add(figure.Line(list.Floats(len(chain)), chain).Color(k).Thin())
		}
		return panel
	})
	return figure.Grid(1+len(panels)/4, panels...)
}

// Pairs draws a histogram of each parameter and a scatter of each pair, for up to six.
func Pairs(e *model.Estimate) *figure.Figure {
	shown := list.First(e.Free(), 6)
	n := len(shown)
	panels := make([]*figure.Figure, n*n)
	for row := range n {
		for column := range row + 1 {
			across, acrossLabel := drawsOf(e, shown[column])
			up, upLabel := drawsOf(e, shown[row])
			layer := figure.Points(slices.Concat(across...), slices.Concat(up...))
			if row == column {
				layer, upLabel = figure.Histogram(slices.Concat(across...)), "density"
			}
			panels[row*n+column] = figure.New(layer).XLabel(acrossLabel).YLabel(upLabel)
		}
	}
	return figure.Grid(n, panels...)
}

// Surface draws the evidence, with contours 1, 3 and 10 nats below its top and a mark at the fit.
func Surface(s *sensitivity.Surface) *figure.Figure {
	const depth = 30 // nats below the top at which the colours end
	x, y := s.Axes[0], s.Axes[1]
	first, second := s.Params[0], s.Params[1]
	all := slices.Concat(s.LogEvidence...)
	top := slices.Max(all)
	f := figure.New(
		figure.Heat(x, y, s.LogEvidence).Label("log evidence"),
		figure.Contour(x, y, s.LogEvidence, []float64{top - 10, top - 3, top - 1}).Label("1, 3 and 10 nats below the top"),
		figure.Points([]float64{s.Of.Theta[first]}, []float64{s.Of.Theta[second]}).Dark().Label("the model"),
	)
	f = spanning(f.XLabel(s.Key(0)).YLabel(s.Key(1)), x).YRange(y[0], y[len(y)-1])
	if slices.Min(all) < top-depth {
		f = f.ColorRange(top-depth, top)
	}
	if s.Of.Params[first].Role.Positive() {
		f = f.XLog()
	}
	if s.Of.Params[second].Role.Positive() {
		f = f.YLog()
	}
	return f
}
