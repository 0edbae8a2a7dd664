package cell

import (
	"go/ast"
	"go/types"
)

// The notebook's rules are rewrites of the syntax tree, directed by types. One
// rewrite can give a variable its type and so allow the next, which is why the
// checker repeats them.

// A callSite is a call and what surrounds it.
type callSite struct {
	info    *types.Info
	call    *ast.CallExpr
	sig     *types.Signature
	parent  ast.Node         // the nearest that is not a parenthesis
	fn      *types.Signature // of the enclosing function; nil outside function bodies
	topmost bool             // it is outside function bodies
}

// applyRules rewrites decls, and reports whether anything changed.
func (c *checker) applyRules(decls []ast.Decl, info *types.Info) bool {
	var sites []callSite
	for _, decl := range decls {
		ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				if sig := calledSignature(info, call); sig != nil {
					sites = append(sites, c.newCallSite(info, call, sig, stack))
				}
			}
			return true
		})
	}

	// The other rules count a call's arguments, so its context comes first.
	for _, rule := range []func(callSite) bool{supplyContext, takeError} {
		changed := false
		for _, site := range sites {
			changed = rule(site) || changed
		}
		if changed {
			return true
		}
	}
	return len(decls) == 1 && c.holdsStatements(decls[0]) && showResult(c.src.stmts, info)
}

// holdsStatements reports whether n is the function made around the cell's statements.
func (c *checker) holdsStatements(n ast.Node) bool {
	f, ok := n.(*ast.FuncDecl)
	return ok && f.Body != nil && f.Body == c.src.stmts
}

func (c *checker) newCallSite(info *types.Info, call *ast.CallExpr, sig *types.Signature, stack []ast.Node) callSite {
	site := callSite{info: info, call: call, sig: sig, topmost: true}
	for _, n := range stack {
		var t types.Type
		switch n := n.(type) {
		case *ast.ParenExpr:
			continue
		case *ast.FuncLit:
			t, site.topmost = info.TypeOf(n), false
		case *ast.FuncDecl:
			t, site.topmost = info.TypeOf(n.Name), c.holdsStatements(n)
		}
		if fn, ok := t.(*types.Signature); ok {
			site.fn = fn
		}
		site.parent = n
	}
	return site
}

// calledSignature returns the type of the function that call calls. It is nil
// for a conversion or a built-in, and while the type is unknown.
func calledSignature(info *types.Info, call *ast.CallExpr) *types.Signature {
	tv := info.Types[call.Fun]
	if tv.Type == nil || !tv.IsValue() {
		return nil
	}
	sig, _ := tv.Type.Underlying().(*types.Signature)
	return sig
}

// callee returns the function or method that call names, or nil.
func callee(info *types.Info, call *ast.CallExpr) types.Object {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return info.Uses[fun]
	case *ast.SelectorExpr:
		return info.Uses[fun.Sel]
	}
	return nil
}

// packageOf returns the import path of a package-level function, or "".
func packageOf(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok && fn.Pkg() != nil && fn.Signature().Recv() == nil {
		return fn.Pkg().Path()
	}
	return ""
}

// hiddenCall returns a call of a name that the rules insert.
func hiddenCall(name string, arg ast.Expr) *ast.CallExpr {
	return &ast.CallExpr{Fun: &ast.Ident{NamePos: arg.Pos(), Name: name}, Lparen: arg.Pos(), Args: []ast.Expr{arg}, Rparen: arg.End() - 1}
}
