// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// staging is held for reading while a temporary file may exist.
var staging sync.RWMutex

// Shutdown waits for the writes in progress, and blocks any later one for ever.
// A program that calls it before it ends leaves no temporary file.
func Shutdown() { staging.Lock() }

// Write is like [os.WriteFile], but a failure leaves the old content in place,
// and the file may be a running program.
func Write(path string, content []byte, perm fs.FileMode) error {
	target, old, err := inspect(path)
	if err != nil {
		return describe(path, err)
	}
	if old != nil && !old.Mode().IsRegular() { // a pipe or a device must not be replaced
		return os.WriteFile(path, content, perm)
	}
	if old != nil {
		perm = old.Mode().Perm()
	}
	return describe(path, withTemporary(target, content, perm, func(temp string) error {
		if old != nil {
			if err := os.Chmod(temp, perm); err != nil { // undoes the umask
				return err
			}
		}
		return os.Rename(temp, target)
	}))
}

// Check returns the error that [Write] would give for want of a folder or of
// permission, so that long work can be refused before it starts. It changes nothing.
func Check(path string) error {
	target, old, err := inspect(path)
	if err == nil && (old == nil || old.Mode().IsRegular()) {
		err = withTemporary(target, nil, 0o600, func(string) error { return nil })
	}
	return describe(path, err)
}

// inspect follows links to the file that is to be written. If there is none yet, old is nil.
func inspect(path string) (target string, old fs.FileInfo, err error) {
	target, err = filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	old, err = os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return target, nil, nil
	case err != nil:
		return "", nil, err
	case old.IsDir():
		return "", nil, errors.New("it is a directory")
	case old.Mode().IsRegular() && old.Mode().Perm()&0o222 == 0: // which would not stop a rename
		return "", nil, errors.New("it is read-only")
	}
	return target, old, nil
}

// withTemporary calls use with the name of a complete file beside target, and then removes it.
func withTemporary(target string, content []byte, perm fs.FileMode, use func(temp string) error) error {
	staging.RLock()
	defer staging.RUnlock()
	temp := filepath.Join(filepath.Dir(target), "."+rand.Text())
	defer os.Remove(temp)
	err := writeUnnamed(temp, content, perm)
	if errors.Is(err, errors.ErrUnsupported) {
		err = writeNamed(temp, content, perm)
	}
	if err != nil {
		return err
	}
	return use(temp)
}

func writeNamed(path string, content []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	return cmp.Or(fill(f, content), f.Close())
}

// fill waits for the disk, or a power cut could leave the new name on an empty file.
func fill(f *os.File, content []byte) error {
	if _, err := f.Write(content); err != nil {
		return err
	}
	return f.Sync()
}

// describe names the user's path in place of the temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "writing", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
}
