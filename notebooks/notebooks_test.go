package notebooks

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := Files.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheNotebooksFormACourse(t *testing.T) {
	names, _ := fs.Glob(Files, "*")
	tour := read(t, "00-tour.ipynb")
	link := regexp.MustCompile(`\]\(([^):]+)\)`)
	for i, name := range names {
		text := read(t, name)
		if !strings.HasPrefix(name, fmt.Sprintf("%02d-", i)) {
			t.Errorf("%s is number %d", name, i)
		}
		if strings.Contains(text, "panic(") {
			t.Errorf("%s checks itself, which an exercise would trip; move that to its key's claims", name)
		}
		if i > 0 && !strings.Contains(tour, "("+name+")") {
			t.Errorf("the tour does not list %s", name)
		}
		// A user's copy has no other files around it.
		for _, target := range link.FindAllStringSubmatch(text, -1) {
			if strings.HasSuffix(target[1], ".md") || strings.HasSuffix(target[1], ".ipynb") && !slices.Contains(names, target[1]) {
				t.Errorf("%s links to %s, which is not in the course", name, target[1])
			}
		}
		if len(text) > 900_000 {
			t.Errorf("%s adds %d bytes to the binary; make notebooks shrinks its pictures", name, len(text))
		}
	}
}

// Storing new outputs must not lose these.
func TestTheFirstTutorialShowsThePapersNumbers(t *testing.T) {
	text := read(t, "01-regression.ipynb")
	for _, want := range []string{
		"1.7029  1.4234  1.2175", "0.38023  0.78508  1.0271", // K and K*
		"y* = 0.956, variance 0.206", "l = 0.99, sf = 1.27, y* = 0.95, variance 0.21",
		"periodic(nu=0.300", "b given a: mean 0.110, variance 0.805",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the outputs lack %q", want)
		}
	}
}

func TestCopyNeverReplacesAFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "course")
	all, kept, err := Copy(dir)
	if err != nil || len(all) < 3 || kept != nil {
		t.Fatal(all, kept, err)
	}
	edited, deleted := filepath.Join(dir, all[0]), filepath.Join(dir, all[1])
	if err := os.WriteFile(edited, []byte("mine"), 0o644); err != nil {
		t.Fatal(err)
	}
	os.Remove(deleted)
	copied, kept, err := Copy(dir)
	if err != nil || !slices.Equal(copied, all[1:2]) || len(kept) != len(all)-1 {
		t.Errorf("copied %q and kept %q: %v", copied, kept, err)
	}
	for path, want := range map[string]string{edited: "mine", deleted: read(t, all[1])} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %.20q", path, got)
		}
	}
}
