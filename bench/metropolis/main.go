// Metropolis runs the sampler as a plain compiled program, for bench/metropolis.py.
package main

import (
	"flag"
	"fmt"

	"github.com/gpnb/gpnb/bench/metropolis/sampler"
)

func main() {
	steps := flag.Int("steps", 1_000_000, "the length of the chain")
	flag.Parse()
	fmt.Println(sampler.Metropolis(*steps))
}
