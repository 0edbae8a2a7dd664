package session

import (
	"testing"

	"github.com/gpnb/gpnb/kernel"
)

func TestIsComplete(t *testing.T) {
	s := blankSession(t)
	for want, codes := range map[kernel.Completeness][]string{
		kernel.Complete:   {"", "x", "x++ // {", "undefined(1)", "func f() {\n}\nf()", "for i := 0; i < 1; i++ {}", "package main\nimport \"os\"", "// note", "%who", "!echo 'a (", "gp.Fit?", "s := `\n%a\n`"},
		kernel.Incomplete: {"for {", "f(1,\n", "x :=", "a &&\n!b ||", "m.", "s := `a\n", "/* a", "%time f(", "1 + // more"},
		kernel.Invalid:    {"1 2", "x := )", "} {", `s := "a`, `f("a`, "x := 1 #"},
	} {
		for _, code := range codes {
			if got, _ := s.IsComplete(code); got != want {
				t.Errorf("%q is %s, want %s", code, got, want)
			}
		}
	}
	if _, indent := s.IsComplete("for {\nif true {"); indent != "        " {
		t.Errorf("got the indent %q", indent)
	}
}
