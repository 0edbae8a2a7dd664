// Package root finds where a rising function of one variable reaches 0.
package root

import "math"

// A Bracket is an interval that holds the root. Its ends may be infinite.
type Bracket struct{ Lo, Hi float64 }

// Unbounded is the bracket of a search that knows nothing yet.
func Unbounded() Bracket { return Bracket{math.Inf(-1), math.Inf(1)} }

// Step safeguards one step of an iteration such as Newton's. It narrows the
// bracket by the function's value at x, and returns x + step if that lies
// inside, and else the middle.
func (b *Bracket) Step(x, value, step float64) float64 {
	if value > 0 {
		b.Hi = x
	} else {
		b.Lo = x
	}
	next := x + step
	if next > b.Lo && next < b.Hi {
		return next
	}
	return (b.Lo + b.Hi) / 2
}

// A Search finds a root without derivatives.
type Search struct {
	Guess      float64
	Step       float64 // the first move away from the guess; each next one is twice as long
	Resolution float64 // the precision that is wanted
	Whole      bool    // only whole numbers are tried
}

// Least returns the least x at which f is 0 or more. It brackets x from the
// guess, and closes in by false position with the Illinois rule.
func (s Search) Least(f func(x float64) float64) float64 {
	const mostSteps = 200
	step := s.Step
	lo := s.round(s.Guess)
	below := f(lo)
	hi, above := lo, below
	for k := 0; k < mostSteps && below >= 0; k++ {
		hi, above = lo, below
		lo -= step
		below = f(lo)
		step *= 2
	}
	for k := 0; k < mostSteps && above < 0; k++ {
		lo, below = hi, above
		hi += step
		above = f(hi)
		step *= 2
	}
	rose := false
	for k := 0; k < mostSteps && hi-lo > 1.5*s.Resolution; k++ {
		x := s.round(lo + (hi-lo)*below/(below-above))
		x = max(lo+s.Resolution, min(hi-s.Resolution, x))
		value := f(x)
		if k > 0 && rose == (value < 0) { // the same end moves again
			below /= 2
			above /= 2
		}
		rose = value < 0
		if rose {
			lo, below = x, value
		} else {
			hi, above = x, value
		}
	}
	return hi
}

func (s Search) round(x float64) float64 {
	if s.Whole {
		return math.Floor(x)
	}
	return x
}
