package install

import (
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func readArgv(t *testing.T, dir string) []string {
	t.Helper()
	var spec struct{ Argv []string }
	content, err := os.ReadFile(filepath.Join(dir, "kernel.json"))
	if err == nil {
		err = json.Unmarshal(content, &spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	return spec.Argv
}

func TestATemporaryProgramIsCopied(t *testing.T) {
	program := filepath.Join(t.TempDir(), "go-build123", "gpnb")
	if err := os.Mkdir(filepath.Dir(program), 0o755); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, version := range []string{"old", "new"} {
		if err := os.WriteFile(program, []byte(version), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := register(dir, program, "Go", nil); err != nil {
			t.Fatal(err)
		}
	}
	os.Remove(program)
	if kept, err := os.ReadFile(readArgv(t, dir)[0]); string(kept) != "new" {
		t.Errorf("the registered program holds %q, %v", kept, err)
	}
}

func TestAnInstalledProgramIsNamedWhereItIs(t *testing.T) {
	dir := t.TempDir()
	if err := register(dir, "/opt/go/bin/gpnb", "Go", nil); err != nil {
		t.Fatal(err)
	}
	if got, want := readArgv(t, dir), []string{"/opt/go/bin/gpnb", "kernel", "-f", "{connection_file}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, size := range map[string]int{"logo-32x32.png": 32, "logo-64x64.png": 64} {
		f, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if logo, err := png.DecodeConfig(f); err != nil || logo.Width != size || logo.Height != size {
			t.Errorf("%s: %+v, %v", name, logo, err)
		}
		f.Close()
	}
}

func TestTheBuildCacheIsTemporary(t *testing.T) {
	if !isTemporary("/var/cache/ab/" + strings.Repeat("ab", 32) + "-d/gpnb") {
		t.Error("a program in the build cache passes as lasting")
	}
}

func TestNamesStayInsideTheKernelsDirectory(t *testing.T) {
	for _, name := range []string{"", ".", "..", "../x", "a b", "ν"} {
		if _, err := Kernel(t.TempDir(), name, ""); err == nil {
			t.Errorf("accepted %q", name)
		}
	}
}

func TestPapermillIsExtendedOnlyWhereItIs(t *testing.T) {
	prefix := t.TempDir()
	if added, err := Papermill(prefix); added || err != nil {
		t.Errorf("an empty environment gave %v, %v", added, err)
	}
	site := filepath.Join(prefix, "lib", "python3.12", "site-packages")
	if err := os.MkdirAll(filepath.Join(site, "papermill"), 0o755); err != nil {
		t.Fatal(err)
	}
	if added, err := Papermill(prefix); !added || err != nil {
		t.Errorf("got %v, %v", added, err)
	}
	if _, err := os.Stat(filepath.Join(site, "gpnb_papermill.py")); err != nil {
		t.Error(err)
	}
}

func TestRegisteringLosesNothingOfTheUsers(t *testing.T) {
	dataDir := t.TempDir()
	const python = `{"argv": ["python", "-m", "ipykernel"], "language": "python"}`
	const edited = `{"argv": ["old", "kernel", "-f", "{connection_file}"], "language": "go", "display_name": "Mine", "env": {"GOMAXPROCS": "2"}}`
	if err := os.CopyFS(dataDir, fstest.MapFS{
		"kernels/python3/kernel.json": {Data: []byte(python)},
		"kernels/gpnb/kernel.json":    {Data: []byte(edited)},
	}); err != nil {
		t.Fatal(err)
	}
	_, err := Kernel(dataDir, "python3", "")
	if err == nil || readArgv(t, filepath.Join(dataDir, "kernels", "python3"))[0] != "python" {
		t.Errorf("Python's kernel was replaced: %v", err)
	}
	dir, err := Kernel(dataDir, DefaultName, "")
	s, _ := readSpec(dir)
	if err != nil || s.Argv[0] == "old" || s.DisplayName != "Mine" || !strings.Contains(string(s.Env), "GOMAXPROCS") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestTheUsersDirectoryIsJupyters(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("APPDATA", "roaming")
	t.Setenv("LOCALAPPDATA", "local")
	for _, c := range []struct{ system, platformDirs, want string }{
		{"darwin", "0", "home/Library/Jupyter"},
		{"darwin", "1", "home/Library/Application Support/Jupyter"},
		{"darwin", "", "home/Library/Application Support/Jupyter"},
		{"windows", "False", "roaming/jupyter"},
		{"windows", "true", "local/Jupyter"},
		{"linux", "1", "home/.local/share/jupyter"},
	} {
		t.Setenv("JUPYTER_PLATFORM_DIRS", c.platformDirs)
		if got := filepath.ToSlash(userDirOn(c.system, "home")); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
