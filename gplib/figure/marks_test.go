package figure

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestAxesFitTheData(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	ramp := Line([]float64{0, 1, 2, 3}, []float64{0, 100, 200, 1e6})
	for _, c := range []struct {
		name string
		f    *Figure
		want [4]float64
	}{
		{"empty", New(), [4]float64{0, 1, 0, 1}},
		{"constant", New(Line([]float64{0, 1}, []float64{7, 7})), [4]float64{0, 1, 6.3, 7.7}},
		{"one point at zero", New(Points([]float64{0}, []float64{0})), [4]float64{-1, 1, -1, 1}},
		{"gaps", New(Line([]float64{0, 5, inf, 2, 9}, []float64{0, nan, 9, 200, -inf})), [4]float64{0, 2, -9, 209}},
		{"y follows the x range", New(ramp).XRange(nan, 2), [4]float64{0, 2, -9, 209}},
		{"log skips zero", New(Line([]float64{0, 10, 1000}, []float64{5, 0, 200})).XLog(), [4]float64{1, 3, -9, 209}},
		{"widest", New(Points([]float64{0, 0}, []float64{-math.MaxFloat64, math.MaxFloat64})), [4]float64{-1, 1, -largest, largest}},
		{"bars start at zero", New(Bars([]string{"a"}, []float64{200})), [4]float64{0, 209, -0.6, 0.6}},
	} {
		pn, err := newPanel(c.f)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		got := [4]float64{pn.view.x.lo, pn.view.x.hi, pn.view.y.lo, pn.view.y.hi}
		if !slices.EqualFunc(got[:], c.want[:], func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("%s: axes %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTracerClipsAndLeavesGaps(t *testing.T) {
	tr := tracer{area: rect{0, 0, 10, 10}}
	gap := point{math.NaN(), 0}
	for _, a := range []point{{1, 5}, {3, 15}, {5, 5}, gap, {6, 6}, gap, {7, 7}, {8, 8}} {
		tr.add(a)
	}
	tr.gap()
	for _, s := range tr.strokes {
		for i, a := range s {
			s[i] = point{math.Round(a.x*1e3) / 1e3, math.Round(a.y*1e3) / 1e3}
		}
	}
	want := [][]point{{{1, 5}, {2, 10}}, {{4, 10}, {5, 5}}, {{7, 7}, {8, 8}}}
	if !reflect.DeepEqual(tr.strokes, want) || !slices.Equal(tr.lone, []point{{6, 6}}) {
		t.Errorf("strokes %v and lone points %v", tr.strokes, tr.lone)
	}
}

func TestTracerKeepsSpikes(t *testing.T) {
	const n, width = 200_000, 100
	tr := tracer{area: rect{0, 0, width, 100}}
	spikes := map[int]float64{777: 1, 778: 99, 150_001: 2}
	for i := range n {
		y, ok := spikes[i]
		if !ok {
			y = 50 + math.Sin(float64(i))
		}
		tr.add(point{width * float64(i) / n, y})
	}
	tr.gap()
	if len(tr.strokes) != 1 || len(tr.strokes[0]) > 4*density*width {
		t.Fatalf("%d strokes, the first of %d points", len(tr.strokes), len(tr.strokes[0]))
	}
	for i, y := range spikes {
		if !slices.Contains(tr.strokes[0], point{width * float64(i) / n, y}) {
			t.Errorf("the spike at %d is lost", i)
		}
	}
}

func TestHistogramIsADensity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var normal, dice []float64
	for range 6000 {
		normal, dice = append(normal, random.NormFloat64()), append(dice, float64(1+random.IntN(6)))
	}
	for _, c := range []struct {
		name   string
		values []float64
		peak   float64
	}{
		{"normal", append(normal, math.NaN()), 1 / math.Sqrt(2*math.Pi)},
		{"dice", dice, 1.0 / 6},
		{"constant", []float64{3, 3}, 1},
		{"huge", []float64{-math.MaxFloat64}, 10 / largest},
	} {
		edges, heights := histogram{c.values}.bins(linearAxis)
		area := 0.0
		for i, h := range heights {
			area += h * (edges[i+1] - edges[i])
		}
		if peak := slices.Max(heights); math.Abs(area-1) > 1e-12 || math.Abs(peak/c.peak-1) > 0.12 {
			t.Errorf("%s: area %g, peak %g, want 1 and %g", c.name, area, peak, c.peak)
		}
	}
}

func TestIsolines(t *testing.T) {
	for _, c := range []struct {
		name    string
		z       [][]float64
		lengths []int
	}{
		{"a hill gives a closed line", [][]float64{{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}, []int{5}},
		{"a slope gives one open line", [][]float64{{1, 1, 1}, {0, 0, 0}, {0, 0, 0}}, []int{3}},
		{"so does the opposite slope", [][]float64{{0, 0, 0}, {1, 1, 1}, {1, 1, 1}}, []int{3}},
		{"high saddles join", [][]float64{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}, []int{4, 4}},
		{"low saddles part", [][]float64{{0.6, 0, 0}, {0, 0.6, 0}, {0, 0, 0.6}}, []int{2, 2, 5}},
		{"a gap opens the line", [][]float64{{math.NaN(), 0, 0}, {0, 1, 0}, {0, 0, 0}}, []int{4}},
	} {
		var lengths []int
		for _, path := range (field{[]float64{0, 1, 2}, []float64{0, 1, 2}, c.z}).isolines(0.5) {
			lengths = append(lengths, len(path))
		}
		if !slices.Equal(lengths, c.lengths) {
			t.Errorf("%s: lines cross %v edges, want %v", c.name, lengths, c.lengths)
		}
	}
}

func TestCrowdGoesUnderCurves(t *testing.T) {
	many := make([]float64, 10_000)
	layers := []Layer{Histogram(nil), Band(nil, nil, nil), Line(nil, nil), Points(many, many), Points(nil, nil)}
	if got, want := drawingOrder(layers), []int{0, 3, 1, 2, 4}; !slices.Equal(got, want) {
		t.Errorf("order %v, want %v", got, want)
	}
}

func TestStackedPanelsGetEqualAreas(t *testing.T) {
	ts := newTracks([]float64{1, 1})
	ts[0].require(10, 20)
	ts[1].require(30, 40)
	ts.share(0, 300)
	if ts[0].from != 10 || ts[0].to != 110 || ts[1].from != 160 || ts[1].to != 260 {
		t.Errorf("tracks %+v", ts)
	}
}
