package expr

import (
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

var operators = map[rune]*Function{'+': &sum, '-': &difference, '*': &product, '/': &quotient, '^': &power}

var negation = Function{
	value:  func(v []float64, args [][]float64) { simd.Affine(v, -1, args[0], 0) },
	slopes: func(d [][]float64, _ []float64, _ [][]float64) { fill(d[0], -1) },
}

var equality = Function{
	value: func(v []float64, args [][]float64) {
		clear(v)
		for i, x := range args[0] {
			if x == args[1][i] {
				v[i] = 1
			}
		}
	},
	slopes: func(d [][]float64, _ []float64, _ [][]float64) { clear(d[0]) },
}

var sum = Function{
	value: func(v []float64, args [][]float64) { simd.Axpby(v, 1, args[0], 1, args[1]) },
	slopes: func(d [][]float64, _ []float64, _ [][]float64) {
		fill(d[0], 1)
		fill(d[1], 1)
	},
}

var difference = Function{
	value: func(v []float64, args [][]float64) { simd.Axpby(v, 1, args[0], -1, args[1]) },
	slopes: func(d [][]float64, _ []float64, _ [][]float64) {
		fill(d[0], 1)
		fill(d[1], -1)
	},
}

var product = Function{
	value: func(v []float64, args [][]float64) { simd.Mul(v, args[0], args[1]) },
	slopes: func(d [][]float64, _ []float64, args [][]float64) {
		copy(d[0], args[1])
		copy(d[1], args[0])
	},
}

var quotient = Function{
	value: func(v []float64, args [][]float64) { simd.Div(v, args[0], args[1]) },
	slopes: func(d [][]float64, v []float64, args [][]float64) {
		for i := range d[0] {
			d[0][i] = 1 / args[1][i]
		}
		for i := range d[1] {
			d[1][i] = -v[i] / args[1][i]
		}
	},
	fault: func(a []float64) string {
		return fmt.Sprintf("divides by %g; leave out such rows, or add a constant to the divisor", a[1])
	},
}

var power = Function{
	value: func(v []float64, args [][]float64) {
		for i, base := range args[0] {
			v[i] = pow(base, args[1][i])
		}
	},
	slopes: func(d [][]float64, v []float64, args [][]float64) {
		base, exponent := args[0], args[1]
		clear(d[0])
		for i := range d[0] {
			if exponent[i] != 0 {
				d[0][i] = exponent[i] * pow(base[i], exponent[i]-1)
			}
		}
		clear(d[1])
		for i := range d[1] {
			if v[i] != 0 { // 0^p is 0 for every p above 0
				d[1][i] = v[i] * math.Log(base[i])
			}
		}
	},
	fault: func(a []float64) string {
		return fmt.Sprintf("raises %g to the power %g; leave out such rows, or shift the base", a[0], a[1])
	},
}

// pow is math.Pow, quicker for a square and its derivative.
func pow(base, exponent float64) float64 {
	switch exponent {
	case 1:
		return base
	case 2:
		return base * base
	}
	return math.Pow(base, exponent)
}
