package difftest

import (
	"flag"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	toolchain = flag.Bool("toolchain", false, "run the programs in the toolchain's test directory")
	anyImport = flag.Bool("any-import", false, "with -toolchain, include programs that import more than the basic packages")
	dirs      = flag.String("dirs", ".,ken,interface,typeparam", "with -toolchain, the folders to run")
	limit     = flag.Duration("limit", 20*time.Second, "the time that one program may take")
)

var basicImports = []string{"fmt", "math", "os", "strings", "sort", "errors", "strconv", "bytes", "sync", "time", "log"}

// eligible reports whether a file is a program that needs nothing but to be run.
func eligible(src string) bool {
	if first, _, _ := strings.Cut(src, "\n"); first != "// run" || strings.Contains(src, "\n//go:") {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly)
	if err != nil {
		return false
	}
	for _, spec := range file.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); !*anyImport && !slices.Contains(basicImports, path) {
			return false
		}
	}
	return true
}

// The programs are read in place. One that killed the kernel would kill this test.
func TestToolchainPrograms(t *testing.T) {
	if !*toolchain {
		t.Skip("needs -toolchain")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	passed, total := 0, 0
	for dir := range strings.SplitSeq(*dirs, ",") {
		paths, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "test", dir, "*.go"))
		for _, path := range paths {
			src, err := os.ReadFile(path)
			if err != nil || !eligible(string(src)) {
				continue
			}
			want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out") // most print nothing
			t.Run(filepath.Join(dir, filepath.Base(path)), func(t *testing.T) {
				total++
				switch got, err := runCells(t, []string{string(src)}); {
				case err != nil && !strings.Contains(err.Error(), "os.Exit(0)"):
					t.Skipf("fails: %.400v", err)
				case got != string(want):
					t.Skipf("prints %.400q", got)
				}
				passed++
			})
		}
	}
	t.Logf("%d of %d programs pass", passed, total)
	if total == 0 || passed*100 < total*85 {
		t.Error("fewer than 85% pass")
	}
}
