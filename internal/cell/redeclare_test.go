package cell_test

import (
	"fmt"
	"testing"
)

func TestLatestDefinitionWins(t *testing.T) {
	const cell = `var k = "se+noise"; type P struct{ A int }; func g() int { return 1 }`
	play(t, step{cell, ""}, step{cell, ""}, step{"k := 3; k", "3"},
		step{"time := 2; show := 3; time + show", "5"},
		step{"import \"time\"\ntime.Second", "1s"},
		step{"import . \"math\"\nSqrt(4)", "2"},
	)
}

func TestNewTypeWarnsOfOldUsers(t *testing.T) {
	play(t,
		step{"n := 1\nfunc get() int { return n }\np := &n", ""},
		step{"n := 2.5", "warning: n has a new type, so get still uses the old n; run its cell again\n"},
		step{"fmt.Print(get(), *p, n)", "1 1 2.5"},
		step{"k := 3\nfunc late[T any]() int { return k }", ""},
		step{"k := \"new\"\nlate[bool]()", "warning: k has a new type, so late still uses the old k; run its cell again\n3"},
		step{"late[int]()", "3"},
		step{"q := 1; r := &q", ""},
		step{"q := \"new\"; *r", "1"},
		step{"*r", "1"},
	)
}

func TestWhateverChangesWarnsOfOldUsers(t *testing.T) {
	play(t,
		step{"const dt, other = 0.1, 1\nfunc step(x float64) float64 { return x + dt }", ""},
		step{"const dt, other = 0.1, 2", ""},
		step{"half := func() float64 { return dt / 2 }", ""},
		step{"const dt = 0.5; step(0)", "warning: dt has changed, so half, step still use the old dt; run their cells again\n0.1"},
		step{"half := 1\nfunc step(x float64) float64 { return x + dt }\nstep(0)", "0.5"},
		step{"const dt = 0.5", ""},

		step{"type P struct{ X int }\nfunc (P) Get() int { return 1 }\nfunc get(v any) any { return v.(P).Get() }", ""},
		step{"func (P) Get() string { return \"\" }", "warning: P.Get has a new type, so get still uses the old P.Get; run its cell again\n"},
		step{"type P struct{ X, Y int }", "warning: P has changed, so P.Get, get still use the old P; run their cells again\n"},

		step{"scale := 2.0\nfunc f() float64 { return scale }", ""},
		step{"scale := 3", "warning: scale has a new type, so f still uses the old scale; run its cell again\n"},
		step{"scale := 4.0", "warning: scale has changed, so f still uses the old scale; run its cell again\n"},
	)
}

func TestFailedCellDeclaresNothing(t *testing.T) {
	play(t,
		step{"type T int\nfunc (T) Old() int { return 1 }\nx, y := 1, 1", ""},
		step{"func (T) Old() int { return 2 }\nfunc (T) String() string { return \"new\" }\nx := 2; y = 2; z := fmt.Sprint(T(0)); panic(z)", "error: panic: new"},
		step{"fmt.Print(x, y, T(0), T(0).Old())", "1 2 0 1"},
		step{"z", "error: undefined: z"},
		step{"T(0).String()", "error: has no field or method String"},
		step{"func (T) Old() string { return missing }", "error: undefined: missing"},
		step{"T(0).Old() + 1", "2"},
	)
}

func TestMethodsOfLaterCells(t *testing.T) {
	play(t,
		step{"type P struct{ X int }\ntype Outer struct{ P }\nfunc all() any { return []any{P{1}, Outer{}} }\nvar held any = P{2}\nall()", "[{1} {{0}}]"},
		step{"func (p P) String() string { return fmt.Sprint(\"P\", p.X) }\nall()", "[P1 P0]"},
		step{"fmt.Print(held.(P).X, held.(fmt.Stringer))", "2 P2"},
		step{"func (p P) String() string { return \"again\" }\nall()", "[again again]"},
		step{"func (p *P) String() int { return p.X }\np := P{7}\nfmt.Print(p.String(), all())", "7 [{1} {{0}}]"},
		step{"type Q = P\nfunc (q Q) Twice() int { return 2 * q.X }\np.Twice()", "14"},
		step{"type R P\nR(p)", "{7}"},
		step{"func (P) X() {}", "error: field and method with the same name X"},
		step{"func (P) M() {}\nfunc (P) M() {}", "error: 2:10: method P.M already declared"},
	)
}

func TestGenericsAreRedefined(t *testing.T) {
	play(t,
		step{"func pick[T any](a, b T) T { return a }\ntype Box[T any] struct{ v T }\nfunc (b Box[T]) Get() T { return b.v }", ""},
		step{"func use() int { return pick(1, 2) + Box[int]{10}.Get() }\nuse()", "11"},
		step{"func pick[E any](a, b E) E { return b }\nuse()", "12"},
		step{"func (b Box[T]) Get() T { var zero T; return zero }\nuse()", "2"},
		step{"func pick[T any](a, b T) T { return a }\npanic(use())", "error: panic: 1"},
		step{"fmt.Print(use(), pick(\"a\", \"b\"))", "2b"},
		step{"func (b Box[T]) Set() {}", "error: declare it in the cell of the type"},
	)
}

func TestWhatWasCollectedKeepsItsValue(t *testing.T) {
	const scale = "var K mat.Dense; K.Scale(%d, A); res = append(res, &K)"
	play(t,
		step{"var res []*mat.Dense; A := mat.NewDense(1, 1, []float64{2})", ""},
		step{fmt.Sprintf(scale, 1), ""},
		step{"func newest() float64 { return K.At(0, 0) }\nat := K.At", ""},
		step{fmt.Sprintf(scale, 10), ""},
		step{"fmt.Print(res[0].At(0, 0), res[1].At(0, 0), at(0, 0), newest())", "2 20 2 20"},

		step{"var runs [][]float64", ""},
		step{"a := [2]float64{1, 2}; runs = append(runs, a[:])\nsum := func() float64 { return a[0] + a[1] }", ""},
		step{"before := sum(); a := [2]float64{a[1] * 10, a[0] * 10}; runs = append(runs, a[:])", ""},
		step{"a[0]++; fmt.Print(runs, before, sum())", "[[1 2] [21 10]] 3 31"},

		// A failed cell gives the name back to the old variable, pointers and all.
		step{"a := [2]float64{7, 7}; runs = append(runs, a[:]); panic(sum())", "error: panic: 14"},
		step{"a[1]++; fmt.Print(runs, sum())", "[[1 2] [21 11] [7 7]] 32"},

		step{"package main\nvar a [2]float64\nfunc main() { a[0] = 5 }", ""},
		step{"fmt.Print(runs[1], sum())", "[21 11] 5"},

		step{"f := func() int { return 1 }; p := &f\nfunc call() int { return f() }", ""},
		step{"func f() int { return 2 }\nfmt.Print((*p)(), call())", "1 2"},
		step{"f := func() int { return 3 }; fmt.Print((*p)(), call())", "1 3"},
	)
}

func TestARunningGoroutineSeesTheNewestVariable(t *testing.T) {
	play(t,
		step{"n := 1; ask := make(chan int); go func() { for range ask { ask <- n } }()", ""},
		step{"n := 2; ask <- 0; <-ask", "2"},
	)
}
