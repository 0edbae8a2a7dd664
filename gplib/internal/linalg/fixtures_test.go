package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// sizes straddle the tiles and panels of every kernel, and the blocks of smallWorker.
var sizes = []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 17, 23, 24, 25, 33, 47, 48, 49, 61, 97, 131}

var ops = []Op{NoTrans, Trans}

// smallWorker returns a Worker with blocks so small that modest matrices take many.
func smallWorker(level simd.Level, threads int) *Worker {
	w := NewWorker(threads)
	w.kernel = kernels[level]
	w.kernel.depth, w.kernel.span = 48, 24
	return w
}

// forEachKernel runs f with each kernel that this processor has, the portable one included.
func forEachKernel(t *testing.T, f func(t *testing.T, w *Worker, rng *rand.Rand)) {
	for _, level := range simd.Supported() {
		t.Run(level.String(), func(t *testing.T) {
			w := smallWorker(level, 3)
			for _, p := range []*panels{&w.a, &w.b, &w.corner} {
				p.reshape(&w.kernel, 48, 240)
				for i := range p.data {
					p.data[i] = math.NaN() // scratch memory must never reach a result
				}
			}
			f(t, w, newRand())
		})
	}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func pick[T any](rng *rand.Rand, values []T) T { return values[rng.IntN(len(values))] }

// poison fills whatever a routine must neither read nor write.
var poison = math.Float64frombits(0x7ff0_0000_dead_beef)

// fill returns a matrix at an odd address and stride, with poison between and after its rows.
func fill(rng *rand.Rand, r, c int, element func(i, j int) float64) Matrix {
	stride, offset := c+1+rng.IntN(4), rng.IntN(8)
	m := Matrix{Rows: r, Cols: c, Stride: stride, Data: make([]float64, offset+(r+8)*stride)[offset:]}
	for at := range m.Data {
		if i, j := at/stride, at%stride; i < r && j < c {
			m.Data[at] = element(i, j)
		} else {
			m.Data[at] = poison
		}
	}
	return m
}

func random(rng *rand.Rand, op Op, r, c int) Matrix {
	if op == Trans {
		r, c = c, r
	}
	return fill(rng, r, c, func(_, _ int) float64 { return rng.NormFloat64() })
}

func fillLower(rng *rand.Rand, n int, element func(i, j int) float64) Matrix {
	return fill(rng, n, n, func(i, j int) float64 {
		if j > i {
			return poison
		}
		return element(i, j)
	})
}

// randomLower is well conditioned both as a triangle and as a symmetric matrix.
func randomLower(rng *rand.Rand, n int) Matrix {
	return fillLower(rng, n, func(i, j int) float64 {
		if i == j {
			return 2 + rng.Float64()
		}
		return (rng.Float64() - 0.5) / math.Sqrt(float64(n))
	})
}

// duplicate copies m with its poison.
func duplicate(m Matrix) Matrix {
	m.Data = append([]float64(nil), m.Data...)
	return m
}

func general(m Matrix) blas64.General {
	return blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
}

func triangular(m Matrix) blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: m.Rows, Stride: m.Stride, Data: m.Data}
}

func symmetric(m Matrix) blas64.Symmetric {
	return blas64.Symmetric{Uplo: blas.Lower, N: m.Rows, Stride: m.Stride, Data: m.Data}
}

func transpose(op Op) blas.Transpose {
	if op == Trans {
		return blas.Trans
	}
	return blas.NoTrans
}

// mustAgree compares everything in two matrices' memory, where poison must be untouched.
func mustAgree(t *testing.T, name string, got, want Matrix, tolerance float64) {
	t.Helper()
	for at, v := range want.Data {
		if g := got.Data[at]; math.Float64bits(g) != math.Float64bits(v) && !(math.Abs(g-v) < tolerance) {
			t.Fatalf("%s: element (%d, %d) of %d×%d is %v, want %v", name, at/got.Stride, at%got.Stride, got.Rows, got.Cols, g, v)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
