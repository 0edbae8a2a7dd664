package difftest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/export"
	"github.com/gpnb/gpnb/internal/export/exporttest"
	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/internal/session/sessiontest"
)

var (
	programs  = flag.Int("programs", 40, "how many programs to generate")
	firstSeed = flag.Int("seed", 0, "the seed of the first program")
)

const (
	batchSize = 100 // programs in one go build
	separator = "(end of program)\n"
)

func TestGeneratedPrograms(t *testing.T) {
	end, compared := *firstSeed+*programs, 0
	for start := *firstSeed; start < end && !t.Failed(); start += batchSize {
		var batch []program
		for seed := start; seed < min(start+batchSize, end); seed++ {
			batch = append(batch, generate(seed))
		}
		var scripts, wants []string
		for i, want := range compiledOutputs(t, batch) {
			if want == "" {
				t.Logf("seed %d: the Go compiler crashes on it", start+i)
				continue
			}
			compared++
			cells := batch[i].cells(start + i)
			if got, err := runCells(t, cells); err != nil || got != want {
				t.Errorf("seed %d: %v\n%s\n%s", start+i, err, firstDifference(got, want), script(cells))
			}
			scripts = append(scripts, script(cells))
			wants = append(wants, want)
			if i%2 == 0 { // the compiler knows no rules, so here the cells are the judge
				cells = batch[i].fallible(t).cells(start + i/2)
				want, err := runCells(t, cells)
				if err != nil {
					t.Fatalf("seed %d: %v\n%s", start+i, err, script(cells))
				}
				scripts = append(scripts, script(cells))
				wants = append(wants, want)
			}
		}
		checkExported(t, scripts, wants)
	}
	t.Logf("compared %d programs", compared)
}

func script(cells []string) string { return strings.Join(cells, "\n// %%\n") }

// checkExported compares what scripts print, once they have been exported, with what they should.
func checkExported(t *testing.T, scripts, wants []string) {
	t.Helper()
	var programs []*export.Program
	for _, script := range scripts {
		programs = append(programs, exporttest.Translate(t, script))
	}
	batch := exporttest.Build(t, programs, "-gcflags=batch/...=-N -l -dwarf=false")
	for i, want := range wants {
		if got := batch.Run(t, i, batch.Dir); got.Failed || got.Stdout != want {
			t.Errorf("exported: %s\n%s\n%s", got.Stderr, firstDifference(got.Stdout, want), scripts[i])
		}
	}
}

// cells lays the program out in one of three ways: its variables are then globals or locals.
func (p program) cells(layout int) []string {
	const imports = "import \"slices\"\n"
	decls, stmts := strings.Join(p.decls, "\n"), p.body()
	switch layout % 3 {
	case 0:
		return []string{imports + stmts + "\n" + decls}
	case 1:
		return []string{"package main\n" + imports + decls + "\nfunc main() {\n" + stmts + "\n}"}
	}
	cells := append([]string{imports}, p.decls...)
	for _, s := range p.stmts {
		cells = append(cells, s.code+"\n{}") // the block keeps a last call from being shown
	}
	return cells
}

// compiledOutputs returns what each program prints when the Go compiler builds
// it, or "" for the rare one that crashes the compiler.
func compiledOutputs(t *testing.T, batch []program) []string {
	t.Helper()
	var src, calls strings.Builder
	src.WriteString("package main\nimport (\"fmt\"; \"math\"; \"slices\")\nvar _, _ = math.Pi, slices.Clip[[]int]\n")
	for i, p := range batch {
		fmt.Fprintf(&src, "%s\nfunc run%d() {\n%s\n}\n", strings.Join(p.decls, "\n"), i, p.body())
		fmt.Fprintf(&calls, "run%d(); fmt.Print(%q)\n", i, separator)
	}
	fmt.Fprintf(&src, "func main() {\n%s}\n", &calls)

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(src.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	run := exec.Command("go", "run", "-gcflags=-N -l -dwarf=false", "main.go") // optimising would take most of the time
	var stderr strings.Builder
	run.Dir, run.Stderr, run.Env = dir, &stderr, append(os.Environ(), "GOGC=400")
	out, err := run.Output()
	if strings.Contains(stderr.String(), "internal compiler error") {
		if half := len(batch) / 2; half > 0 {
			return append(compiledOutputs(t, batch[:half]), compiledOutputs(t, batch[half:])...)
		}
		return []string{""}
	}
	outputs := strings.Split(string(out), separator)
	if err != nil || len(outputs) != len(batch)+1 {
		t.Fatalf("go run: %v\n%s", err, &stderr)
	}
	return outputs[:len(batch)]
}

// runCells runs cells in a new notebook, and returns what they print.
func runCells(t *testing.T, cells []string) (printed string, err error) {
	t.Helper()
	s, err := session.New(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	ctx, cancel := context.WithTimeout(t.Context(), *limit)
	defer cancel()
	notebook := &sessiontest.Notebook{Session: s}
	for _, code := range cells {
		o := notebook.Run(ctx, code)
		printed += o.PrintedWithoutDoubts()
		if o.Err != nil {
			return printed, o.Err
		}
	}
	return printed, nil
}

func firstDifference(got, want string) string {
	g, w := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(g), len(w)) {
		if g[i] != w[i] {
			return fmt.Sprintf("line %d\n got: %s\nwant: %s", i+1, g[i], w[i])
		}
	}
	return ""
}
