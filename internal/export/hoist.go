package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// A hoister replaces each must(f()) in a draft by a statement that calls f and one that tests its
// error. A must stays only where no statement can stand: in a case of a switch, in the last
// clause of a for, and under a goto.
type hoister struct {
	*translator
	*draft
	taken    map[string]bool       // names that a new variable may not have
	spareErr string                // for an error, where the notebook's own err must be left alone
	holders  map[ast.Node][]string // the variables that stand for what has been hoisted
	escapes  map[types.Object]bool // variables that a closure or a pointer reaches
	stopped  map[ast.Node]bool     // the calls inside musts
}

func (t *translator) hoist(text string) (string, error) {
	t.names.pkg("log")
	d, err := t.check(text)
	if err != nil {
		return "", err
	}
	h := &hoister{
		translator: t, draft: d, taken: bareNames(d.main), spareErr: t.names.fresh("failure"),
		holders: map[ast.Node][]string{}, escapes: map[types.Object]bool{}, stopped: map[ast.Node]bool{},
	}
	postorder(d.main, h.survey)
	postorder(d.main, func(n ast.Node, stack []ast.Node) {
		switch f := n.(type) {
		case *ast.FuncDecl:
			h.function(f.Type, f.Body, f.Name.Name == t.names.helper("run") && f.Recv == nil || h.alwaysStops(f))
		case *ast.FuncLit:
			call, _ := parentOf(stack).(*ast.CallExpr)
			h.function(f.Type, f.Body, call != nil && call.Fun == ast.Expr(f) && h.stopped[call])
		}
	})
	return d.all(), nil
}

func (h *hoister) survey(n ast.Node, stack []ast.Node) {
	if call := h.mustArgument(n); call != nil {
		h.stopped[call] = true
	}
	id, _ := n.(*ast.Ident)
	v, ok := h.info.Uses[id].(*types.Var)
	if !ok {
		return
	}
	for _, outer := range stack {
		unary, _ := outer.(*ast.UnaryExpr)
		if is[*ast.FuncLit](outer) && v.Pos() < outer.Pos() || unary != nil && unary.Op == token.AND {
			h.escapes[v] = true
		}
	}
}

// mustArgument returns the call inside n, if n is a must around one.
func (h *hoister) mustArgument(n ast.Node) *ast.CallExpr {
	call, ok := n.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return nil
	}
	id, ok := call.Fun.(*ast.Ident)
	if !ok {
		return nil
	}
	if _, isMust := h.translator.support.musts[id.Name]; !isMust {
		return nil
	}
	inner, _ := call.Args[0].(*ast.CallExpr)
	return inner
}

// alwaysStops reports whether every caller of a function stops at its error.
func (h *hoister) alwaysStops(f *ast.FuncDecl) bool {
	fn := h.info.Defs[f.Name]
	mentions := 0
	for _, used := range h.info.Uses {
		if used == fn {
			mentions++
		}
	}
	calls := 0
	for call := range h.stopped {
		if cell.Callee(h.info, call.(*ast.CallExpr)) == fn {
			calls++
		}
	}
	return f.Recv == nil && calls > 0 && calls == mentions
}

// function hoists in a body. The cell would stop at an error, so the program ends there, unless
// returning the error comes to the same.
func (h *hoister) function(typ *ast.FuncType, body *ast.BlockStmt, callerStops bool) {
	fail := h.names.pkg("log") + ".Fatal(%s)"
	// A deferred call could change a named result.
	if callerStops && (len(typ.Results.List[0].Names) == 0 || !contains(body, isA[*ast.DeferStmt])) {
		var values []string
		for _, field := range typ.Results.List {
			value := strings.ReplaceAll(zero(h.info.TypeOf(field.Type), h.text(field.Type)), "%", "%%")
			values = append(values, slices.Repeat([]string{value}, max(1, len(field.Names)))...)
		}
		values[len(values)-1] = "%s"
		fail = "return " + strings.Join(values, ", ")
	}
	outside := &block{fail: fail}
	h.list(body.List, outside.inner(h.info.Scopes[typ]))
}

