package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
)

// testdata/released holds the code of the course and of the manual as they were released,
// in fenced blocks. It is never edited: a change that stops it running is listed in breaks.

// A namedBreak is the upgrade step that a released file needs.
type namedBreak struct {
	file      string // such as "regression.md" or "00-tour.ipynb"
	old, new  string // every old in its code becomes new
	changelog string // words of CHANGELOG.md that tell users so
}

// These two tutorials check that gp.Bayes() is less sure than a plain fit.
var breaks = []namedBreak{
	{"02-classification.ipynb", `c := gp.Classify("se", x, y, `, `c := gp.Classify("se", x, y, gp.BestFit(), `, "add `gp.BestFit()`"},
	{"05-integrating.ipynb", `noise(sn=0.3)", x, y)`, `noise(sn=0.3)", x, y, gp.BestFit())`, "add `gp.BestFit()`"},
}

func TestWhatWasReleasedStillRuns(t *testing.T) {
	paths, err := filepath.Glob("testdata/released/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	today := todaysSamples(t)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := strings.ReplaceAll(readFile(t, path), "\r", "")
			for _, b := range breaks {
				if b.file == name {
					text = strings.ReplaceAll(text, b.old, b.new)
				}
			}
			released := samplesIn(t, text)
			if released.equal(today[name]) {
				t.Skip("today's is the same, and has its own test")
			}
			released.run(t) // what it prints may have improved since
		})
	}
}

func TestTheChangelogNamesEveryBreak(t *testing.T) {
	changelog, _ := os.ReadFile("../../CHANGELOG.md")
	words := strings.Join(strings.Fields(string(changelog)), " ")
	for _, b := range breaks {
		if !strings.Contains(readFile(t, "testdata/released", b.file+".txt"), b.old) {
			t.Errorf("%s has no %q", b.file, b.old)
		}
		if b.changelog == "" || !strings.Contains(words, b.changelog) {
			t.Errorf("the changelog does not say %q", b.changelog)
		}
	}
}

// todaysSamples returns those of each notebook, by its file's name.
func todaysSamples(t *testing.T) map[string]samples {
	today := map[string]samples{}
	paths, _ := filepath.Glob("../../notebooks/*.ipynb")
	for _, path := range paths {
		n, err := notebook.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		var s samples
		for _, c := range n.Cells {
			if c.Type == "code" {
				s.cells = append(s.cells, string(c.Source)+"\n")
			}
		}
		today[filepath.Base(path)] = s
	}
	return today
}

func (s samples) equal(other samples) bool {
	return slices.Equal(s.cells, other.cells) && slices.Equal(s.commands, other.commands) &&
		slices.Equal(s.covariances, other.covariances)
}
