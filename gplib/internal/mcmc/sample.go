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
)

// A Density returns the log density at x, up to a constant, and writes its
// gradient to grad. It must not change x or keep either slice. A log density or
// gradient that is not finite marks a point that cannot be evaluated, and counts
// as a divergence. An error ends the run.
type Density func(ctx context.Context, x, grad []float64) (logp float64, err error)

// Config sets up a run. A setting left at zero takes its default.
type Config struct {
	Warmup int // iterations of each chain that tune it and are dropped; default 250
	Draws  int // kept from each chain; default 500
	Seed   uint64

	// Acceptance, between 0 and 1, is what the step size is tuned for; default 0.85.
	// A higher one takes more evaluations and diverges less.
	Acceptance float64

	// Scale holds rough standard deviations of the density, for the first metric and
	// for scattering the chains' starts. Missing or unusable ones are taken as 1.
	Scale []float64

	// Progress, if set, is told after each iteration what fraction of the chain is done.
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

// Sample runs the chain with that index, from a point near start, where the density
// must be finite. Chains are independent, so they may run anywhere, in any order.
func Sample(ctx context.Context, density Density, start []float64, cfg Config, index int) (Result, error) {
	cfg, err := cfg.resolve(len(start))
	if err != nil {
		return Result{}, err
	}
	done := 0
	return newChain(density, cfg, index).run(ctx, start, cfg, func() {
		done++
		if cfg.Progress != nil {
			cfg.Progress(float64(done) / float64(cfg.Warmup+cfg.Draws))
		}
	})
}

// Join returns the chains as one run.
func Join(chains []Result) *Result {
	var all Result
	for _, c := range chains {
		all.Draws = append(all.Draws, c.Draws...)
		all.Divergences += c.Divergences
		all.MaxDepthHits += c.MaxDepthHits
		all.Evaluations += c.Evaluations
	}
	return &all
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
		{"warm-up iterations", &cfg.Warmup, 250},
		{"draws", &cfg.Draws, 500},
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
