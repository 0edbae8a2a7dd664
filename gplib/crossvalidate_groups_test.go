package gplib_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestFoldsLeaveOutWholeGroups(t *testing.T) {
	x, y := subjects(12, 8)
	m := fit(t, "iid[id]+linear[day](c=0)*iid[id]+noise", x, y, gp.Mean("linear"), gp.BestFit())
	random, whole := must(m.CrossValidate(t.Context())), must(m.CrossValidate(t.Context(), gp.By("ID")))
	wantMessage(t, random.Notes(), "a level of id that the fit has seen", `gp.By("id")`)
	if len(whole.Folds) != 12 || whole.Notes() != nil || whole.RMSE < 1.8*random.RMSE || !strings.Contains(whole.String(), "each id in turn") {
		t.Errorf("random folds give\n%v\nand whole groups\n%v", random, whole)
	}
	others := fit(t, "iid[id]+linear[day](c=0)*iid[id]+noise", x.Tail(88), y[8:], gp.Mean("linear"), gp.BestFit())
	allNear(t, "the first subject", whole.Folds[0].Mean, must(others.Predict(t.Context(), x.Head(8))).Mean, 1e-6)

	few := must(m.CrossValidate(t.Context(), gp.By(must(x.Col("id"))), gp.Folds(4)))
	for i, fold := range few.Fold {
		if fold != few.Fold[i/8*8] || len(few.Folds[fold].Mean) != 24 {
			t.Fatalf("the folds are %v", few.Fold)
		}
	}
	_, err := m.CrossValidate(t.Context(), gp.By("id"), gp.Folds(13))
	wantError(t, err, "id has 12 groups", "13 folds")
	_, err = m.CrossValidate(t.Context(), gp.By("clinic"))
	wantError(t, err, `"clinic"`, "give its values")
}

func TestFoldsFollowAColumnThatTheModelDoesNotRead(t *testing.T) {
	y := []float64{1, math.NaN(), 2, 3, 2, 4, math.NaN()}
	m := fit(t, "se(l=2,sf=1)+noise(sn=0.5)", steps(7, 1), y)
	site := []string{"a", "c", "b", "a", "b", "b", "c"}
	if c := must(m.CrossValidate(t.Context(), gp.By(site))); !slices.Equal(c.Fold, []int{0, 1, 0, 1, 1}) {
		t.Errorf("the folds are %v", c.Fold)
	}
	// A file does not say which rows were dropped.
	_, err := must(gp.Load(saved(t, m))).CrossValidate(t.Context(), gp.By(site))
	wantError(t, err, "7 rows", "the model has 5")
	_, err = m.CrossValidate(t.Context(), gp.By([]float64{1, 1, math.NaN(), 2, 2, 2, 2}))
	wantError(t, err, "row 2", "missing")
	_, err = m.CrossValidate(t.Context(), gp.By(site), gp.Blocks())
	wantError(t, err, "holds text")
}

func TestBlocksAreStretchesOrBoxes(t *testing.T) {
	times := []float64{5, 0, 0, 3, 1, 4, 2, 2, 5}
	m := fit(t, "se(l=2,sf=1)+noise(sn=0.5)", times, noisy(times, 0.1, math.Sin))
	if c := must(m.CrossValidate(t.Context(), gp.Blocks(), gp.Folds(3))); !slices.Equal(c.Fold, []int{2, 0, 0, 1, 0, 2, 1, 1, 2}) {
		t.Errorf("the folds are %v", c.Fold)
	}
	_, err := m.CrossValidate(t.Context(), gp.Blocks(), gp.Folds(7))
	wantError(t, err, "6 places", "7 blocks")

	east := each(steps(36, 1), func(i float64) float64 { return math.Mod(i, 6) })
	north := each(steps(36, 1), func(i float64) float64 { return math.Floor(i / 6) })
	x := must(table.New(table.Numbers("east", east), table.Numbers("north", north), table.Numbers("other", noisy(east, 9, math.Sin))))
	m = fit(t, "se[east,north](l=2,sf=1)+noise(sn=0.5)", x, noisy(east, 0.1, math.Sin))
	for i, fold := range must(m.CrossValidate(t.Context(), gp.Blocks(), gp.Folds(4))).Fold {
		if want := 2*int(east[i]/3) + int(north[i]/3); fold != want {
			t.Fatalf("(%g, %g) is in block %d, want %d", east[i], north[i], fold, want)
		}
	}
}

func TestAFoldThatTakesALevelFromTheMeanSaysSo(t *testing.T) {
	x, y := subjects(3, 6)
	m := fit(t, "noise", x, y, gp.Mean("day + id"), gp.BestFit())
	wantMessage(t, must(m.CrossValidate(t.Context(), gp.By("id"))).Warnings(), "no coefficient for the level \"s1\"")
}
