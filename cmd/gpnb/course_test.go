package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
)

func TestTheExperimentsCommandGivesItsNotebooksRuns(t *testing.T) {
	n, err := notebook.Read("../../notebooks/13-experiment.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	var s samples
	for _, c := range n.Cells {
		if c.Type == "code" {
			s.cells = append(s.cells, string(c.Source)+"\n")
			continue
		}
		for _, command := range samplesIn(t, string(c.Source)).commands {
			s.commands = append(s.commands, fmt.Sprintf(`test "$(%s)" = "$(cat next.csv)"`, strings.TrimSpace(command)))
		}
	}
	if len(s.commands) != 1 {
		t.Fatalf("the notebook has %d commands", len(s.commands))
	}
	s.cells = append(s.cells, `next.Save("next.csv")`)
	s.run(t)
}
