package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line can override.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

func decode(t *testing.T, f *Figure) image.Image {
	t.Helper()
	data, err := f.PNG()
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func pixel(img image.Image, x, y int) color.NRGBA {
	return color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
}

// extentOf returns the smallest box around the pixels of colour c.
func extentOf(img image.Image, c color.NRGBA) (box image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if pixel(img, x, y) == c {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

// sampler has every kind of layer and of figure.
func sampler(label string) *Figure {
	x, y := []float64{1, 2, 3}, []float64{2, 1, 3}
	z := [][]float64{{1, 2, 3}, {2, 4, 6}, {3, 6, 9}}
	p := plot.New()
	p.Add(plotter.NewGrid())
	heat := New(Heat(x, x, z).Label(label), Contour(x, x, z, nil), Points(x, y).ColorBy(y))
	return Grid(2,
		New(Band(x, x, y), Line(x, y).Label(label), ErrorBars(x, y, x), Points(x, y).Marker(1), HLine(1), VLine(2), Diagonal()).Title(label),
		New(Bars([]string{label, "b", "c"}, y).Intervals(x, y)),
		heat, heat,
		Grid(2, New(Histogram(y)), nil),
		FromPlot(p).XRange(0, 1).YRange(0, 1),
	).XLabel(label).YLabel(label).Title(label).Resize(600, 500)
}

func TestEveryFormatIsReproducible(t *testing.T) {
	f := sampler("θ и CO₂ 😀")
	for name, magic := range map[string]string{"a.png": "\x89PNG", "a.SVG": "<?xml", "a.pdf": "%PDF"} {
		files := make([][]byte, 3)
		var all sync.WaitGroup
		for i := range files {
			path := filepath.Join(t.TempDir(), name)
			all.Go(func() {
				err := f.Save(path)
				if err == nil {
					files[i], err = os.ReadFile(path)
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		if !bytes.HasPrefix(files[0], []byte(magic)) || len(slices.CompactFunc(files, bytes.Equal)) != 1 {
			t.Errorf("%s: the files differ, or do not begin with %q", name, magic)
		}
	}
}

func TestLabelsStayTextInSVG(t *testing.T) {
	const label = `<b>&"$x^2$ λ`
	data, err := sampler(label + "\x00").render(newSVG)
	if err != nil {
		t.Fatal(err)
	}
	found := false
	for d := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		text, _ := token.(xml.CharData)
		found = found || strings.TrimSpace(string(text)) == label
	}
	if !found {
		t.Error("the label is not among the texts")
	}
	for _, want := range []string{"sans-serif", "data:image/png", `stroke-linejoin="round"`} {
		if !bytes.Contains(data, []byte(want)) {
			t.Errorf("the file lacks %q", want)
		}
	}
}

func TestFontCoversGreekAndCyrillic(t *testing.T) {
	if got := drawable(sans(), "αΩ жЯ é × − … 漢"); got != "αΩ жЯ é × − … □" {
		t.Errorf("drawn as %q", got)
	}
}

func TestPNGKeepsEveryPixel(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 7, 5))
	random := rand.New(rand.NewPCG(1, 1))
	for i := range img.Pix {
		if img.Pix[i] = 255; i%4 != 3 {
			img.Pix[i] = uint8(random.Uint32())
		}
	}
	data, err := encodePNG(img)
	if err != nil {
		t.Fatal(err)
	}
	back, err := png.Decode(bytes.NewReader(data))
	if err != nil || !bytes.Equal(back.(*image.RGBA).Pix, img.Pix) {
		t.Errorf("the image changed (error %v)", err)
	}
	// 7,559 dots to the metre are 192 to the inch. Decode has checked the chunk's length and checksum.
	if !bytes.Contains(data, []byte("pHYs\x00\x00\x1d\x87\x00\x00\x1d\x87\x01")) {
		t.Error("the file does not state its resolution")
	}
}

func TestFiguresAreImmutable(t *testing.T) {
	x, z := []float64{1, 2}, [][]float64{{1, 2}, {3, 4}}
	points := Points(x, x)
	panel := New(Heat(x, x, z), Line(x, x), points, Band(x, x, x), ErrorBars(x, x, x), Histogram(x)).Add(HLine(1))
	grid := Grid(1, panel).Resize(200, 150)
	want, _ := grid.PNG()

	x[0], z[0][0] = -5, 100
	points.Color(3).ColorBy(x)
	panel.Add(VLine(9)).Title("t").XLog()
	grid.Add(VLine(9)).XLabel("x").YLabel("y").YRange(0, 9)
	if got, err := grid.PNG(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the figure changed (error %v)", err)
	}
}

func TestHeatHasARowForEachY(t *testing.T) {
	rising, falling := []float64{0, 1}, []float64{1, 0}
	for name, c := range map[string]struct {
		f          *Figure
		right, top bool // where the peak should be
	}{
		"rising":    {New(Heat(rising, rising, [][]float64{{0, 1}, {0, 0}})), true, false},
		"falling":   {New(Heat(falling, falling, [][]float64{{0, 1}, {0, 0}})), false, true},
		"reversed":  {New(Heat(rising, rising, [][]float64{{0, 1}, {0, 0}})).YRange(1, 0), true, true},
		"by points": {New(Points([]float64{0, 1}, []float64{1, 0}).ColorBy([]float64{1, 0})), false, true},
	} {
		img := decode(t, c.f.ColorRange(0, 0.9).Resize(300, 200))
		withoutBar := img.(*image.RGBA).SubImage(image.Rect(0, 0, 485, 400))
		peak := extentOf(withoutBar, rgb(viridis[len(viridis)-1]))
		if peak.Empty() || peak.Min.X > 300 != c.right || peak.Max.Y < 200 != c.top {
			t.Errorf("%s: the peak is at %v", name, peak)
		}
	}
}

func TestBandTakesAnyOrderAndLeavesGaps(t *testing.T) {
	svg := func(x, upper []float64) []byte {
		data, err := New(Band(x, make([]float64, len(x)), upper)).render(newSVG)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	want := svg([]float64{1, 2, 3, 4, 5}, []float64{1, 2, math.NaN(), 4, 5})
	if pieces := bytes.Count(want, []byte("fill-opacity")); pieces != 2 {
		t.Errorf("the band has %d pieces, want 2", pieces)
	}
	if !bytes.Equal(svg([]float64{4, 1, 5, 3, 2}, []float64{4, 1, 5, math.NaN(), 2}), want) {
		t.Error("shuffling x changes the picture")
	}
}

func TestGridAlignsPanels(t *testing.T) {
	x := []float64{0, 1}
	img := decode(t, Grid(1,
		New(Line(x, []float64{1, 1}).Color(0)),
		New(Line(x, []float64{-123456, -123456}).Color(1)).YLabel("wide labels"),
	).Resize(300, 300))
	a, b := extentOf(img, rgb(palette[0])), extentOf(img, rgb(palette[1]))
	if a.Empty() || a.Min.X != b.Min.X || a.Max.X != b.Max.X || a.Max.Y > b.Min.Y {
		t.Errorf("the lines lie in %v and %v", a, b)
	}
}

func TestLongTextStaysOnThePage(t *testing.T) {
	long := strings.Repeat("Wide words ", 40)
	x := []float64{0, 1e5}
	f := New(Heat(x, x, [][]float64{x, x}).Label(long)).Title(long).XLabel(long).YLabel(long)
	for i := range 40 {
		f = f.Add(Line(x, x).Label(fmt.Sprint(i, long[:i*i/4])))
	}
	for _, f := range []*Figure{f.Resize(400, 320), New(Bars([]string{long}, []float64{1})), Grid(1, New()).Title(long)} {
		img := decode(t, f)
		inside := img.Bounds().Inset(2)
		for y := range img.Bounds().Dy() {
			for x := range img.Bounds().Dx() {
				if !image.Pt(x, y).In(inside) && pixel(img, x, y) != white {
					t.Fatalf("ink at the edge, at (%d, %d) of %v", x, y, img.Bounds())
				}
			}
		}
	}
}

func TestLargeDataGivesSmallFilesAndKeepsOutliers(t *testing.T) {
	const n = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, n), make([]float64, n)
	for i := range x {
		x[i], y[i] = float64(i), random.Float64()
	}
	y[n/3] = 10
	for _, l := range []Layer{Points(x, y), Points(x, y).ColorBy(y), Line(x, y), Band(x, make([]float64, n), y), ErrorBars(x, y, y)} {
		f := New(l).Resize(300, 200)
		if data, err := f.render(newSVG); err != nil || len(data) > 200_000 {
			t.Errorf("%v: SVG of %d bytes, error %v", l, len(data), err)
		}
		img, coloured := decode(t, f), false
		for i := range 400 * 150 {
			c := pixel(img, i%400, i/400)
			coloured = coloured || math.Abs(float64(c.B)-float64(c.R)) > 20
		}
		if !coloured {
			t.Errorf("%v: the outlier is not drawn", l)
		}
	}
}

func TestMistakes(t *testing.T) {
	two, three := []float64{1, 2}, []float64{1, 2, 3}
	zeroOnLog := plot.New()
	zeroOnLog.X.Scale, zeroOnLog.X.Tick.Marker = plot.LogScale{}, plot.LogTicks{}
	for want, f := range map[string]*Figure{
		"layer 1 (Line): x has 2 values but y has 3":             New(Line(two, three)),
		`layer 2 (Band "b"): x has 2 values but upper has 3`:     New(HLine(0), Band(two, two, three).Label("b")),
		"x has 2 values but halfHeight has 0":                    New(ErrorBars(two, two, nil)),
		"x has 2 values but ColorBy has 3":                       New(Points(two, two).ColorBy(three)),
		"names has 1 value but values has 2":                     New(Bars([]string{"a"}, two)),
		"names has 2 values but lower has 3":                     New(Bars([]string{"a", "b"}, two).Intervals(three, two)),
		"only Points can take ColorBy":                           New(Line(two, two).ColorBy(two)),
		"only Bars can take Intervals":                           New(Line(two, two).Intervals(two, two)),
		"more than the limit of 1000":                            New(Bars(make([]string, 1001), make([]float64, 1001))),
		"the same names":                                         New(Bars([]string{"a", "b"}, two), Bars([]string{"b", "a"}, two)),
		"use XLog or XDates":                                     New(Bars([]string{"a", "b"}, two)).YLog(),
		"z has 2 rows but ys has 3 values":                       New(Heat(two, three, [][]float64{three, three})),
		"z[1] has 3 values but xs has 2":                         New(Contour(two, two, [][]float64{two, three}, nil)),
		"xs must rise or fall throughout, but xs[2] = 2 follows": New(Heat([]float64{1, 3, 2}, two, [][]float64{three, three})),
		"xs needs at least 2 values":                             New(Heat(nil, nil, nil)),
		"layer 1 is empty":                                       New(Layer{}),
		"no y value is positive":                                 New(Line(two, []float64{0, -1})).YLog(),
		"a log axis needs positive ends":                         New(Line(two, two)).XLog().XRange(0, 1),
		"each side must be from 100 to 4000":                     New().Resize(0, 1e6),
		"panel 1: the size is":                                   Grid(1, New().Resize(-1, 200)),
		"panel 3: layer 1 (Points)":                              Grid(2, New(), nil, New(Points(two, nil))),
		"at least 1 column":                                      Grid(0, New()),
		"at least one figure":                                    Grid(2),
		"the figure is nil":                                      nil,
		"nil plot":                                               FromPlot(nil).Title("t"),
		"takes no layers":                                        FromPlot(plot.New()).Add(HLine(0)),
		"gonum could not draw the plot":                          FromPlot(zeroOnLog),
	} {
		path := filepath.Join(t.TempDir(), "f.svg")
		if err := f.Save(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: error %v, want %q", f, err, want)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%v: a file was written", f)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-5, 5), rapid.SampledFrom([]float64{
		0, 1, 1 + 1e-15, 1 + 1e-13, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 5e-324, 1e-300,
	}))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 4).Draw(t, "n")
		values := func() []float64 { return rapid.SliceOfN(number, n, n).Draw(t, "values") }
		sorted := func() []float64 { return slices.Sorted(slices.Values(values())) }
		rows := func() (z [][]float64) {
			for range n {
				z = append(z, values())
			}
			return z
		}
		one := func() float64 { return number.Draw(t, "number") }
		f := New().Resize(rapid.IntRange(100, 200).Draw(t, "width"), 100)
		changes := []func() *Figure{
			func() *Figure { return f.Add(Line(values(), values()).Dashed()) },
			func() *Figure { return f.Add(Points(values(), values()).ColorBy(values())) },
			func() *Figure { return f.Add(Band(values(), values(), values())) },
			func() *Figure { return f.Add(ErrorBars(values(), values(), values())) },
			func() *Figure { return f.Add(Bars(make([]string, n), values()).Intervals(values(), values())) },
			func() *Figure { return f.Add(Histogram(values())) },
			func() *Figure { return f.Add(Heat(sorted(), sorted(), rows())) },
			func() *Figure { return f.Add(Contour(sorted(), sorted(), rows(), nil)) },
			func() *Figure { return f.Add(HLine(one()), VLine(one()), Diagonal()) },
			func() *Figure { return f.XRange(one(), one()) },
			func() *Figure { return f.YRange(one(), one()) },
			func() *Figure { return f.ColorRange(one(), one()) },
			func() *Figure { return f.XLog() },
			func() *Figure { return f.YLog() },
			func() *Figure { return f.XDates() },
			func() *Figure { return f.YDates() },
		}
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(changes)-1), 1, 5).Draw(t, "changes") {
			f = changes[i]()
		}
		if pn, err := newPanel(f); err == nil {
			for _, s := range []scale{pn.view.x, pn.view.y, pn.view.z} {
				if !finite(s.lo) || !finite(s.hi) || s.lo >= s.hi {
					t.Fatalf("an axis runs from %g to %g", s.lo, s.hi)
				}
			}
		}
		data, err := f.render(newSVG)
		for line := range strings.Lines(string(data)) {
			if !strings.HasPrefix(line, "<image") && (strings.Contains(line, "NaN") || strings.Contains(line, "Inf")) {
				t.Fatalf("the SVG has %s", line)
			}
		}
		if _, errPNG := f.PNG(); (err == nil) != (errPNG == nil) {
			t.Fatalf("error %v for SVG but %v for PNG", err, errPNG)
		}
	})
}

func BenchmarkPNG(b *testing.B) {
	for _, n := range []int{200, 1_000_000} {
		random := rand.New(rand.NewPCG(1, 1))
		var x, y, mean, lower, upper []float64
		for i := range n {
			at := 10 * float64(i) / float64(n)
			v := math.Sin(at)
			x, y = append(x, at), append(y, v+0.2*random.NormFloat64())
			mean, lower, upper = append(mean, v), append(lower, v-0.4), append(upper, v+0.4)
		}
		f := New(Band(x, lower, upper).Label("95% band"), Line(x, mean).Label("mean"), Points(x, y).Dark().Label("data")).
			Title("se+noise").XLabel("x").YLabel("y")
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := f.PNG(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