// A block is a list of statements to which more can be added.
type block struct {
	outer *block
	scope *types.Scope
	added bool   // the block is new, and scope is the one around it
	fail  string // the statement for an error, as a format

	temporaries map[string]types.Type
	errs        map[string]bool // the variables for errors that have been added to it
	jumps       bool            // it has the target of a goto
}

func (b *block) inner(scope *types.Scope) *block {
	return &block{outer: b, scope: scope, fail: b.fail, temporaries: map[string]types.Type{}, errs: map[string]bool{}}
}

// A site is a statement, and those that are being added around it.
type site struct {
	*hoister
	*block
	rest          []ast.Stmt // the statement and those after it
	frozen        bool       // nothing may be declared before it
	named         map[string]bool
	before, after []string
}

func (h *hoister) siteAt(b *block, rest ...ast.Stmt) *site {
	return &site{hoister: h, block: b, rest: rest, named: map[string]bool{}}
}

func (h *hoister) list(stmts []ast.Stmt, b *block) {
	from, to := h.gotoSpan(stmts)
	b.jumps = to.IsValid()
	for i, stmt := range stmts {
		s := h.siteAt(b, stmts[i:]...)
		s.frozen = stmt.End() > from && stmt.Pos() <= to
		s.statement(unlabelled(stmt))
		h.surround(stmt, s.before, s.after)
	}
}

// gotoSpan returns the range from the first goto, or target of one, to the last target among some
// statements. Go forbids a jump over a declaration, and a jump back must repeat the call.
func (h *hoister) gotoSpan(stmts []ast.Stmt) (from, to token.Pos) {
	for _, stmt := range stmts {
		for l, ok := stmt.(*ast.LabeledStmt); ok; l, ok = l.Stmt.(*ast.LabeledStmt) {
			jumpsHere := func(n ast.Node) bool {
				branch, ok := n.(*ast.BranchStmt)
				return ok && branch.Tok == token.GOTO && branch.Label.Name == l.Label.Name
			}
			i := slices.IndexFunc(stmts, func(stmt ast.Stmt) bool { return contains(stmt, jumpsHere) })
			if i < 0 {
				continue
			}
			if first := min(stmts[i].Pos(), stmt.Pos()); !from.IsValid() || first < from {
				from = first
			}
			to = stmt.Pos()
		}
	}
	return from, to
}

func (s *site) emit(format string, args ...any) {
	s.before = append(s.before, fmt.Sprintf(format, args...))
}

func (s *site) statement(stmt ast.Stmt) {
	b := s.block
	switch n := stmt.(type) {
	case *ast.BlockStmt:
		s.list(n.List, b.inner(s.info.Scopes[n]))
	case *ast.IfStmt:
		b = s.header(n, n.Init, n.Cond)
		s.list(n.Body.List, b.inner(s.info.Scopes[n.Body]))
		s.otherwise(n.Else, b)
	case *ast.SwitchStmt:
		s.clauses(n.Body, s.header(n, n.Init, n.Tag))
	case *ast.TypeSwitchStmt:
		s.clauses(n.Body, s.header(n, n.Init, n.Assign))
	case *ast.SelectStmt:
		s.operands(channelOperands(n)...)
		s.clauses(n.Body, b)
	case *ast.ForStmt:
		s.loop(n)
	case *ast.RangeStmt:
		s.operands(n.X)
		s.list(n.Body.List, b.inner(s.info.Scopes[n.Body]))
	case *ast.DeclStmt:
		s.variables(n.Decl.(*ast.GenDecl))
	case *ast.GoStmt:
		s.operands(children(n.Call)...)
	case *ast.DeferStmt:
		s.operands(children(n.Call)...)
	case *ast.AssignStmt:
		if s.isSeparable(n) {
			s.separate(n)
		} else {
			s.assignment(n)
		}
	default:
		s.simple(n)
	}
}

// shortFigure is the length of the longest expression that reads well inside the call that saves it.
const shortFigure = 30

