package atomicfile

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

// withFileLimit runs f as on a disk that is full after so many bytes.
func withFileLimit(t *testing.T, bytes uint64, f func()) {
	var old syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: old.Max}); err != nil {
		t.Fatal(err)
	}
	f()
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old); err != nil {
		t.Fatal(err)
	}
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := Write("file", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	var err error
	withFileLimit(t, 1<<20, func() { err = Write("file", make([]byte, 2<<20), 0o600) })
	if err == nil || err.Error() != "writing file: file too large" {
		t.Errorf("got %v", err)
	}
	wantOnly(t, "file", "old")
}

// No clean-up runs here, as none does in a process that is killed.
func TestAHalfWrittenFileHasNoName(t *testing.T) {
	t.Chdir(t.TempDir())
	var err error
	withFileLimit(t, 1<<20, func() { err = writeUnnamed(".temp", make([]byte, 2<<20), 0o600) })
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip("this file system has no unnamed files")
	}
	if left, _ := os.ReadDir("."); err == nil || len(left) != 0 {
		t.Errorf("got %v and the files %v", err, left)
	}
}
