// Honesty prints, as a Markdown table, how well the default predictions on few rows
// are calibrated, beside the best fit's, scikit-learn's and those of NUTS.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	gp "github.com/gpnb/gpnb/gplib"
)

var (
	seed      = flag.Uint64("seed", 1, "of the problems; the priors were chosen on seeds from 100")
	count     = flag.Int("count", 120, "generated problems in each class; the other classes have half as many")
	only      = flag.String("families", "all", "of functions: design, check or all")
	classes   = flag.String("classes", "", "run only the classes whose names hold this text")
	python    = flag.String("python", "", "an interpreter that has scikit-learn; none leaves it out")
	bestFit   = flag.Bool("best", true, "score the best fit")
	nutsEvery = flag.Int("nuts", 5, "score NUTS on one in so many problems with Gaussian noise; 0 for none")
	mean      = flag.String("mean", "", "a mean in place of the default")
)

// nutsDraws are those of each of four chains.
const nutsDraws = 100

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// A result has the scores on one problem. A method that was not run has none.
type result struct {
	class                     string
	average, best, peer, nuts *score
}

func problems() []problem {
	families := map[string][]family{
		"design": designFamilies, "check": checkFamilies, "all": slices.Concat(designFamilies, checkFamilies),
	}[*only]
	if families == nil {
		log.Fatalf("there are no families %q; choose design, check or all", *only)
	}
	random := rand.New(rand.NewPCG(*seed, 1))
	all := slices.Concat(
		generated(random, families, *count), realTables(random, *count/2), discrete(random, families, *count/2),
	)
	return slices.DeleteFunc(all, func(p problem) bool { return !strings.Contains(p.class, *classes) })
}

func main() {
	flag.Parse()
	all := problems()
	gaussian := slices.DeleteFunc(slices.Clone(all), func(p problem) bool { return p.likelihood != "" }) // they come first
	var peer []*score
	var peerRun sync.WaitGroup
	if *python != "" && len(gaussian) > 0 {
		peerRun.Go(func() { peer = scikitLearn(*python, gaussian) })
	}
	results := make([]result, len(all))
	for i, p := range all {
		var opts []gp.Option
		if *mean != "" {
			opts = []gp.Option{gp.Mean(*mean)}
		}
		results[i] = result{class: p.class, average: fitAndScore(p, opts...)}
		if *bestFit {
			results[i].best = fitAndScore(p, append(opts, gp.BestFit())...)
		}
		if *nutsEvery > 0 && i%*nutsEvery == 0 && i < len(gaussian) {
			results[i].nuts = fitAndScore(p, append(opts, gp.Draws(nutsDraws))...)
		}
	}
	peerRun.Wait()
	for i, s := range peer {
		results[i].peer = s
	}
	printTable(results)
}

func printTable(results []result) {
	fmt.Println("Each triple is the default / the best fit / scikit-learn. RMSE is in sds of y.")
	fmt.Println()
	fmt.Println("| Rows × columns | Problems | 95% band | 50% band | Log density | Less NUTS's | RMSE | ms |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for len(results) > 0 {
		size := slices.IndexFunc(results, func(r result) bool { return r.class != results[0].class })
		if size < 0 {
			size = len(results)
		}
		class := results[:size]
		results = results[size:]
		cells := []string{
			class[0].class, fmt.Sprint(size),
			triple(class, "%.1f", func(s *score) float64 { return 100 * s.Cover95 }),
			triple(class, "%.1f", func(s *score) float64 { return 100 * s.Cover50 }),
			triple(class, "%.3g", func(s *score) float64 { return s.LogDensity }),
			gapToNUTS(class),
			triple(class, "%.3f", func(s *score) float64 { return s.RMSE }),
			triple(class, "%.0f", func(s *score) float64 { return 1000 * s.Seconds }),
		}
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	}
}

// triple writes the mean of a measure for each method that has it.
func triple(class []result, format string, measure func(*score) float64) string {
	var totals [3]float64
	for _, r := range class {
		for k, s := range []*score{r.average, r.best, r.peer} {
			if s != nil {
				totals[k] += measure(s)
			}
		}
	}
	var parts []string
	for _, total := range totals {
		if total != 0 {
			parts = append(parts, fmt.Sprintf(format, total/float64(len(class))))
		}
	}
	return strings.Join(parts, " / ")
}

// gapToNUTS compares log densities on the problems that NUTS was run on, and counts them.
func gapToNUTS(class []result) string {
	gap, runs := 0.0, 0
	for _, r := range class {
		if r.nuts != nil {
			gap += r.average.LogDensity - r.nuts.LogDensity
			runs++
		}
	}
	if runs == 0 {
		return ""
	}
	return fmt.Sprintf("%+.3f (%d)", gap/float64(runs), runs)
}
