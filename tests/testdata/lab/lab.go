// Package lab is a user's own, for tests/check_build.py.
package lab

import (
	"math"
	"net/netip"

	gp "github.com/gpnb/gpnb/gplib"

	"local/lab/internal/config"
)

// OU is the Ornstein-Uhlenbeck term.
var OU = gp.Term("ou(l)", func(x, z, p []float64) float64 { return math.Exp(-math.Abs(x[0]-z[0]) / p[0]) })

// Broken is a term that reads a parameter which it does not have.
var Broken = gp.Term("broken(l)", func(x, z, p []float64) float64 { return p[1] })

// Config is a type that cells can name only by this alias.
type Config = config.Config

// Host mentions a package that is not built in.
func Host() netip.Addr { return netip.IPv6Loopback() }

// Third panics on a short slice.
func Third(x []int) int { return x[2] }

// Mean is generic in its numbers.
func Mean[T ~float32 | ~float64](x []T) (mean T) {
	for _, v := range x {
		mean += v / T(len(x))
	}
	return mean
}

// A Stack is generic, and has methods.
type Stack[T any] struct{ items []T }

// Push returns the new height.
func (s *Stack[T]) Push(v T) int {
	s.items = append(s.items, v)
	return len(s.items)
}

// A Link is generic and recursive, and has no methods.
type Link[T any] struct {
	Value T
	Next  *Link[T]
}

// Links returns an instance for a type that is not a usual one.
func Links() []Link[int8] { return []Link[int8]{{Value: 7}} }
