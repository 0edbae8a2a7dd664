package dsl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
)

// shape writes a tree in prefix form, so that it shows what binds to what.
func shape(n dsl.Node) string {
	var parts []string
	dsl.Walk(n, func(n dsl.Node) bool {
		switch n := n.(type) {
		case *dsl.Binary:
			parts = append(parts, string(n.Op))
		case *dsl.Negation:
			parts = append(parts, "neg")
		case *dsl.Brackets:
			parts = append(parts, "()")
		case *dsl.Call:
			parts = append(parts, fmt.Sprint(n.Func, "/", len(n.Args)))
		default:
			parts = append(parts, n.String())
		}
		return true
	})
	return strings.Join(parts, " ")
}

var formulas = []struct{ in, out, shape string }{
	{"Days+trt", "Days + trt", "+ Days trt"},
	{"a-b-c", "a - b - c", "- - a b c"},
	{"a / b * c + d", "a/b*c + d", "+ * / a b c d"},
	{"-x^2", "-x^2", "neg ^ x 2"},
	{"a^b^-c", "a^b^-c", "^ a ^ b neg c"},
	{"a - -2.50*b", "a - -2.5*b", "- a * neg 2.5 b"},
	{"( a + b )*LOG( c - 1 )", "(a+b)*log(c-1)", "* () + a b log/1 - c 1"},
	{`max('blood pressure', "pi", pi, 1E-7)`, `max("blood pressure","pi",pi,1e-07)`, `max/4 "blood pressure" "pi" pi 1e-07`},
	{"step(t-2020-03-01)*t/1Y", "step(t-2020-03-01)*t/1y", "/ * step/1 - t 2020-03-01 t 1y"},
	{"(2020 - 10 - 10)", "(2020 - 10 - 10)", "() - - 2020 10 10"},
	{"K*t/P WHERE K,P~3d IN [1,5], c=-1/2", "K*t/P where K, P~3d in [1,5], c=-0.5", "/ * K t P"},
	{`g*tel[ harps-n ] + 'a b'[x y]`, `g*tel[harps-n] + "a b"["x y"]`, `+ * g tel[harps-n] "a b"["x y"]`},
	{"a where a prior Normal(0,1), A", "a where a prior normal(0,1), A", "a"},
}

func TestFormulasPrintAndBind(t *testing.T) {
	for _, c := range formulas {
		f, err := dsl.ParseFormula(c.in)
		if err != nil {
			t.Errorf("%s: %v", c.in, err)
		} else if f.String() != c.out || shape(f.Body) != c.shape {
			t.Errorf("%s is %s with the shape %s, want %s and %s", c.in, f, shape(f.Body), c.out, c.shape)
		}
	}
}

func TestNodesKnowTheirText(t *testing.T) {
	const source = ` log( 'a b' + 1 )  * -x ^ 2d `
	f, err := dsl.ParseFormula(source)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	dsl.Walk(f.Body, func(n dsl.Node) bool {
		texts = append(texts, source[n.Pos():n.End()])
		return true
	})
	const want = `log( 'a b' + 1 )  * -x ^ 2d|log( 'a b' + 1 )|'a b' + 1|'a b'|1|-x ^ 2d|x ^ 2d|x|2d`
	if got := strings.Join(texts, "|"); got != want {
		t.Errorf("got %s", got)
	}
}

var formulaMistakes = []struct {
	in      string
	offset  int
	message string
}{
	{" ", 0, "empty"},
	{"a+", 2, "the formula ends where it needs a number, a name or a function"},
	{"a + where b", 4, `found "where"`},
	{"log(a", 5, `needs "," or ")"`},
	{"a b", 2, `expected an operator or "where", found "b"`},
	{"a)", 1, "closes nothing"},
	{"2x", 1, "as in 2*x"},
	{"x**2", 1, "x^2"},
	{"y ~ x", 2, "to the right"},
	{"a:b", 1, "dose*trt"},
	{"(1|id)", 2, "iid["},
	{"a[]", 2, "name a level"},
	{"a[b", 3, `needs "]"`},
	{`""`, 0, "empty"},
	{"a where", 7, "a parameter's name"},
	{"a where a b", 10, `expected ","`},
	{"a where a, a~1", 11, "declared twice"},
	{"a where a=1 in [0,2]", 8, "write a~1"},
	{strings.Repeat("-", 60) + "a", 50, "nested more than 50"},
	{strings.Repeat("a^", 60) + "a", 101, "nested more than 50"},
	{strings.Repeat("a+", 60_000), 0, "the limit is 100000"},
}

func TestFormulaMistakes(t *testing.T) {
	for _, c := range formulaMistakes {
		_, err := dsl.ParseFormula(c.in)
		var e *dsl.Error
		if !errors.As(err, &e) || e.Offset != c.offset || !strings.Contains(e.Message, c.message) {
			t.Errorf("%.40s: got %#.200v, want %q at %d", c.in, err, c.message, c.offset)
		}
	}
}

func FuzzFormula(f *testing.F) {
	for _, c := range formulas {
		f.Add(c.in)
	}
	for _, c := range formulaMistakes[:len(formulaMistakes)-1] {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, source string) {
		formula, err := dsl.ParseFormula(source)
		if err != nil {
			if len(err.Error()) > 2*len(source)+1000 {
				t.Errorf("the message is %d bytes long", len(err.Error()))
			}
			return
		}
		text := formula.String()
		if len(text) > dsl.MaxLength {
			return
		}
		again, err := dsl.ParseFormula(text)
		if err != nil || again.String() != text || shape(again.Body) != shape(formula.Body) {
			t.Errorf("%q prints as %q, which reads back as %v, %v", source, text, again, err)
		}
	})
}

func ExampleParseFormula() {
	f, _ := dsl.ParseFormula("Days+top / (1 + exp(-Days/s)) where top, s ~ 2")
	fmt.Println(f)
	// Output: Days + top/(1+exp(-Days/s)) where top, s~2
}
