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
		step{"func loop() (s int) { for range 2 { s += g() }; return }\nloop()", "2"},
		step{"func g() int { return 10 * f() }\npanic(loop())", "error: panic: 20"},
		step{"func f() int { return 4 }\nloop()", "8"},
		step{"type T int\nfunc (T) M() int { return 5 }\nfunc h() int { return T(0).M() }", ""},
		step{"func (T) M(s string) {}\nfor range 1 { fmt.Print(h()) }", "5warning: T.M has a new type, so h still uses the old T.M; run its cell again\n"},
		step{"h := func() int { return 6 }\nfor range 1 { fmt.Print(h()) }", "6"},
		step{"for range 1 { fmt.Print(h()) }", "6"},
		step{"f := func() int { return 3 }\ng()", "3"},
	)
}
