package notebooks

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
)

// The tests against Jupyter run every notebook. These need only Go.

func TestEveryNotebookReads(t *testing.T) {
	names, err := fs.Glob(Files, "*")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	for _, name := range names {
		if _, err := notebook.Read(name); err != nil {
			t.Error(err)
		}
	}
}

func TestTheFirstTutorialComputesThePapersNumbers(t *testing.T) {
	n, err := notebook.Read("01-regression.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	s, err := session.New(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	path := filepath.Join(t.TempDir(), "out.ipynb")
	if err := n.Run(t.Context(), s, notebook.Options{}); err != nil {
		t.Fatal(err)
	}
	if err := n.Save(path); err != nil {
		t.Fatal(err)
	}
	out, _ := os.ReadFile(path)
	for _, want := range []string{
		"1.7029  1.4234  1.2175", "0.38023  0.78508  1.0271", // K and K*
		"y* = 0.956, variance 0.206", "l = 0.99, sf = 1.27, y* = 0.95, variance 0.21",
		"periodic(nu=0.300", "b given a: mean 0.110, variance 0.805",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the outputs lack %q", want)
		}
	}
	if pictures := strings.Count(string(out), `"image/png": "`); pictures != 7 {
		t.Errorf("%d pictures, want 7", pictures)
	}
}
