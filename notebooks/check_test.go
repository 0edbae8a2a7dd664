//go:build !race

// The race detector would take minutes over code that other tests cover.

package notebooks

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
)

var inf = math.Inf(1)

// A key is a notebook's answer key. Its parts run in order in one session, after the notebook.
type key struct {
	claims  func(s *student) // what the prose says of the outputs
	answers []answer         // one for each exercise
}

// An answer does what an exercise asks, and checks the result that it asks about.
type answer struct {
	quote string // words of the exercise, so that neither changes without the other
	work  func(s *student)
}

var keys = map[string]key{
	"00-tour":           tourKey,
	"01-regression":     regressionKey,
	"02-classification": classificationKey,
	"03-gplvm":          gplvmKey,
	"04-forecasting":    forecastingKey,
	"05-integrating":    integratingKey,
	"06-large-data":     largeDataKey,
	"07-search":         searchKey,
	"08-optimising":     optimisingKey,
	"09-sales":          salesKey,
	"10-map":            mapKey,
	"11-trial":          trialKey,
	"12-planet":         planetKey,
	"13-experiment":     experimentKey,
}

func TestTheCourse(t *testing.T) {
	files, _ := fs.Glob(Files, "*")
	for _, file := range files {
		name := strings.TrimSuffix(file, ".ipynb")
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir()) // with no other file around it
			if err := os.WriteFile(file, []byte(read(t, file)), 0o666); err != nil {
				t.Fatal(err)
			}
			n, err := notebook.Read(file)
			if err != nil {
				t.Fatal(err)
			}
			s, err := session.New(session.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			checkStoredOutputs(t, n, s)
			checkKey(t, n, s, keys[name])
		})
	}
}

func checkStoredOutputs(t *testing.T, n *notebook.Notebook, s *session.Session) {
	changes, err := n.Check(t.Context(), s, notebook.Options{})
	for _, c := range changes {
		t.Error(c)
	}
	if len(changes) > 0 {
		t.Log("If the new outputs are right, store them with make notebooks, and read the prose against them.")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func checkKey(t *testing.T, n *notebook.Notebook, s *session.Session, k key) {
	exercises := exercisesOf(n)
	if len(exercises) == 0 || len(exercises) != len(k.answers) || k.claims == nil {
		t.Fatalf("there are %d exercises and %d answers; the key needs one for each, and the claims", len(exercises), len(k.answers))
	}
	try := func(name string, work func(*student)) {
		t.Run(name, func(t *testing.T) {
			worker := &student{t: t, notebook: n, session: s}
			work(worker)
			if worker.checks == 0 {
				t.Error("nothing was checked")
			}
		})
	}
	try("claims", k.claims)
	for i, a := range k.answers {
		if !strings.Contains(exercises[i], a.quote) {
			t.Errorf("exercise %d no longer says %q", i+1, a.quote)
		}
		try(fmt.Sprint("exercise ", i+1), a.work)
	}
}

var listItem = regexp.MustCompile(`(?m)^(\d+\.|[-*]) .*`)

func exercisesOf(n *notebook.Notebook) []string {
	var text strings.Builder
	for _, c := range n.Cells {
		if c.Type == "markdown" {
			fmt.Fprintln(&text, c.Source)
		}
	}
	_, section, _ := strings.Cut(text.String(), "## Exercises")
	return listItem.FindAllString(section, -1)
}
