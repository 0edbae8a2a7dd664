package install

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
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
	return userDirOn(runtime.GOOS, home), nil
}

// userDirOn follows jupyter_data_dir in jupyter_core/paths.py.
func userDirOn(system, home string) string {
	platformDirs := isSet("JUPYTER_PLATFORM_DIRS")
	xdg := os.Getenv("XDG_DATA_HOME")
	switch {
	case system == "darwin" && platformDirs:
		return filepath.Join(cmp.Or(xdg, filepath.Join(home, "Library", "Application Support")), "Jupyter")
	case system == "darwin":
		return filepath.Join(home, "Library", "Jupyter")
	case system == "windows" && platformDirs:
		return filepath.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local")), "Jupyter")
	case system == "windows" && os.Getenv("APPDATA") != "":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter")
	case system == "windows":
		return filepath.Join(cmp.Or(os.Getenv("JUPYTER_CONFIG_DIR"), filepath.Join(home, ".jupyter")), "data")
	}
	return filepath.Join(cmp.Or(xdg, filepath.Join(home, ".local", "share")), "jupyter")
}

// isSet reads a switch from the environment as Jupyter does, for which an empty value is on.
func isSet(name string) bool {
	value, ok := os.LookupEnv(name)
	return ok && !slices.Contains([]string{"no", "n", "false", "off", "0", "0.0"}, strings.ToLower(value))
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

// pythons returns the names that Python has on a system's PATH.
func pythons(system string) []string {
	if system == "windows" {
		// Its environments have no python3, and python.org's installer adds only py.
		return []string{"python", "py", "python3"}
	}
	return []string{"python3", "python"}
}

// askPython returns the first Python that runs code, and what the code printed.
func askPython(ctx context.Context, code string) (python, answer string) {
	for _, name := range pythons(runtime.GOOS) {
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
