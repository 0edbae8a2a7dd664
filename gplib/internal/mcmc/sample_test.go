package mcmc

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

func mustSample(t *testing.T, density func() Density, start []float64, cfg Config) *Result {
	t.Helper()
	chains := make([]Result, 4)
	for i := range chains {
		var err error
		if chains[i], err = Sample(t.Context(), density(), start, cfg, i); err != nil {
			t.Fatal(err)
		}
	}
	return Join(chains)
}

// checkMean compares the mean of f over one coordinate with want, to 4.5 Monte Carlo errors.
func checkMean(t *testing.T, name string, r *Result, dim int, f func(float64) float64, want float64) {
	t.Helper()
	chains := r.Coordinate(dim)
	for _, chain := range chains {
		for i, v := range chain {
			chain[i] = f(v)
		}
	}
	got, sd := stat.MeanStdDev(slices.Concat(chains...), nil)
	if mcse := sd / math.Sqrt(ESS(chains)); !(math.Abs(got-want) < 4.5*mcse) {
		t.Errorf("%s of dimension %d = %.4g ± %.2g, want %.4g", name, dim, got, mcse, want)
	}
}

func identity(v float64) float64 { return v }

func TestGaussians(t *testing.T) {
	for _, c := range []struct {
		name   string
		sd     []float64
		rho    float64
		budget float64 // evaluations, warm-up included, for each effective draw
	}{
		{"one dimension", []float64{3}, 0, 15},
		{"correlated", spaced(1, 1, 5), 0.999, 12},
		{"badly scaled", spaced(1e-5, 1e5, 8), 0.9, 15},
		{"dense metric", spaced(1e-2, 1e2, 20), 0.9, 25},
		{"diagonal metric", spaced(1e-2, 1e2, maxDenseDims+10), 0, 25},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := mustSample(t, gaussian(c.sd, c.rho), make([]float64, len(c.sd)), Config{Warmup: 150, Draws: 400, Seed: 1})
			if r.Divergences != 0 || r.MaxDepthHits != 0 {
				t.Errorf("%d divergences and %d trajectories cut off", r.Divergences, r.MaxDepthHits)
			}
			for j, sd := range c.sd {
				checkMean(t, "mean", r, j, identity, 0)
				checkMean(t, "variance", r, j, func(v float64) float64 { return v * v }, sd*sd)
				if rHat := RHat(r.Coordinate(j)); !(rHat < 1.03) {
					t.Errorf("R-hat of dimension %d = %g", j, rHat)
				}
				if cost := float64(r.Evaluations) / ESS(r.Coordinate(j)); !(cost < c.budget) {
					t.Errorf("dimension %d costs %.1f evaluations for each effective draw, want under %g", j, cost, c.budget)
				}
			}
			if len(c.sd) > 1 {
				rho := stat.Correlation(slices.Concat(r.Coordinate(0)...), slices.Concat(r.Coordinate(1)...), nil)
				if math.Abs(math.Atanh(rho)-math.Atanh(c.rho)) > 0.15 {
					t.Errorf("correlation = %g, want %g", rho, c.rho)
				}
			}
		})
	}
}

// A long run, so that a small bias in the transition would show.
func TestSkewedDensity(t *testing.T) {
	const shape = 1.5
	r := mustSample(t, logGamma(shape), []float64{4, -6}, Config{Draws: 8000, Seed: 2})
	mean := mathext.Digamma(shape)
	for j := range 2 {
		checkMean(t, "mean", r, j, identity, mean)
		checkMean(t, "variance", r, j, func(v float64) float64 { return (v - mean) * (v - mean) }, mathext.Zeta(2, shape))
		checkMean(t, "mean of exp", r, j, math.Exp, shape)
		checkMean(t, "left tail", r, j, func(v float64) float64 {
			if v < -2 {
				return 1
			}
			return 0
		}, mathext.GammaIncReg(shape, math.Exp(-2)))
	}
}

func TestFunnelDiverges(t *testing.T) {
	if r := mustSample(t, funnel, make([]float64, 3), Config{Warmup: 150, Draws: 1000, Seed: 3}); r.Divergences == 0 {
		t.Error("no divergences were reported")
	}
}

func TestUnusablePointsAreDivergences(t *testing.T) {
	for name, outside := range map[string]func(grad []float64) float64{
		"-Inf":         func([]float64) float64 { return math.Inf(-1) },
		"+Inf":         func([]float64) float64 { return math.Inf(1) },
		"NaN":          func([]float64) float64 { return math.NaN() },
		"NaN gradient": func(grad []float64) float64 { grad[0] = math.NaN(); return 0 },
	} {
		halfNormal := plain(func(x, grad []float64) float64 {
			if x[0] < 0 {
				return outside(grad)
			}
			grad[0] = -x[0]
			return -x[0] * x[0] / 2
		})
		r := mustSample(t, halfNormal, []float64{0.5}, Config{Draws: 1000, Seed: 4})
		if lowest := slices.Min(slices.Concat(r.Coordinate(0)...)); r.Divergences == 0 || lowest < 0 {
			t.Errorf("%s: %d divergences, lowest draw %g", name, r.Divergences, lowest)
		}
		checkMean(t, name+": mean", r, 0, identity, math.Sqrt(2/math.Pi))
	}
}

