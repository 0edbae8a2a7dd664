package cell

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// doubts warns of valid Go that means something else in Python and R, and that a Go programmer would hardly write.
func (c *checker) doubts() (warnings []string) {
	if c.src.isProgram() {
		return nil
	}
	for _, root := range c.src.roots() {
		for n := range ast.Preorder(root) {
			if doubt := c.doubt(n); doubt != "" {
				at := c.scope.fset.Position(n.Pos())
				warnings = append(warnings, fmt.Sprintf("%s:%d: %s", at.Filename, at.Line, doubt))
			}
		}
	}
	warnings = slices.Compact(warnings)
	return warnings[:min(len(warnings), maxErrors)]
}

func (c *checker) doubt(n ast.Node) string {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		x, y := integerLiteral(n.X), integerLiteral(n.Y)
		switch {
		case x == "" || y == "":
		case n.Op == token.XOR && (x == "2" || x == "10"):
			return fmt.Sprintf("%s^%s is an exclusive or; for a power write math.Pow(%[1]s, %[2]s)", x, y)
		case n.Op == token.QUO && c.dropsFraction(n):
			return fmt.Sprintf("%s/%s divides whole numbers, and gives %v; for the fraction write %[1]s.0/%[2]s", x, y, c.info.Types[n].Value)
		}
	case *ast.CallExpr:
		fn, isBuiltin := callee(c.info, n).(*types.Builtin)
		if isBuiltin && (fn.Name() == "print" || fn.Name() == "println") && slices.ContainsFunc(n.Args, c.printsAsAddress) {
			return "Go's " + fn.Name() + " gives only the address of such a value; use show or fmt.Println"
		}
	}
	return ""
}

// integerLiteral returns the text of an integer with any minus sign, or "".
func integerLiteral(e ast.Expr) string {
	sign := ""
	if u, ok := e.(*ast.UnaryExpr); ok && u.Op == token.SUB {
		sign, e = "-", u.X
	}
	if lit, ok := e.(*ast.BasicLit); ok && lit.Kind == token.INT {
		return sign + lit.Value
	}
	return ""
}

// dropsFraction reports whether a quotient of integer constants is inexact, and is zero or is used as a float.
func (c *checker) dropsFraction(quotient *ast.BinaryExpr) bool {
	x, y, result := c.info.Types[quotient.X].Value, c.info.Types[quotient.Y].Value, c.info.Types[quotient]
	if x == nil || y == nil || result.Value == nil || constant.Compare(constant.BinaryOp(result.Value, token.MUL, y), token.EQL, x) {
		return false
	}
	basic, ok := result.Type.Underlying().(*types.Basic)
	return constant.Sign(result.Value) == 0 || ok && basic.Info()&types.IsFloat != 0
}

func (c *checker) printsAsAddress(e ast.Expr) bool {
	t := c.info.TypeOf(e)
	if t == nil {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}
