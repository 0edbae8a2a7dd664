//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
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

// wantOnly checks that the working directory holds one file.
func wantOnly(t *testing.T, name, content string) {
	t.Helper()
	entries, _ := os.ReadDir(".")
	got, _ := os.ReadFile(name)
	if len(entries) != 1 || string(got) != content {
		t.Errorf("the files are %v, and %s holds %.20q", entries, name, got)
	}
}

func TestCheckForeseesWriteAndChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := Write("kept", []byte("old"), 0o444); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"kept": "read-only", ".": "a directory", "no/file": "no such file", "kept/file": "not a directory"} {
		for _, err := range []error{Check(path), Write(path, []byte("new"), 0o644)} {
			if err == nil || !strings.HasPrefix(err.Error(), "writing "+path+": ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", path, err, want)
			}
		}
	}
	if err := Check("new"); err != nil {
		t.Error(err)
	}
	wantOnly(t, "kept", "old")
}

func TestShutdownWaitsForAWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	staged := make(chan struct{})
	go func() {
		_ = withTemporary("file", []byte("new"), 0o600, func(temp string) error {
			close(staged)
			time.Sleep(20 * time.Millisecond)
			return os.Rename(temp, "file")
		})
	}()
	<-staged
	Shutdown()
	defer staging.Unlock()
	wantOnly(t, "file", "new")
}
