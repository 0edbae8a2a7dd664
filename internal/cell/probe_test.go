package cell_test

import (
	"slices"
	"testing"

	"github.com/gpnb/gpnb/internal/session"
)

func TestProbe(t *testing.T) {
	n := open(t)
	n.Run(t.Context(), fallible)
	scope := n.Session.(*session.Session).Scope()
	for _, c := range []struct{ before, expr, want string }{
		{"", "fit(1).next()", "*main.model"},
		{"m := fit(1)\nfor i, s := range []string{} {\n fmt.Println(1, []int{", "s", "string"},
		{"func f(x float32) {\n broken(); y := x\n", "y", "float32"},
		{"func (m *model) extra() {}\n", "model", "main.model"},
	} {
		sight := scope.Probe(c.before, c.expr)
		if sight.Type == nil || sight.Type.String() != c.want {
			t.Errorf("%s after %q has type %v, want %s", c.expr, c.before, sight.Type, c.want)
		}
	}
	if names := scope.Probe("local := 1\n", "").Names(); !slices.Contains(names, "local") || !slices.Contains(names, "fit") {
		t.Errorf("names: %v", names)
	}
	if o := n.Run(t.Context(), "fit(1).extra()"); o.Err == nil {
		t.Error("a probe declared a method")
	}
}
