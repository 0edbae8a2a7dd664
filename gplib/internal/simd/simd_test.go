package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func forEachLevel(t *testing.T, f func(t *testing.T)) {
	defer func(saved Level) { active = saved }(active)
	for _, active = range Supported() {
		t.Run(active.String(), f)
	}
}

func positives(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 0.5 + rng.Float64()
	}
	return x
}

const a, b = 1.75, 0.3

var elementwise = []struct {
	name string
	run  func(dst, x, y []float64)
	want func(dst, x, y float64) float64
}{
	{"Exp", func(d, x, _ []float64) { Exp(d, x) }, func(_, x, _ float64) float64 { return math.Exp(x) }},
	{"Log1p", func(d, x, _ []float64) { Log1p(d, x) }, func(_, x, _ float64) float64 { return math.Log1p(x) }},
	{"Sqrt", func(d, x, _ []float64) { Sqrt(d, x) }, func(_, x, _ float64) float64 { return math.Sqrt(x) }},
	{"Mul", Mul, func(_, x, y float64) float64 { return x * y }},
	{"Div", Div, func(_, x, y float64) float64 { return x / y }},
	{"MulAdd", MulAdd, func(d, x, y float64) float64 { return d + x*y }},
	{"Affine", func(d, x, _ []float64) { Affine(d, a, x, b) }, func(_, x, _ float64) float64 { return a*x + b }},
	{"Axpy", func(d, x, _ []float64) { Axpy(d, a, x) }, func(d, x, _ float64) float64 { return d + a*x }},
	{"Axpby", func(d, x, y []float64) { Axpby(d, a, x, b, y) }, func(_, x, y float64) float64 { return a*x + b*y }},
	{"AddSqDiff", func(d, x, _ []float64) { AddSqDiff(d, b, x) }, func(d, x, _ float64) float64 { return d + (x-b)*(x-b) }},
}

var reductions = []struct {
	name string
	run  func(x, y, z []float64) float64
	term func(x, y, z float64) float64
}{
	{"Sum", func(x, _, _ []float64) float64 { return Sum(x) }, func(x, _, _ float64) float64 { return x }},
	{"Dot", func(x, y, _ []float64) float64 { return Dot(x, y) }, func(x, y, _ float64) float64 { return x * y }},
	{"Dot3", Dot3, func(x, y, z float64) float64 { return x * y * z }},
	{"DotSqDiff", func(x, y, _ []float64) float64 { return DotSqDiff(y, b, x) }, func(x, y, _ float64) float64 { return y * (x - b) * (x - b) }},
}

func TestElementwiseAtEveryLengthAndOffset(t *testing.T) {
	forEachLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, op := range elementwise {
			for n := range 150 {
				length, offset, inPlace := n/2, n%7, n%2 == 1
				dst, x, y := positives(rng, 90), positives(rng, 90), positives(rng, 90)
				if inPlace {
					x = dst
				}
				want := slices.Clone(dst)
				for i := offset; i < offset+length; i++ {
					want[i] = op.want(dst[i], x[i], y[i])
				}
				op.run(dst[offset:offset+length], x[offset:], y[offset:])
				for i := range dst {
					if !(math.Abs(dst[i]-want[i]) <= 5e-16*want[i]) {
						t.Fatalf("%s on [%d:%d]: element %d is %v, want %v", op.name, offset, offset+length, i, dst[i], want[i])
					}
				}
			}
		}
	})
}

func TestReductionsAtEveryLengthAndOffset(t *testing.T) {
	forEachLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		x, y, z := positives(rng, 120), positives(rng, 120), positives(rng, 120)
		for _, op := range reductions {
			for n := range 110 {
				offset, want := n%7, 0.0
				for i := offset; i < offset+n; i++ {
					want += op.term(x[i], y[i], z[i])
				}
				if got := op.run(x[offset:offset+n], y[offset:], z[offset:]); !(math.Abs(got-want) <= 1e-14*want) {
					t.Fatalf("%s of %d elements is %v, want %v", op.name, n, got, want)
				}
			}
		}
	})
}

func precise(x float64) *big.Float { return new(big.Float).SetPrec(200).SetFloat64(x) }

// preciseExp sums the Taylor series at x/2¹⁶ and squares the result 16 times.
func preciseExp(x float64) *big.Float {
	r, term, sum := precise(x/(1<<16)), precise(1), precise(1)
	for i := 1.0; i < 16; i++ {
		sum.Add(sum, term.Quo(term.Mul(term, r), precise(i)))
	}
	for range 16 {
		sum.Mul(sum, sum)
	}
	return sum
}

func ulp(x float64) float64 { return math.Nextafter(x, math.Inf(1)) - x }

