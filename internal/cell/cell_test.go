package cell_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/session"
	"github.com/gpnb/gpnb/internal/session/sessiontest"
)

func open(t *testing.T) *sessiontest.Notebook {
	t.Helper()
	s, err := session.New(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return &sessiontest.Notebook{Session: s}
}

// A step is a cell and what it must give: what it prints and then its result,
// or "error: " and a part of the message.
type step struct{ code, want string }

// play runs the steps in one notebook.
func play(t *testing.T, steps ...step) {
	t.Helper()
	n := open(t)
	for _, s := range steps {
		o := n.Run(t.Context(), s.code)
		if part, fails := strings.CutPrefix(s.want, "error: "); fails {
			if o.Err == nil || !strings.Contains(o.Err.Error(), part) {
				t.Errorf("%s\n got error %v\nwant one with %q", s.code, o.Err, part)
			}
		} else if got := o.PrintedWithoutDoubts() + o.Text(); o.Err != nil || got != s.want {
			t.Errorf("%s\n got %q, error %v\nwant %q", s.code, got, o.Err, s.want)
		}
	}
}

var printed strings.Builder

// out and try are for the bodies given to likeGo. Their twins in a cell follow.
func out(values ...any) { fmt.Fprintln(&printed, values...) }

func try(f func()) {
	defer func() { out("recovered:", recover()) }()
	f()
}

const (
	cellOut = "func out(values ...any) { fmt.Println(values...) }\n"
	cellTry = "func try(f func()) { defer func() { out(\"recovered:\", recover()) }(); f() }\n"
)

// likeGo makes the compiler the oracle. It calls body, a function literal, and
// then runs its source as a cell, and as a function in a later cell, after the
// imports and other declarations of its file. All three must print the same.
func likeGo(t *testing.T, body func()) {
	t.Helper()
	printed.Reset()
	body()
	want := strings.ReplaceAll(printed.String(), "cell_test.", "main.")
	if want == "" {
		t.Fatal("the body prints nothing")
	}
	_, path, line, _ := runtime.Caller(1)
	decls, stmts := sourceAt(t, filepath.Base(path), line)
	if decls += cellOut; strings.Contains(stmts, "try(") {
		decls += cellTry
	}
	play(t, step{decls + stmts + "\n{}", want}, step{"func body() {" + stmts + "}\nbody()", want})
}

// sourceAt returns a test file's declarations, and the body of the literal that starts on a line.
func sourceAt(t *testing.T, name string, line int) (decls, stmts string) {
	t.Helper()
	src, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); !ok || !strings.HasPrefix(f.Name.Name, "Test") {
			decls += string(src[decl.Pos()-1:decl.End()-1]) + "\n"
		}
	}
	for n := range ast.Preorder(file) {
		if lit, ok := n.(*ast.FuncLit); ok && fset.Position(lit.Pos()).Line == line {
			return strings.Replace(decls, `"testing"`, `"fmt"`, 1), string(src[lit.Body.Lbrace : lit.Body.Rbrace-1])
		}
	}
	t.Fatalf("no function literal at %s:%d", name, line)
	return "", ""
}
