//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func inverse(x float64) float64 { return 1 / x }

func inverseOf(a [1]float64) float64 { return 1 / a[0] }

func TestNegativeZeroArguments(t *testing.T) {
	likeGo(t, func() {
		zero := 0.0
		out(inverse(-zero), inverse(zero), inverse(2), inverseOf([1]float64{-zero}))
	})
}

func TestDirectCallsYieldToNewDefinitions(t *testing.T) {
	play(t,
		step{"func f() int { return 1 }\nfunc g() int { return f() }", ""},
		step{"func f() int { return 2 }\npanic(g())", "error: panic: 2"},
		step{"g()", "1"},
		step{"f := func() int { return 3 }\ng()", "3"},
	)
}
