package infer

import (
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// A Cost is a guess, good to about ten times, by which tasks are packed and ordered.
type Cost struct {
	Seconds float64 // of one evidence and its gradient, on one core
	Bytes   float64
}

// QuickRows returns the most rows whose dense posterior takes only a moment.
func QuickRows(l *likelihood.Kind) int {
	if l.Conjugate {
		return 2000
	}
	return 500
}

// GuessCost serves any method. Above the sizes that a dense method takes, the
// method that stands in for it is taken to cost as much as that does.
func GuessCost(l *likelihood.Kind, rows, functions int) Cost {
	const (
		overhead = 1e-5  // seconds
		perEntry = 3e-9  // of K
		perCube  = 2e-11 // of the rows, for the factor and the inverse
		sweeps   = 10    // of a method that iterates
		matrices = 4     // that such a method holds for each function
	)
	n := float64(min(rows, DenseRows))
	seconds := overhead + perEntry*n*n + perCube*n*n*n
	if l.Conjugate {
		return Cost{Seconds: seconds, Bytes: exact.Bytes(min(rows, DenseRows))}
	}
	return Cost{
		Seconds: sweeps * float64(functions) * seconds,
		Bytes:   matrices * float64(functions) * exact.Bytes(min(rows, laplaceRows)),
	}
}
