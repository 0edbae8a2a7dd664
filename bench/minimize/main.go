// Minimize prints, as Markdown tables, the regret of gp.Minimize and the
// calibration of the error bar of gp.Integrate. Arguments pick rows by a part of
// their name, or a table by "regret" or "integral". It fails if a target is missed.
package main

import (
	"flag"
	"log"
	"slices"
	"strings"
)

var seeds = flag.Int("seeds", 20, "runs of each function")

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func wanted(table, name string) bool {
	return flag.NArg() == 0 || slices.ContainsFunc(flag.Args(), func(arg string) bool { return arg == table || strings.Contains(name, arg) })
}

func quantile(values []float64, p float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	at := p * float64(len(sorted)-1)
	return (sorted[int(at)] + sorted[int(at+0.999)]) / 2
}

func cube(d int, lo, hi float64) [][]float64 { return slices.Repeat([][]float64{{lo, hi}}, d) }

func main() {
	flag.Parse()
	missed := regrets()
	integrals()
	if missed != nil {
		log.Fatalf("the median regret is over its target for %s", strings.Join(missed, ", "))
	}
}
