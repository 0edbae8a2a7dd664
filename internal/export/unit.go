package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// writeUnit puts a unit's statements in func run, and its definitions after that.
func (t *translator) writeUnit(out *layout, u *unit) {
	for _, root := range u.Roots() {
		postorder(root, func(n ast.Node, stack []ast.Node) { t.rewrite(u, n, stack) })
	}
	var opening, closing []string // statements that have no place in the cell's text
	for _, v := range u.removes {
		if v.entity.isAtTimesAbsent() {
			opening = append(opening, v.entity.counter+" = 0")
		}
	}
	for _, v := range u.declares {
		opening = append(opening, v.activation()...)
	}
	if u.Stmts == nil {
		opening = append(opening, t.initialisation(u)...)
		closing = t.callsOf(u, "main")
		if !u.last && t.endingOfMain(u) == open {
			closing = append(closing, t.names.pkg("fmt")+".Println()")
		}
	} else {
		for _, stmt := range u.Stmts.List {
			t.rewriteDeclaration(u, unlabelled(stmt))
		}
		t.endLines(u, slices.DeleteFunc(u.statements(), func(stmt ast.Stmt) bool { return isDefinition(stmt) }), !u.last)
	}
	opening = append(opening, t.callsOf(u, "init")...)
	out.definitions = append(out.definitions, t.cutDefinitions(u)...)

	text := strings.TrimSpace(strings.Join(slices.Concat(opening, []string{u.remainder()}, closing), "\n"))
	if u.enclosed {
		text = t.enclose(u, text)
	}
	out.body.WriteString(u.notes)
	if text != "" {
		out.body.WriteString(text + "\n")
		out.returned = u.terminates() && !u.enclosed
	}
}

// statements returns those that are not empty.
func (u *unit) statements() []ast.Stmt {
	if u.Stmts == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.Stmts.List), func(stmt ast.Stmt) bool { return is[*ast.EmptyStmt](stmt) })
}

// terminates reports whether the last statement is a return or a panic.
func (u *unit) terminates() bool {
	list := u.statements()
	if len(list) == 0 {
		return false
	}
	if stmt, ok := list[len(list)-1].(*ast.ExprStmt); ok {
		call, ok := stmt.X.(*ast.CallExpr)
		return ok && cell.Callee(u.Info, call) == types.Universe.Lookup("panic")
	}
	return is[*ast.ReturnStmt](list[len(list)-1])
}

// rewrite edits a node, whose children have been edited.
func (t *translator) rewrite(u *unit, n ast.Node, stack []ast.Node) {
	switch n := n.(type) {
	case *ast.Ident:
		if token.IsIdentifier(n.Name) { // and not inserted by a rule
			t.rewriteName(u, n, stack)
		}
	case *ast.CallExpr:
		t.rewriteCall(u, n)
	case *ast.BlockStmt:
		t.endLines(u, n.List, false)
	case *ast.CaseClause:
		t.endLines(u, n.Body, false)
	case *ast.UnaryExpr:
		if id, _ := n.X.(*ast.Ident); n.Op == token.AND && u.refers[id] != nil && u.refers[id].entity.pointer {
			u.replace(n, u.refers[id].entity.name)
		}
	case *ast.ExprStmt:
		t.rewriteShow(u, n, inList(n, parentOf(stack)))
	case *ast.AssignStmt:
		if n.TokPos == n.Pos() { // a name that stood alone
			u.replace(n, "_ = "+u.text(n))
		}
	case *ast.ReturnStmt:
		if !inFunction(stack) {
			u.replace(n, "return nil")
		}
	case *ast.FuncDecl:
		if v := u.refers[n.Name]; t.contexts.needs[v.entity] {
			u.retype(n.Type.Params.Opening, "(", "("+t.contextParameter()+", ")
		}
	}
}

func (t *translator) rewriteName(u *unit, id *ast.Ident, stack []ast.Node) {
	if name := t.nameOf(u, id, stack); name != id.Name {
		u.replace(id, name)
	}
	t.surveyShow(u, id, stack)
}

func (t *translator) rewriteCall(u *unit, call *ast.CallExpr) {
	switch cell.Inserted(call) {
	case cell.NotInserted:
		t.passContext(u, call)
	case cell.StopOnError:
		u.replace(call, fmt.Sprintf("%s(%s)", t.must(len(resultsOf(u.Info, call))), u.text(call)))
	case cell.StopOrNil:
		u.replace(call, fmt.Sprintf("%s(any(nil), %s)", t.must(1), u.text(call)))
	}
}

