//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(Write("file", []byte("old"), 0o600), os.Symlink("file", "link"), Write("link", []byte("new"), 0o644)); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile("file")
	if info, err := os.Stat("file"); err != nil || info.Mode() != 0o600 || string(content) != "new" {
		t.Errorf("got %q, %v, %v", content, info, err)
	}
}

func TestAFailureLeavesNothingBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("taken", 0o755); err != nil {
		t.Fatal(err)
	}
	err := Write("taken", nil, 0o644)
	if left, _ := filepath.Glob("*"); err == nil || len(left) != 1 {
		t.Errorf("got %v and the files %q", err, left)
	}
}

func TestAPipeIsWrittenToNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	content := make([]byte, 3)
	err = Write("pipe", []byte("new"), 0o644)
	if _, readErr := reader.Read(content); err != nil || string(content) != "new" {
		t.Errorf("got %q, %v, %v", content, err, readErr)
	}
}
