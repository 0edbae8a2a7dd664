package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// interleaved returns rows of three groups, whose values sort otherwise as texts.
func interleaved(n int) (x, y, by []float64) {
	x = steps(n, 0.2)
	return x, noisy(x, 0.2, math.Sin), each(steps(n, 1), func(i float64) float64 { return []float64{10, 9, -1}[int(i)%3] })
}

func everyThird[T any](v []T, first int) (part []T) {
	for i := first; i < len(v); i += 3 {
		part = append(part, v[i])
	}
	return part
}

func TestEachGroupIsTheFitOfItsRows(t *testing.T) {
	ctx := t.Context()
	x, y, by := interleaved(36)
	counts := each(y, func(v float64) float64 { return math.Round(3 * math.Exp(v)) })
	labels := make([]string, len(y))
	for i, v := range y {
		labels[i] = fmt.Sprint(v > 0)
	}
	calls := 0 // a race, unless the calls take turns
	for name, c := range map[string]struct {
		cov  string
		y    any
		opts []gp.Option
	}{
		"linear mean":   {"se+noise", y, []gp.Option{gp.Mean("linear")}},
		"mean function": {"se+noise", y, []gp.Option{gp.MeanFunc(func(x []float64) float64 { calls++; return x[0] })}},
		"inducing":      {"se+noise", y, []gp.Option{gp.Inducing([]float64{0, 2, 4, 6})}},
		"chains":        {"se(l=1,sf=1)+noise", y, []gp.Option{gp.Draws(10)}},
		"student":       {"se(l=1,sf=1)+noise(sn=0.2)", y, []gp.Option{gp.Likelihood("student")}},
		"counts":        {"se(l=2)", counts, []gp.Option{gp.Likelihood("poisson")}},
		"classes":       {"se(l=2,sf=2)", labels, nil},
	} {
		groups := must(gp.FitBy(ctx, c.cov, x, c.y, by, c.opts...))
		var want *gp.Model
		if numbers, ok := c.y.([]float64); ok {
			want = fit(t, c.cov, everyThird(x, 1), everyThird(numbers, 1), c.opts...)
		} else {
			want = must(gp.Classify(ctx, c.cov, everyThird(x, 1), everyThird(labels, 1)))
		}
		g := groups.List()[1]
		if !slices.Equal(groups.Names(), []string{"-1", "9", "10"}) || g.Cov != want.Cov() || g.LogEvidence != want.LogEvidence() || g.DF != want.DF() ||
			g.Method != want.Method() || g.EvidenceKind != want.EvidenceKind() || !reflect.DeepEqual(g.Params, want.Params()) || !slices.Equal(g.Warnings, want.Warnings()) {
			t.Errorf("%s: got %+v, want\n%v", name, g, want)
		}
		if got := must(groups.Model(ctx, 9)); got.String() != want.String() {
			t.Errorf("%s: got\n%v\nwant\n%v", name, got, want)
		}
		at := []float64{1, 3.3}
		if got, want := must(groups.Predict(ctx, at)).Predictions[1], must(want.Predict(ctx, at)); got.String() != want.String() || !slices.Equal(got.SD, want.SD) {
			t.Errorf("%s: predicts\n%v\nwant\n%v", name, got, want)
		}
	}
}

func TestManyFitsIgnoreTheThreadCount(t *testing.T) {
	x, y, by := interleaved(330)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var want []float64
	for _, threads := range []int{1, 7} {
		runtime.GOMAXPROCS(threads)
		groups := must(gp.FitBy(t.Context(), "se+noise", x, y, by))
		got := must(must(groups.Model(t.Context(), 10)).CrossValidate(t.Context(), gp.Folds(2))).Mean
		for _, g := range groups.List() {
			got = append(got, g.LogEvidence, float64(g.Evaluations))
		}
		if got = append(got, fit(t, "se+noise", toyX, toyY, gp.Draws(10)).LogEvidence()); want != nil && !slices.Equal(got, want) {
			t.Errorf("%d threads change the results", threads)
		}
		want = got
	}
}

func TestAGroupThatFailsIsARow(t *testing.T) {
	nan := math.NaN()
	x := []float64{0, 1, 2, 1, 1, 0, 0, math.Inf(1), 5, 3}
	y := []float64{0, 1, 0, 1, 2, nan, 7, 1, 1, 1}
	by := table.Texts("site", []string{"<b>ok", "<b>ok", "<b>ok", "clash", "clash", "empty", "lone", "wild", "", ""})
	groups := must(gp.FitBy(t.Context(), "se(l=1)", x, y, by))
	list := groups.List()
	if len(list) != 5 || list[0].Err != nil || list[3].Err != nil || list[3].Len != 1 {
		t.Fatalf("got %+v", list)
	}
	wantError(t, list[1].Err, "rows 3 and 4", "+noise")
	wantError(t, list[2].Err, "missing value")
	wantError(t, list[4].Err, "x, row 7", "Inf")
	wantMessage(t, groups.Warnings(), "2 rows dropped: site is missing", `site "clash" failed`)
	if errs := must(groups.Table().Col("error")).Strings(); errs[0] != "" || errs[1] != list[1].Err.Error() || strings.Contains(groups.HTML(), "<b>ok") {
		t.Errorf("got\n%v", groups)
	}
	p := must(groups.Predict(t.Context(), 1))
	if p.Table().Len() != 2 || p.Errs[1] == nil || p.Predictions[1] != nil {
		t.Errorf("got\n%v", p)
	}
	_, err := groups.Model(t.Context(), "clash")
	wantError(t, err, `site "clash" has no model`)
	_, err = groups.Select("lonely")
	wantError(t, err, `did you mean "lone"`)
	must(must(must(groups.Select("wild", "lone")).Plot(t.Context())).PNG())

	counts := must(gp.FitBy(t.Context(), "se(l=1,sf=1)", steps(4, 1), []float64{1, 2, 3, -4}, []int{1, 1, 2, 2}, gp.Likelihood("poisson")))
	wantError(t, counts.List()[1].Err, "y, row 3")
}

