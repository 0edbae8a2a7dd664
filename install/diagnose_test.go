//go:build unix

package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tests/test_doctor.py asks a real Jupyter. This one looks in ~/env and then ~/user.
const standIn = `case $1 in
--paths) echo "{\"data\": [\"$HOME/env/share/jupyter\", \"$HOME/user\"], \"config\": [\"/etc/jupyter\"]}" ;;
kernelspec) echo '{"kernelspecs": {"gpnb": {}}}' ;;
run) echo 42 ;;
esac`

func TestDiagnoseNamesTheFirstStepThatFails(t *testing.T) {
	runs := func(program string) string {
		return fmt.Sprintf(`{"language":"go","argv":[%q,"kernel","-f","{connection_file}"]}`, program)
	}
	good := runs("/bin/sh")
	const user, env = "user/kernels/gpnb/kernel.json", "env/share/jupyter/kernels/gpnb/kernel.json"
	type files = map[string]string
	for _, test := range []struct {
		jupyter string
		files   files
		want    string
		problem bool
	}{
		{"", nil, "No Jupyter", true},
		{"echo Traceback >&2; echo ImportError >&2; exit 1", nil, "does not run: ImportError", true},
		{standIn, nil, "~/user\n         Run gpnb install\n", true},
		{standIn, files{"user/kernels/go2/kernel.json": good}, "gpnb doctor --name go2", true},
		{standIn, files{"conda/share/jupyter/kernels/gpnb/kernel.json": good}, "~/conda/share/jupyter/kernels/gpnb, where this Jupyter does not look", true},
		{standIn, files{user: "{"}, "kernel.json is damaged", true},
		{standIn, files{user: "{}"}, "not gpnb", true},
		{standIn, files{user: good, env: runs("/gone")}, "/gone, has been moved or deleted\n         Run gpnb install --prefix \"~/env\"", true},
		{standIn, files{user: good, env: good}, "That hides the one in ~/user", false},
		{standIn, files{user: runs("/etc/passwd")}, "cannot be run", true},
		{strings.Replace(standIn, `"gpnb": {}`, "", 1), files{user: good}, "allowed_kernelspecs in the files in /etc/jupyter", true},
		{strings.Replace(standIn, "echo 42", "echo Kernel died >&2; exit 1", 1), files{user: good}, "cannot run a cell in it: Kernel died", true},
		{standIn, files{user: good}, "another build of gpnb", false},
		{standIn, files{user: good, "env/share/jupyter/lab/static/index.html": ""}, "jupyterlab_widgets", false},
	} {
		tools := files{}
		if test.jupyter != "" {
			tools["jupyter"] = test.jupyter
		}
		withTools(t, tools)
		home := os.Getenv("HOME")
		t.Setenv("JUPYTER_DATA_DIR", filepath.Join(home, "user"))
		t.Setenv("CONDA_PREFIX", filepath.Join(home, "conda"))
		for name, content := range test.files {
			path := filepath.Join(home, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		findings, err := Diagnose(t.Context(), DefaultName)
		if err != nil {
			t.Fatal(err)
		}
		var report string
		for _, f := range findings {
			report += strings.ReplaceAll(f.String(), home, "~") + "\n"
		}
		if !strings.Contains(report, test.want) || findings[len(findings)-1].Problem != test.problem {
			t.Errorf("want %q, got\n%s", test.want, report)
		}
	}
}
