package phrase

import (
	"slices"
	"strings"
	"testing"
)

func TestPhrases(t *testing.T) {
	sixty := strings.Repeat("é", 60)
	for _, c := range []struct{ got, want string }{
		{Int(0), "0"},
		{Int(999), "999"},
		{Int(1000), "1,000"},
		{Int(123456), "123,456"},
		{Int(1234567), "1,234,567"},
		{Count(0, "row"), "0 rows"},
		{Count(1, "row"), "1 row"},
		{Count(1200, "row"), "1,200 rows"},
		{Short(sixty), sixty},
		{Short(sixty + "é"), sixty + "…"},
		{Quote("a \"b\"\n\x1b[31m"), `"a \"b\"\n\x1b[31m"`},
		{Quote(sixty + "é"), `"` + sixty + `…"`},
		{List(nil), ""},
		{List([]string{"a, b", ""}), `"a, b", ""`},
		{List(slices.Repeat([]string{"x"}, 15)), strings.Repeat(`"x", `, 14) + `"x"`},
		{List(slices.Repeat([]string{"x"}, 1015)), strings.Repeat(`"x", `, 15) + "and 1,000 more"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
