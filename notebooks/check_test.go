//go:build !race

// The race detector would take minutes over code that other tests cover.

package notebooks

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
)

func TestStoredOutputsAreCurrent(t *testing.T) {
	t.Chdir(t.TempDir()) // cells may write files
	if err := os.CopyFS(".", Files); err != nil {
		t.Fatal(err)
	}
	names, _ := fs.Glob(Files, "*")
	for _, name := range names {
		t.Run(strings.TrimSuffix(name, ".ipynb"), func(t *testing.T) {
			n, err := notebook.Read(name)
			if err != nil {
				t.Fatal(err)
			}
			s, err := session.New(session.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			changes, err := n.Check(t.Context(), s, notebook.Options{})
			for _, c := range changes {
				t.Error(c)
			}
			if err != nil {
				t.Error(err)
			}
			if t.Failed() {
				t.Log("If the new outputs are right, store them with make notebooks, and read the prose against them.")
			}
		})
	}
}
