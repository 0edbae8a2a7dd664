//go:build !race

package notebooks

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/kernel"
)

// A student works in the session of a notebook that has been run from top to bottom.
type student struct {
	t        *testing.T
	notebook *notebook.Notebook
	session  kernel.Evaluator
	checks   int
}

// run runs code as a new cell, and returns what it shows as text.
func (s *student) run(code string) string {
	s.t.Helper()
	var out screen
	result, err := s.session.Execute(s.t.Context(), kernel.Cell{Code: code, Count: 100}, &out)
	if err != nil {
		s.t.Fatalf("%s\nfailed: %v", code, err)
	}
	if result != nil {
		out.Display(*result)
	}
	return out.text.String()
}

// edit runs one of the notebook's cells again, after replacing each old text with the new one that follows it.
func (s *student) edit(id string, oldNew ...string) {
	s.t.Helper()
	i := slices.IndexFunc(s.notebook.Cells, func(c *notebook.Cell) bool { return c.ID == id })
	if i < 0 {
		s.t.Fatalf("no cell has the id %q", id)
	}
	code := string(s.notebook.Cells[i].Source)
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(code, pair[0]) {
			s.t.Fatalf("cell %s has no %q", id, pair[0])
		}
		code = strings.ReplaceAll(code, pair[0], pair[1])
	}
	s.run(code)
}

// rerun runs some of the notebook's cells again, as they stand.
func (s *student) rerun(ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		s.edit(id)
	}
}

// finds checks that a number, given as a Go expression, lies in a range.
func (s *student) finds(expression string, low, high float64) {
	s.t.Helper()
	s.checks++
	value, err := strconv.ParseFloat(strings.TrimSpace(s.run("float64("+expression+")")), 64)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Logf("%s = %.4g", expression, value)
	if !(low <= value && value <= high) {
		s.t.Errorf("%s is %g, not from %g to %g", expression, value, low, high)
	}
}

// sees checks that some code shows a text.
func (s *student) sees(code, want string) {
	s.t.Helper()
	s.checks++
	if got := s.run(code); !strings.Contains(got, want) {
		s.t.Errorf("%s shows no %q:\n%s", code, want, got)
	}
}

// holds checks that a Go expression is true.
func (s *student) holds(condition string) {
	s.t.Helper()
	s.sees(condition, "true")
}

// summaryReaders is a cell that declares functions to read a model's summary, as a student does by eye.
const summaryReaders = `interval := func(m *gp.Model, key string) (ends [2]float64) {
	row := m.Table().Filter(func(r table.Row) bool { return r.Text("parameter") == key })
	fmt.Sscan(row.Col("2.5%").Strings()[0]+" "+row.Col("97.5%").Strings()[0], &ends[0], &ends[1])
	return ends
}
holds := func(m *gp.Model, key string, truth float64) bool {
	return interval(m, key)[0] < truth && truth < interval(m, key)[1]
}
coefficient := func(m *gp.Model, row int, column string) float64 { return m.Coefficients().Col(column).Floats()[row] }`

// A screen keeps the text of a cell's output.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(_ kernel.Stream, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text.WriteString(text)
}

func (s *screen) Display(d kernel.Display) {
	if d.ID == "" { // not a progress bar
		s.Write(kernel.Stdout, string(d.Data["text/plain"])+"\n")
	}
}

func (*screen) Update(kernel.Display) {}
func (*screen) Clear(bool)            {}

func (*screen) Input(context.Context, string, bool) (string, error) { return "", io.EOF }
