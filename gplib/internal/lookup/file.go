package lookup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpnb/gpnb/internal/near"
)

// Open opens a file that a user has named. If there is none, the error helps to find it.
func Open(path string) (*os.File, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w%s", path, fs.ErrNotExist, whereElse(path))
	}
	return f, err
}

func whereElse(path string) string {
	if strings.Contains(path, "://") {
		return "; download it first, and give the path of the copy"
	}
	if strings.HasPrefix(path, "~/") {
		return "; only a shell knows ~, so write the folder in full"
	}
	if meant, ok := nearPath(filepath.Clean(path)); ok {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return "; the current folder is " + dir
	}
	return ""
}

// nearPath mends each element of a path that does not exist.
func nearPath(path string) (string, bool) {
	if _, err := os.Stat(path); err == nil {
		return path, true
	}
	if filepath.Dir(path) == path {
		return "", false
	}
	dir, ok := nearPath(filepath.Dir(path))
	if !ok {
		return "", false
	}
	entries, _ := os.ReadDir(dir) // without them there is just no hint
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	name, ok := near.Name(filepath.Base(path), names)
	return filepath.Join(dir, name), ok
}
