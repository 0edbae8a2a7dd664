package figure_test

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/gpnb/gpnb/gplib/figure"
)

func ExampleNew() {
	x := []float64{0, 1, 2, 3}
	f := figure.New(
		figure.Band(x, []float64{-1, 0, 1, 1}, []float64{1, 2, 3, 5}).Label("95% band"),
		figure.Line(x, []float64{0, 1, 2, 3}).Label("mean"),
	).XLabel("hours").YLabel("growth")
	fmt.Println(f)
	// Output: Figure (640×400): Band "95% band", Line "mean"; growth against hours
}

// Layers with the same label share an entry in the legend.
func ExampleErrorBars() {
	x, y := []float64{1, 2, 3}, []float64{2.1, 3.9, 6.2}
	fmt.Println(figure.New(
		figure.ErrorBars(x, y, []float64{0.2, 0.3, 0.2}).Dark().Label("data"),
		figure.Points(x, y).Dark().Label("data"),
	))
	// Output: Figure (640×400): ErrorBars "data", Points "data"
}

func ExampleDiagonal() {
	observed, predicted := []float64{1, 2, 3}, []float64{1.2, 1.9, 3.1}
	fmt.Println(figure.New(figure.Diagonal().Dashed(), figure.Points(observed, predicted)))
	// Output: Figure (640×400): Diagonal, Points
}

func ExampleHistogram() {
	residuals := []float64{-1.2, -0.4, -0.1, 0.3, 0.5, 1.6}
	fmt.Println(figure.New(figure.Histogram(residuals), figure.VLine(0), figure.HLine(0.4).Thin()))
	// Output: Figure (640×400): Histogram, VLine, HLine
}

func ExampleBars() {
	bars := figure.Bars([]string{"age", "dose"}, []float64{0.2, 0.9})
	fmt.Println(figure.New(bars.Intervals([]float64{0.1, 0.7}, []float64{0.4, 1.2})).Title("Relevance"))
	// Output: Figure "Relevance" (640×180): Bars
}

func ExampleHeat() {
	xs, ys := []float64{0, 1, 2}, []float64{10, 20}
	z := [][]float64{
		{0, 1, 2}, // at y = 10
		{1, 3, 5}, // at y = 20
	}
	fmt.Println(figure.New(
		figure.Heat(xs, ys, z).Label("depth"),
		figure.Contour(xs, ys, z, []float64{2.5}),
		figure.Points([]float64{1}, []float64{15}).ColorBy([]float64{2.2}),
	))
	// Output: Figure (640×400): Heat "depth", Contour, Points
}

func ExampleGrid() {
	days := []float64{19000, 19100, 19200}
	trend := figure.New(figure.Line(days, []float64{1, 2, 3})).Title("trend")
	season := figure.New(figure.Line(days, []float64{1, -1, 1})).Title("season")
	fmt.Println(figure.Grid(1, trend, season).XDates().XLabel("date"))
	// Output: Figure (640×560): 2×1 grid with 2 filled
}

func ExampleFromPlot() {
	p := plot.New()
	p.Add(plotter.NewFunction(func(x float64) float64 { return x * x }))
	fmt.Println(figure.FromPlot(p).XRange(-1, 1).YRange(0, 1))
	// Output: Figure (640×400): gonum plot
}

func ExampleFigure_PNG() {
	f := figure.New(figure.Line([]float64{0, 1}, []float64{0, 1})).Resize(300, 200)
	data, _ := f.PNG()
	config, _ := png.DecodeConfig(bytes.NewReader(data))
	fmt.Println(config.Width, config.Height)

	_, err := f.Add(figure.Points([]float64{1, 2, 3}, []float64{1, 2})).PNG()
	fmt.Println(err)
	// Output:
	// 600 400
	// figure: layer 2 (Points): x has 3 values but y has 2
}

func ExampleFigure_Save() {
	dir, _ := os.MkdirTemp("", "figure")
	defer os.RemoveAll(dir)

	f := figure.New(figure.Line([]float64{0, 1}, []float64{0, 1}))
	fmt.Println(f.Save(filepath.Join(dir, "line.pdf")))
	fmt.Println(f.Save("line.jpg"))
	// Output:
	// <nil>
	// figure: cannot tell the format of "line.jpg"; end the name with .png, .svg or .pdf
}

func ExampleCells() {
	classes := []string{"fault", "ok"}
	fmt.Println(figure.New(figure.Cells(classes, classes, [][]float64{{5, 1}, {2, 92}})).XLabel("predicted").YLabel("observed"))
	// Output: Figure (640×400): Cells; observed against predicted
}

func ExampleRegions() {
	left, right := [][]float64{{0.9, 0.2}, {0.8, 0.1}}, [][]float64{{0.1, 0.8}, {0.2, 0.9}}
	fmt.Println(figure.New(figure.Regions([]float64{0, 1}, []float64{0, 1}, [][][]float64{left, right})))
	// Output: Figure (640×400): Regions
}
