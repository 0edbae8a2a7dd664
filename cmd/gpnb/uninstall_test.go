package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestUninstallRemovesOnlyWhatGpnbMade(t *testing.T) {
	const site = "env/lib/python3.12/site-packages/"
	dir := withFiles(t, map[string]string{
		"jupyter/kernels/other/kernel.json": `{"argv":["gonb","--kernel","{connection_file}"],"language":"go"}`,
		site + "papermill/__init__.py":      "",
	})
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, dir)
	}
	cache, _ := os.UserCacheDir()
	lab := filepath.Join(cache, "gpnb", "jupyterlab")
	if err := os.MkdirAll(lab, 0o755); err != nil {
		t.Fatal(err)
	}
	lab, _ = filepath.Rel(dir, lab)
	for _, step := range []struct {
		args       string
		exit       int
		gone, kept string
	}{
		{"install --prefix env", exitOK, "", site + "gpnb_papermill.py"},
		{"install --prefix env --name two", exitOK, "", ""},
		{"uninstall", exitFailure, "", "env/share/jupyter/kernels/gpnb"},
		{"uninstall --name other", exitFailure, "", "jupyter/kernels/other"},
		{"uninstall --name ..", exitFailure, "", "jupyter"},
		{"uninstall --prefix env", exitOK, "env/share/jupyter/kernels/gpnb", site + "gpnb_papermill.py"},
		{"uninstall --prefix env --name Two", exitOK, site + "gpnb_papermill.py", lab},
		{"uninstall --lab", exitOK, lab, site + "papermill"},
	} {
		got := gpnb(t, dir, strings.Fields(step.args)...)
		_, keptErr := os.Stat(filepath.Join(dir, step.kept))
		_, goneErr := os.Stat(filepath.Join(dir, step.gone))
		if got.exit != step.exit || keptErr != nil || step.gone != "" && goneErr == nil {
			t.Fatalf("%+v: got %+v, %v, %v", step, got, keptErr, goneErr)
		}
	}
}
