package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// Where a cell's call got the cell's context, the program's gets one that Ctrl-C cancels. A
// function that needs it gains a first parameter. If some such function cannot change its type,
// as a method or a callback cannot, the context is a package variable instead.

const contextName = "ctx"

type contexts struct {
	used   bool
	global bool
	needs  map[*entity]bool // the functions that gain a parameter

	uses  []contextSite // of the context itself
	calls []contextSite // of declared functions
}

// A contextSite is a place at which the program may have to name its context.
type contextSite struct {
	unit    *unit
	caller  *version    // nil among the statements
	callee  *version    // nil for a use of the context itself
	spreads bool        // the call's only argument has several values, so it can take no other
	hiders  []token.Pos // the local variables around it that are named ctx
}

func (t *translator) surveyContext(u *unit, n ast.Node, stack []ast.Node) {
	site := func() contextSite {
		return contextSite{unit: u, caller: u.enclosingFunction(stack), hiders: u.contextHiders(stack)}
	}
	switch n := n.(type) {
	case *ast.CallExpr:
		if t.lacksContextOption(u, n) {
			t.contexts.uses = append(t.contexts.uses, site())
		}
	case *ast.Ident:
		if cell.Inserted(n) == cell.CellContext || notebookName(u.Info.Uses[n]) == contextName {
			t.contexts.uses = append(t.contexts.uses, site())
		}
		if v, call := u.refers[n], callOf(n, stack); v != nil && v.decl != nil && call != nil {
			s := site()
			s.callee, s.spreads = v, spreads(u.Info, call)
			t.contexts.calls = append(t.contexts.calls, s)
		}
	}
}

func spreads(info *types.Info, call *ast.CallExpr) bool {
	return len(call.Args) == 1 && is[*types.Tuple](info.TypeOf(call.Args[0]))
}

func (u *unit) contextHiders(stack []ast.Node) (hiders []token.Pos) {
	for _, n := range stack {
		switch f := n.(type) {
		case *ast.FuncDecl:
			n = f.Type
		case *ast.FuncLit:
			n = f.Type
		}
		if scope := u.Info.Scopes[n]; scope != nil && scope.Lookup(contextName) != nil {
			hiders = append(hiders, scope.Lookup(contextName).Pos())
		}
	}
	return hiders
}

// lacksContextOption reports whether a call is of a function that reads a file and takes its
// context as an option, which a cell is given unasked.
func (t *translator) lacksContextOption(u *unit, call *ast.CallExpr) bool {
	fn := cell.Callee(u.Info, call)
	if !readsLibraryFile(fn) || fn.Pkg().Scope().Lookup("WithContext") == nil || call.Ellipsis.IsValid() || spreads(u.Info, call) {
		return false
	}
	return !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return callsLibrary(u.Info, arg, "WithContext") })
}

func readsLibraryFile(fn types.Object) bool {
	return pathOf(fn) == libraryPath && !isMember(fn) && is[*types.Func](fn) && (fn.Name() == "Read" || strings.HasPrefix(fn.Name(), "Load"))
}

// callsLibrary reports whether e is a call of one of some functions of gplib.
func callsLibrary(info *types.Info, e ast.Expr, names ...string) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	if cell.Inserted(call) == cell.StopOnError {
		return callsLibrary(info, call.Args[0], names...)
	}
	fn := cell.Callee(info, call)
	return pathOf(fn) == libraryPath && !isMember(fn) && slices.Contains(names, fn.Name())
}

// planContexts decides how the context reaches its uses.
func (t *translator) planContexts() {
	c := &t.contexts
	c.used = len(c.uses) > 0
	c.needs = map[*entity]bool{}
	sites := slices.Clone(c.uses)
	for i := 0; i < len(sites); i++ {
		caller := sites[i].caller
		if caller == nil || c.needs[caller.entity] {
			continue
		}
		c.needs[caller.entity] = true
		c.global = c.global || !caller.entity.canGainParameter()
		for _, call := range c.calls {
			if call.callee.entity == caller.entity {
				sites = append(sites, call)
				c.global = c.global || call.spreads
			}
		}
	}
	if c.global {
		c.needs, sites = nil, c.uses
	}
	for _, site := range sites {
		for _, at := range site.hiders {
			site.unit.renameIf(true, at)
		}
	}
}

func (e *entity) canGainParameter() bool {
	v := e.first()
	if v.isMethod() || len(e.distinct()) > 1 || e.any(func(v *version) bool { return v.asValue }) {
		return false
	}
	params := v.decl.Type.Params.List
	return len(params) == 0 || len(params[0].Names) > 0
}

// passContext gives a call the context that it needs, if any.
func (t *translator) passContext(u *unit, call *ast.CallExpr) {
	inserted := len(call.Args) > 0 && cell.Inserted(call.Args[0]) == cell.CellContext
	opening := "("
	if v := u.calledVersion(call); v != nil && t.contexts.needs[v.entity] {
		opening += contextName + ", "
	}
	if inserted {
		opening += contextName + ", "
	}
	if opening != "(" {
		u.retype(call.Lparen, "(", opening) // gofmt drops a last comma
	}
	if t.lacksContextOption(u, call) {
		last := call.Args[len(call.Args)-1]
		u.replace(last, u.text(last)+", "+t.names.pkg(libraryPath)+".WithContext("+contextName+")")
	}
}

// calledVersion returns the plain function of a cell that a call names, or nil.
func (u *unit) calledVersion(call *ast.CallExpr) *version {
	fun := ast.Unparen(call.Fun)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = ast.Unparen(generic.X)
	case *ast.IndexListExpr:
		fun = ast.Unparen(generic.X)
	}
	id, _ := fun.(*ast.Ident)
	return u.refers[id]
}

func (t *translator) contextParameter() string {
	return contextName + " " + t.names.pkg("context") + ".Context"
}
