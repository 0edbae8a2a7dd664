package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
)

func ExampleExplore() {
	ctx := context.Background()
	x := []float64{-1.5, -1, -0.75, -0.4, -0.25, 0}
	y := []float64{-1.65, -1.1, -0.33, 0.22, 0.55, 0.88}
	e, err := gp.Explore(ctx, "se+noise(sn=0.3)", x, y)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range e.Sliders() {
		fmt.Printf("%s: %.2f, from %.2g to %.2g\n", s.Label, s.Value, s.Min, s.Max)
	}
	// In a notebook, dragging a slider does this.
	if err := e.Move(ctx, map[string]float64{"0.l": 0.2, "0.sf": 1}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Cov())
	// Output:
	// l of se: 0.99, from 0.013 to 11
	// sf of se: 1.27, from 0.009 to 9
	// sn of noise: 0.30, from 0.009 to 9
	// se(l=0.2,sf=1)+noise(sn=0.3)
}

func sliderLabels(e *gp.Explorer) string {
	var labels []string
	for _, s := range e.Sliders() {
		labels = append(labels, s.Label)
	}
	return strings.Join(labels, "; ")
}

func TestExploreHasASliderForEachNumberThatCanMove(t *testing.T) {
	x := steps(12, 1)
	y, both := noisy(x, 0.1, math.Sin), []any{x, each(x, math.Cos)}
	dates := make([]time.Time, len(x))
	for i := range dates {
		dates[i] = time.Date(2020, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC)
	}
	for _, test := range []struct {
		cov  string
		x    any
		want string
	}{
		{"se(l=@a)+matern32(l=@a)+noise(sn=0)", x, "l of se = l of matern32; sf of se; sf of matern32"},
		{"se(l=1)*se(l=9)", x, "l of se 0; sf of se 0; l of se 1"},
		{"se(ard)+noise", both, "l[x0] of se; l[x1] of se; sf of se; sn of noise"},
		{"cosine(p=1y)+se(l=20d)", dates, "p of cosine (y); sf of cosine; l of se (d); sf of se"},
	} {
		e := must(gp.Explore(t.Context(), test.cov, test.x, y))
		if got := sliderLabels(e); got != test.want {
			t.Errorf("%s has %s, want %s", test.cov, got, test.want)
		}
	}
}

func TestExploreShowsTheModelOfItsStringAtEveryEnd(t *testing.T) {
	x := steps(10, 1e3)
	y := noisy(x, 1e-5, func(x float64) float64 { return 1e-4 * math.Sin(x/2e3) })
	counts, labels := []int{0, 1, 0, 2, 5, 9, 4, 2, 0, 1}, strings.Split("aaabbbbcca", "")
	for _, test := range []struct {
		cov  string
		y    any
		opts []gp.Option
	}{
		{"se(l=@a)+rq(l=@a)+noise", y, []gp.Option{gp.Mean("linear")}},
		{"periodic(p in [2000,9000])+linear+brownian(c~-1)", y, []gp.Option{gp.Errors(1e-5)}},
		{"changepoint(const,se)+noise", y, nil},
		{"matern32", counts, []gp.Option{gp.Likelihood("poisson")}},
		{"se(l=2000,sf=1)", labels, nil},
	} {
		e := must(gp.Explore(t.Context(), test.cov, x, test.y, test.opts))
		for _, s := range e.Sliders() {
			if !(s.Min <= s.Value && s.Value <= s.Max && s.Min < s.Max) || s.Log && s.Min <= 0 {
				t.Errorf("%s has the slider %+v", test.cov, s)
			}
			for _, v := range []float64{s.Min, s.Max, s.Value} {
				if err := e.Move(t.Context(), map[string]float64{s.Key: v}); err != nil {
					t.Fatalf("%s at %s=%g: %v", test.cov, s.Key, v, err)
				}
				refit := gp.Fit
				if _, isText := test.y.([]string); isText {
					refit = gp.Classify
				}
				m := must(refit(t.Context(), e.Cov(), x, test.y, test.opts...))
				if want := fmt.Sprintf("log evidence %.2f (", m.LogEvidence()); !strings.Contains(e.String(), want) {
					t.Errorf("%v\nwant %s", e, want)
				}
			}
		}
	}
}

func TestExploreReachesTheDataFromAFitAtItsLimit(t *testing.T) {
	x := steps(8, 1)
	noise := must(gp.Explore(t.Context(), "linear+noise", x, x)).Sliders()[2]
	if noise.Value > 1e-3 || noise.Min >= noise.Value || noise.Max < 8 {
		t.Errorf("got %+v", noise)
	}
}

func TestExploreWithoutDataStartsOnTheScaleOfItsAxis(t *testing.T) {
	for want, args := range map[string][]any{
		"se(l=1,sf=1)+noise(sn=0.1)":    nil,
		"se(l=10,sf=1)+noise(sn=0.1)":   {nil, nil, gp.Range(0, 100)},
		"se(l=1000,sf=1)+noise(sn=0.1)": {[]int{0, 10_000}},
	} {
		if got := must(gp.Explore(t.Context(), "se+noise", args...)).Cov(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestExploreRefusesAndKeepsItsPlace(t *testing.T) {
	x := steps(5, 1)
	wide := make([]any, 30)
	for j := range wide {
		wide[j] = x
	}
	for want, args := range map[string][]any{
		"3 pieces of data":   {x, x, x},
		"y but no x":         {nil, x},
		"only 2,000 rows":    {steps(2001, 1), steps(2001, 1)},
		"only 500 rows":      {steps(501, 1), steps(501, 1), gp.Likelihood("poisson")},
		"need 31 sliders":    {wide, x},
		"along one input":    {[]any{x, x}},
		"not an option":      {gp.Mean("zero")},
		"x has 5 rows but y": {x, x[1:]},
	} {
		_, err := gp.Explore(t.Context(), "se(ard)", args...)
		wantError(t, err, want)
	}

	e := must(gp.Explore(t.Context(), "se(l in [1,2])+noise", x, each(x, math.Sin)))
	before := e.Sliders()
	if before[0].Min != 1 || before[0].Max != 2 {
		t.Errorf("the bounds give %+v", before[0])
	}
	wantError(t, e.Move(t.Context(), map[string]float64{"0.l": 3}), "0.l cannot be 3", "from 1 to 2")
	wantError(t, e.Move(t.Context(), map[string]float64{"0.l": 1.5, "1.sn": math.NaN()}), "1.sn cannot be NaN")
	wantError(t, e.Move(t.Context(), map[string]float64{"l": 1}), `no slider "l"`, "0.sf")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := e.Move(cancelled, map[string]float64{"0.l": 1.5}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(e.Sliders(), before) {
		t.Errorf("the sliders moved to %v", e.Sliders())
	}
}
