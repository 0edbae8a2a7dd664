package export_test

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/export"
	"github.com/gpnb/gpnb/internal/export/exporttest"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/kernel"
)

var course = flag.Bool("course", false, "build and run every notebook of the course as a module of its own")

func TestTheCourse(t *testing.T) {
	paths, err := filepath.Glob("../../notebooks/*.ipynb")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			n, err := notebook.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			p, err := export.Translate(n, filepath.Dir(path))
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(p.Files["support.go"], "func must") || strings.Contains(p.Files["support.go"], "func check") {
				t.Errorf("an error is not tested where it arises:\n%s", p.Files["main.go"])
			}
			if *course {
				t.Parallel()
				checkModule(t, p, n)
			}
		})
	}
}

// checkModule builds a program away from where it was written, and holds it to the stored outputs.
func checkModule(t *testing.T, p *export.Program, n *notebook.Notebook) {
	written, dir := filepath.Join(t.TempDir(), "written"), filepath.Join(t.TempDir(), "moved")
	if _, err := p.Write(written); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(written, dir); err != nil {
		t.Fatal(err)
	}
	// With -trimpath, all the copies of gplib share one place in the build cache.
	exporttest.Go(t, dir, "vet", "-trimpath", ".")
	exporttest.Go(t, dir, "build", "-trimpath", "-ldflags=-s", "-o", "program.exe")
	var stderr strings.Builder
	run := exec.CommandContext(t.Context(), filepath.Join(dir, "program.exe"))
	run.Dir, run.Stderr = dir, &stderr
	stdout, err := run.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}

	replay := &replay{lines: comparableLines(string(stdout))}
	pictures := replay.expect(t, n)
	changes, err := n.Check(t.Context(), replay, notebook.Options{})
	if err != nil || len(changes) > 0 || len(replay.lines) > 0 {
		t.Errorf("%v\n%v\nleft over: %q", err, changes, replay.lines)
	}
	if saved, _ := filepath.Glob(filepath.Join(dir, p.Name+"-figures", "*.png")); len(saved) != pictures {
		t.Errorf("the notebook has %d pictures, and the program saves %q", pictures, saved)
	}
}

// A replay stands for a kernel. It answers each cell with as many of a program's lines as the cell had.
type replay struct {
	kernel.Evaluator
	lines  []string
	counts []int
}

func (*replay) Info() kernel.Info { return new(session.Session).Info() }

func (r *replay) Execute(_ context.Context, c kernel.Cell, out kernel.Output) (*kernel.Display, error) {
	n := min(r.counts[c.Count-1], len(r.lines))
	out.Write(kernel.Stdout, strings.Join(r.lines[:n], ""))
	r.lines = r.lines[n:]
	return nil, nil
}

// expect reduces the stored outputs to their text, and returns how many pictures they had.
func (r *replay) expect(t *testing.T, n *notebook.Notebook) (pictures int) {
	for _, c := range n.Cells {
		if c.Count == nil {
			continue
		}
		var text string
		for _, o := range c.Outputs {
			if plain, ok := o.Data["text/plain"]; ok {
				if err := json.Unmarshal(plain, &o.Text); err != nil {
					t.Fatal(err)
				}
				o.Text += "\n"
			}
			if o.Data["image/png"] != nil {
				pictures++
			}
			if o.Stream != "stderr" {
				text += string(o.Text)
			}
		}
		lines := comparableLines(text)
		r.counts = append(r.counts, len(lines))
		stream, _ := json.Marshal([]map[string]any{{"output_type": "stream", "name": "stdout", "text": lines}})
		c.Outputs = nil
		if err := json.Unmarshal(stream, &c.Outputs); err != nil {
			t.Fatal(err)
		}
	}
	return pictures
}

// comparableLines leaves out blank lines, and the time of a statement, which a program prints after its value.
func comparableLines(text string) []string {
	return slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "Wall time:")
	})
}