// simple hoists from a statement that holds no other. It may be nil.
func (s *site) simple(stmt ast.Stmt) {
	if !s.hasMust(stmt) {
		return
	}
	e, ok := stmt.(*ast.ExprStmt)
	if !ok || s.mustArgument(ast.Unparen(e.X)) == nil {
		s.operands(children(stmt)...)
		return
	}
	must := ast.Unparen(e.X).(*ast.CallExpr)
	call := s.mustArgument(must)
	s.operands(children(call)...)
	if id, ok := call.Fun.(*ast.Ident); ok && id.Name == s.names.helpers["saveFigure"] && len(s.text(call.Args[1])) > shortFigure {
		s.keep(call.Args[1], "figure")
	}
	text := s.text(call)
	if startsWithLiteral(call) { // whose brace would open the if's block
		text = "(" + text + ")"
	}
	test := fmt.Sprintf("if %serr := %s; err != nil {\n%s\n}", strings.Repeat("_, ", len(resultsOf(s.info, must))), text, fmt.Sprintf(s.fail, "err"))
	if stmt == unlabelled(s.rest[0]) {
		s.replace(stmt, test)
	} else {
		s.emit("%s", test)
		s.replace(stmt, "")
	}
}

func startsWithLiteral(n ast.Node) bool {
	for !is[*ast.CompositeLit](n) {
		if is[*ast.ParenExpr](n) || is[*ast.FuncLit](n) || len(children(n)) == 0 {
			return false
		}
		n = children(n)[0]
	}
	return true
}

// assignment adds the error to the left side, if the right is one must.
func (s *site) assignment(n *ast.AssignStmt) {
	call := s.mustArgument(ast.Unparen(n.Rhs[0]))
	if s.frozen || call == nil || len(n.Rhs) > 1 || n.Tok != token.DEFINE && n.Tok != token.ASSIGN {
		s.simple(n)
		return
	}
	s.operands(append(children(n)[:len(n.Lhs)], children(call)...)...)
	left := s.between(n.Pos(), n.Lhs[len(n.Lhs)-1].End())
	err := s.errName()
	if slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return s.text(e) == err }) {
		err = s.spareErr
	}
	if n.Tok == token.ASSIGN && !s.hasErr(err) {
		s.emit("var %s error", err)
		s.errs[err] = true
	}
	s.errs[err] = s.errs[err] || n.Tok == token.DEFINE
	s.replace(n, fmt.Sprintf("%s, %s %s %s", left, err, n.Tok, s.text(call)))
	s.after = append(s.after, s.test(call, err))
}

// isSeparable reports whether a, b := x, y has a must, and means the same as a := x; b := y.
func (s *site) isSeparable(n *ast.AssignStmt) bool {
	if n.Tok != token.DEFINE || len(n.Rhs) == 1 || !s.hasMust(n) {
		return false
	}
	for i, target := range n.Lhs {
		id := target.(*ast.Ident)
		if s.info.Defs[id] == nil || id.Name == "err" || slices.ContainsFunc(n.Rhs, func(e ast.Expr) bool { return bareNames(e)[id.Name] }) {
			return false
		}
		if s.mustArgument(n.Rhs[i]) == nil && !s.inert(n) { // it would read its variables sooner
			return false
		}
	}
	return true
}

func (s *site) separate(n *ast.AssignStmt) {
	var lines []string
	for i, target := range n.Lhs {
		part := s.siteAt(s.block, s.rest...)
		if call := s.mustArgument(n.Rhs[i]); call != nil {
			part.operands(children(call)...)
			err := part.errName()
			s.errs[err] = true
			part.emit("%s, %s := %s\n%s", s.text(target), err, s.text(call), part.test(call, err))
		} else {
			part.operands(n.Rhs[i])
			part.emit("%s := %s", s.text(target), s.text(n.Rhs[i]))
		}
		lines = append(lines, part.before...)
	}
	s.replace(n, strings.Join(lines, "\n"))
}

