package source

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &stderr)
	}
	return string(out)
}

// inputs lists the files of gpnb's that the go command in dir reads for a package, on any platform.
func inputs(t *testing.T, dir, pkg string) []string {
	t.Helper()
	format := `{{if and .Module (eq .Module.Path "` + Module + `")}}{{$p := .ImportPath}}`
	for _, kind := range []string{"GoFiles", "IgnoredGoFiles", "SFiles", "HFiles", "IgnoredOtherFiles", "EmbedFiles"} {
		format += "{{range ." + kind + "}}{{$p}}/{{.}}\n{{end}}"
	}
	names := strings.Fields(goCommand(t, dir, "list", "-deps", "-f", format+"{{end}}", pkg))
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}

func checkInputs(t *testing.T, dir, pkg string) {
	t.Helper()
	want := inputs(t, ".", pkg)
	if len(want) == 0 {
		t.Fatalf("%s has no files", pkg)
	}
	for _, name := range want {
		name = strings.TrimPrefix(name, Module)
		original, _ := os.ReadFile("../.." + name)
		written, err := os.ReadFile(dir + name)
		if err != nil || !bytes.Equal(written, original) {
			t.Errorf("%s needs %s; add it to the patterns in source.go at the module's root", pkg, name[1:])
		}
	}
	inputs(t, dir, pkg) // fails if a pattern matches nothing there
}

func TestTheModuleHasAllThatBuildsTheProgram(t *testing.T) {
	dir := t.TempDir()
	if err := WriteModule(dir); err != nil {
		t.Fatal(err)
	}
	checkInputs(t, dir, Module+"/cmd/gpnb")
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata") {
			t.Errorf("wrote %s", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := WriteModule(dir); !errors.Is(err, fs.ErrExist) {
		t.Errorf("writing over files gave %v", err)
	}
}

func writePackages(dir string, imports []string) error {
	files, err := Packages(imports)
	if err != nil {
		return err
	}
	return tree(files).write(dir)
}

func TestPackagesComeWithWhatTheyNeedAndNoMore(t *testing.T) {
	dir := t.TempDir()
	if err := writePackages(dir, []string{"fmt", Module + "/gplib"}); err != nil {
		t.Fatal(err)
	}
	checkInputs(t, dir, Module+"/gplib")
	for name, want := range map[string]bool{"LICENSE": true, "source.go": false, "cmd": false, "notebooks": false, "internal/cell": false} {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := writePackages(t.TempDir(), []string{Module + "/nothing"}); err == nil {
		t.Error("wrote a package that does not exist")
	}
}

func TestADependentModuleBuilds(t *testing.T) {
	dir := t.TempDir()
	if err := writePackages(filepath.Join(dir, "copy"), []string{Module + "/dsl"}); err != nil {
		t.Fatal(err)
	}
	goMod, goSum, err := Dependent("example.com/user", "./copy")
	if err != nil {
		t.Fatal(err)
	}
	text, err := goMod.Format()
	if err != nil {
		t.Fatal(err)
	}
	program := "package user\nimport _ \"" + Module + "/dsl\"\nimport _ \"gonum.org/v1/gonum/floats\"\n"
	if err := (tree{"go.mod": text, "go.sum": goSum, "user.go": []byte(program)}).write(dir); err != nil {
		t.Fatal(err)
	}
	goCommand(t, dir, "build", ".")
}

func TestAPublishedVersionIsRequiredWithItsSums(t *testing.T) {
	goMod, goSum, err := dependent("user", "", debug.Module{Version: "v1.2.3", Sum: "h1:zip"})
	if err != nil {
		t.Fatal(err)
	}
	text, _ := goMod.Format()
	if !strings.Contains(string(text), Module+" v1.2.3\n") || len(goMod.Replace) > 0 {
		t.Errorf("go.mod is\n%s", text)
	}
	if !strings.Contains(string(goSum), Module+" v1.2.3 h1:zip\n"+Module+" v1.2.3/go.mod h1:") {
		t.Errorf("go.sum is\n%s", goSum)
	}
	if _, _, err := Dependent("user", ""); err == nil || Version() != "" {
		t.Errorf("a checkout passes for version %q", Version())
	}
}
