// Package exporttest exports many notebooks for a test, and builds them all at once.
package exporttest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/export"
	"github.com/gpnb/gpnb/internal/notebook"
)

// Read returns the notebook of a script.
func Read(t *testing.T, script string) *notebook.Notebook {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.go")
	write(t, path, script)
	n, err := notebook.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// Translate exports a script.
func Translate(t *testing.T, script string) *export.Program {
	t.Helper()
	p, err := export.Translate(Read(t, script), t.TempDir())
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, script)
	}
	return p
}

// A Batch is programs that have been linked into one, each as a package.
type Batch struct{ Dir string }

var clause = regexp.MustCompile(`(?m)^package main$`)

// Build compiles programs with some flags. They use this checkout through a workspace, so what
// the tests have compiled of it is not compiled again.
func Build(t *testing.T, programs []*export.Program, flags ...string) Batch {
	t.Helper()
	dir := t.TempDir()
	var imports, mains strings.Builder
	for i, p := range programs {
		name := fmt.Sprint("p", i)
		for file, text := range p.Files {
			write(t, filepath.Join(dir, name, file), clause.ReplaceAllString(text, "package program"))
		}
		write(t, filepath.Join(dir, name, "entry.go"), "package program\nvar Entry = main\n")
		fmt.Fprintf(&imports, "import %s \"batch/%[1]s\"\n", name)
		fmt.Fprintf(&mains, "%q: %[1]s.Entry,\n", name)
	}
	write(t, filepath.Join(dir, "main.go"), fmt.Sprintf(
		"package main\nimport \"os\"\n%s\nfunc main() {\nos.Args = os.Args[1:]\nmap[string]func(){\n%s}[os.Args[0]]()\n}\n", &imports, &mains))
	write(t, filepath.Join(dir, "go.mod"), "module batch\ngo 1.26.0\n")
	Go(t, dir, "work", "init", ".", filepath.Dir(strings.TrimSpace(Go(t, ".", "env", "GOMOD"))))
	Go(t, dir, append([]string{"build", "-o", "batch.exe"}, flags...)...)
	return Batch{dir}
}

// An Outcome is what a program did.
type Outcome struct {
	Stdout, Stderr string
	Failed         bool
}

// Command returns the command for program i.
func (b Batch) Command(t *testing.T, i int, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), filepath.Join(b.Dir, "batch.exe"), append([]string{fmt.Sprint("p", i)}, args...)...)
}

// Run runs program i in a folder.
func (b Batch) Run(t *testing.T, i int, dir string, args ...string) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := b.Command(t, i, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	err := cmd.Run()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Outcome{strings.ReplaceAll(stdout.String(), "program.", "main."), stderr.String(), err != nil}
}

// Go runs the go command in a folder, and returns its output.
func Go(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}
