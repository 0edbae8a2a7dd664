package difftest

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/ast/astutil"
)

// These print their number, so the output shows the order of evaluation. The error of the first
// is left to the notebook's rule.
const tracers = `func may[T any](n int, v T) (T, error) { fmt.Println(n); return v, nil }
func say[T any](n int, v T) T { fmt.Println(n); return v }`

// fallible returns the program with a tracer around each call that is the operand of an operator.
func (p program) fallible(t *testing.T) program {
	t.Helper()
	count := 0
	trace := func(c *astutil.Cursor) bool {
		call, isCall := c.Node().(*ast.CallExpr)
		if _, isOperand := c.Parent().(*ast.BinaryExpr); isCall && isOperand {
			count++
			tracer := []string{"may", "may", "say"}[count%3]
			c.Replace(&ast.CallExpr{Fun: ast.NewIdent(tracer), Args: []ast.Expr{ast.NewIdent(fmt.Sprint(count)), call}})
		}
		return true
	}
	traced := program{decls: slices.Concat(p.decls, []string{tracers})}
	for _, s := range p.stmts {
		fset := token.NewFileSet()
		literal, err := parser.ParseExprFrom(fset, "", "func() {\n"+s.code+"\n}", 0)
		if err != nil {
			t.Fatal(err)
		}
		var code strings.Builder
		if err := format.Node(&code, fset, astutil.Apply(literal, nil, trace).(*ast.FuncLit).Body.List); err != nil {
			t.Fatal(err)
		}
		s.code = code.String()
		traced.stmts = append(traced.stmts, s)
	}
	return traced
}