// callsOf returns the calls of a unit's functions named main or init.
func (t *translator) callsOf(u *unit, name string) (calls []string) {
	for _, v := range u.declares {
		if v.decl == nil || v.isMethod() || v.name != name {
			continue
		}
		argument := ""
		if t.contexts.needs[v.entity] {
			argument = contextName
		}
		calls = append(calls, v.entity.name+"("+argument+")")
	}
	return calls
}

// enclose puts statements in a function, so that they defer and return as their cell did.
func (t *translator) enclose(u *unit, statements string) string {
	var early string
	for _, v := range u.declares {
		if v == v.entity.first() && v.entity.isEarly() {
			early += "var " + t.variableSpec(v.entity) + "\n"
		}
	}
	if !u.terminates() {
		statements += "\nreturn nil"
	}
	return fmt.Sprintf("%s%s(func() error {\n%s\n}())", early, t.must(0), statements)
}

// cutDefinitions takes all but the statements out of a unit's text, and returns the definitions
// among them that the program needs.
func (t *translator) cutDefinitions(u *unit) (definitions []string) {
	items := u.Roots()
	for _, decl := range u.Imports {
		items = append(items, decl)
		for _, spec := range decl.Specs {
			if spec := spec.(*ast.ImportSpec); spec.Name != nil && spec.Name.Name == "_" {
				path, _ := strconv.Unquote(spec.Path.Value)
				t.names.blank = append(t.names.blank, path)
			}
		}
	}
	slices.SortFunc(items, func(a, b ast.Node) int { return u.Offset(a.Pos()) - u.Offset(b.Pos()) })
	limit := 0
	for _, item := range items {
		from, to := u.Offset(item.Pos()), u.Offset(item.End())
		if stmt, ok := item.(*ast.DeclStmt); ok && isDefinition(stmt) {
			item = stmt.Decl
		}
		if decl, ok := item.(ast.Decl); ok {
			from, to = u.docStart(limit, from), u.commentEnd(to)
			if u.keeps(decl) {
				definitions = append(definitions, t.dispatcher(u, decl), u.slice(from, to))
			}
			to += len(separator.FindString(u.src[to:]))
			u.splice(from, to, "")
		}
		limit = to
	}
	return definitions
}

var (
	separator = regexp.MustCompile(`^[ \t;]*\n?`)
	docLines  = regexp.MustCompile(`(?m)(^[ \t]*//.*\n|^[ \t]*/\*(?s:[^*]|\*+[^*/])*\*+/[ \t]*\n)*^[ \t]*\z`)
)

// docStart returns where the comments begin that stand right above an offset, and after limit.
func (u *unit) docStart(limit, at int) int {
	if limit > 0 && u.src[limit-1] != '\n' {
		newline := strings.IndexByte(u.src[limit:at], '\n')
		if newline < 0 {
			return at
		}
		limit += newline + 1
	}
	if found := docLines.FindStringIndex(u.src[limit:at]); found != nil {
		return limit + found[0]
	}
	return at
}

// keeps reports whether a declaration belongs in the program. It removes from a group the types
// that stand unchanged.
func (u *unit) keeps(decl ast.Decl) bool {
	group, ok := decl.(*ast.GenDecl)
	if !ok {
		return !u.refers[decl.(*ast.FuncDecl).Name].repeat
	}
	kept := false
	for _, spec := range group.Specs {
		var name *ast.Ident
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			name = spec.Name
		case *ast.ValueSpec:
			name = spec.Names[0]
		}
		if _, isNew := u.Info.Defs[name]; isNew && group.Tok != token.VAR {
			kept = true
		} else {
			u.replace(spec, "")
		}
	}
	return kept
}

// packageClause may begin a file, after comments, but cannot stand in a function.
var packageClause = regexp.MustCompile(`^((?:\s|//.*\n|/\*(?s:.*?)\*/)*)package\s+\w+;?`)

// remainder returns a unit's statements, once its definitions have been cut.
func (u *unit) remainder() string {
	return strings.TrimSpace(packageClause.ReplaceAllString(u.all(), "$1"))
}
