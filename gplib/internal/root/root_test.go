package root

import (
	"math"
	"testing"
)

func TestABracketTamesNewtonsMethod(t *testing.T) {
	// Alone, Newton's method runs away on the arctangent from beyond 1.4.
	b, x := Unbounded(), 9.0
	for range 40 {
		value := math.Atan(x - 2)
		if value == 0 {
			break
		}
		x = b.Step(x, value, -value*(1+(x-2)*(x-2)))
	}
	if math.Abs(x-2) > 1e-12 {
		t.Errorf("the root is %v, want 2", x)
	}
}

func TestLeast(t *testing.T) {
	for _, guess := range []float64{-1000, 3, 77} {
		smooth := Search{Guess: guess, Step: 1, Resolution: 1e-9}.Least(func(x float64) float64 { return math.Cbrt(x) - 2 })
		if math.Abs(smooth-8) > 2e-9 {
			t.Errorf("from %v the root is %v, want 8", guess, smooth)
		}
		whole := Search{Guess: guess, Step: 1, Resolution: 1, Whole: true}.Least(func(x float64) float64 { return x - 6.5 })
		if whole != 7 {
			t.Errorf("from %v the least whole number is %v, want 7", guess, whole)
		}
	}
}
