package export_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/export/exporttest"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// readFile returns "" for a file that is not there.
func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		t.Fatal(err)
	}
	return string(content)
}

func TestExportingAgainSparesWhatTheUserWrote(t *testing.T) {
	t.Chdir(t.TempDir())
	var kept []string
	exportHere := func(script string) (err error) {
		kept, err = exporttest.Translate(t, script).Write(".")
		return err
	}
	writeFile(t, "data.csv", "mine")
	if err := exportHere("import \"github.com/gpnb/gpnb/dsl\"\ndsl.Parse(\"se\"); []int{1}"); err != nil || readFile(t, "support.go") == "" {
		t.Fatal(err)
	}

	// What is untouched is replaced or removed.
	writeFile(t, "more.go", "mine")
	if err := exportHere("2"); err != nil || !strings.Contains(readFile(t, "main.go"), "Println(2)") {
		t.Fatal(err)
	}
	if entries, _ := filepath.Glob("*"); strings.Join(entries, " ") != ".gpnb-export data.csv go.mod main.go more.go" {
		t.Errorf("the folder has %q", entries)
	}

	// An edit stays, where the export has nothing new.
	writeFile(t, "go.mod", "mine")
	if err := exportHere("3"); err != nil || !strings.Contains(readFile(t, "main.go"), "Println(3)") || strings.Join(kept, " ") != "go.mod" {
		t.Fatal(kept, err)
	}

	// Where it has, nothing is written.
	writeFile(t, "main.go", "mine")
	if err := exportHere("[]int{4}"); err == nil || !strings.Contains(err.Error(), "main.go") || readFile(t, "support.go") != "" {
		t.Errorf("got %v", err)
	}
	for _, name := range []string{"data.csv", "more.go", "go.mod", "main.go"} {
		if readFile(t, name) != "mine" {
			t.Errorf("%s is lost", name)
		}
	}
}

func TestAFolderWithGoInItIsRefused(t *testing.T) {
	for _, name := range []string{"go.mod", "main.go", "script.go"} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, name), "mine")
		_, err := exporttest.Translate(t, "1").Write(dir)
		if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), name) || len(entries) != 1 || readFile(t, filepath.Join(dir, name)) != "mine" {
			t.Errorf("%s: %v, and the folder has %v", name, err, entries)
		}
	}
}
