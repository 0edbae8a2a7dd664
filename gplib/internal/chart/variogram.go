package chart

import (
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// Variogram draws the bins under the model's curve, in a panel for each direction.
func Variogram(v *model.Variogram) *figure.Figure {
	var heights extent
	panels := list.Make(max(1, len(v.Directions)), func(direction int) *figure.Figure {
		bins := list.Where(len(v.Filled), func(k int) bool { return v.Filled[k].Direction == direction })
		distances := list.Map(bins, func(k int) float64 { return v.Filled[k].Distance })
		gamma := list.Map(bins, func(k int) float64 { return v.Filled[k].Gamma })
		heights = heights.join(extentOf(gamma))
		data := figure.Points(distances, gamma).Dark()
		if v.Model == nil {
			return figure.New(data)
		}
		x, y := v.Model.Curve(v.Variogram, direction)
		if x == nil {
			x, y = distances, cov.Pick(v.Expected, bins)
		}
		heights = heights.join(extentOf(y))
		if direction > 0 {
			return figure.New(figure.Line(x, y), data)
		}
		return figure.New(figure.Line(x, y).Label("model"), data.Label("data"))
	})
	for k, direction := range v.Directions {
		panels[k] = panels[k].Title(fmt.Sprintf("%g° ± %.3g°", direction, v.Tolerance()))
	}
	f := panels[0]
	if len(panels) > 1 {
		f = figure.Grid(int(math.Ceil(math.Sqrt(float64(len(panels))))), panels...)
	}
	return f.XRange(0, v.Cutoff).YRange(0, 1.08*heights.hi).XLabel(v.Over).YLabel("semivariance of " + v.Of)
}
