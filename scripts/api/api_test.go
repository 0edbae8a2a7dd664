package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheRecordedAPIStillHolds(t *testing.T) {
	t.Chdir("../..")
	m, err := load()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range m.public {
		if _, err := os.Stat(m.recordOf(p)); err != nil {
			t.Errorf("%s is public, but has no record; run go run ./scripts/api", p.Path())
		}
	}
	records, _ := filepath.Glob(filepath.Join(recordDir, "*.txt"))
	if len(records) == 0 {
		t.Fatal("found no records")
	}
	for _, path := range records {
		record, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if broken := m.breaks(record); broken != nil {
			t.Errorf("code written against %s may no longer compile:\n\t%s\nUndo that or, if it is meant, run go run ./scripts/api", path, strings.Join(broken, "\n\t"))
		}
	}
}

const sample = `package p
const Half, Name = 0.5, "a"
type Kind int
const First Kind = 1
var Default *Model
type core struct{ Lent int }
func (*core) Lend() {}
type Model struct { core; Mean []float64 }
type Other = Model
type Key struct { A int; hidden bool }
func (Key) String() string
type Hidden struct { rows []int }
type Shower interface { Show(level int) }
func Fit(cov string, more ...int) (*Model, error)
`

func compile(t *testing.T, source string) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := (&types.Config{IgnoreFuncBodies: true}).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOnlyIncompatibleChangesBreakARecord(t *testing.T) {
	record, err := declarations(compile(t, sample))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ old, now, want string }{
		{"cov string", "covariance string", ""},
		{"func Fit", "func More()\nfunc Fit", ""},
		{"A int;", "A, B int;", ""},
		{"rows []int", "rows map[int]int", ""},
		{"func Fit", "func fit", "Fit: removed"},
		{"more ...int", "more []int", "Fit: changed"},
		{"Mean []float64", "Mean []float32", "Mean: changed"},
		{"Lent int", "lent int", "Lent: removed"},
		{"Lend()", "lend()", "Lend: removed"},
		{"func (Key)", "func (*Key)", "String: removed"},
		{"hidden bool", "hidden []bool", "old is comparable, new is not"},
		{"Show(level int)", "Show(level int); Hide()", "Hide: added"},
		{"Kind = 1", "Kind = 2", "First: value changed"},
		{"0.5", "0.25", "Half: value changed"},
		{"Other = Model", "Other Model", "Other: changed"},
	} {
		m := &module{known: map[string]*types.Package{"p": compile(t, strings.Replace(sample, test.old, test.now, 1))}}
		if got := strings.Join(m.breaks(record), "\n"); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s to %s: got %q, want %q", test.old, test.now, got, test.want)
		}
	}
	if got := new(module).breaks(record); len(got) != 1 || got[0] != "package p: removed" {
		t.Errorf("without the package, got %q", got)
	}
}
