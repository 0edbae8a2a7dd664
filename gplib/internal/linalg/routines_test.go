package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var betas = []float64{0, 1, -0.5}

// shapes returns awkward triples of sizes, with three that need more than one chunk.
func shapes(rng *rand.Rand) [][3]int {
	all := [][3]int{{chunk + 5, 3, 2}, {3, chunk + 5, 2}, {50, chunk + 5, 1}}
	for range 80 {
		all = append(all, [3]int{pick(rng, sizes), pick(rng, sizes), pick(rng, sizes)})
	}
	return all
}

func TestMulMatchesGonum(t *testing.T) {
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		for _, shape := range shapes(rng) {
			m, n, k := shape[0], shape[1], shape[2]
			opA, opB, beta := pick(rng, ops), pick(rng, ops), pick(rng, betas)
			a, b, c := random(rng, opA, m, k), random(rng, opB, k, n), random(rng, NoTrans, m, n)
			want := duplicate(c)
			blas64.Gemm(transpose(opA), transpose(opB), 1.5, general(a), general(b), beta, general(want))
			if beta == 0 && m*n > 0 {
				c.Set(0, 0, math.NaN())
				c.Set(m-1, n-1, math.NaN())
			}
			must(t, w.Mul(t.Context(), 1.5, opA, a, opB, b, beta, c))
			mustAgree(t, fmt.Sprint("Mul", shape, opA, opB, beta), c, want, 1e-12)
		}
	})
}

func TestSymUpdateMatchesGonum(t *testing.T) {
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		for _, n := range sizes {
			for _, beta := range betas {
				op, k := pick(rng, ops), pick(rng, sizes)
				a, c := random(rng, op, n, k), randomLower(rng, n)
				want := duplicate(c)
				blas64.Syrk(transpose(op), -0.7, general(a), beta, symmetric(want))
				if beta == 0 && n > 0 {
					c.Set(n-1, 0, math.NaN())
				}
				must(t, w.SymUpdate(t.Context(), -0.7, op, a, beta, c))
				mustAgree(t, fmt.Sprint("SymUpdate ", k, op, beta), c, want, 1e-12)
			}
		}
	})
}

func TestSolvesMatchGonum(t *testing.T) {
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		for _, shape := range shapes(rng)[1:40] {
			n, m := shape[0], shape[1]
			l := randomLower(rng, n)
			for _, op := range ops {
				b := random(rng, NoTrans, n, m)
				want := duplicate(b)
				blas64.Trsm(blas.Left, transpose(op), 1, triangular(l), general(want))
				must(t, w.SolveLeft(t.Context(), op, l, b))
				mustAgree(t, fmt.Sprint("SolveLeft ", op), b, want, 1e-13)

				b = random(rng, NoTrans, m, n)
				want = duplicate(b)
				blas64.Trsm(blas.Right, transpose(op), 1, triangular(l), general(want))
				must(t, w.SolveRight(t.Context(), op, l, b))
				mustAgree(t, fmt.Sprint("SolveRight ", op), b, want, 1e-13)
			}
		}
	})
}

// inPlace lists the routines that work on one triangle.
var inPlace = []struct {
	name  string
	run   func(*Worker, context.Context, Matrix) error
	gonum func(Matrix)
}{
	{"Cholesky", (*Worker).Cholesky, func(m Matrix) { lapack64.Potrf(symmetric(m)) }},
	{"InvertLower", (*Worker).InvertLower, func(m Matrix) { lapack64.Trtri(triangular(m)) }},
	{"InvertCholesky", (*Worker).InvertCholesky, func(m Matrix) { lapack64.Potri(triangular(m)) }},
}

func TestFactorAndInversesMatchGonum(t *testing.T) {
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		for _, routine := range inPlace {
			for _, n := range sizes {
				got := randomLower(rng, n)
				want := duplicate(got)
				routine.gonum(want)
				must(t, routine.run(w, t.Context(), got))
				mustAgree(t, routine.name, got, want, 1e-14)
			}
		}
	})
}

// everyRoutine returns calls of all the routines on matrices of order n, and what they write.
func everyRoutine(w *Worker, n int) (calls []func(context.Context) error, l, b Matrix) {
	rng := newRand()
	l, a, b := randomLower(rng, n), random(rng, NoTrans, n, n), random(rng, NoTrans, n, n)
	return []func(context.Context) error{
		func(ctx context.Context) error { return w.SymUpdate(ctx, 1/float64(n), Trans, a, 1, l) },
		func(ctx context.Context) error { return w.Cholesky(ctx, l) },
		func(ctx context.Context) error { return w.Mul(ctx, 1/float64(n), NoTrans, a, NoTrans, a, 0.5, b) },
		func(ctx context.Context) error { return w.SolveLeft(ctx, Trans, l, b) },
		func(ctx context.Context) error { return w.SolveRight(ctx, Trans, l, b) },
		func(ctx context.Context) error { return w.InvertLower(ctx, l) },
		func(ctx context.Context) error { return w.InvertCholesky(ctx, l) },
	}, l, b
}

func runEveryRoutine(t *testing.T, level simd.Level, threads, n int) (l, b Matrix) {
	w := NewWorker(threads)
	w.kernel = kernels[level]
	calls, l, b := everyRoutine(w, n)
	for _, call := range calls {
		must(t, call(t.Context()))
	}
	return l, b
}

func TestKernelsMatchTheTwinAndThreadsChangeNoBit(t *testing.T) {
	const n = 269
	twinL, twinB := runEveryRoutine(t, simd.Portable, 1, n)
	for _, level := range simd.Supported() {
		l, b := runEveryRoutine(t, level, 1, n)
		mustAgree(t, level.String(), l, twinL, 1e-12)
		mustAgree(t, level.String(), b, twinB, 1e-12)
		for _, threads := range []int{2, 7} {
			manyL, manyB := runEveryRoutine(t, level, threads, n)
			mustAgree(t, fmt.Sprint(level, " on ", threads), manyL, l, 0)
			mustAgree(t, fmt.Sprint(level, " on ", threads), manyB, b, 0)
		}
	}
}