// variables hoists from a var. Each line of a group may use the one before.
func (s *site) variables(group *ast.GenDecl) {
	if !s.hasMust(group) {
		return
	}
	s.ungroup(group, func(spec *ast.ValueSpec) {
		line := s.siteAt(s.block, s.rest...)
		if len(spec.Values) == 1 && spec.Type == nil && s.mustArgument(spec.Values[0]) != nil {
			assign := &ast.AssignStmt{Tok: token.DEFINE, Rhs: spec.Values}
			for _, name := range spec.Names {
				assign.Lhs = append(assign.Lhs, name)
			}
			line.assignment(assign)
		} else {
			line.operands(children(spec)...)
			s.replace(spec, "var "+s.text(spec))
		}
		s.surround(spec, line.before, line.after)
	})
}

// header hoists from the start of an if or a switch, and returns the block that then holds it.
func (s *site) header(stmt, init ast.Stmt, subject ast.Node) *block {
	if init == nil || !s.hasMust(subject) {
		s.simple(init)
		s.operands(subject)
		return s.block
	}
	// The subject may use what init declares, so both move to a block around the statement.
	inner := s.siteAt(s.inner(s.info.Scopes[stmt]), stmt)
	inner.simple(init)
	inner.emit("%s", s.text(init))
	s.splice(s.offset(init.Pos()), s.offset(subject.Pos()), "")
	inner.operands(subject)
	s.before = append([]string{"{"}, inner.before...)
	s.after = []string{"}"}
	return inner.block
}

// otherwise hoists from an else. It may be nil.
func (h *hoister) otherwise(stmt ast.Stmt, outer *block) {
	if stmt == nil {
		return
	}
	b := outer.inner(h.info.Scopes[stmt].Parent())
	b.added = true
	s := h.siteAt(b, stmt)
	s.statement(stmt)
	if len(s.before) > 0 && len(s.after) == 0 {
		s.before, s.after = append([]string{"{"}, s.before...), []string{"}"}
	}
	h.replace(stmt, strings.Join(slices.Concat(s.before, []string{h.text(stmt)}, s.after), "\n"))
}

func (h *hoister) clauses(body *ast.BlockStmt, outer *block) {
	for _, clause := range body.List {
		switch b := outer.inner(h.info.Scopes[clause]); clause := clause.(type) {
		case *ast.CaseClause:
			h.list(clause.Body, b)
		case *ast.CommClause:
			h.list(clause.Body, b)
		}
	}
}

// channelOperands returns what a select evaluates as it begins.
func channelOperands(n *ast.SelectStmt) (operands []ast.Node) {
	for _, clause := range n.Body.List {
		switch comm := clause.(*ast.CommClause).Comm.(type) {
		case *ast.SendStmt:
			operands = append(operands, comm.Chan, comm.Value)
		case *ast.ExprStmt:
			operands = append(operands, children(ast.Unparen(comm.X))...)
		case *ast.AssignStmt:
			operands = append(operands, children(ast.Unparen(comm.Rhs[0]))...)
		}
	}
	return operands
}

// loop moves a condition that has a must to the top of the body.
func (s *site) loop(n *ast.ForStmt) {
	s.simple(n.Init)
	body := s.inner(s.info.Scopes[n.Body])
	top := s.siteAt(body, append([]ast.Stmt{&ast.ExprStmt{X: n.Cond}}, n.Body.List...)...)
	if top.hasMust(n.Cond) {
		top.operands(n.Cond)
		top.emit("if %s {\nbreak\n}", top.negation(n.Cond))
		s.replace(n.Cond, "")
		s.retype(n.Body.Lbrace, "{", "{\n"+strings.Join(top.before, "\n")+";")
	}
	s.list(n.Body.List, body)
}

func (s *site) negation(cond ast.Expr) string {
	if is[*ast.BinaryExpr](cond) && !s.lifted(cond) {
		return "!(" + s.text(cond) + ")"
	}
	if text, ok := strings.CutPrefix(s.text(cond), "!"); ok {
		return text
	}
	return "!" + s.text(cond)
}