func TestExpAndLog1pAreAccurate(t *testing.T) {
	forEachLevel(t, func(t *testing.T) {
		limit := 1.0
		if active < AVX2 {
			limit = 2 // package math
		}
		rng := rand.New(rand.NewPCG(3, 3))
		x, got := make([]float64, 1500), make([]float64, 1500)
		for i := range x {
			x[i] = (1000*rng.Float64() - 300) / math.Pow(30, float64(i%3))
		}
		Exp(got, x)
		for i, v := range x {
			want := preciseExp(v)
			if miss, _ := want.Sub(want, precise(got[i])).Float64(); math.Abs(miss) > limit*ulp(got[i]) {
				t.Errorf("Exp(%v) is off by %.2f ulp", v, miss/ulp(got[i]))
			}
		}

		for i := range x {
			x[i] = math.Exp((100*rng.Float64() - 50) / math.Pow(20, float64(i%2)))
		}
		Log1p(got, x)
		for i, v := range x {
			// The error in y = log(1+x) is eʸ/(1+x) - 1, to first order.
			ratio := preciseExp(got[i])
			ratio.Quo(ratio, precise(0).Add(precise(1), precise(v)))
			if miss, _ := ratio.Sub(ratio, precise(1)).Float64(); math.Abs(miss) > 1.5*ulp(got[i]) {
				t.Errorf("Log1p(%v) is off by %.2f ulp", v, miss/ulp(got[i]))
			}
		}
	})
}

func TestSinesAreAccurate(t *testing.T) {
	x := []float64{0, 0.25, -0.25, 0.5, 0.75, 1e9 + 0.125, -1e-300}
	for i := range 2000 {
		x = append(x, float64(i-1000)*0.0137)
	}
	forEachLevel(t, func(t *testing.T) {
		sin, cos := make([]float64, len(x)), make([]float64, len(x))
		SinCycles(sin, x)
		CosCycles(cos, x)
		for i, v := range x {
			wantSin, wantCos := math.Sincos(2 * math.Pi * (v - math.Round(v)))
			if !(math.Abs(sin[i]-wantSin) < 1e-15 && math.Abs(cos[i]-wantCos) < 1e-15) {
				t.Fatalf("%v cycles give %v and %v, want %v and %v", v, sin[i], cos[i], wantSin, wantCos)
			}
		}
	})
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	forEachLevel(t, func(t *testing.T) {
		for _, c := range []struct {
			f       func(dst, x []float64)
			x, want []float64
		}{
			{
				Exp,
				[]float64{0, -300, -300.001, -720, -1e300, -inf, 709, 709.8, 1e300, inf, nan, 5e-324},
				[]float64{1, 5.148200222412013e-131, 0, 0, 0, 0, 8.218407461554972e307, inf, inf, inf, nan, 1},
			},
			{
				Log1p,
				[]float64{0, 5e-324, 1e-200, 1e-17, 1, math.MaxFloat64, inf, nan},
				[]float64{0, 5e-324, 1e-200, 1e-17, math.Ln2, 709.782712893384, inf, nan},
			},
		} {
			got := make([]float64, len(c.x))
			c.f(got, c.x)
			for i, want := range c.want {
				if got[i] != want && !(math.Abs(got[i]/want-1) < 5e-16) && !(math.IsNaN(want) && math.IsNaN(got[i])) {
					t.Errorf("f(%v) = %v, want %v", c.x[i], got[i], want)
				}
			}
		}
	})
}

func TestExpDoesNotDependOnPosition(t *testing.T) {
	forEachLevel(t, func(t *testing.T) {
		x := slices.Repeat([]float64{-1.2345}, 61)
		Exp(x, x)
		if slices.Min(x) != slices.Max(x) {
			t.Errorf("results range from %v to %v", slices.Min(x), slices.Max(x))
		}
	})
}

func TestShortInputPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Mul read past the end of y")
		}
	}()
	x := make([]float64, 8)
	Mul(x, x, x[:7])
}

func TestChoose(t *testing.T) {
	x86, arm := []Level{Portable, AVX2, AVX512}, []Level{Portable, NEON}
	for _, c := range []struct {
		supported []Level
		name      string
		want      Level
	}{
		{x86, "", AVX512}, {x86, "sse9", AVX512}, {x86, "AVX2", AVX2}, {x86, "portable", Portable},
		{x86, "neon", Portable}, {x86[:2], "avx512", AVX2}, {arm, "", NEON}, {arm, "portable", Portable},
	} {
		if got := choose(c.supported, c.name); got != c.want {
			t.Errorf("choose(%v, %q) = %v, want %v", c.supported, c.name, got, c.want)
		}
	}
}

func BenchmarkVectors(b *testing.B) {
	rng := rand.New(rand.NewPCG(4, 4))
	dst, x, y := positives(rng, 253), positives(rng, 253), positives(rng, 253)
	for _, op := range elementwise {
		b.Run(op.name, func(b *testing.B) {
			for b.Loop() {
				op.run(dst, x, y)
			}
		})
	}
	for _, op := range reductions {
		b.Run(op.name, func(b *testing.B) {
			for b.Loop() {
				op.run(x, y, dst)
			}
		})
	}
}
