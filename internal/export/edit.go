package export

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// An editor replaces parts of a source text. A replacement swallows the earlier ones inside it,
// so a tree is edited from its leaves up.
type editor struct {
	src    string
	offset func(token.Pos) int
	edits  []edit // sorted, apart, and none empty
}

type edit struct {
	from, to int
	text     string
}

// inside returns the indices between which the edits of a range lie.
func (e *editor) inside(from, to int) (first, end int) {
	starting := func(at int) int {
		i, _ := slices.BinarySearchFunc(e.edits, at, func(e edit, at int) int { return e.from - at })
		return i
	}
	return starting(from), starting(to)
}

// slice returns a range as it now reads.
func (e *editor) slice(from, to int) string {
	var b strings.Builder
	first, end := e.inside(from, to)
	for _, edit := range e.edits[first:end] {
		b.WriteString(e.src[from:edit.from] + edit.text)
		from = edit.to
	}
	return b.String() + e.src[from:to]
}

func (e *editor) splice(from, to int, text string) {
	first, end := e.inside(from, to)
	e.edits = slices.Replace(e.edits, first, end, edit{from, to, text})
}

func (e *editor) all() string                       { return e.slice(0, len(e.src)) }
func (e *editor) between(from, to token.Pos) string { return e.slice(e.offset(from), e.offset(to)) }
func (e *editor) text(n ast.Node) string            { return e.between(n.Pos(), n.End()) }
func (e *editor) replace(n ast.Node, text string) {
	e.splice(e.offset(n.Pos()), e.offset(n.End()), text)
}
func (e *editor) retype(at token.Pos, old, s string) {
	e.splice(e.offset(at), e.offset(at)+len(old), s)
}

// surround puts lines around a statement. A comment at the end of its line stays there.
func (e *editor) surround(stmt ast.Node, before, after []string) {
	if len(before)+len(after) > 0 {
		from, to := e.offset(stmt.Pos()), e.commentEnd(e.offset(stmt.End()))
		e.splice(from, to, strings.Join(slices.Concat(before, []string{e.slice(from, to)}, after), "\n"))
	}
}

// commentEnd returns the end of the line, if only a semicolon or a comment follows an offset there.
func (e *editor) commentEnd(at int) int {
	line, _, _ := strings.Cut(e.src[at:], "\n")
	if rest := strings.TrimLeft(line, " \t;"); rest == "" || strings.HasPrefix(rest, "//") {
		return at + len(line)
	}
	return at
}

// postorder visits the nodes under root, each after its children. The stack ends with the parent.
func postorder(root ast.Node, visit func(n ast.Node, stack []ast.Node)) {
	var stack []ast.Node
	ast.Inspect(root, func(n ast.Node) bool {
		if n != nil {
			stack = append(stack, n)
			return true
		}
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		visit(n, stack)
		return true
	})
}

// contains reports whether a node under root, outside function literals, passes a test.
func contains(root ast.Node, test func(ast.Node) bool) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil || found || is[*ast.FuncLit](n) {
			return false
		}
		found = test(n)
		return true
	})
	return found
}

func is[T any](x any) bool {
	_, ok := x.(T)
	return ok
}

func isA[T ast.Node](n ast.Node) bool { return is[T](n) }

// parentOf returns the last node of a stack, or nil.
func parentOf(stack []ast.Node) ast.Node {
	if len(stack) == 0 {
		return nil
	}
	return stack[len(stack)-1]
}

// inList reports whether a statement stands where several could. A nil parent is a cell.
func inList(stmt, parent ast.Node) bool {
	switch parent := parent.(type) {
	case nil, *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
		return true
	case *ast.CommClause:
		return parent.Comm != stmt
	}
	return false
}

func unlabelled(stmt ast.Stmt) ast.Stmt {
	for {
		labelled, ok := stmt.(*ast.LabeledStmt)
		if !ok {
			return stmt
		}
		stmt = labelled.Stmt
	}
}
