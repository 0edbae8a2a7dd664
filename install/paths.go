package install

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// UserDir returns the current user's Jupyter data directory, in which every
// Jupyter that they run looks for kernels.
func UserDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	return usualUserDir()
}

func usualUserDir() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), nil
	case "windows":
		if appData := os.Getenv("APPDATA"); appData != "" {
			return filepath.Join(appData, "jupyter"), nil
		}
		return filepath.Join(home, ".jupyter", "data"), nil
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), nil
}

// PrefixDir returns the Jupyter data directory of the Python environment at prefix.
func PrefixDir(prefix string) string { return filepath.Join(prefix, "share", "jupyter") }

// SysPrefix returns the prefix of the active Python environment: that of the
// first Python on the PATH.
func SysPrefix(ctx context.Context) (string, error) {
	_, prefix := askPython(ctx, "import sys; print(sys.prefix)")
	if prefix == "" {
		return "", errors.New("no Python is on the PATH; activate an environment, or name its directory as the prefix")
	}
	return prefix, nil
}

// privateLabDir returns the environment in which [Lab] sets up JupyterLab.
func privateLabDir() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "gpnb", "jupyterlab"), err
}

// RemoveLab removes the private JupyterLab that [Lab] set up, and returns its
// directory. If there is none, the error is [os.ErrNotExist].
func RemoveLab() (string, error) {
	dir, err := privateLabDir()
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(dir); err != nil {
		return "", err
	}
	return dir, os.RemoveAll(dir)
}

// askPython returns the first Python that runs code, and what the code printed.
func askPython(ctx context.Context, code string) (python, answer string) {
	names := []string{"python3", "python"}
	if runtime.GOOS == "windows" {
		names = []string{"python", "py"} // its environments have no python3
	}
	for _, name := range names {
		cmd := exec.CommandContext(ctx, name, "-c", code)
		if out, err := cmd.Output(); err == nil {
			return cmd.Path, strings.TrimSpace(string(out))
		}
	}
	return "", ""
}

// envProgram returns the path of a program in a Python environment.
func envProgram(prefix, name string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(prefix, "Scripts", name+exeSuffix())
	}
	return filepath.Join(prefix, "bin", name)
}

func exeSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}
