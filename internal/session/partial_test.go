package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/progress"
	"github.com/gpnb/gpnb/internal/session/sessiontest"
	"github.com/gpnb/gpnb/kernel"
)

// stopAt runs code, and interrupts it when its work reports a detail that begins so.
// It returns the traceback.
func stopAt(t *testing.T, n *sessiontest.Notebook, detail, code string) string {
	t.Helper()
	s := n.Session.(*Session)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = progress.With(ctx, func(u progress.Update) {
		if strings.HasPrefix(u.Detail, detail) {
			cancel()
			<-s.machine.Context().Done()
		}
	})
	defer s.console.attach(new(transcript))()
	_, err := s.run(ctx, 9, code)
	e := new(kernel.Error)
	if !errors.As(err, &e) || e.Name != "interrupt" {
		t.Fatalf("%s\nends with %v, not an interrupt", code, err)
	}
	return strings.Join(e.Traceback, "\n")
}

func TestStopEndsTheCellAndKeepsTheSearchSoFar(t *testing.T) {
	n := open(t)
	saved := filepath.Join(t.TempDir(), "best.gpnb")
	mustRun(t, n, "path := "+strconv.Quote(saved), `x := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}; y := []float64{0, 1, 3, 2, 5, 4, 7, 9, 8, 9}
		var m *gp.Model; reached := false; search := gp.Search
		func job() { best := gp.Search(x, y).Best(); reached = true; best.Save(path) }`)
	for _, c := range []struct{ code, name string }{
		{"m = gp.Search(x, y).Best(); m.Save(path)", "partial"},
		{"for range 3 { r, _ := search(x, y); reached = true; r.Best().Save(path) }", "partial2"},
		{"job()", "partial3"},
		{"k := 1\nr, err := gp.Search(\nx, y)\nreached = true", "r"},
		{"r := gp.Search(x, y)", "partial4"},
	} {
		traceback := stopAt(t, n, "2 candidates", c.code)
		if !strings.Contains(traceback, "kept in the variable "+c.name+".") {
			t.Errorf("%s\nends with\n%s", c.code, traceback)
		}
		if got := mustRun(t, n, c.name).Text(); !strings.Contains(got, "the best so far") {
			t.Errorf("%s is\n%s", c.name, got)
		}
		if got := mustRun(t, n, "fmt.Sprint(m == nil, reached, "+c.name+".Best().Len())").Text(); got != "true false 10" {
			t.Errorf("after %s\nm == nil, reached and the rows are %s", c.code, got)
		}
		if _, err := os.Stat(saved); err == nil {
			t.Fatalf("%s\nwent on to save", c.code)
		}
	}
}

func TestStopKeepsTheStudySoFar(t *testing.T) {
	n := open(t)
	mustRun(t, n, "calls := 0\nfunc f(x float64) float64 { calls++; if calls == 4 { fmt.Println(); select {} }; return x * x }")
	interrupt(t, n, "study := gp.Minimize(f, []float64{-1, 2})")
	stopAt(t, n, "5 evaluations", "study := gp.Minimize(f, []float64{-1, 2})")
	for name, want := range map[string]string{"study.Y": "3", "slices.DeleteFunc(partial.Y, math.IsNaN)": "5"} {
		if got := mustRun(t, n, "import \"slices\"\nlen("+name+")").Text(); got != want {
			t.Errorf("%s has %s values, want %s", name, got, want)
		}
	}
	for _, name := range []string{"study", "partial"} {
		if got := mustRun(t, n, name).Text(); !strings.Contains(got, "interrupted") {
			t.Errorf("%s does not say that it is partial:\n%s", name, got)
		}
	}
}

func TestNoCallStartsAfterAStop(t *testing.T) {
	n, stopped := open(t), quiet()
	made := filepath.Join(t.TempDir(), "made")
	mustRun(t, n, `import ("io"; "os"); r, w := io.Pipe()
		func job(path string) { go func() { w.Write([]byte{1}); fmt.Print(1) }(); io.ReadFull(r, make([]byte, 2)); os.Mkdir(path, 0o777) }`)
	interrupt(t, n, "job("+strconv.Quote(made)+")")
	mustRun(t, n, "w.Close()")
	eventually(t, "the cell to exit", stopped)
	if _, err := os.Stat(made); err == nil {
		t.Error("the stopped cell went on to make a folder")
	}
}
