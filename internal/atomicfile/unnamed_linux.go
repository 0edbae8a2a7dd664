package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// writeUnnamed gives the file its name only once it is complete, so that a process
// killed while it writes leaves nothing. See O_TMPFILE in open(2). Network file systems lack it.
func writeUnnamed(path string, content []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return errors.ErrUnsupported
	}
	defer f.Close()
	if err := fill(f, content); err != nil {
		return err
	}
	self := "/proc/self/fd/" + strconv.Itoa(int(f.Fd()))
	if unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) != nil {
		return errors.ErrUnsupported
	}
	return nil
}
