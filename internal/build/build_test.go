package build

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/source"
)

// These tests stop short of linking a gpnb, which tests/check_build.py does.

// The tests run offline, and the go tool reads modules that compiling gpnb does not fetch.
func TestMain(m *testing.M) {
	if out, err := exec.Command("go", "mod", "download").CombinedOutput(); err != nil {
		log.Fatalf("go mod download: %v\n%s", err, out)
	}
	m.Run()
}

// inFolder moves to a new folder with some files, and checks at the end that no scratch folder is left.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	scratch := t.TempDir()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GOPROXY", "off")
	t.Setenv("TMPDIR", scratch)
	t.Cleanup(func() {
		if left, _ := filepath.Glob(filepath.Join(scratch, "gpnb-build*")); left != nil {
			t.Errorf("left %s", left)
		}
	})
}

func TestRefusals(t *testing.T) {
	inFolder(t, map[string]string{
		"typo/a.go":         "package typo\n\nvar X int = \"one\"\n",
		"syntax/a.go":       "package syntax\n\nfunc F( {\n",
		"missing/a.go":      "package missing\n\nimport _ \"nowhere\"\n",
		"program/main.go":   "package main\n\nfunc main() {}\n",
		"c/c.go":            "package c\n\nimport \"C\"\n",
		"c/stub.go":         "//go:build !cgo\n\npackage c\n",
		"data/a.csv":        "1\n",
		"other/typo/a.go":   "package typo\n",
		"m/go.mod":          "module example.com/m\n",
		"m/internal/i/i.go": "package i\n",
		"m/user/user.go":    "package user\n\nimport _ \"example.com/m/c\"\n",
		"m/c/c.go":          "package c\n\nimport \"C\"\n",
	})
	for with, want := range map[string]string{
		"typo":                  "local/typo does not compile:\ntypo/a.go:3:13: cannot use \"one\"",
		"./syntax":              "\nsyntax/a.go:3:9: ",
		"missing":               "\nmissing/a.go:3:8: package nowhere is not in std",
		"program":               "is a program",
		"c":                     "local/c needs cgo",
		"m/user":                "example.com/m/c needs cgo",
		"m/internal/i":          "internal to its module",
		"data":                  "has no Go package",
		"typo/a.go":             "is a file",
		"./absent":              "there is no folder ./absent",
		"numpy":                 "is not a folder here, a standard package, or a module",
		"unsafe":                "cannot use unsafe",
		"-x":                    "not an import path",
		"net/http@v1":           "takes no version",
		"typo other/typo":       "a second source for local/typo",
		"example.com/absent@v1": "example.com/absent",
	} {
		_, err := Program(t.Context(), Request{With: strings.Fields(with), Output: "out", Log: io.Discard})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--with %s gave %v, want %q", with, err, want)
		}
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("a failure wrote the output")
	}
}

func TestOnlyAGpnbIsReplaced(t *testing.T) {
	inFolder(t, map[string]string{"results.csv": "1\n"})
	otherProgram, _ := os.Executable()
	for _, output := range []string{"results.csv", otherProgram, os.DevNull} {
		if err := checkTarget(output); err == nil || !strings.Contains(err.Error(), "is not a gpnb") {
			t.Errorf("%s gave %v", output, err)
		}
	}
}

func TestWhatIsLackingIsNamed(t *testing.T) {
	inFolder(t, nil)
	r := Request{Output: "out", Log: io.Discard, From: prelude.Additions{With: []prelude.Addition{{Path: "local/a", Dir: "/gone/a"}}}}
	if _, err := Program(t.Context(), r); err == nil || !strings.Contains(err.Error(), "local/a from /gone/a, which is gone") {
		t.Errorf("with a folder gone: %v", err)
	}
	t.Setenv("PATH", "")
	if _, err := Program(t.Context(), r); err == nil || !strings.Contains(err.Error(), "needs the Go toolchain") {
		t.Errorf("with no go: %v", err)
	}
}

// cancelling is a log that interrupts the build at its first step.
type cancelling func()

func (cancel cancelling) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	inFolder(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Program(ctx, Request{With: []string{"net/http"}, Output: "out", Log: cancelling(cancel)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestAUsersModuleKeepsItsReplacementsAndSharesGpnb(t *testing.T) {
	inFolder(t, map[string]string{
		"m/go.mod": "module example.com/m/v2\ngo 1.26\nrequire (\n" + source.Module + " v0.9.0\nexample.com/dep v1.0.0\n)\n" +
			"replace example.com/dep => ../dep\nreplace " + source.Module + " => /gone\n",
		"m/a/a.go":          "package a\nimport (\n_ \"example.com/dep\"\n_ \"" + source.Module + "/dsl\"\n_ \"database/sql\"\n)\n",
		"m/b/only_test.go":  "package b\n",
		"m/internal/i/i.go": "package i\n",
		"m/cmd/main.go":     "package main\nfunc main() {}\n",
		"dep/go.mod":        "module example.com/dep\n",
		"dep/dep.go":        "package dep\n",
	})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w, err := newWorkspace(t.Context(), t.TempDir(), io.Discard)
	must(err)
	additions, err := gather(nil, []string{"m", "container/..."}, w.isStandard)
	must(err)
	must(w.require(t.Context(), additions))
	got, err := w.compileAdditions(t.Context(), additions)
	must(err)
	if want := []string{"container/heap", "container/list", "container/ring", "database/sql", "example.com/m/v2/a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	_, err = w.setAsideFolders()
	must(err)
	carried, err := readModFile(w.module)
	must(err)
	if len(carried.Replace) > 0 || len(carried.Require) != len(w.original.Require) {
		text, _ := carried.Format()
		t.Errorf("the new gpnb would carry\n%s", text)
	}

	const gonum = "gonum.org/v1/gonum"
	must(errors.Join(carried.AddRequire(gonum, "v0.999.0"), writeModFile(w.module, carried)))
	if changes, err := w.versionChanges(); err != nil || len(changes) != 1 || !strings.HasSuffix(changes[0], " to v0.999.0") {
		t.Errorf("a later gonum gave %q, %v", changes, err)
	}
	must(errors.Join(carried.AddRequire(gonum, "v0.1.0"), writeModFile(w.module, carried)))
	if _, err := w.versionChanges(); err == nil {
		t.Error("an older gonum was taken")
	}
}
