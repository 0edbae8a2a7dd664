package lookup

import (
	"strings"
	"testing"
)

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
