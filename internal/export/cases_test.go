package export_test

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpnb/gpnb/internal/export"
	"github.com/gpnb/gpnb/internal/export/exporttest"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
)

// runCells returns what a notebook prints, and the error at which it stops.
func runCells(t *testing.T, n *notebook.Notebook) (string, error) {
	t.Helper()
	s, err := session.New(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var stdout strings.Builder
	err = n.Run(t.Context(), s, notebook.Options{Stdout: &stdout, Stderr: io.Discard})
	return stdout.String(), err
}

// unlike matches what is known to differ: the output of %who, and a blank line after text that ends in a newline.
var unlike = regexp.MustCompile(`(?m)^(var \w+ \w+)?\n`)

func TestProgramsAgreeWithTheirCells(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases := archive.Files[1:]
	var scripts []string
	var programs []*export.Program
	for _, c := range cases {
		scripts = append(scripts, strings.Replace(string(c.Data), "use fallible", string(archive.Files[0].Data), 1))
		programs = append(programs, exporttest.Translate(t, scripts[len(scripts)-1]))
	}
	batch := exporttest.Build(t, programs)
	exporttest.Go(t, batch.Dir, "vet", "./...")
	for i, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			want, err := runCells(t, exporttest.Read(t, scripts[i]))
			if (err != nil) != strings.HasPrefix(c.Name, "stop/") {
				t.Fatalf("the cells end with %v", err)
			}
			got := batch.Run(t, i, ".")
			if unlike.ReplaceAllString(got.Stdout, "") != unlike.ReplaceAllString(want, "") || got.Failed != (err != nil) {
				t.Fatalf("the program gives\n%s%s\nand the cells\n%s%v\n%s", got.Stdout, got.Stderr, want, err, programs[i].Files["main.go"])
			}
			if failure, ok := errors.AsType[*notebook.CellError](err); ok {
				cause := failure.Err.Value[strings.LastIndex(failure.Err.Value, ": ")+2:]
				if !strings.HasSuffix(got.Stderr, cause+"\n") {
					t.Errorf("the program stops with %q, and the cells with %q", got.Stderr, failure.Err.Value)
				}
			}
			if pictures, _ := filepath.Glob("script-figures/*.png"); len(pictures) != strings.Count(want, "Figure (")+strings.Count(want, "image of") {
				t.Errorf("it saves %q for\n%s", pictures, want)
			}
		})
	}
}