func TestCholeskyNamesTheFirstBadPivot(t *testing.T) {
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		for _, row := range []int{0, 5, 23, 24, 47, 48, 70, 96, 100} {
			for _, pivot := range []float64{0, -1, math.NaN(), math.Inf(1)} {
				a := randomLower(rng, 101)
				clear(a.Row(row)[:row])
				a.Set(row, row, pivot)
				var bad *NotPositiveError
				if err := w.Cholesky(t.Context(), a); !errors.As(err, &bad) || bad.Row != row {
					t.Errorf("pivot %v in row %d: got error %v", pivot, row, err)
				}
			}
		}
	})
}

// squaredExponential returns the covariance of n points one unit apart.
func squaredExponential(rng *rand.Rand, n int, length, noise float64) Matrix {
	return fillLower(rng, n, func(i, j int) float64 {
		if i == j {
			return 1 + noise
		}
		r := float64(i-j) / length
		return math.Exp(-r * r / 2)
	})
}

// Multiplying by inverted diagonal blocks, in place of substitution, would fail this.
func TestCholeskyIsBackwardStable(t *testing.T) {
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		const n = 150
		a := squaredExponential(rng, n, 20, 1e-12)
		l := duplicate(a)
		must(t, w.Cholesky(t.Context(), l))
		back := duplicate(a)
		for i := range n {
			for j := range i + 1 {
				back.Set(i, j, simd.Dot(l.Row(i)[:j+1], l.Row(j)[:j+1]))
			}
		}
		mustAgree(t, "L Lᵀ", back, a, 4e-15)
	})
}

func TestSubnormalsAreFlushed(t *testing.T) {
	count := func(m Matrix) (subnormals int) {
		for _, v := range m.Data {
			if v != 0 && math.Abs(v) < 0x1p-1022 {
				subnormals++
			}
		}
		return subnormals
	}
	forEachKernel(t, func(t *testing.T, w *Worker, rng *rand.Rand) {
		for _, routine := range inPlace {
			got := squaredExponential(rng, 130, 0.25, 0)
			if routine.name == "Cholesky" {
				for i := 1; i < got.Rows; i++ {
					got.Set(i, 0, got.At(i, 0)+0x1p-515) // fills in with its square
				}
			}
			want := duplicate(got)
			routine.gonum(want)
			must(t, routine.run(w, t.Context(), got))
			if count(want) == 0 || count(got) > 0 {
				t.Errorf("%s leaves %d subnormals, and gonum %d", routine.name, count(got), count(want))
			}
			mustAgree(t, routine.name, got, want, 1e-14)
		}
		if tiny := []float64{0x1p-1022}; simd.Dot(tiny, []float64{0.5}) == 0 {
			t.Error("the kernel left the processor flushing to zero")
		}
	})
}

// A countdown is cancelled once it has been consulted so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestRoutinesStopWhenCancelled(t *testing.T) {
	for i := range 7 {
		for _, after := range []int{0, 3, 8} {
			calls, _, _ := everyRoutine(smallWorker(simd.Active(), 1), 150)
			ctx := &countdown{t.Context(), after}
			if err := calls[i](ctx); !errors.Is(err, context.Canceled) || ctx.left < -2 {
				t.Errorf("routine %d returned %v, %d checks after it was cancelled", i, err, -ctx.left)
			}
		}
	}
}

func TestRoutinesDoNotAllocate(t *testing.T) {
	for _, threads := range []int{1, 2} {
		calls, _, _ := everyRoutine(NewWorker(threads), 150)
		ctx := t.Context()
		allocations := testing.AllocsPerRun(5, func() {
			for _, call := range calls {
				must(t, call(ctx))
			}
		})
		// The runtime may allocate to start or park a goroutine.
		if allocations > float64(4*(threads-1)) {
			t.Errorf("%v allocations on %d threads", allocations, threads)
		}
	}
}

func TestVectorRoutinesMatchGonum(t *testing.T) {
	rng := newRand()
	vector := func(m Matrix) blas64.Vector { return blas64.Vector{N: m.Cols, Inc: 1, Data: m.Row(0)} }
	for _, n := range sizes[1:] {
		l, x := randomLower(rng, n), random(rng, NoTrans, 1, n)
		got, want := duplicate(x), duplicate(x)
		SymMulVec(l, x.Row(0), got.Row(0))
		blas64.Symv(1, symmetric(l), vector(x), 0, vector(want))
		mustAgree(t, "SymMulVec", got, want, 1e-13)
		for _, op := range ops {
			got, want = duplicate(x), duplicate(x)
			SolveVec(op, l, got.Row(0))
			blas64.Trsv(transpose(op), triangular(l), vector(want))
			mustAgree(t, "SolveVec", got, want, 1e-13)

			LowerMulVec(op, l, got.Row(0), got.Row(0))
			mustAgree(t, "LowerMulVec", got, x, 1e-13)

			a, y := random(rng, op, n, 19), random(rng, NoTrans, 1, 19)
			MulVec(op, a, y.Row(0), got.Row(0))
			blas64.Gemv(transpose(op), 1, general(a), vector(y), 0, vector(want))
			mustAgree(t, "MulVec", got, want, 1e-13)
		}
	}
	if got := LogDet(FromSlice(2, 2, []float64{2, poison, 7, 3})); math.Abs(got-math.Log(36)) > 1e-15 {
		t.Errorf("LogDet = %v, want log 36", got)
	}
}
