package session

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// power words x**y, which Go reads as x * (*y), and x^y, which is an exclusive or.
func (a adviser) power() string {
	for _, n := range a.Path {
		e, ok := n.(*ast.BinaryExpr)
		if !ok {
			continue
		}
		exponent := e.Y
		star, starred := e.Y.(*ast.StarExpr)
		switch {
		case starred && e.Op == token.MUL && star.Star == e.OpPos+1 && strings.Contains(a.fault.Msg, "cannot indirect"):
			exponent = star.X
		case e.Op == token.XOR && strings.Contains(a.fault.Msg, "operator ^ not defined"):
		default:
			continue
		}
		// Where these are powers, they bind more tightly than Go has bound them.
		return fmt.Sprintf("Go has no operator for powers; write math.Pow(%s, %s)", a.asFloat(rightmost(e.X)), a.asFloat(leftmost(exponent)))
	}
	return ""
}

func rightmost(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return rightmost(e.Y)
	case *ast.UnaryExpr:
		return rightmost(e.X)
	}
	return ast.Unparen(e)
}

func leftmost(e ast.Expr) ast.Expr {
	if b, ok := e.(*ast.BinaryExpr); ok {
		return leftmost(b.X)
	}
	return ast.Unparen(e)
}

// asFloat returns the code of a number, converted if it is an integer variable.
func (a adviser) asFloat(e ast.Expr) string {
	if a.has(e, types.IsInteger) && a.Info.Types[e].Value == nil {
		return a.call("float64", e)
	}
	return a.Text(e)
}

// call returns the code of a call with one argument.
func (a adviser) call(name string, e ast.Expr) string {
	text := a.Text(ast.Unparen(e))
	if len(text) > maxQuoted {
		text = "..."
	}
	return name + "(" + text + ")"
}

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}

// has reports whether e is of a basic type with one of some properties.
func (a adviser) has(e ast.Expr, properties types.BasicInfo) bool {
	basic, ok := underlying(a.Info.TypeOf(e)).(*types.Basic)
	return ok && basic.Info()&properties != 0
}

func (a adviser) isA(e ast.Expr, name string) bool {
	return isNamed(a.Info.TypeOf(e), tablePath, name)
}

// subject returns the largest expression that starts at the fault and has a value.
func (a adviser) subject() (subject ast.Expr) {
	for _, n := range a.Path {
		if e, ok := n.(ast.Expr); ok && e.Pos() == a.Pos && a.Info.Types[e].IsValue() {
			subject = e
		}
	}
	return subject
}

// misuse words a value that is used as its type does not allow.
func (a adviser) misuse() string {
	says := func(words string) bool { return strings.Contains(a.fault.Msg, words) }
	x := a.subject()
	switch {
	case says("arguments in call to"):
		return a.wrongCount()
	case says("cannot send to non-channel"):
		return "<- sends to a channel; to assign, write ="
	case says("no new variables"):
		return a.mend("to assign, write =")
	case says("mismatched types"), says("not defined on"), says("truncated to"):
		return a.mend(a.operands())
	case x == nil:
		return ""
	case says("cannot use"):
		return a.mend(a.conversion(x))
	case says("cannot index"), says("cannot slice"), says("cannot range over"):
		return a.mend(a.elements(x))
	case says("for built-in len"):
		if method, _, _ := types.LookupFieldOrMethod(a.Info.TypeOf(x), true, nil, "Len"); method != nil {
			return a.mend("write " + a.Text(x) + ".Len()")
		}
	case says("must be integer") && a.has(x, types.IsFloat):
		return a.mend("write " + a.call("int", x))
	case says("must not be negative"):
		if index, ok := innermost[*ast.IndexExpr](a.Path); ok && index.Index == x {
			return a.mend(fmt.Sprintf("to count from the end, write %s[len(%[1]s)%s]", a.Text(index.X), a.Text(x)))
		}
	case says("is not a function"):
		if call, ok := innermost[*ast.CallExpr](a.Path); ok && len(call.Args) == 0 {
			return a.mend("leave out the brackets")
		}
	case says("cannot convert") && a.has(x, types.IsString) && (says("to type int") || says("to type float")):
		return a.mend(`strconv.Atoi and strconv.ParseFloat read a number from text, after import "strconv"`)
	case says("non-boolean condition") && a.has(x, types.IsNumeric):
		return a.mend("compare it, as in " + a.Text(x) + " != 0")
	case strings.HasSuffix(a.fault.Msg, ") is not used"):
		if call, ok := x.(*ast.CallExpr); ok && a.Text(call.Fun) == "append" {
			return a.mend("to keep the longer list, write " + a.Text(call.Args[0]) + " = append(...)")
		}
		return a.mend("only a cell's last expression is shown, so write " + a.call("show", x))
	}
	return ""
}