func TestFitByRefuses(t *testing.T) {
	x, y, by := interleaved(6)
	term := gp.Term("mine(l)", func(x, z, p []float64) float64 { return 1 })
	for want, c := range map[string]struct {
		cov  string
		by   any
		opts []gp.Option
	}{
		"x has 6 rows but by has 2":          {"se", []int{1, 2}, nil},
		"no groups":                          {"se", make([]string, 6), nil},
		"by must be one column":              {"se", []any{by, by}, nil},
		`"-1": x has no column "depth"`:      {"se[depth]", by, nil},
		"errors has 2":                       {"se", by, []gp.Option{gp.Errors([]int{1, 2})}},
		`the term "mine" is a Go function`:   {"mine", by, []gp.Option{term, gp.On("slurm")}},
		"the mean function is a Go function": {"se", by, []gp.Option{gp.MeanFunc(slices.Max), gp.On("slurm")}},
		`add gp.On("slurm")`:                 {"se", by, []gp.Option{gp.Jobs(3)}},
	} {
		_, err := gp.FitBy(t.Context(), c.cov, x, y, c.by, c.opts...)
		wantError(t, err, want)
	}
	_, err := gp.Fit(t.Context(), "se+noise", x, y, gp.On("slurm"))
	wantError(t, err, "one fit is one task")

	ctx, cancel := context.WithCancel(t.Context())
	stopper := gp.MeanFunc(func([]float64) float64 { cancel(); return 0 })
	if _, err := gp.FitBy(ctx, "se+noise", x, y, by, stopper); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}

func TestGroupsKeepDatesLevelsAndErrorsThroughAFile(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "groups.gpnb")
	x, y, by := interleaved(24)
	days := make([]time.Time, len(x))
	for i := range days {
		days[i] = time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC)
	}
	data := must(table.New(table.Times("day", days), table.Texts("arm", slices.Repeat([]string{"l", "r"}, 12)), table.Numbers("unit", by)))
	sds, cov := each(x, func(v float64) float64 { return 0.1 + v/10 }), "se(l=5d)*group[arm]"
	groups := must(gp.FitBy(ctx, cov, data, y, must(data.Col("unit")), gp.Errors(sds)))
	if err := groups.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded := must(gp.LoadGroups(path))
	own := must(data.Filter(func(r table.Row) bool { return r.Float("unit") == 9 }))
	alone := fit(t, cov, must(own.Drop("unit")), everyThird(y, 1), gp.Errors(everyThird(sds, 1)))
	p := must(loaded.Predict(ctx, data))
	if loaded.String() != groups.String() || p.Table().Len() != 24 || !slices.Equal(p.Predictions[1].Mean, must(alone.Predict(ctx, own)).Mean) {
		t.Errorf("got\n%v\n%v", loaded, p)
	}
	_, err := gp.Load(path)
	wantError(t, err, "gp.LoadGroups")
}

func ExampleFitBy() {
	ctx := context.Background()
	x := []float64{0, 1, 2, 3, 0, 1, 2, 3, 0}
	y := []float64{0, 0.8, 0.9, 0.1, 5, 3, 2, 1.5, math.NaN()}
	by := []string{"a", "a", "a", "a", "b", "b", "b", "b", "c"}
	groups, _ := gp.FitBy(ctx, "se(l=1.5)+noise(sn=0.1)", x, y, by)
	p, _ := groups.Predict(ctx, 1.5)
	for k, g := range groups.List() {
		if g.Err != nil {
			fmt.Println(g.Name, "failed")
			continue
		}
		fmt.Printf("%s predicts %.1f from %d rows\n", g.Name, p.Predictions[k].Mean[0], g.Len)
	}
	// Output:
	// a predicts 1.0 from 4 rows
	// b predicts 2.4 from 4 rows
	// c failed
}

func TestGroupsMayDifferByLessThanASecond(t *testing.T) {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	runs := slices.Repeat([]time.Time{start, start.Add(100 * time.Millisecond), start.Add(250 * time.Microsecond)}, 2)
	got := must(gp.FitBy(t.Context(), "noise", toyX, toyY, runs)).Names()
	if want := []string{"2020-01-01", "2020-01-01 00:00:00.00025", "2020-01-01 00:00:00.1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
