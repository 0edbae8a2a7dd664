package main

import (
	"encoding/json"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/internal/manualtest"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/prelude"
)

const (
	projectRoot = "../../"
	manualRoot  = projectRoot + "docs/"
)

// A page is a Markdown file of the manual.
type page struct{ path, text string }

func readManual(t *testing.T) []page {
	t.Helper()
	pages := []page{{projectRoot + "README.md", manualtest.Read(t, projectRoot+"README.md")}}
	err := filepath.WalkDir(manualRoot, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, page{path, manualtest.Read(t, path)})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	statedText = regexp.MustCompile(`(?m)// Output: (.*)$`)
)

// The language of a block says how it is tested; docs/internals/checks.md lists them.
func TestTheManualsSamplesRun(t *testing.T) {
	for _, p := range readManual(t) {
		t.Run(strings.TrimPrefix(filepath.ToSlash(p.path), projectRoot), func(t *testing.T) {
			t.Parallel()
			results := samplesIn(t, p.text).run(t)
			for _, r := range results {
				for _, stated := range statedText.FindAllStringSubmatch(r.code, -1) {
					if !slices.Contains(strings.Split(r.text, "\n"), stated[1]) {
						t.Errorf("no line is %q in\n%s", stated[1], r.text)
					}
				}
			}
			p.checkResults(t, results)
		})
	}
}

// samples are the code of one page.
type samples struct{ cells, commands, covariances []string }

func samplesIn(t *testing.T, markdown string) (s samples) {
	t.Helper()
	for _, block := range fence.FindAllStringSubmatch(markdown, -1) {
		switch language, code := block[1], block[2]; language {
		case "go":
			s.cells = append(s.cells, code)
		case "sh":
			s.commands = append(s.commands, code)
		case "cov":
			s.covariances = append(s.covariances, code)
		case "json":
			if !json.Valid([]byte(code)) {
				t.Errorf("not JSON:\n%s", code)
			}
		case "output", "text", "console":
		default:
			t.Errorf("a block has the language %q, which nothing tests:\n%s", language, code)
		}
	}
	return s
}

// run tries the samples in an empty folder, and returns what each cell showed.
func (s samples) run(t *testing.T) []cellResult {
	t.Helper()
	for _, text := range s.covariances {
		if _, err := dsl.Parse(strings.TrimSpace(text)); err != nil {
			t.Error(err)
		}
	}
	dir := withFiles(t, map[string]string{"samples.go": "// %%\n" + strings.Join(s.cells, "// %%\n")})
	var results []cellResult
	if s.cells != nil {
		got := gpnb(t, dir, "run", "samples.go", "-o", "samples.ipynb")
		if got.exit != exitOK {
			t.Fatal(got.stderr)
		}
		n, err := notebook.Read(filepath.Join(dir, "samples.ipynb"))
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range n.Cells {
			results = append(results, resultOf(t, c))
		}
	}
	for _, script := range s.commands {
		runShell(t, dir, script)
	}
	return results
}

func runShell(t *testing.T, dir, script string) {
	t.Helper()
	self := gpnbCommand(t, dir)
	shell := exec.CommandContext(t.Context(), "sh", "-ec", `gpnb() { "$0" "$@"; }`+"\n"+script, self.Path)
	shell.Dir, shell.Env = self.Dir, self.Env
	if out, err := shell.CombinedOutput(); err != nil {
		t.Errorf("%s%v:\n%s", script, err, out)
	}
}

func TestTheManualNamesWhatExists(t *testing.T) {
	for name, path := range map[string]string{"gp": "gplib", "fig": "gplib/figure", "table": "gplib/table"} {
		library, err := prelude.New().Import("github.com/gpnb/gpnb/" + path)
		if err != nil {
			t.Fatal(err)
		}
		member := regexp.MustCompile(`\b` + name + `\.([A-Z]\w*)`)
		for _, p := range readManual(t) {
			for _, found := range member.FindAllStringSubmatch(p.text, -1) {
				if library.Scope().Lookup(found[1]) == nil {
					t.Errorf("%s speaks of %s, which does not exist", p.path, found[0])
				}
			}
		}
	}
}

func TestTheManualListsTheCommands(t *testing.T) {
	var rows [][]string
	for _, c := range commands {
		usage := strings.TrimSpace(c.name + " " + c.synopsis)
		rows = append(rows, []string{manualtest.Code(strings.ReplaceAll(usage, "|", `\|`)), c.summary})
	}
	manualtest.Table(t, manualRoot+"reference/commands.md", []string{"Command", "Use it to"}, rows)
}
