// Optima measures how often a default fit reaches the best of 50 restarts, and
// how well its bands cover, on problems that it generates.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
)

const plentyOfRows = 100

var (
	first    = flag.Int("seed", 100_001, "the seed of the first problem; the search was tuned on seeds below 10,000")
	problems = flag.Int("problems", 200, "how many to generate")
	fewest   = flag.Int("min", 50, "the fewest rows")
	most     = flag.Int("max", 250, "the most rows")
	restarts = flag.Int("restarts", 50, "how many the search makes")
	cache    = flag.String("cache", "", "a file that keeps the restarts' results between runs")
	verbose  = flag.Bool("v", false, "list the problems that fall short")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	best := map[int]float64{}
	if text, err := os.ReadFile(*cache); err == nil {
		if err := json.Unmarshal(text, &best); err != nil {
			return err
		}
	}
	var within, nearly, better, evaluations int
	var coverage [2][]float64 // under and from plentyOfRows
	var spent time.Duration
	for seed := *first; seed < *first+*problems; seed++ {
		p, err := generate(ctx, seed, *fewest, *most)
		if err != nil {
			return err
		}
		began := time.Now()
		m, err := gp.Fit(ctx, p.shape, p.x, p.y)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		spent, evaluations = spent+time.Since(began), evaluations+m.Evaluations()
		score, err := m.Score(ctx, p.testX, p.testY)
		if err != nil {
			return err
		}
		size := one(len(p.y) >= plentyOfRows)
		coverage[size] = append(coverage[size], 100*score.Coverage)
		if _, known := best[seed]; !known {
			best[seed] = search(ctx, p, seed)
		}
		gap := best[seed] - m.LogEvidence()
		within, nearly, better = within+one(gap < 1), nearly+one(gap < 0.1), better+one(gap < -1)
		if *verbose && gap >= 1 {
			fmt.Printf("seed %d, %d rows: %s is %.1f short\n", seed, len(p.y), p.shape, gap)
		}
	}
	fmt.Printf("Of %d default fits, %d are within 1 nat of %d restarts, %d within 0.1, and %d over 1 nat better.\n", *problems, within, *restarts, nearly, better)
	fmt.Printf("95%% bands cover %.1f%% in the %d with %d rows or more, and %.1f%% in the rest.\n",
		stat.Mean(coverage[1], nil), len(coverage[1]), plentyOfRows, stat.Mean(coverage[0], nil))
	fmt.Printf("A fit takes %d evaluations and %.0f ms on average.\n", evaluations / *problems, 1000*spent.Seconds()/float64(*problems))
	if *cache == "" {
		return nil
	}
	text, err := json.Marshal(best)
	if err != nil {
		return err
	}
	return os.WriteFile(*cache, text, 0o644)
}

func search(ctx context.Context, p *problem, seed int) float64 {
	d, best := dice{rand.New(rand.NewPCG(uint64(seed), 1))}, math.Inf(-1)
	for k := range *restarts {
		if m, err := gp.Fit(ctx, p.restart(d, k), p.x, p.y, gp.BestFit()); err == nil {
			best = max(best, m.LogEvidence())
		}
	}
	return best
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
