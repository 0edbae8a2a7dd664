package dsl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
)

type reprint struct{ in, out string }

type mistake struct {
	in      string
	offset  int
	message string
}

var (
	spaces = []reprint{
		{"heat in[20, 1e2],layers IN -1 .. +8", "heat in [20,100], layers in -1..8"},
		{"rate in LOG [1e-5,1]", "rate in log[1e-05,1]"},
		{`'heat (°C)' in [.5,1], in in {ethyl acetate , 'a,b', 2,}`, `"heat (°C)" in [0.5,1], in in {ethyl acetate, "a,b", 2}`},
		{"day in [2020-03-01, 2020-04-01]", "day in [2020-03-01,2020-04-01]"},
	}
	spaceMistakes = []mistake{
		{" ", 0, "empty"},
		{"oven heat in [0,1]", 5, "goes in quotes"},
		{"a in [1,0]", 5, "below the second"},
		{"a in [1,2,4]", 5, "braces"},
		{"a in log[0,1]", 9, "above 0"},
		{"a in 1..2.5", 5, "whole numbers"},
		{"a in 0.5..2", 5, "whole numbers"},
		{"a in 1..99999999999", 5, "real range"},
		{"a in {x}", 5, "two choices"},
		{"a in {x,x}", 8, "twice"},
		{"a in {x,y", 9, `"}"`},
		{"a in (0,1)", 5, "low..high"},
		{"a in [0,2020-01-01]", 5, "two dates"},
		{"a in 1..2, A in 1..2", 11, "twice"},
	}
	goals = []reprint{
		{"Minimise cost,MAX yield, purity>=.95", "min cost, max yield, purity >= 0.95"},
		{"ph in [6,8], max 'yield %', ph < 7.5, 'yield %' ≥ -1", `ph >= 6, ph <= 7.5, max "yield %", "yield %" >= -1`},
		{"min max, 'min' <= 1", `min "max", "min" <= 1`},
		{"max(y), min 3*a+'b c', (3 * a + 'b c') < 9, a+b in [1,2]", `max y, min 3*a + "b c", 3*a + "b c" <= 9, a + b >= 1, a + b <= 2`},
		{"min max(a,b), (max(a,b)) > 1, -a+s[water] < 0", "min (max(a,b)), (max(a,b)) >= 1, (-a + s[water]) <= 0"},
	}
	goalMistakes = []mistake{
		{"", 0, "empty"},
		{"yield", 5, `"min" or "max"`},
		{"max", 3, "a result's name"},
		{"max a, b = 1", 9, "room"},
		{"max y, a + b = 1", 13, "leave one input out"},
		{"max y, a + < 1", 11, "a number, a name"},
		{"max a, min A", 7, "already"},
		{"max a, b > 2, b < 1", 14, "no room"},
		{"b > 2", 0, "all limits"},
		{"max a min b", 6, `","`},
	}
)

func checkLanguage[T fmt.Stringer](t *testing.T, parse func(string) (T, error), good []reprint, bad []mistake) {
	for _, c := range good {
		if tree, err := parse(c.in); err != nil || tree.String() != c.out {
			t.Errorf("%s: got %v, %v", c.in, tree, err)
		}
	}
	for _, c := range bad {
		_, err := parse(c.in)
		if e, ok := errors.AsType[*dsl.Error](err); !ok || e.Offset != c.offset || !strings.Contains(e.Message, c.message) {
			t.Errorf("%s: got %#v, want %q at %d", c.in, err, c.message, c.offset)
		}
	}
}

func fuzzLanguage[T fmt.Stringer](f *testing.F, parse func(string) (T, error), good []reprint, bad []mistake) {
	for _, c := range good {
		f.Add(c.in)
	}
	for _, c := range bad {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, source string) {
		tree, err := parse(source)
		if err != nil || len(tree.String()) > dsl.MaxLength {
			return
		}
		if again, err := parse(tree.String()); err != nil || again.String() != tree.String() {
			t.Errorf("%q prints as %q, which reads back as %v, %v", source, tree, again, err)
		}
	})
}

func TestSpaces(t *testing.T) { checkLanguage(t, dsl.ParseSpace, spaces, spaceMistakes) }
func TestGoals(t *testing.T)  { checkLanguage(t, dsl.ParseGoals, goals, goalMistakes) }
func FuzzSpace(f *testing.F)  { fuzzLanguage(f, dsl.ParseSpace, spaces, spaceMistakes) }
func FuzzGoals(f *testing.F)  { fuzzLanguage(f, dsl.ParseGoals, goals, goalMistakes) }
