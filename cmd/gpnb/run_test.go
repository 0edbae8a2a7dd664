package main

import (
	"bufio"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib"
)

const failingScript = "a := 6\nfmt.Println(a)\n// %%\na * 7\n// %%\nb\n// %%\na + 1\n"

func TestRunPrintsUpToTheFailingCell(t *testing.T) {
	dir := withFiles(t, map[string]string{"s.go": failingScript})
	got := gpnb(t, dir, "run", "s.go")
	if got.exit != exitFailure || got.stdout != "6\n42\n" || !strings.Contains(got.stderr, "s.go: cell 3, from line 6,") || !strings.Contains(got.stderr, "undefined: b") {
		t.Errorf("got %+v", got)
	}
	got = gpnb(t, dir, "run", "s.go", "--allow-errors")
	if got.exit != exitOK || got.stdout != "6\n42\n7\n" || !strings.Contains(got.stderr, "undefined: b") {
		t.Errorf("with --allow-errors got %+v", got)
	}
}

func TestAFailedRunIsWrittenButNeverOverItsInput(t *testing.T) {
	dir := withFiles(t, map[string]string{"s.go": failingScript})
	gpnb(t, dir, "run", "s.go", "-o", "s.ipynb", "--allow-errors")
	before := readFile(t, dir, "s.ipynb")
	for _, args := range []string{"run s.ipynb", "run s.ipynb -o ./s.ipynb", "run s.ipynb -o s.html"} {
		if got := gpnb(t, dir, strings.Fields(args)...); got.exit != exitFailure || readFile(t, dir, "s.ipynb") != before {
			t.Errorf("gpnb %s changed its input, or gave %+v", args, got)
		}
	}
	if page := readFile(t, dir, "s.html"); !strings.Contains(page, "42") || !strings.Contains(page, "undefined: b") {
		t.Errorf("the page lacks the outputs:\n%s", page)
	}
}

func TestAFailedRunReplacesNothing(t *testing.T) {
	dir := withFiles(t, map[string]string{"s.go": failingScript, "out/page.html": "good", "out/n.ipynb": "good"})
	for target, partial := range map[string]string{"out/page.html": "out/page.partial.html", "out/n.ipynb": "out/n.partial.ipynb"} {
		got := gpnb(t, dir, "run", "s.go", "-o", target)
		if got.exit != exitFailure || !strings.Contains(got.stderr, "undefined: b") || !strings.Contains(got.stderr, filepath.FromSlash(partial)) {
			t.Errorf("got %+v", got)
		}
		if readFile(t, dir, target) != "good" || !strings.Contains(readFile(t, dir, partial), "42") {
			t.Errorf("%s was replaced, or %s lacks the outputs", target, partial)
		}
	}
	before := readFile(t, dir, "out/n.partial.ipynb")
	got := gpnb(t, dir, "run", "out/n.partial.ipynb", "-o", "out/n.ipynb")
	if !strings.Contains(got.stderr, "n.partial.partial.ipynb") || readFile(t, dir, "out/n.partial.ipynb") != before {
		t.Errorf("the partial output replaced the input: %+v", got)
	}
}

func TestEditsMadeDuringARunAreKept(t *testing.T) {
	dir := withFiles(t, map[string]string{
		"n.ipynb": `{"nbformat":4,"cells":[{"cell_type":"code","source":"import \"os\"\nos.WriteFile(\"n.ipynb\", []byte(\"edited\"), 0o644)\n111*111"}]}`,
	})
	got := gpnb(t, dir, "run", "n.ipynb", "-o", "n.ipynb")
	if got.exit != exitFailure || !strings.Contains(got.stderr, "n.run.ipynb") || readFile(t, dir, "n.ipynb") != "edited" {
		t.Errorf("got %+v", got)
	}
	if !strings.Contains(readFile(t, dir, "n.run.ipynb"), "12321") {
		t.Error("the run's output was lost")
	}
}