// wrongCount gives the parameters with their names, in place of the compiler's lists of types.
func (a adviser) wrongCount() string {
	cause, _, _ := strings.Cut(a.fault.Msg, "\n")
	for _, n := range a.Path {
		call, ok := n.(*ast.CallExpr)
		if !ok || call.Rparen != a.Pos && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return arg.Pos() == a.Pos }) {
			continue
		}
		fun := call.Fun
		if s, ok := fun.(*ast.SelectorExpr); ok {
			fun = s.Sel
		}
		name := types.ExprString(fun)
		if sig, ok := underlying(a.Info.TypeOf(call.Fun)).(*types.Signature); ok && strings.HasSuffix(cause, name) {
			return cause + "; the call is " + usage(name, sig)
		}
	}
	return ""
}

// operands returns the mend for an operator whose operands do not suit it, or each other.
func (a adviser) operands() string {
	x, y, op := a.operation()
	if x == nil {
		return ""
	}
	arithmetic := op == token.ADD || op == token.SUB || op == token.MUL || op == token.QUO
	for _, pair := range [][2]ast.Expr{{x, y}, {y, x}} {
		e, other := pair[0], pair[1]
		_, isSlice := underlying(a.Info.TypeOf(e)).(*types.Slice)
		isConstant := a.Info.Types[e].Value != nil
		switch {
		case a.uncalled(e) != "":
			return a.uncalled(e)
		case arithmetic && a.isA(e, "Column"):
			return "arithmetic takes one number at a time; a table's Derive makes a column from each row"
		case op == token.ADD && isSlice && !isNumberSlice(a.Info.TypeOf(e)):
			return "append joins lists"
		case arithmetic && isSlice:
			return "arithmetic takes one number at a time; write a loop"
		case op == token.REM && a.has(e, types.IsFloat):
			return fmt.Sprintf("write math.Mod(%s, %s)", a.asFloat(x), a.asFloat(y))
		case isLiteral(e, token.CHAR) && a.has(other, types.IsString):
			return a.doubleQuotes(e)
		case op == token.ADD && a.isCharacter(e) && a.has(other, types.IsString):
			return "write " + a.call("string", e)
		case op == token.ADD && a.has(e, types.IsNumeric) && a.has(other, types.IsString):
			return "write " + a.call("fmt.Sprint", e)
		case isNamed(a.Info.TypeOf(e), "time", "Duration"): // its number is of nanoseconds
			return ""
		case a.has(e, types.IsInteger) && !isConstant && a.has(other, types.IsFloat) && op != token.REM && op != token.XOR:
			if types.Default(a.Info.TypeOf(other)) != types.Typ[types.Float64] {
				return ""
			}
			return cmp.Or(a.indexMend(e), a.assigneeMend(e), a.floatMend(e))
		}
	}
	return ""
}

func isNumberSlice(t types.Type) bool {
	element, ok := t.Underlying().(*types.Slice).Elem().Underlying().(*types.Basic)
	return ok && element.Info()&types.IsNumeric != 0
}

func (a adviser) isCharacter(e ast.Expr) bool {
	basic, ok := a.Info.TypeOf(e).(*types.Basic)
	return ok && (basic.Name() == "rune" || basic.Name() == "byte")
}

// floatMend returns the mend for an integer where a float64 is wanted. Converting a quotient
// would compile, but come too late for its fraction.
func (a adviser) floatMend(e ast.Expr) string {
	for n := range ast.Preorder(e) {
		if quotient, ok := n.(*ast.BinaryExpr); ok && quotient.Op == token.QUO && a.has(quotient, types.IsInteger) {
			return fmt.Sprintf("whole numbers divide with no fraction, so convert first: %s / %s", a.floatOperand(quotient.X), a.floatOperand(quotient.Y))
		}
	}
	return "write " + a.call("float64", e)
}

// floatOperand converts all but a literal, which takes its type from the other operand.
func (a adviser) floatOperand(e ast.Expr) string {
	if isLiteral(e, token.INT) {
		return a.Text(e)
	}
	return a.call("float64", e)
}

