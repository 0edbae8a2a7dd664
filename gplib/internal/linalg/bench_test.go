package linalg

import (
	"fmt"
	"math"
	"testing"
)

// BenchmarkCholeskyAndInverse times the algebra of one evidence and gradient. With the
// short length, the factor and its inverse decay through the subnormal range.
func BenchmarkCholeskyAndInverse(b *testing.B) {
	for _, n := range []int{100, 300, 600, 2000, 8000} {
		for _, length := range []float64{50, 0.5} {
			b.Run(fmt.Sprintf("n=%d/length=%g", n, length), func(b *testing.B) {
				w, a, l := NewWorker(0), squaredExponential(newRand(), n, length, 0.1), New(n, n)
				for b.Loop() {
					l.CopyFrom(a)
					must(b, w.Cholesky(b.Context(), l))
					must(b, w.InvertCholesky(b.Context(), l))
				}
				b.ReportMetric(math.Pow(float64(n), 3)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
