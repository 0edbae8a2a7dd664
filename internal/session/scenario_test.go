package session

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/session/sessiontest"
)

// open returns an empty notebook, which is closed when the test ends.
func open(t testing.TB) *sessiontest.Notebook {
	t.Helper()
	s, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return &sessiontest.Notebook{Session: s}
}

// mustRun runs cells that must succeed, and returns what the last one did.
func mustRun(t testing.TB, n *sessiontest.Notebook, cells ...string) (o sessiontest.Outcome) {
	t.Helper()
	for _, code := range cells {
		if o = n.Run(t.Context(), code); o.Err != nil {
			t.Fatalf("%s\n%v", code, o.Err)
		}
	}
	return o
}

// In cells.json an absent field is not checked, and a null result means that there is none.
func TestScenarios(t *testing.T) {
	data, err := os.ReadFile("testdata/cells.json")
	if err != nil {
		t.Fatal(err)
	}
	var scenarios []struct {
		Name  string
		Cells []struct {
			Code     string
			Stdout   *string
			Result   json.RawMessage
			Error    bool
			ErrorHas string `json:"error_has"`
		}
	}
	if err := json.Unmarshal(data, &scenarios); err != nil {
		t.Fatal(err)
	}
	for _, scenario := range scenarios {
		t.Run(scenario.Name, func(t *testing.T) {
			n := open(t)
			for _, c := range scenario.Cells {
				o := n.Run(t.Context(), c.Code)
				if (o.Err != nil) != c.Error || c.Error && !strings.Contains(o.Err.Error(), c.ErrorHas) {
					t.Fatalf("%s\nerror: %v", c.Code, o.Err)
				}
				if c.Stdout != nil && o.Stdout != *c.Stdout {
					t.Errorf("%s\nprinted %q, want %q", c.Code, o.Stdout, *c.Stdout)
				}
				var want *string
				if json.Unmarshal(c.Result, &want) == nil && ((want == nil) != (o.Result == nil) || want != nil && o.Text() != *want) {
					t.Errorf("%s\nresult %q, want %s", c.Code, o.Text(), c.Result)
				}
			}
		})
	}
}

func TestStateIsNotRecomputed(t *testing.T) {
	n := open(t)
	mustRun(t, n, "n := 0; f := func() int { n++; return n }; v := f()")
	for range 2 {
		if got := mustRun(t, n, "fmt.Println(v, n)").Stdout; got != "1 1\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestClosuresOfANamedTypeInALoop(t *testing.T) {
	o := mustRun(t, open(t), "type Obj func() float64; var fs []Obj; for _, l := range []float64{0.5,2,8} "+
		"{ w := l; fs = append(fs, Obj(func() float64 { return w })) }; fmt.Println(fs[0](), fs[1](), fs[2]())")
	if o.Stdout != "0.5 2 8\n" {
		t.Errorf("got %q", o.Stdout)
	}
}
