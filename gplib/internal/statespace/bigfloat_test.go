package statespace

import (
	"math"
	"math/big"
)

// A wide is an immutable number of 77 digits.
type wide struct{ v *big.Float }

const wideBits = 256

func newFloat() *big.Float { return new(big.Float).SetPrec(wideBits) }

func widen(v float64) wide { return wide{newFloat().SetFloat64(v)} }

func (a wide) plus(b wide) wide  { return wide{newFloat().Add(a.v, b.v)} }
func (a wide) minus(b wide) wide { return wide{newFloat().Sub(a.v, b.v)} }
func (a wide) times(b wide) wide { return wide{newFloat().Mul(a.v, b.v)} }
func (a wide) over(b wide) wide  { return wide{newFloat().Quo(a.v, b.v)} }
func (a wide) sqrt() wide        { return wide{newFloat().Sqrt(a.v)} }
func (a wide) abs() wide         { return wide{newFloat().Abs(a.v)} }

func (a wide) float() float64 {
	v, _ := a.v.Float64()
	return v
}

// halved returns a/2ᵏ, for a k that takes it below 2⁻¹⁶.
func (a wide) halved() (small wide, k int) {
	k = max(0, a.v.MantExp(nil)+16)
	return a.times(widen(math.Ldexp(1, -k))), k
}

// exp sums the series for a small argument, and squares it again and again.
func (a wide) exp() wide {
	if a.float() < -1000 {
		return widen(0)
	}
	small, doublings := a.halved()
	sum, term := widen(1), widen(1)
	for k := 1.0; k < 14; k++ {
		term = term.times(small).over(widen(k))
		sum = sum.plus(term)
	}
	for range doublings {
		sum = sum.times(sum)
	}
	return sum
}

// cos does likewise, by cos 2a = 2 cos²a − 1.
func (a wide) cos() wide {
	small, doublings := a.halved()
	sum, term := widen(1), widen(1)
	for k := 2.0; k < 16; k += 2 {
		term = term.times(small).times(small).over(widen(k * (1 - k)))
		sum = sum.plus(term)
	}
	for range doublings {
		sum = sum.times(sum).times(widen(2)).minus(widen(1))
	}
	return sum
}

func wideDot(a, b []wide) wide {
	sum := widen(0)
	for i := range min(len(a), len(b)) {
		sum = sum.plus(a[i].times(b[i]))
	}
	return sum
}

// A wideFactor holds the rows of a lower triangular matrix.
type wideFactor [][]wide

func wideCholesky(n int, k func(i, j int) wide) wideFactor {
	var l wideFactor
	for i := range n {
		row := l.solve(func(j int) wide { return k(i, j) })
		pivot := k(i, i).minus(wideDot(row, row)).sqrt()
		l = append(l, append(row, pivot))
	}
	return l
}

// solve returns L⁻¹b.
func (l wideFactor) solve(b func(i int) wide) []wide {
	var x []wide
	for i, row := range l {
		x = append(x, b(i).minus(wideDot(row, x)).over(row[i]))
	}
	return x
}
