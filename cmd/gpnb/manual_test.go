package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/internal/prelude"
)

// A page is a Markdown file of the manual.
type page struct{ path, text string }

func readManual(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	var pages []page
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, page{path, strings.ReplaceAll(string(text), "\r", "")})
	}
	return pages
}

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	statedText = regexp.MustCompile(`(?m)^// Output: (.*)$`)
	link       = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
	apiName    = regexp.MustCompile(`\bgp\.([A-Z]\w*)`)
)

// The language of a block says how it is tested; docs/architecture.md lists them.
func TestTheManualsSamplesRun(t *testing.T) {
	for _, p := range readManual(t) {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			var cells, commands []string
			for _, block := range fence.FindAllStringSubmatch(p.text, -1) {
				switch language, code := block[1], block[2]; language {
				case "go":
					cells = append(cells, code)
				case "sh":
					commands = append(commands, code)
				case "cov":
					if _, err := dsl.Parse(strings.TrimSpace(code)); err != nil {
						t.Error(err)
					}
				case "json":
					if !json.Valid([]byte(code)) {
						t.Errorf("not JSON:\n%s", code)
					}
				case "text", "console":
				default:
					t.Errorf("a block has the language %q, which nothing tests:\n%s", language, code)
				}
			}
			dir := t.TempDir()
			if cells != nil {
				runCells(t, dir, cells)
			}
			for _, script := range commands {
				runShell(t, dir, script)
			}
		})
	}
}

func runCells(t *testing.T, dir string, cells []string) {
	t.Helper()
	script := "// %%\n" + strings.Join(cells, "// %%\n")
	if err := os.WriteFile(filepath.Join(dir, "samples.go"), []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	got := gpnb(t, dir, "run", "samples.go")
	if got.exit != exitOK {
		t.Fatal(got.stderr)
	}
	for _, stated := range statedText.FindAllStringSubmatch(script, -1) {
		if !slices.Contains(strings.Split(got.stdout, "\n"), stated[1]) {
			t.Errorf("no line is %q in\n%s", stated[1], got.stdout)
		}
	}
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
	library, err := prelude.New().Import("github.com/gpnb/gpnb/gplib")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range readManual(t) {
		for _, name := range apiName.FindAllStringSubmatch(p.text, -1) {
			if library.Scope().Lookup(name[1]) == nil {
				t.Errorf("%s speaks of %s, which does not exist", p.path, name[0])
			}
		}
		for _, target := range link.FindAllStringSubmatch(prose(p.text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(p.path), target[1])); err != nil {
				t.Errorf("%s has a broken link: %v", p.path, err)
			}
		}
	}
}

// prose leaves out code, in which se[age](l=2) is no link.
func prose(markdown string) string {
	return regexp.MustCompile("`[^`]*`").ReplaceAllString(fence.ReplaceAllString(markdown, ""), "")
}
