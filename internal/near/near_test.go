package near

import "testing"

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

func TestNameOffersOnlyALikelySlip(t *testing.T) {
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
		if got, ok := Name(typed, names); got != want || ok != (want != "") {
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
