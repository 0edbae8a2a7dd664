package dsl_test

import (
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
)

func TestTheCaretStandsUnderTheMistake(t *testing.T) {
	r := strings.Repeat
	for _, c := range []struct{ before, after, line, under string }{
		{"se+", "?", "se+?", "   "},
		{"se+", "", "se+", "   "},
		{"\t\ta\t+", "?", "a +?", "   "},
		{"東京 e\u0301", "?", "東京 e\u0301?", "\u3000\u3000  "},
		{r("a", 60), "????", r("a", 60) + "????", r(" ", 60)},
		{r("a", 99), "?", "…" + r("a", 62) + "?", r(" ", 63)},
		{"a", r("?", 99), "a" + r("?", 62) + "…", " "},
		{r("東", 99), r("?", 99), "…" + r("東", 19) + r("?", 24) + "…", " " + r("\u3000", 19)},
	} {
		e := dsl.Error{Source: c.before + c.after, Offset: len(c.before), Message: "no"}
		if want := "no\n  " + c.line + "\n  " + c.under + "^"; e.Error() != want {
			t.Errorf("got\n%s\nwant\n%s", e.Error(), want)
		}
	}
}