func TestANotebookRunsInItsOwnDirectory(t *testing.T) {
	dir := withFiles(t, map[string]string{
		"sub/data.txt": "beside",
		"sub/n.ipynb":  `{"nbformat":4,"cells":[{"cell_type":"code","source":"import \"os\"\nb := os.ReadFile(\"data.txt\")\nfmt.Print(string(b))"}]}`,
	})
	if got := gpnb(t, dir, "run", "sub/n.ipynb", "-o", "out.html"); got.exit != exitOK || !strings.Contains(readFile(t, dir, "out.html"), "beside") {
		t.Errorf("got %+v", got)
	}
}

func TestCtrlCStopsARun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	cmd := gpnbCommand(t, withFiles(t, map[string]string{"s.go": "fmt.Println()\nfor {}"}), "run", "s.go", "--allow-errors")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	bufio.NewScanner(stdout).Scan()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(stderr.String(), "cell 1: interrupted") {
		t.Errorf("got %v and %q", err, &stderr)
	}
}

func TestEveryTermsFormulaBecomesMathML(t *testing.T) {
	dir := withFiles(t, map[string]string{"s.go": `
for _, term := range gp.Terms() {
	text := "se+" + term.Name
	switch term.Name {
	case "changepoint":
		text += "[0](se, rq)"
	case "custom":
		text += "(exp(-r/l) where l)"
	case "matern":
		text += "(angle)"
	default:
		text += "[1]"
	}
	show(gp.Fit(text+"+noise", [][]float64{{0, 0}, {1, 0}, {2, 1}, {3, 1}}, []float64{1, 2, 4, 3}))
}`})
	got := gpnb(t, dir, "run", "s.go", "-o", "s.html")
	if got.exit != exitOK {
		t.Fatalf("got %+v", got)
	}
	if page := readFile(t, dir, "s.html"); strings.Count(page, `<math display="block">`) < len(gplib.Terms()) ||
		strings.Contains(page, "$$") || strings.Contains(page, `class="latex"`) {
		t.Errorf("some formulas are not converted:\n%s", page)
	}
}

func TestCheckShowsWhatChanged(t *testing.T) {
	dir := withFiles(t, map[string]string{
		"s.go":      "%time gp.Cov(\"se(l=1,sf=1)\").Matrix([]int{0, 1})\n// %%\nfig.New(fig.HLine(0.25)).YRange(0, 1).Resize(150, 150)",
		"new.ipynb": `{"nbformat":4,"cells":[{"cell_type":"code","source":"1"}]}`,
	})
	t.Setenv("TMPDIR", dir)
	gpnb(t, dir, "run", "s.go", "-o", "s.ipynb")
	if got := gpnb(t, dir, "run", "s.ipynb", "--check"); got != (outcome{stdout: "s.ipynb: the outputs are as stored\n"}) {
		t.Errorf("got %+v", got)
	}
	edited := strings.NewReplacer("l=1,", "l=2,", "HLine(0.25)", "HLine(0.3)").Replace(readFile(t, dir, "s.ipynb"))
	if err := os.WriteFile(filepath.Join(dir, "s.ipynb"), []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	got := gpnb(t, dir, "run", "s.ipynb", "--check")
	for _, want := range []string{"cell 1 changed: %time gp.Cov", "- 1.0000  0.6065", "+ 1.0000  0.8825", "cell 2 changed", "picture 1: ", "gpnb-cell-2-"} {
		if !strings.Contains(got.stdout, want) || got.exit != exitFailure || !strings.Contains(got.stderr, "2 cells have changed") {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
	for args, want := range map[string]string{
		"run --check s.ipynb -o s.ipynb": "never changes",
		"run --check new.ipynb":          "no stored outputs",
		"run --check s.go":               "needs an .ipynb",
	} {
		if got := gpnb(t, dir, strings.Fields(args)...); got.exit == exitOK || !strings.Contains(got.stderr, want) {
			t.Errorf("gpnb %s: got %+v", args, got)
		}
	}
	if readFile(t, dir, "s.ipynb") != edited {
		t.Error("a check changed its input")
	}
}
