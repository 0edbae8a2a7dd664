package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Commands change directory and take over standard output, so each test runs
// this binary again as gpnb.
const asGpnb = "GPNB_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asGpnb) != "" {
		main()
	}
	os.Exit(m.Run())
}

func gpnbCommand(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), asGpnb+"=1", "JUPYTER_DATA_DIR="+filepath.Join(dir, "jupyter"), "GORACE=atexit_sleep_ms=0")
	return cmd
}

type outcome struct {
	stdout, stderr string
	exit           int
}

// gpnb runs a command line in dir.
func gpnb(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := gpnbCommand(t, dir, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// withFiles returns a new directory that holds the given files.
func withFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestExitCodes(t *testing.T) {
	for _, test := range []struct {
		args string
		exit int
		says string
	}{
		{"", exitUsage, "Usage"},
		{"frob", exitUsage, `unknown command "frob"`},
		{"run", exitUsage, "missing FILE"},
		{"run a b", exitUsage, `unexpected argument "b"`},
		{"run --frob a", exitUsage, "unknown flag: --frob"},
		{"run a.go -o a.go", exitUsage, "must end in .ipynb or .html"},
		{"run a.go -o no/a.html", exitFailure, "no directory no"},
		{"run a.go", exitFailure, "a.go"},
		{"install --user --sys-prefix", exitUsage, "only one of"},
		{"install --name a/b", exitFailure, "cannot name a kernel"},
		{"lab a b", exitUsage, `unexpected argument "b"`},
		{"lab nowhere", exitFailure, "nowhere"},
		{"kernel", exitUsage, "missing -f"},
		{"kernel -f none.json", exitFailure, "connection file"},
	} {
		got := gpnb(t, t.TempDir(), strings.Fields(test.args)...)
		if got.exit != test.exit || !strings.Contains(got.stderr, test.says) || got.stdout != "" {
			t.Errorf("gpnb %s: got %+v, want exit %d and %q", test.args, got, test.exit, test.says)
		}
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	overview := gpnb(t, t.TempDir(), "--help")
	for _, c := range commands {
		help := gpnb(t, t.TempDir(), "help", c.name)
		if !strings.Contains(overview.stdout, c.summary) || !strings.HasPrefix(help.stdout, "Usage: gpnb "+c.name) || help.exit != exitOK {
			t.Errorf("%s: got %+v", c.name, help)
		}
	}
}

func TestInstallWritesWhereItIsTold(t *testing.T) {
	dir := t.TempDir()
	for args, spec := range map[string]string{
		"install":                         "jupyter/kernels/gpnb",
		"install --prefix env --name Go2": "env/share/jupyter/kernels/go2",
	} {
		got := gpnb(t, dir, strings.Fields(args)...)
		if got.exit != exitOK || !strings.Contains(readFile(t, dir, spec, "kernel.json"), `"language": "go"`) {
			t.Errorf("gpnb %s: got %+v", args, got)
		}
	}
}
