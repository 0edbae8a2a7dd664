// Package budget weighs the memory that work needs against what is free.
package budget

import (
	"fmt"
	"math"
	"runtime"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/memory"
)

// smallBytes is a need too small to be worth asking the system about.
const smallBytes = 1 << 20

// Reserve refuses work that needs more memory than is free.
func Reserve(bytes float64, work, alternative string) error {
	if bytes < smallBytes {
		return nil
	}
	const headroom = 1.1
	free, known := memory.Available()
	if known && headroom*bytes > float64(free) {
		runtime.GC() // garbage counts as used until it is collected
		free, known = memory.Available()
	}
	if known && headroom*bytes > float64(free) {
		return fmt.Errorf("%s needs %s and %s are free; %s", work, phrase.Bytes(bytes), phrase.Bytes(float64(free)), alternative)
	}
	return nil
}

// Copies returns how many times half of the free memory holds so many bytes; at least 1.
func Copies(bytes float64) int {
	if bytes < smallBytes {
		return math.MaxInt32
	}
	free, known := memory.Available()
	if !known {
		return 2
	}
	return max(1, int(float64(free)/2/bytes))
}
