package gplib_test

import (
	"math"
	"slices"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestOptionsChooseThePointsAsTheyDoForPlot(t *testing.T) {
	ctx := t.Context()
	dose := steps(12, 1)
	x := must(table.New(
		table.Numbers("dose", dose),
		table.Numbers("age", each(dose, func(v float64) float64 { return 30 + math.Mod(7*v, 12) })),
		table.Numbers("weight", each(dose, func(v float64) float64 { return 60 + math.Mod(5*v, 12) })),
		table.Texts("trt", slices.Repeat([]string{"drug", "none", "none"}, 4)),
		table.Texts("id", slices.Repeat([]string{"a", "b", "c", "d"}, 3))))
	m := fit(t, "se[dose,age,weight](l=4,sf=1)+iid[id](sf=0.5)+noise(sn=0.1)", x, noisy(dose, 0.1, math.Sin), gp.Mean("trt"))
	at := func(dose, age, weight float64, trt, id string) *gp.Prediction {
		return must(m.Predict(ctx, []any{dose, age, weight, trt, id}))
	}
	for name, c := range map[string]struct {
		opts []gp.Option
		last *gp.Prediction
	}{
		"along":  {[]gp.Option{gp.Along("dose")}, at(11, 35, 65, "none", "new")},
		"range":  {[]gp.Option{gp.Range(20, 50), gp.Along("age"), gp.Hold("trt", "drug"), gp.Hold("id", "b")}, at(5, 50, 65, "drug", "b")},
		"levels": {[]gp.Option{gp.Along("id")}, at(5, 35, 65, "none", "d")},
		"grid":   {[]gp.Option{gp.Hold("age", 31), gp.Range(0, 3), gp.Range(60, 62)}, at(3, 31, 62, "none", "new")},
	} {
		p := must(m.Predict(ctx, c.opts[0], c.opts[1:]...))
		last := len(p.Mean) - 1
		allNear(t, name, []float64{p.Mean[last], p.SD[last]}, []float64{c.last.Mean[0], c.last.SD[0]}, 1e-9)
		if _, err := p.Plot(ctx); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got := must(m.Sample(ctx, gp.Along("trt"), 3)).Values; len(got) != 3 || len(got[0]) != 2 {
		t.Errorf("the samples along two levels are %v", got)
	}
	for want, opts := range map[string][]gp.Option{
		"choose one with gp.Along": {gp.Range(0, 1)},
		"holds levels":             {gp.Along("trt"), gp.Range(0, 1)},
		"given twice":              {gp.Along("dose"), gp.Range(0, 1), gp.Range(0, 2)},
		`"dose"`:                   {gp.Along("dos")},
	} {
		_, err := m.Predict(ctx, opts[0], opts[1:]...)
		wantError(t, err, want)
	}
	_, err := m.Predict(ctx, x, gp.Hold("age", 30))
	wantError(t, err, "leave one out")
}
