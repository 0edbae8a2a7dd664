package lookup

import (
	"strings"
	"testing"
)

func TestFoldJoinsOnlySpellingsOfOneName(t *testing.T) {
	for _, same := range [][2]string{
		{"Sepal_Length", " sepal \t length "},
		{"a__b", "a\u00a0b"},
		{"Ko\u0308ln", "KÖLN"},
		{"ΟΔΟΣ", "οδος"},
		{"CO₂", "co2"},
	} {
		if Fold(same[0]) != Fold(same[1]) {
			t.Errorf("%q fold to %q and %q", same, Fold(same[0]), Fold(same[1]))
		}
	}
	for _, different := range [][2]string{{"a b", "ab"}, {"a-b", "a b"}, {"Köln", "Koln"}} {
		if Fold(different[0]) == Fold(different[1]) {
			t.Errorf("%q fold to one name", different)
		}
	}
}

func TestFind(t *testing.T) {
	names := []string{"Day of year", "ppm", "PPM", "temperature"}
	for name, want := range map[string]int{"day_of_year": 0, "ppm": 1, "PPM": 2} {
		if got, err := Find("column", name, names); got != want || err != nil {
			t.Errorf("%q: got %d, %v", name, got, err)
		}
	}
	const all = `; the columns are "Day of year", "ppm", "PPM", "temperature"`
	for name, want := range map[string]string{
		"Ppm":                   `column "Ppm" could be "ppm" or "PPM"; write it exactly`,
		"temp":                  `no column "temp" (did you mean "temperature"?)` + all,
		"rain":                  `no column "rain"` + all,
		strings.Repeat("x", 99): `no column "` + strings.Repeat("x", 60) + `…"` + all,
	} {
		if _, err := Find("column", name, names); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Find("sheet", "a", nil); err == nil || err.Error() != `no sheet "a": there are no sheets` {
		t.Errorf("got %v", err)
	}
}

func TestNearestOffersOnlyALikelySlip(t *testing.T) {
	names := []string{"x", "height", "weight", "Temperature"}
	for typed, want := range map[string]string{
		"wieght":    "weight", // two edits from "height"
		"eight":     "height", // the first of equals
		"tem":       "Temperature",
		"temprture": "Temperature",
		"te":        "",
		"y":         "",
		"width":     "",
		"":          "",
	} {
		if got, ok := Nearest(typed, names); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", typed, got, ok)
		}
	}
}

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{{"", "", 0}, {"", "abc", 3}, {"kitten", "sitting", 3}, {"ab", "ba", 1}, {"ca", "abc", 3}, {"süd", "sud", 1}} {
		a, b := []rune(c.a), []rune(c.b)
		if edits(a, b) != c.want || edits(b, a) != c.want {
			t.Errorf("%+v: got %d and %d", c, edits(a, b), edits(b, a))
		}
	}
}
