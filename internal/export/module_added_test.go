package export

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/build"
	"github.com/gpnb/gpnb/internal/prelude"
)

// tests/check_build.py exports from a real built gpnb.
func TestAddedFoldersAreCopiedWithWhatTheyNeedAndNoMore(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		"loose/a.go":        "package loose\nimport \"embed\"\n//go:embed tables\nvar Files embed.FS\n",
		"loose/a_test.go":   "package loose\n",
		"loose/a_darwin.go": "package loose\n",
		"loose/tables/t":    "embedded",
		"loose/tables/.env": "private",
		"loose/people.csv":  "private",
		"m/go.mod":          "module example.com/m/v2\ngo 1.22\nrequire example.com/dep v1.0.0\nreplace example.com/dep => ../dep\n",
		"m/LICENSE":         "terms",
		"m/a/a.go":          "package a\nimport \"example.com/m/v2/internal/i\"\nconst N = i.N\n",
		"m/internal/i/i.go": "package i\nimport (\"example.com/dep\"; _ \"github.com/gpnb/gpnb/dsl\")\nconst N = dep.N\n",
		"m/unused/u.go":     "package unused\n",
		"dep/go.mod":        "module example.com/dep\n",
		"dep/dep.go":        "package dep\nconst N = 42\n",
	} {
		name = filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	digest, err := build.Digest(filepath.Join(home, "dep"))
	if err != nil {
		t.Fatal(err)
	}
	additions := prelude.Additions{
		With:    []prelude.Addition{{Path: "local/loose", Dir: filepath.Join(home, "loose")}, {Path: "example.com/m/v2/a", Dir: filepath.Join(home, "m", "a")}},
		Digests: map[string]string{"example.com/dep": digest},
	}
	p := &Program{Name: "user", Imports: []string{"example.com/m/v2/a", "local/loose"}, Files: map[string]string{
		"main.go": `package main; import ("example.com/m/v2/a"; "local/loose"); func main() { b, _ := loose.Files.ReadFile("tables/t"); println(a.N, string(b)) }`,
	}}
	files, err := p.module(additions)
	if err != nil {
		t.Fatal(err)
	}
	copies := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return strings.HasPrefix(name, "third_party/gpnb/") })
	const want = "go.mod go.sum main.go example.com/dep/dep.go example.com/dep/go.mod " +
		"example.com/m/v2/LICENSE example.com/m/v2/a/a.go example.com/m/v2/go.mod example.com/m/v2/internal/i/i.go " +
		"local/loose/a.go local/loose/a_darwin.go local/loose/go.mod local/loose/tables/t"
	if got := strings.ReplaceAll(strings.Join(copies, " "), "third_party/", ""); got != want {
		t.Errorf("it has %s", got)
	}

	if err := os.WriteFile(filepath.Join(home, "dep", "dep.go"), []byte("package dep\nconst N = 43\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := p.module(additions); err == nil || !strings.Contains(err.Error(), "dep has changed since this gpnb was built") {
		t.Errorf("with a package edited: %v", err)
	}

	dir := t.TempDir()
	_, err = update(dir, files)
	if err := errors.Join(err, os.RemoveAll(home)); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("go", "run", "-C", dir, ".").CombinedOutput(); err != nil || string(out) != "42 embedded\n" {
		t.Errorf("%v: %s", err, out)
	}
	if _, err := p.module(additions); err == nil || !strings.Contains(err.Error(), "which is gone") {
		t.Errorf("with the folders gone: %v", err)
	}
}
