package session

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpnb/gpnb/kernel"
)

// A transcript records a cell's output as text, with displays in brackets.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(_ kernel.Stream, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text.WriteString(text)
}

func (t *transcript) Display(d kernel.Display) { t.Write("", "<"+string(d.Data["text/plain"])+">") }
func (t *transcript) Update(d kernel.Display)  { t.Write("", "{"+string(d.Data["text/plain"])+"}") }
func (t *transcript) Clear(bool)               {}

func (t *transcript) Input(context.Context, string, bool) (string, error) { return "", io.EOF }

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// transcribe runs a cell and returns its output, result and error as one text.
func transcribe(ctx context.Context, s *Session, code string) string {
	var out transcript
	result, err := s.Execute(ctx, kernel.Cell{Code: code, Count: 1}, &out)
	if err != nil {
		return out.String() + "error: " + err.Error()
	}
	if result != nil {
		return out.String() + string(result.Data["text/plain"])
	}
	return out.String()
}

func blankSession(t testing.TB) *Session { return open(t).Session.(*Session) }

func furnishedSession(t *testing.T) *Session {
	t.Helper()
	s := blankSession(t)
	if got := transcribe(t.Context(), s, `
type Base struct{ id int }
func (*Base) Touch() {}
// Point is a place.
type Point struct { Base; X, Y float64 }
func (p Point) Norm() float64 { return math.Hypot(p.X, p.Y) }
// νext steps forward.
func νext(p Point, by float64) Point { return p }
points := []Point{{X: 1}}
toy := gp.Data("toy")`); got != "" {
		t.Fatal(got)
	}
	return s
}

// wantCompletions takes code in which ¦ is the cursor, and the candidates replace what follows ‹.
func wantCompletions(t *testing.T, s *Session, code, want string) {
	t.Helper()
	start := strings.Index(code, "‹")
	before, after, _ := strings.Cut(strings.Replace(code, "‹", "", 1), "¦")
	found := s.Complete(before+after, len(before))
	var got []string
	for _, m := range found.Matches {
		got = append(got, m.Text)
	}
	if strings.Join(got, " ") != want || want != "" && (found.Start != start || found.End != len(before)) {
		t.Errorf("%q: got %q at %d:%d, want %q", code, got, found.Start, found.End, want)
	}
}

func TestComplete(t *testing.T) {
	s := furnishedSession(t)
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("my data/raw", 0o755); err != nil {
		t.Fatal(err)
	}
	for code, want := range map[string]string{
		"‹poi¦":                             "points",
		"x := ‹νe¦ + 1":                     "νext",
		"‹fallt¦":                           "fallthrough",
		"math.‹Flo¦":                        "Float32bits Float32frombits Float64bits Float64frombits Floor",
		"math.‹hyp¦":                        "Hypot",
		"points[0].‹¦":                      "Base Norm Touch X Y id",
		"νext(points[0], 1).\n‹N¦":          "Norm",
		"any(1).(Point).‹N¦":                "Norm",
		"Point{X: 1, ‹¦":                    "Base X Y",
		"var b strings.Builder\nb.‹WriteS¦": "WriteString",
		"for _, place := range points {\n\tplace.‹N¦":     "Norm",
		"func f(radius int) {\n\t_ = ‹radi¦":              "radius",
		"!ls\n%time m := gp.Fit(\"se\", 1, 1)\nm.‹LogEv¦": "LogEvidence",
		`gp.Fit("se", 1, 1).‹LogEv¦`:                      "LogEvidence",
		"import \"os\"\nos.‹Getw¦":                        "Getwd",
		"unknown.‹¦":                                      "",
		"1.‹¦":                                            "",
		"// ‹poi¦":                                        "",
		`fmt.Println("‹poi¦")`:                            "",

		`import "‹math/b¦`:                "math/big math/bits",
		"import (\n\"os\"\nr \"‹regex¦\"": "regexp",
		`gp.Data("‹co¦")`:                 "co2 coal",
		`toy.Col("‹¦`:                     "x y",
		`gp.Read("my data/‹¦`:             "raw/",

		`gp.Mean("x + ‹lo¦`:                      "log log10",
		`gp.Mean("‹c¦`:                           "centre constant cos",
		`gp.Mean("x*‹fa¦`:                        "factor",
		`gp.Fit("se", toy, y, gp.Mean("sqrt(‹x¦`: "x",
		`gp.Mean("a*x ‹w¦`:                       "where",
		`gp.Mean("a*x where ‹¦`:                  "",
		`gp.Mean("a*x where a ‹¦`:                "in prior",
		`gp.Mean("a*x where a prior ‹lo¦`:        "lognormal",

		`gp.Fit("‹mat¦", x, y)`:            "matern matern12 matern32 matern52",
		`gp.Fit(ctx, "se * (‹PER¦`:         "periodic",
		`k := "se+‹noi¦"`:                  "noise",
		`gp.Cov("se(‹¦`:                    "angle ard l sf",
		`gp.Cov("rq[0,1](l in [1,2], ‹al¦`: "alpha",
		`gp.Cov("periodic(‹¦`:              "l nu p sf",
		`gp.Likelihood("‹po¦`:              "poisson",
		`gp.Cov("se(l ‹¦`:                  "in prior",
		`gp.Cov("se(l prior ‹log¦`:         "lognormal",
		`gp.Cov("se(l=‹¦`:                  "",
		`gp.Cov("changepoint(se, ‹br¦`:     "brownian",
		`gp.Cov("changepoint(se, se, ‹w¦`:  "width",

		"‹%t¦":             "%time",
		"1\n%cd ‹my¦":      "my data/",
		"?math.‹Hyp¦":      "Hypot",
		"%time ‹poi¦":      "points",
		"x := 5 +\n%‹poi¦": "points",
	} {
		wantCompletions(t, s, code, want)
	}
	if got := transcribe(t.Context(), s, "m"); !strings.Contains(got, "undefined: m") {
		t.Errorf("completion declared a name: %s", got)
	}
}

func TestCompletedPriorsAreAccepted(t *testing.T) {
	s := blankSession(t)
	for _, prior := range priors {
		arguments := "(1,2)"
		if prior == "halfnormal" {
			arguments = "(1)"
		}
		if got := transcribe(t.Context(), s, `_ = gp.Cov("se(l prior `+prior+arguments+`)")`); got != "" {
			t.Errorf("%s: %s", prior, got)
		}
	}
}

// Whatever has been typed, and wherever the cursor is, the kernel answers.
func FuzzCursor(f *testing.F) {
	f.Add("%time for i := range gp.Fit(\"se[0](l~1)+(rq\", x.(T)[1:], `a\r\nb`).ν { /* c */ '\\'' }\n!ls -l\nfunc (p P) f() {\n?gp.F")
	f.Add("t := gp.Data(\"toy\").Drop(\"x\"); t, u = t, t.Col(\"y\")\ngp.Fit(ctx, \"se['x\", []any{t}, gp.Mean(`x`))")
	s := blankSession(f)
	f.Fuzz(func(t *testing.T, code string) {
		code = strings.ToValidUTF8(code, "")
		var cursors []int
		for at := range code + " " {
			cursors = append(cursors, at)
		}
		for _, at := range cursors {
			if found := s.Complete(code, at); !slices.Contains(cursors, found.Start) || found.Start > found.End || found.End > at {
				t.Errorf("at %d: got the range %d:%d", at, found.Start, found.End)
			}
			s.Inspect(code, at)
			s.IsComplete(code[:at])
		}
	})
}
