package gplib_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// With nothing to fit and a fold for each row, it is leave-one-out, which has a closed form.
func TestCrossValidationMatchesLeaveOneOut(t *testing.T) {
	m := fit(t, "se(l=1,sf=1.3)+noise(sn=0.3)", toyX, toyY, gp.Mean("zero"), gp.Errors([]float64{0.1, 0.2, 0.3, 0.1, 0.2, 0.3}))
	got, want := must(m.CrossValidate(t.Context(), gp.Folds(6), gp.Level(0.8))), must(m.LeaveOneOut(t.Context(), gp.Level(0.8)))
	allNear(t, "rows", slices.Concat(got.Observed, got.Mean, got.SD, got.Upper), slices.Concat(want.Observed, want.Mean, want.SD, want.Upper), 1e-9)
	allNear(t, "scores", []float64{got.LogScore, got.RMSE, got.Coverage}, []float64{want.LogScore, want.RMSE, want.Coverage}, 1e-9)
}

func TestAFoldIsScoredByAFreshFit(t *testing.T) {
	x := steps(23, 0.4)
	y := noisy(x, 0.2, math.Sin)
	for cov, opts := range map[string][]gp.Option{"se+noise": nil, "se(l=2)": {gp.Likelihood("poisson")}} {
		y := y
		if opts != nil {
			y = each(y, func(v float64) float64 { return math.Round(4 * math.Exp(v)) })
		}
		m := fit(t, cov, x, y, opts...)
		c := must(m.CrossValidate(t.Context(), gp.Folds(3)))
		var xs, ys [2][]float64
		for i, k := range c.Fold {
			side := min(1, 2-k)
			xs[side], ys[side] = append(xs[side], x[i]), append(ys[side], y[i])
		}
		want := must(fit(t, cov, xs[1], ys[1], opts...).Score(t.Context(), xs[0], ys[0]))
		allNear(t, cov, append(c.Folds[2].Mean, c.Folds[2].LogScore), append(want.Mean, want.LogScore), 1e-5)
		if other := must(m.CrossValidate(t.Context(), gp.Folds(3), gp.Seed(2))); len(xs[0]) != 7 || slices.Equal(other.Fold, c.Fold) {
			t.Errorf("the folds are %v, and with another seed %v", c.Fold, other.Fold)
		}
	}
}

func TestFoldsShareOutEachClass(t *testing.T) {
	labels := slices.Concat(slices.Repeat([]string{"ash"}, 12), slices.Repeat([]string{"elm"}, 3), []string{"oak"})
	m := must(gp.Classify(t.Context(), "se(l=3,sf=3)", steps(16, 1), labels))
	c := must(m.CrossValidate(t.Context(), gp.Folds(3)))
	if elms := slices.Sorted(slices.Values(c.Fold[12:15])); !slices.Equal(elms, []int{0, 1, 2}) || c.Class[3] != "ash" || c.Class[15] == "oak" || c.Accuracy < 0.75 || c.Table().Len() != 16 {
		t.Errorf("got\n%v\n%v", c, c.Table())
	}
	_, err := m.CrossValidate(t.Context(), gp.Folds(17))
	wantError(t, err, "16 rows cannot fill 17 folds")
}

func ExampleModel_CrossValidate() {
	ctx := context.Background()
	data, _ := gp.Data("mcycle")
	x, y := data.Columns()[0], data.Columns()[1]
	for _, cov := range []string{"linear+noise", "se+noise"} {
		m, _ := gp.Fit(ctx, cov, x, y)
		c, _ := m.CrossValidate(ctx)
		fmt.Printf("%s: log score %.1f\n", cov, c.LogScore)
	}
	// Output:
	// linear+noise: log score -5.3
	// se+noise: log score -4.6
}

func TestByTakesBothResultsOfCol(t *testing.T) {
	data := must(table.New(table.Texts("id", []string{"a", "a", "b", "b", "c", "c"})))
	m := fit(t, "se(l=1,sf=1)+noise(sn=0.3)", toyX, toyY)
	if c := must(m.CrossValidate(t.Context(), gp.By(data.Col("id")))); c.Fold[0] != c.Fold[1] || len(c.Folds) != 3 {
		t.Errorf("the folds are %v", c.Fold)
	}
	_, err := m.CrossValidate(t.Context(), gp.By(data.Col("nobody")))
	wantError(t, err, "nobody")
}
