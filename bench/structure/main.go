// Structure measures what gp.Search finds: on the bundled series, beside the best
// hand-picked models; on series drawn from known covariances; and in pure noise.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
)

var (
	parts   = flag.String("parts", "bundled,recovery,noise", "what to measure")
	first   = flag.Int("seed", 100_001, "the first seed; the search was tuned on seeds below 10,000")
	drawn   = flag.Int("series", 60, "how many series to draw")
	noises  = flag.Int("noises", 200, "how many noises to draw of each size up to 50 rows; of larger ones, fewer")
	verbose = flag.Bool("v", false, "list the misses")
)

func main() {
	flag.Parse()
	for _, part := range strings.Split(*parts, ",") {
		measure := map[string]func(context.Context) error{"bundled": bundled, "recovery": recovery, "noise": noise}[part]
		if measure == nil {
			log.Fatalf("there is no part %q", part)
		}
		if err := measure(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
}

func heading(cells ...string) {
	fmt.Printf("\n| %s |\n%s|\n", strings.Join(cells, " | "), strings.Repeat("|---", len(cells)))
}

func bundled(ctx context.Context) error {
	heading("Data", "Hand-picked", "Log evidence", "Found", "Log evidence", "Candidates")
	for _, c := range []struct {
		data, form string
		evidence   float64 // the best of many restarts, checked with scikit-learn
	}{
		{"co2", "se+se*periodic+rq+noise", -119.900},
		{"airline", "se+se*periodic+noise", -568.089},
		{"sunspots", "se*periodic+noise", -1288.577},
	} {
		t, err := gp.Data(c.data)
		if err != nil {
			return err
		}
		r, err := gp.Search(ctx, t.Columns()[0], t.Columns()[1])
		if err != nil {
			return err
		}
		fmt.Printf("| %s | `%s` | %.1f | `%s` | %.1f | %d |\n", c.data, c.form, c.evidence, r.Rows[0].Form, r.Rows[0].LogEvidence, r.Tried)
	}
	return nil
}

func recovery(ctx context.Context) error {
	hits, counts, total, outscored := map[string]int{}, map[string]int{}, 0, 0
	for seed := *first; seed < *first+*drawn; seed++ {
		s, err := draw(ctx, seed)
		if err != nil {
			return err
		}
		r, err := gp.Search(ctx, s.x, s.y)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		if counts[s.form]++; s.matches(r) {
			hits[s.form]++
			total++
			continue
		}
		truth, err := s.bic(ctx)
		if err != nil {
			return err
		}
		if r.Rows[0].BIC <= truth {
			outscored++
		}
		if *verbose {
			fmt.Printf("seed %d, %d rows: %s gave\n  %s, at %+.1f in BIC\n", seed, len(s.y), s.cov, r.Rows[0], r.Rows[0].BIC-truth)
		}
	}
	heading("Drawn from", "Recovered")
	for _, form := range forms {
		fmt.Printf("| `%s` | %d of %d |\n", form, hits[form], counts[form])
	}
	fmt.Printf("| All | %d of %d |\n\nIn %d of the %d misses, what was found has a lower BIC than the true form.\n", total, *drawn, outscored, *drawn-total)
	return nil
}

func noise(ctx context.Context) error {
	heading("Rows of noise", "Searches", "A cycle in any row", "Noise alone is first")
	for _, n := range []int{12, 25, 50, 100, 300} {
		cycles, plain, count := 0, 0, *noises*50/max(50, n)
		for seed := *first; seed < *first+count; seed++ {
			d := newDice(seed, n)
			y := make([]float64, n)
			for i := range y {
				y[i] = d.NormFloat64()
			}
			r, err := gp.Search(ctx, d.places(n, seed, 0, 1), y)
			if err != nil {
				return fmt.Errorf("seed %d: %w", seed, err)
			}
			if slices.ContainsFunc(r.Rows, func(c gp.Candidate) bool { return strings.Contains(c.Form, "periodic") }) {
				cycles++
			}
			if r.Rows[0].Form == "noise" {
				plain++
			} else if *verbose {
				fmt.Printf("seed %d, %d rows: %s\n", seed, n, r.Rows[0])
			}
		}
		fmt.Printf("| %d | %d | %d | %d |\n", n, count, cycles, plain)
	}
	return nil
}
