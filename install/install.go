// Package install connects gpnb to Jupyter: it registers the kernel, and finds
// or sets up a JupyterLab to use it in.
package install

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

// DefaultName is the name by which notebooks ask for the kernel.
const DefaultName = "gpnb"

//go:embed kernel.json logo-*
var files embed.FS

var validName = regexp.MustCompile(`^[a-z0-9_][a-z0-9._-]*$`)

// Kernel registers the running program as a kernel in a Jupyter data directory
// (see [UserDir] and [PrefixDir]), and returns the directory that it wrote.
// It refuses to replace another program's kernel. Of an earlier registration it keeps the
// environment and, if displayName is empty, the display name, which otherwise comes from name.
func Kernel(dataDir, name, displayName string) (string, error) {
	dir, err := kernelDir(dataDir, name)
	if err != nil {
		return "", err
	}
	earlier, err := readSpec(dir)
	if err == nil && !earlier.isOurs() {
		return "", fmt.Errorf("the kernel in %s is not gpnb; choose another name, or remove it with jupyter kernelspec remove %s", dir, name)
	}
	displayName = cmp.Or(displayName, earlier.DisplayName, "Go ("+filepath.Base(dir)+")")
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if err := register(dir, program, displayName, earlier.Env); err != nil {
		return "", fmt.Errorf("registering the kernel: %w", err)
	}
	return dir, nil
}

func kernelDir(dataDir, name string) (string, error) {
	name = strings.ToLower(name) // as Jupyter looks names up
	if !validName.MatchString(name) {
		return "", fmt.Errorf("%q cannot name a kernel; use ASCII letters and digits, with - . _ between them", name)
	}
	return filepath.Abs(filepath.Join(dataDir, "kernels", name))
}

// RemoveKernel undoes [Kernel], and returns the directory that it removed. It
// refuses another program's kernel. If there is none, the error is [fs.ErrNotExist].
func RemoveKernel(dataDir, name string) (string, error) {
	dir, err := kernelDir(dataDir, name)
	if err != nil {
		return "", err
	}
	switch s, err := readSpec(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return "", err
	case err != nil:
		return "", fmt.Errorf("%w; if that kernel is gpnb's, delete its directory", err)
	case !s.isOurs():
		return "", fmt.Errorf("the kernel in %s is not gpnb; jupyter kernelspec remove %s removes any kernel", dir, name)
	}
	return dir, os.RemoveAll(dir)
}

func register(dir, program, displayName string, env json.RawMessage) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if isTemporary(program) {
		kept := filepath.Join(dir, "gpnb"+exeSuffix())
		content, err := os.ReadFile(program)
		if err != nil {
			return err
		}
		if err := atomicfile.Write(kept, content, 0o755); err != nil {
			return err
		}
		program = kept
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		if err == nil && name == "kernel.json" {
			content, err = fillSpec(content, program, displayName, env)
		}
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(dir, name), content, 0o644)
	})
}

// goRunOutput matches where "go run" leaves a program: a work directory that is
// removed on exit, or the build cache, which is trimmed.
var goRunOutput = regexp.MustCompile(`/go-build\d+/|/[0-9a-f]{64}-d/`)

// isTemporary reports whether a program may be gone when Jupyter asks for it.
func isTemporary(program string) bool {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err == nil && strings.HasPrefix(program, temp+string(filepath.Separator)) {
		return true
	}
	return goRunOutput.MatchString(filepath.ToSlash(program))
}
