package gplib_test

import (
	"slices"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestNamedColumnsAreMatchedByName(t *testing.T) {
	ctx := t.Context()
	day, rides := table.Numbers("day", toyX), table.Numbers("rides", toyY)
	m := fit(t, "se+noise", day, rides)
	for _, wrong := range []any{rides, must(table.New(rides))} {
		_, err := m.Predict(ctx, wrong)
		wantError(t, err, `"day"`)
		_, err = m.Score(ctx, wrong, rides)
		wantError(t, err, `"day"`)
		_, err = m.Add(ctx, wrong, rides)
		wantError(t, err, `"day"`)
		_, err = m.Derivative(ctx, gp.At(wrong))
		wantError(t, err, `"day"`)
	}
	_, err := m.Score(ctx, day, day)
	wantError(t, err, `"day"`)
	want := must(m.Predict(ctx, toyX)).Mean
	allNear(t, "among others, in another case", must(m.Predict(ctx, must(table.New(rides, table.Numbers("Day", toyX))))).Mean, want, 0)

	a, b := table.Numbers("a", toyX), table.Numbers("b", squares(toyX))
	m = fit(t, "se(l=[1,3],sf=1)+noise(sn=0.1)", []any{a, b}, rides)
	want = must(m.Predict(ctx, []any{a, b})).Mean
	allNear(t, "in another order", must(m.Predict(ctx, []any{b, a})).Mean, want, 0)
	_, err = m.Predict(ctx, []any{b, squares(toyX)})
	wantError(t, err, `"b"`)

	box := func(columns ...*table.Column) float64 { return must(m.Integral(ctx, must(table.New(columns...)))).Mean }
	wide, narrow := table.Numbers("a", []float64{-1, 0}), table.Numbers("b", []float64{1, 1.5})
	near(t, "bounds in another order", box(narrow, wide), box(wide, narrow), 0)
}

func TestLongIntegersStayApart(t *testing.T) {
	const first, second = "1152921504606846977", "1152921504606846978"
	ids := slices.Repeat([]int64{1<<60 + 1, 1<<60 + 2}, 3)
	if got := must(gp.Classify(t.Context(), "se(l=1,sf=1)", toyX, ids)).Classes(); !slices.Equal(got, []string{first, second}) {
		t.Errorf("the classes are %q", got)
	}
	groups := must(gp.FitBy(t.Context(), "se+noise", toyX, toyY, ids))
	if n := must(groups.Model(t.Context(), ids[1])).Len(); n != 3 {
		t.Errorf("the second group has %d rows", n)
	}
	_, err := gp.Fit(t.Context(), "group+noise", ids, toyY)
	wantError(t, err, "give its levels as text")
}
