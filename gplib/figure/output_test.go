package figure

import (
	"os"
	"path/filepath"
	"testing"
)

// A second name of the old file would see a write in place.
func TestSaveNeverWritesIntoTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, other := filepath.Join(dir, "plot.svg"), filepath.Join(dir, "other")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(path, other); err != nil {
		t.Skip(err)
	}
	if err := New(HLine(1)).Save(path); err != nil {
		t.Fatal(err)
	}
	old, _ := os.ReadFile(other)
	saved, _ := os.ReadFile(path)
	if string(old) != "old" || len(saved) < 100 {
		t.Errorf("the old file holds %.20q, and the new one %.20q", old, saved)
	}
}
