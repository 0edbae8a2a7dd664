package gplib_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func inTheNorth(days []float64, ids ...string) *table.Table {
	sites := slices.Repeat([]string{"north"}, len(ids))
	return must(table.New(table.Numbers("day", days), table.Texts("id", ids), table.Texts("site", sites)))
}

// numbersIn returns those that a result prints.
func numbersIn(result any) (numbers []float64) {
	for field := range strings.FieldsSeq(fmt.Sprint(result)) {
		if v, err := strconv.ParseFloat(field, 64); err == nil {
			numbers = append(numbers, v)
		}
	}
	return numbers
}

// Each verb must give under the grouped method what it does under a matrix, at seen and new levels.
func TestEveryVerbServesRandomEffects(t *testing.T) {
	const cov = "se(l=3,sf=1)+iid[id](sf=2)+linear(c=0,sf=0.5)*iid[id](1)+matern32(l=2,sf=0.3)*iid[id](1)+noise[site]"
	ctx := t.Context()
	x, y := subjects(6, 6)
	x = must(x.With(table.Texts("site", slices.Repeat([]string{"north", "south", "south"}, 12))))
	at := inTheNorth([]float64{1.5, 2, 7, 2}, "s1", "new", "new", "other")
	results := func(method string) (all []any) {
		opts := []gp.Option{gp.Mean("day"), gp.Method(method), gp.BestFit()}
		m := fit(t, cov, x, y, opts...)
		must(m.Plot(ctx))
		must(m.Diagnose(ctx))
		must(must(m.Components(ctx)).Plot(ctx))
		must(must(m.Sample(ctx, at, 2)).Plot(ctx))
		must(must(m.Predict(ctx, at)).Plot(ctx))
		grown := must(gp.Load(saved(t, must(m.Add(ctx, at, []float64{11, 12, 17, 9})))))
		halves := slices.Concat(slices.Repeat([]string{"a"}, 18), slices.Repeat([]string{"b"}, 18))
		return []any{
			must(m.Predict(ctx, at, gp.Joint())), must(m.Score(ctx, at, []float64{11, 12, 17, 9})), must(grown.Predict(ctx, at)),
			must(m.Sample(ctx, at, 2)), must(m.Components(ctx, gp.At(at))), must(m.Derivative(ctx, gp.At(at))).Mean[0],
			must(m.Integral(ctx, []float64{0, 5}, gp.At([]any{[]string{"new"}, []string{"north"}}))),
			must(m.LeaveOneOut(ctx)), must(m.Backtest(ctx, gp.Cuts(5))), must(m.Relevance(ctx)), must(grown.RandomEffects(ctx)),
			must(must(gp.FitBy(ctx, cov, x, y, halves, opts...)).Predict(ctx, at)),
		}
	}
	want := results("exact")
	for k, got := range results("grouped") {
		allNear(t, fmt.Sprintf("a %T", got), numbersIn(got), numbersIn(want[k]), 2e-4)
		if floats.Max(numbersIn(got)) > 1e6 {
			t.Errorf("a new level is not shown by its name in\n%v", got)
		}
	}
	sampled := fit(t, "iid[id]+noise", x, y, gp.Mean("day"), gp.Method("grouped"), gp.Draws(50))
	if p := must(sampled.Predict(ctx, inTheNorth([]float64{2, 2}, "s1", "new"))); p.LatentSD[1] < 2*p.LatentSD[0] {
		t.Errorf("with chains the prediction is\n%v", p)
	}
}

func TestAFittedCurveIsFoundInBlocks(t *testing.T) {
	x, y := subjects(1000, 5)
	m := fit(t, "iid[id]+linear[day](c=0)*iid[id]+noise", x, y, gp.Mean("a*day where a~2"), gp.BestFit())
	line := fit(t, m.Cov(), x, y, gp.Mean("day"))
	near(t, "the slope", must(m.Param("mean.a")), must(must(must(line.Coefficients(t.Context())).Col("estimate")).Floats())[1], 1e-4)
}

func TestAColumnThatTheMeanReadsTakesNoNewNames(t *testing.T) {
	x, y := subjects(3, 6)
	_, err := fit(t, "iid[day](sf=1)+noise(sn=1)", must(x.Select("day")), y, gp.Mean("day")).Predict(t.Context(), []string{"new"})
	wantError(t, err, `"new" is not a finite number`)
}

func TestSavedRandomEffectsOpen(t *testing.T) {
	m := must(gp.Load("testdata/format2-random-effects.gpnb"))
	p := must(m.Predict(t.Context(), inTheNorth([]float64{2, 2}, "s1", "new")))
	allNear(t, "the evidence and the prediction", append(summaryOf(p), m.LogEvidence()), []float64{14.76855458, 12.68678045, 1.447617481, 2.568803616, -29.73584675}, 1e-6)
}
