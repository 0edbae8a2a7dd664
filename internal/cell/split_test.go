package cell_test

import "testing"

func TestDeclarationsMixWithStatements(t *testing.T) {
	play(t,
		step{"", ""},
		step{"// only a comment", ""},
		step{"a := 2.0; var b float64; func sq(x float64) float64 { return x*x }; b = sq(a); b", "4"},
		step{"func(n int) float64 { return sq(float64(n)) }(3)", "9"},
		step{"type L[T any] []T\nfunc() L[int] { return L[int]{1} }()", "[1]"},
		step{"for i := 0; i < 2; i++ { b++ }\r\nconst s = `;}\ntype`\r\nb // func f() {", "6"},
		step{"names := [...]string{\"a\", \"b\"}\nconst n = len(names)\ntype row [n]int\nimport \"strconv\"\nstrconv.Itoa(len(row{}))", "2"},
		step{"names := [...]string{\"a\"}\nconst n = len(names)\nfmt.Print(n, row{})", "1 [0 0]"},
		step{"func init() { fmt.Print(\"first \") }\nfmt.Print(\"second\")\nreturn\nfmt.Print(\"never\")", "first second"},
		step{"defer fmt.Print(\"last\")\nb\nfmt.Print(\"first \")", "first last"},
	)
}

func TestWholePrograms(t *testing.T) {
	const program = "package main\nimport \"fmt\"\nvar a = b + 1\nvar b = two()\nvar runs int\nfunc two() int { return 2 }\nfunc init() { runs++ }\nfunc main() { fmt.Print(a, runs) }"
	play(t,
		step{program, "3 1"},
		step{program, "3 1"},
		step{"two() + a", "5"},
		step{"func main() { fmt.Print(\"no clause\") }", "no clause"},
		step{"func main() { fmt.Print(\"once\") }\nmain()", "once"},
	)
}

func TestErrorsHavePositions(t *testing.T) {
	play(t,
		step{"x := 1\ny := (x +", "error: In[1]:2:6: syntax error: this ( is not closed"},
		step{"x := 1 }\nfunc f() {", "error: In[2]:1:8: syntax error: this } closes nothing"},
		step{"x := 1\nfunc f() { x := := 2 }", "error: In[3]:2:17: syntax error"},
		step{"s := \"open", "error: In[4]:1:6: syntax error: this string is not closed"},
		step{"r := later(2)", "error: In[5]:1:6: undefined: later"},
		step{"func later(x int) int { return 3*x }", ""},
		step{"r := later(2); r", "6"},
		step{"strconv.Itoa(r)", `error: undefined: strconv; for the package, add import "strconv"`},
		step{"r +", "error: 1:4: syntax error: unexpected end of cell"},
		step{"import \"example.com/x\"", `error: 1:8: package "example.com/x" is not available`},
		step{"import \"stat\"", `error: did you mean "gonum.org/v1/gonum/stat"?`},
		step{"func r() {}\nr := 1", "error: 2:1: r redeclared in this cell"},
		step{"func f()", "error: missing function body"},
	)
}
