// Optimise runs gp.Minimize beside Optuna's TPE and GP samplers and BoTorch's defaults,
// with equal budgets, and prints Markdown tables. Arguments pick problems by a part of
// their name, "coverage" for the honesty of a batch's intervals, or "speed" for the time of
// one suggestion. It fails if a target is missed.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
)

var (
	seeds   = flag.Int("seeds", 10, "runs of each problem")
	first   = flag.Int("first", 101, "the first seed; tune on others")
	keep    = flag.String("keep", "", "a folder that keeps the peers' results, so that a run resumes")
	methods = flag.String("methods", "gpnb,optuna-tpe,optuna-gp,botorch", "those to run")
	python  = flag.String("python", ".tools/optimisers/bin/python", "one that has the peers")
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func wanted(name string) bool {
	return flag.NArg() == 0 || slices.ContainsFunc(flag.Args(), func(arg string) bool { return strings.Contains(name, arg) })
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// rank counts from 1 for the least loss. Ties share their places.
func rank(losses []float64, k int) float64 {
	place := 0.5
	for _, other := range losses {
		switch {
		case other < losses[k]:
			place++
		case other == losses[k]:
			place += 0.5
		}
	}
	return place
}

// compare prints each method's median regret or hypervolume, and returns the targets that the first misses.
func compare(names []string) (missed []string) {
	chosen := slices.DeleteFunc(slices.Clone(problems), func(p problem) bool { return !wanted(p.name) })
	if len(chosen) == 0 {
		return nil
	}
	fmt.Printf("| Problem | Evaluations | Median of %d | %s |\n|---|--:|---|%s\n", *seeds, strings.Join(names, " | "), strings.Repeat("--:|", len(names)))
	ranks := make([]float64, len(names))
	for _, p := range chosen {
		measure := "regret"
		if p.objectives > 1 {
			measure = "hypervolume"
		}
		fmt.Printf("| %s | %d | %s |", p.name, p.budget, measure)
		medians := make([]float64, len(names))
		for k, name := range names {
			losses := make([]float64, *seeds)
			for i := range losses {
				losses[i] = p.loss(name, *first+i)
			}
			medians[k] = median(losses)
			fmt.Printf(" %.3g |", math.Abs(medians[k]))
		}
		fmt.Println()
		for k := range ranks {
			ranks[k] += rank(medians, k) / float64(len(chosen))
		}
		if len(names) > 1 && rank(medians, 0) == float64(len(names)) {
			missed = append(missed, "is last on "+p.name)
		}
	}
	fmt.Print("| Mean rank | | |")
	for _, r := range ranks {
		fmt.Printf(" %.2f |", r)
	}
	fmt.Print("\n\n")
	if ranks[0] > slices.Min(ranks) {
		missed = append(missed, "lacks the best mean rank")
	}
	return missed
}

// speeds prints the CPU time of a suggestion after 100 random trials, and returns the targets that the first method misses.
func speeds(names []string) (missed []string) {
	fmt.Printf("| CPU seconds for a suggestion after 100 trials | %s |\n|---|%s\n", strings.Join(names, " | "), strings.Repeat("--:|", len(names)))
	for _, p := range problems {
		if !slices.Contains([]string{"Hartmann-6", "Branin-Currin, two goals", "Hartmann-6 in 20 inputs"}, p.name) {
			continue
		}
		fmt.Printf("| %s |", p.name)
		seconds := make([]float64, len(names))
		for k, name := range names {
			times := make([]float64, min(*seeds, 3))
			for i := range times {
				times[i] = p.time(name, *first+i)
			}
			seconds[k] = median(times)
			fmt.Printf(" %.2g |", seconds[k])
		}
		fmt.Println()
		if k := slices.Index(names, "botorch"); k > 0 && seconds[0] > seconds[k]/5 {
			missed = append(missed, "takes over a fifth of BoTorch's time on "+p.name)
		}
	}
	return missed
}

func main() {
	flag.Parse()
	names := strings.Split(*methods, ",")
	missed := compare(names)
	if wanted("coverage") {
		coverage()
	}
	if wanted("speed") {
		missed = append(missed, speeds(names)...)
	}
	if missed != nil {
		log.Fatalf("%s %s", names[0], strings.Join(missed, ", and "))
	}
}