func TestCutOffTrajectoriesAreCounted(t *testing.T) {
	// One iteration of warm-up leaves the metric wrong by a factor of a million.
	r := mustSample(t, gaussian([]float64{1e-3, 1e3}, 0), []float64{0, 0}, Config{Warmup: 1, Draws: 30})
	if r.MaxDepthHits == 0 {
		t.Error("no trajectory was reported as cut off")
	}
}

func TestScaleSavesEvaluations(t *testing.T) {
	sd := spaced(1e-6, 1e6, 4)
	cfg := Config{Warmup: 100, Draws: 1}
	without := mustSample(t, gaussian(sd, 0), make([]float64, 4), cfg)
	cfg.Scale = sd
	if with := mustSample(t, gaussian(sd, 0), make([]float64, 4), cfg); with.Evaluations >= without.Evaluations {
		t.Errorf("%d evaluations with the scale, %d without", with.Evaluations, without.Evaluations)
	}
}

func TestAChainDependsOnItsSeedAndIndexAlone(t *testing.T) {
	calls := 0
	counted := func() Density {
		inner := gaussian([]float64{1, 2}, 0.5)()
		return func(ctx context.Context, x, grad []float64) (float64, error) {
			calls++
			return inner(ctx, x, grad)
		}
	}
	cfg := Config{Warmup: 40, Draws: 20, Seed: 5}
	want := mustSample(t, counted, []float64{0, 0}, cfg)
	if want.Evaluations != calls {
		t.Errorf("Evaluations = %d after %d calls", want.Evaluations, calls)
	}
	if len(want.Draws[3]) != 20 || reflect.DeepEqual(want.Draws[0], want.Draws[1]) {
		t.Error("want different chains of 20 draws")
	}
	if alone, _ := Sample(t.Context(), counted(), []float64{0, 0}, cfg, 2); !reflect.DeepEqual(alone.Draws[0], want.Draws[2]) {
		t.Error("a chain differs when it runs alone")
	}
	cfg.Seed++
	if reflect.DeepEqual(mustSample(t, counted, []float64{0, 0}, cfg).Draws, want.Draws) {
		t.Error("the seed changes nothing")
	}
}

func TestProgress(t *testing.T) {
	var seen []float64
	_, err := Sample(t.Context(), logGamma(2)(), []float64{0}, Config{Warmup: 37, Draws: 13, Progress: func(f float64) { seen = append(seen, f) }}, 0)
	if err != nil || len(seen) != 50 || !slices.IsSorted(seen) || seen[len(seen)-1] != 1 {
		t.Errorf("progress = %v, error %v", seen, err)
	}
}

func TestAnErrorEndsTheChain(t *testing.T) {
	failure, calls := errors.New("out of memory"), 0
	_, err := Sample(t.Context(), func(_ context.Context, x, grad []float64) (float64, error) {
		if calls++; calls == 100 {
			return 0, failure
		}
		grad[0] = -x[0]
		return -x[0] * x[0] / 2, nil
	}, []float64{0}, Config{Warmup: 1e9}, 0)
	if !errors.Is(err, failure) {
		t.Errorf("got the error %v", err)
	}
}

func TestNoEvaluationFollowsCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	_, err := Sample(ctx, plain(func(x, grad []float64) float64 {
		if calls++; calls == 50 {
			cancel()
		}
		grad[0] = -x[0]
		return -x[0] * x[0] / 2
	})(), []float64{0}, Config{}, 0)
	if err == nil || calls != 50 {
		t.Errorf("error %v after %d calls, want one after 50", err, calls)
	}
}

func TestBadInput(t *testing.T) {
	for _, c := range []struct {
		start []float64
		cfg   Config
		want  string
	}{
		{nil, Config{}, "no parameters"},
		{[]float64{0}, Config{Draws: -1}, "number of draws is -1"},
		{[]float64{0}, Config{Acceptance: 1}, "between 0 and 1"},
		{[]float64{0}, Config{Scale: []float64{1, 1}}, "the scale has 2"},
		{[]float64{math.NaN()}, Config{}, "starting point"},
		{[]float64{1e4}, Config{}, "starting point"},
	} {
		if _, err := Sample(t.Context(), logGamma(1)(), c.start, c.cfg, 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v, want %q", err, c.want)
		}
	}
}

func TestWindowsCoverTheWarmUp(t *testing.T) {
	for warmup := 1; warmup <= 1200; warmup++ {
		sizes, total := windows(warmup), 0
		for _, size := range sizes {
			total += size
		}
		if total != warmup || slices.Min(sizes) < min(warmup, 8) {
			t.Fatalf("windows(%d) = %v", warmup, sizes)
		}
	}
}
