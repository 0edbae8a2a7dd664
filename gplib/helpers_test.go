package gplib_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

var (
	toyX = []float64{-1.5, -1, -0.75, -0.4, -0.25, 0}
	toyY = []float64{-1.65, -1.1, -0.33, 0.22, 0.55, 0.88}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fit(t *testing.T, cov string, x, y any, opts ...gp.Option) *gp.Model {
	t.Helper()
	m, err := gp.Fit(t.Context(), cov, x, y, opts...)
	if err != nil {
		t.Fatalf("%s: %v", cov, err)
	}
	return m
}

// near checks |got − want| ≤ tolerance · max(1, |want|).
func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.12g, want %.12g within %g", what, got, want, tolerance)
	}
}

func allNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		near(t, what, got[i], want[i], tolerance)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func says(messages []string, part string) bool {
	return slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, part) })
}

func wantMessage(t *testing.T, messages []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !says(messages, part) {
			t.Errorf("none of %q says %q", messages, part)
		}
	}
}

func readCases[T any](name string) []T {
	var cases []T
	if err := json.Unmarshal(must(os.ReadFile("testdata/"+name)), &cases); err != nil {
		panic(err)
	}
	return cases
}

// steps returns 0, 1, …, n−1 times step.
func steps(n int, step float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i) * step
	}
	return x
}

func each(x []float64, f func(float64) float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

// noisy returns f(x) plus seeded normal noise.
func noisy(x []float64, sd float64, f func(float64) float64) []float64 {
	random := rand.New(rand.NewPCG(7, 7))
	return each(x, func(v float64) float64 { return f(v) + sd*random.NormFloat64() })
}

func squares(v []float64) []float64 { return each(v, func(x float64) float64 { return x * x }) }

func dataset(name string, x []string, y string) (*table.Table, *table.Column) {
	t := must(gp.Data(name))
	return must(t.Select(x...)), must(t.Col(y))
}