// operation returns the parts of the x + y or x += y that is at fault.
func (a adviser) operation() (x, y ast.Expr, op token.Token) {
	for _, n := range a.Path {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if !a.Info.Types[n].IsValue() {
				return n.X, n.Y, n.Op
			}
		case *ast.AssignStmt:
			if n.Tok >= token.ADD_ASSIGN && n.Tok <= token.AND_NOT_ASSIGN {
				return n.Lhs[0], n.Rhs[0], n.Tok - token.ADD_ASSIGN + token.ADD
			}
		}
	}
	return nil, nil, token.ILLEGAL
}

// indexMend returns the mend for an integer that is the only variable of a loop over a slice, or "".
func (a adviser) indexMend(e ast.Expr) string {
	for _, n := range a.Path {
		loop, ok := n.(*ast.RangeStmt)
		if !ok || loop.Key == nil || loop.Value != nil || a.Text(loop.Key) != a.Text(e) {
			continue
		}
		if _, isSlice := underlying(a.Info.TypeOf(loop.X)).(*types.Slice); isSlice {
			return fmt.Sprintf("%s is the index: write float64(%[1]s), or for the values, for _, %[1]s := range %s", a.Text(e), a.Text(loop.X))
		}
	}
	return ""
}

// assigneeMend returns the mend for an integer variable that the statement gives a fraction, or "".
func (a adviser) assigneeMend(e ast.Expr) string {
	s, ok := innermost[*ast.AssignStmt](a.Path)
	id, isName := e.(*ast.Ident)
	if !ok || !isName || s.Lhs[0] != e || !a.has(e, types.IsInteger) {
		return ""
	}
	if v, ok := a.Info.Uses[id].(*types.Var); ok && (v.Kind() == types.ParamVar || v.Kind() == types.ResultVar) {
		return "to hold fractions, declare it as a float64"
	}
	return fmt.Sprintf("to hold fractions, declare it with a point, as in %s := 0.0", a.Text(e))
}

// uncalled returns the mend for a function that needs no arguments and was not called, or "".
func (a adviser) uncalled(e ast.Expr) string {
	sig, ok := underlying(a.Info.TypeOf(e)).(*types.Signature)
	if !ok || sig.Results().Len() == 0 {
		return ""
	}
	needed := sig.Params().Len()
	if sig.Variadic() {
		needed--
	}
	if takesContext(sig) {
		needed--
	}
	if needed > 0 {
		return ""
	}
	return "to call it, write " + a.Text(e) + "()"
}

func isLiteral(e ast.Expr, kind token.Token) bool {
	lit, ok := e.(*ast.BasicLit)
	return ok && lit.Kind == kind
}

func (a adviser) doubleQuotes(char ast.Expr) string {
	text, _ := strconv.Unquote(a.Text(char))
	return "text goes in double quotes: " + strconv.Quote(text)
}

// conversion returns the mend for a value that is not of the type that is wanted.
func (a adviser) conversion(x ast.Expr) string {
	wants := func(t string) bool { return strings.Contains(a.fault.Msg, ") as "+t+" value") }
	if s, ok := innermost[*ast.AssignStmt](a.Path); ok && wants("int") && s.Rhs[0] == x && a.has(x, types.IsFloat) && a.assigneeMend(s.Lhs[0]) != "" {
		return a.assigneeMend(s.Lhs[0])
	}
	switch {
	case wants("string") && isLiteral(x, token.CHAR):
		return a.doubleQuotes(x)
	case wants("float64") && isNamed(a.Info.TypeOf(x), "time", "Duration"):
		return "its method Seconds gives a number"
	case wants("float64") && a.has(x, types.IsInteger):
		return cmp.Or(a.indexMend(x), a.floatMend(x))
	case wants("int") && a.has(x, types.IsFloat) && a.Info.Types[x].Value == nil:
		return a.call("int", x) + " drops the fraction"
	case wants("[]float64") && a.isA(x, "Column"):
		return "write " + a.Text(x) + ".Floats()"
	case !strings.Contains(a.fault.Msg, ") as func"):
		return a.uncalled(x)
	}
	return ""
}

// elements returns the mend for taking a table or a column as a slice.
func (a adviser) elements(x ast.Expr) string {
	index, indexed := innermost[*ast.IndexExpr](a.Path)
	switch {
	case a.isA(x, "Column"):
		return fmt.Sprintf("its values are %s.Floats() or %[1]s.Strings()", a.Text(x))
	case !a.isA(x, "Table"):
		return ""
	case indexed && index.X == x && isLiteral(index.Index, token.STRING):
		return fmt.Sprintf("write %s.Col(%s)", a.Text(x), a.Text(index.Index))
	}
	return "a table gives a column by Col, and rows by Head or Filter"
}
