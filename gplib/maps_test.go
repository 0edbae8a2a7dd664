package gplib_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
)

// wantDrawn checks that a figure has some texts.
func wantDrawn(t *testing.T, f *figure.Figure, texts ...string) {
	t.Helper()
	svg := drawn(t, f)
	for _, text := range texts {
		if !strings.Contains(svg, text) {
			t.Errorf("%v does not say %q", f, text)
		}
	}
}

// survey has places with a covariate, scattered or on a grid.
func survey(n int, scattered bool) (x *table.Table, zinc *table.Column) {
	random := rand.New(rand.NewPCG(4, 4))
	var east, north, height, y []float64
	for i := range n {
		e, n := float64(i%12), float64(i/12)
		if scattered {
			e, n = 11*random.Float64(), 11*random.Float64()
		}
		h := math.Cos(e * n / 20)
		east, north, height = append(east, e), append(north, n), append(height, h)
		y = append(y, math.Exp(math.Sin(e/2)+h+0.1*random.NormFloat64()))
	}
	return must(table.New(table.Numbers("east", east), table.Numbers("north", north), table.Numbers("height", height))), table.Numbers("zinc", y)
}

func TestEveryResultIsMappedDespiteACovariate(t *testing.T) {
	ctx := t.Context()
	x, zinc := survey(40, true)
	grid, _ := survey(144, false)
	m := fit(t, "matern32[east,north](l=4,sf=1)+noise(sn=0.1)", x, zinc, gp.Mean("height"), gp.Transform("log"))
	p := must(m.Predict(ctx, grid))
	wantDrawn(t, must(p.Plot(ctx)), "median of zinc", "sd of new data", "north")
	wantDrawn(t, must(p.Plot(ctx, gp.Show("upper", "components", "sample"), gp.Above(2))),
		"upper 95% limit", "mean: height", "0: matern32", "a sample", "chance that zinc &gt; 2")
	wantDrawn(t, must(must(m.Components(ctx, gp.At(grid))).Plot(ctx)), "mean: height", "north")
	wantDrawn(t, must(must(m.Sample(ctx, grid, 2)).Plot(ctx)), "sample 1", "north")
	wantDrawn(t, must(m.Plot(ctx, gp.Hold("height", 0.5))), "at height = 0.5", "median of zinc")
	wantDrawn(t, must(m.Plot(ctx, gp.Map("east", "height"), gp.Show("mean"))), "at north = ", "mean of zinc")

	few := must(m.Predict(ctx, []float64{1, 2, 0}))
	if !p.IsMap() || few.IsMap() {
		t.Errorf("a grid is a map: %v; one point is: %v", p.IsMap(), few.IsMap())
	}
	_, err := few.Plot(ctx, gp.Show("sd"))
	wantError(t, err, "make no map")
	_, err = m.Plot(ctx, gp.Along("east"), gp.Above(2))
	wantError(t, err, "leave one kind out")
	_, err = m.Plot(ctx, gp.Show("variance"))
	wantError(t, err, "choose from mean")
	_, err = fit(t, "se+noise", toyX, toyY).Plot(ctx, gp.Show("sd"))
	wantError(t, err, "two inputs")
}

func TestAMapCrossesTheDateLine(t *testing.T) {
	lon := []float64{172, 176, 179, -178, -175, -172, 174, -174}
	x := lonLat(lon, []float64{-20, -12, -16, -21, -11, -17, -15, -14})
	y := []float64{1, 2, 3, 4, 5, 6, 2, 5}
	wantDrawn(t, must(fit(t, "se[sphere(lon,lat)](l=600,sf=2)+noise(sn=0.1)", x, y).Plot(t.Context())), "175°E", "180°", "175°W", "°S")

	labels := []string{"a", "a", "a", "b", "b", "b", "a", "b"}
	classifier := must(gp.Classify(t.Context(), "se[sphere(lon,lat)](l=600,sf=2)", x, labels))
	wantDrawn(t, must(classifier.Plot(t.Context())), "probability of b", "180°")
	_, err := classifier.Plot(t.Context(), gp.Above(0))
	wantError(t, err, "classes")
}
