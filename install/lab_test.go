//go:build unix

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withTools leaves only the given shell scripts on the PATH, in a new home.
func withTools(t *testing.T, scripts map[string]string) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLabPrefersTheUsersOwn(t *testing.T) {
	for program, want := range map[string]string{"jupyter-lab": "/jupyter-lab", "python3": "/python3 -m jupyterlab"} {
		withTools(t, map[string]string{program: "", "uv": "echo set-up"})
		var log strings.Builder
		argv, err := Lab(t.Context(), &log)
		if err != nil || !strings.HasSuffix(strings.Join(argv, " "), want) || log.Len() > 0 {
			t.Errorf("got %q, %v and the log %q", argv, err, &log)
		}
	}
}

func TestLabIsSetUpOnceByTheFirstToolThatWorks(t *testing.T) {
	withTools(t, map[string]string{"uv": "exit 1", "mamba": `/bin/mkdir -p "$5"`, "conda": "echo needless"})
	for _, want := range []string{"with mamba", "Using the private"} {
		var log strings.Builder
		argv, err := Lab(t.Context(), &log)
		if err != nil || !strings.HasSuffix(argv[0], "/gpnb/jupyterlab/bin/jupyter-lab") {
			t.Fatalf("got %q, %v", argv, err)
		}
		if !strings.Contains(log.String(), want) || strings.Contains(log.String(), "needless") {
			t.Errorf("the log is %q; want %q", &log, want)
		}
	}
}

func TestLabSaysWhyItCannotBeSetUp(t *testing.T) {
	for want, tools := range map[string]map[string]string{
		"found neither":    nil,
		"with uv or conda": {"uv": "exit 1", "conda": "exit 1"},
	} {
		withTools(t, tools)
		if _, err := Lab(t.Context(), new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryInstallerAddsTheWidgets(t *testing.T) {
	for _, steps := range installers("linux", "prefix") {
		if last := strings.Join(steps[len(steps)-1], " "); !strings.HasSuffix(last, " jupyterlab jupyterlab_widgets") {
			t.Errorf("%s would leave JupyterLab without sliders", last)
		}
	}
}

func TestOnWindowsThePythonLauncherCanSetUpLab(t *testing.T) {
	if !slices.ContainsFunc(installers("windows", "prefix"), func(steps [][]string) bool {
		return slices.Equal(steps[0], []string{"py", "-m", "venv", "prefix"})
	}) {
		t.Error("py is not tried")
	}
}
