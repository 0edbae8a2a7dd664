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
			s := samplesIn(t, p.text)
			printed := s.run(t)
			for _, stated := range statedText.FindAllStringSubmatch(strings.Join(s.cells, ""), -1) {
				if !slices.Contains(strings.Split(printed, "\n"), stated[1]) {
					t.Errorf("no line is %q in\n%s", stated[1], printed)
				}
			}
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
		case "text", "console":
		default:
			t.Errorf("a block has the language %q, which nothing tests:\n%s", language, code)
		}
	}
	return s
}

// run tries the samples in an empty folder, and returns what the cells printed.
func (s samples) run(t *testing.T) (printed string) {
	t.Helper()
	for _, text := range s.covariances {
		if _, err := dsl.Parse(strings.TrimSpace(text)); err != nil {
			t.Error(err)
		}
	}
	dir := withFiles(t, map[string]string{"samples.go": "// %%\n" + strings.Join(s.cells, "// %%\n")})
	if s.cells != nil {
		got := gpnb(t, dir, "run", "samples.go")
		if got.exit != exitOK {
			t.Fatal(got.stderr)
		}
		printed = got.stdout
	}
	for _, script := range s.commands {
		runShell(t, dir, script)
	}
	return printed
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
