package export

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// temporary returns a name for a value that only this statement needs. An earlier statement's
// variable of the same name and type is used again.
func (s *site) temporary(base string, t types.Type) string {
	name := numbered(base, func(name string) bool {
		earlier := s.temporaries[name]
		return !s.taken[name] && !s.names.taken[name] && !s.named[name] && name != "err" && (earlier == nil || types.Identical(earlier, t))
	})
	s.named[name], s.temporaries[name] = true, t
	return name
}

// suggestName names a call's result i, of type t: yearColumn for air.Col("year"), and fullFigure
// for full.Plot().
func (s *site) suggestName(call *ast.CallExpr, i int, t types.Type) string {
	noun := "value"
	fn := cell.Callee(s.info, call)
	sig, _ := s.info.TypeOf(call.Fun).Underlying().(*types.Signature)
	switch {
	case callsLibrary(s.info, call, "DataFile"):
		return "path"
	case pathOf(typeNameOf(t)) != "" && typeNameOf(t).Exported():
		noun = typeNameOf(t).Name()
	case is[*types.Builtin](fn):
	case sig != nil && len(sig.Results().At(i).Name()) > 1:
		noun = sig.Results().At(i).Name()
	case fn != nil && (strings.HasPrefix(fn.Name(), "Parse") || fn.Name() == "Atoi"):
		noun = "parsed"
	case t.String() == "[]byte":
		noun = "bytes"
	case fn != nil && pathOf(fn) == "main":
		noun = fn.Name() + "Result"
	case fn != nil:
		noun = fn.Name()
	}
	subject := s.subjectOf(call)
	if subject != "" && !strings.EqualFold(subject, noun) {
		return subject + capitalised(noun)
	}
	if noun == "Table" || noun == "bytes" { // those are packages
		return "data"
	}
	return uncapitalised(noun)
}

// plainWords matches a name, also in a key such as "0.sf".
var plainWords = regexp.MustCompile(`^(?:\d+\.)?([A-Za-z][\w .-]{0,19})$`)

// subjectOf returns what a call is about, if a word says it: its file, its only argument or its receiver.
func (s *site) subjectOf(call *ast.CallExpr) string {
	fn := cell.Callee(s.info, call)
	if reads := readsLibraryFile(fn) || readsOtherFile(fn); reads || len(call.Args) == 1 {
		text, _ := constantString(s.info, call.Args[0])
		if reads {
			text = strings.TrimSuffix(path.Base(text), path.Ext(text))
		}
		if found := plainWords.FindStringSubmatch(text); found != nil {
			return camelCase(found[1])
		}
	}
	method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	switch receiver := method.X.(type) {
	case *ast.Ident:
		if is[*types.Var](s.info.Uses[receiver]) && len(receiver.Name) > 2 {
			return uncapitalised(receiver.Name)
		}
	case *ast.CallExpr:
		if inner := s.mustArgument(receiver); inner != nil {
			return s.subjectOf(inner)
		}
		if fn := cell.Callee(s.info, receiver); fn != nil && isMember(fn) && len(receiver.Args) == 0 {
			return uncapitalised(fn.Name())
		}
	}
	return ""
}

var wordBreak = regexp.MustCompile(`[\W_]+`)

func camelCase(text string) (name string) {
	for i, word := range wordBreak.Split(text, -1) {
		if i == 0 {
			name = uncapitalised(word)
		} else if word != "" {
			name += capitalised(word)
		}
	}
	return name
}

// errName returns "err", unless setting that here would hide or spoil a variable of the notebook's.
func (s *site) errName() string {
	own, visible := s.errVariables()
	mentions := func(obj types.Object) func(ast.Stmt) bool {
		return func(stmt ast.Stmt) bool { return s.mentions(stmt, obj) }
	}
	if visible != nil && visible != own && (kindOf(visible) == types.ResultVar || slices.ContainsFunc(s.rest, mentions(visible))) {
		return s.spareErr
	}
	if own == nil {
		return "err"
	}
	if kindOf(own) != types.LocalVar || !types.Identical(own.Type(), errorType) || s.escapes[own] || s.jumps {
		return s.spareErr
	}
	if next := slices.IndexFunc(s.rest, mentions(own)); next >= 0 && !s.overwrites(s.rest[next], own) {
		return s.spareErr
	}
	return "err"
}

// errVariables returns the notebook's err that this block declares, anywhere, and the one that
// is in scope here. Either may be nil.
func (s *site) errVariables() (own, visible types.Object) {
	_, visible = s.scope.LookupParent("err", s.rest[0].Pos())
	if !s.added {
		own = s.scope.Lookup("err")
	}
	return own, visible
}

func kindOf(obj types.Object) types.VarKind {
	if v, ok := obj.(*types.Var); ok {
		return v.Kind()
	}
	return 0
}

// overwrites reports whether a statement sets a variable without reading it.
func (s *site) overwrites(stmt ast.Stmt, v types.Object) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok {
		return false
	}
	sets := false
	for i, n := range children(assign) {
		if i < len(assign.Lhs) && is[*ast.Ident](n) {
			sets = sets || s.mentions(n, v)
		} else if s.mentions(n, v) {
			return false
		}
	}
	return sets
}

// hasErr reports whether the variable that errName chose can be assigned without being declared.
func (s *site) hasErr(name string) bool {
	own, visible := s.errVariables()
	if name == "err" && visible != nil {
		return visible == own || s.errs[name]
	}
	for b := s.block; b != nil; b = b.outer {
		if b.errs[name] {
			return true
		}
	}
	return false
}

// test returns the statement that handles a call's error.
func (s *site) test(call *ast.CallExpr, err string) string {
	fail := fmt.Sprintf(s.fail, err)
	if callsLibrary(s.info, call, "Search", "Minimize") && s.isOwnContext(call.Args[0]) {
		return fmt.Sprintf("if %s := %s.Or(%[1]s, ctx.Err()); %[1]s != nil { // Ctrl-C leaves a partial result\n%[3]s\n}", err, s.names.pkg("cmp"), fail)
	}
	return fmt.Sprintf("if %s != nil {\n%s\n}", err, fail)
}

// isOwnContext reports whether e is the context that Ctrl-C cancels, and not one of the notebook's.
func (s *site) isOwnContext(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	if !ok || id.Name != contextName {
		return false
	}
	holders := []string{s.names.helper("run")}
	for e := range s.contexts.needs {
		holders = append(holders, e.name)
	}
	v := s.info.Uses[id]
	return kindOf(v) == types.PackageVar && s.contexts.global || slices.ContainsFunc(s.main.Decls, func(decl ast.Decl) bool {
		f, ok := decl.(*ast.FuncDecl)
		return ok && f.Recv == nil && slices.Contains(holders, f.Name.Name) && s.mentions(f.Type.Params, v)
	})
}
