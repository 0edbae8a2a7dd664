// Package mcmc draws from a smooth density with the No-U-Turn sampler, and
// judges the draws. It is built for densities that are dear to evaluate: the
// metric is learnt from gradients as well as positions, so that a warm-up of
// 150 to 300 iterations is enough.
package mcmc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
)

// A Density returns the log density at x, up to a constant, and writes its
// gradient to grad. It must not change x or keep either slice. A log density or
// gradient that is not finite marks a point that cannot be evaluated, and counts
// as a divergence. An error ends the run.
type Density func(ctx context.Context, x, grad []float64) (logp float64, err error)

// Config sets up a run. A setting left at zero takes its default.
type Config struct {
	Chains   int // default 4
	Warmup   int // iterations of each chain that tune it and are dropped; default 250
	Draws    int // kept from each chain; default 500
	Parallel int // chains run at once, which never changes the result; default GOMAXPROCS
	Seed     uint64

	// Acceptance, between 0 and 1, is what the step size is tuned for; default 0.85.
	// A higher one takes more evaluations and diverges less.
	Acceptance float64

	// Scale holds rough standard deviations of the density, for the first metric and
	// for scattering the chains' starts. Missing or unusable ones are taken as 1.
	Scale []float64

	// Progress, if set, is told after each iteration what fraction of all is done.
	// Calls come from the chains' goroutines, one at a time.
	Progress func(fraction float64)
}

// A Result holds the draws of a run and what went wrong in making them.
type Result struct {
	Draws        [][][]float64 // by chain, draw and dimension
	Divergences  int           // draws whose trajectory blew up, a sign of a region left unexplored
	MaxDepthHits int           // draws whose trajectory was cut off before it turned
	Evaluations  int           // calls of the density, warm-up included
}

// Coordinate returns the draws of one dimension by chain, as [RHat] and [ESS] take them.
func (r *Result) Coordinate(dim int) [][]float64 {
	chains := make([][]float64, len(r.Draws))
	for c, draws := range r.Draws {
		chains[c] = make([]float64, len(draws))
		for i, x := range draws {
			chains[c][i] = x[dim]
		}
	}
	return chains
}

// Sample runs chains from points scattered around start, where the density must
// be finite. newDensity is called once for each chain, never concurrently, so a
// density may keep scratch space or warm starts. A panic in a density is raised
// again in the caller's goroutine; a density that ends its goroutine is an error.
func Sample(ctx context.Context, newDensity func() Density, start []float64, cfg Config) (*Result, error) {
	cfg, err := cfg.resolve(len(start))
	if err != nil {
		return nil, err
	}

	var mu sync.Mutex // guards the callbacks and done
	density := func() Density {
		mu.Lock()
		defer mu.Unlock()
		return newDensity()
	}
	done := 0
	tick := func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; cfg.Progress != nil {
			cfg.Progress(float64(done) / float64(cfg.Chains*(cfg.Warmup+cfg.Draws)))
		}
	}

	chains := make([]Result, cfg.Chains)
	err = runAll(ctx, cfg.Chains, cfg.Parallel, func(ctx context.Context, i int) (err error) {
		chains[i], err = newChain(density(), cfg, i).run(ctx, start, cfg, tick)
		return err
	})
	if err != nil {
		return nil, err
	}
	var all Result
	for _, c := range chains {
		all.Draws = append(all.Draws, c.Draws...)
		all.Divergences += c.Divergences
		all.MaxDepthHits += c.MaxDepthHits
		all.Evaluations += c.Evaluations
	}
	return &all, nil
}

// resolve checks the configuration and fills in its defaults.
func (cfg Config) resolve(dims int) (Config, error) {
	if dims == 0 {
		return cfg, errors.New("there are no parameters to sample")
	}
	if len(cfg.Scale) != 0 && len(cfg.Scale) != dims {
		return cfg, fmt.Errorf("the start has %d values but the scale has %d", dims, len(cfg.Scale))
	}
	for _, count := range []struct {
		name     string
		value    *int
		fallback int
	}{
		{"chains", &cfg.Chains, 4},
		{"warm-up iterations", &cfg.Warmup, 250},
		{"draws", &cfg.Draws, 500},
		{"parallel chains", &cfg.Parallel, runtime.GOMAXPROCS(0)},
	} {
		switch {
		case *count.value < 0:
			return cfg, fmt.Errorf("the number of %s is %d; it must be positive", count.name, *count.value)
		case *count.value == 0:
			*count.value = count.fallback
		}
	}
	if cfg.Acceptance == 0 {
		cfg.Acceptance = 0.85
	}
	if !(cfg.Acceptance > 0 && cfg.Acceptance < 1) {
		return cfg, fmt.Errorf("the target acceptance is %g; it must be between 0 and 1", cfg.Acceptance)
	}
	scale := make([]float64, dims)
	copy(scale, cfg.Scale)
	for i, s := range scale {
		if !positive(s) {
			scale[i] = 1
		}
	}
	cfg.Scale = scale
	return cfg, nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func positive(v float64) bool { return v > 0 && finite(v) }
