package cell

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
)

// takeError applies the rule that a trailing error which the cell does not take
// stops the cell. The call is wrapped in a function that returns the other values.
func takeError(site callSite) bool {
	n := site.sig.Results().Len() - 1
	if !returnsError(site.sig) || !site.dropsError(n) {
		return false
	}
	name := fmt.Sprint(hiddenMust, n)
	if _, isArgument := site.parent.(*ast.CallExpr); isArgument && n == 0 {
		name = hiddenMustShow
	}
	inner := *site.call
	*site.call = *hiddenCall(name, &inner)
	return true
}

// returnsError reports whether a function's last result is an error.
func returnsError(sig *types.Signature) bool {
	n := sig.Results().Len()
	return n > 0 && types.Identical(sig.Results().At(n-1).Type(), errorType)
}

// dropsError reports whether the call's surroundings take only its first n values.
func (site callSite) dropsError(n int) bool {
	switch p := site.parent.(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return false
	case *ast.ExprStmt:
		return site.stopsUnasked()
	case *ast.AssignStmt:
		if len(p.Rhs) == 1 && site.is(p.Rhs[0]) {
			return len(p.Lhs) == n
		}
	case *ast.ValueSpec:
		if len(p.Values) == 1 {
			return len(p.Names) == n
		}
	case *ast.ReturnStmt:
		if len(p.Results) == 1 {
			return n > 0 && site.fn != nil && site.fn.Results().Len() == n
		}
	case *ast.CallExpr:
		if !site.is(p.Fun) {
			return site.dropsErrorIn(p, n)
		}
	}
	return n == 1
}

func (site callSite) is(e ast.Expr) bool { return ast.Unparen(e) == ast.Expr(site.call) }

// dropsErrorIn is dropsError for an argument of outer.
func (site callSite) dropsErrorIn(outer *ast.CallExpr, n int) bool {
	if id, ok := outer.Fun.(*ast.Ident); ok && (id.Name == hiddenResult || strings.HasPrefix(id.Name, hiddenMust)) {
		return false
	}
	fn := callee(site.info, outer)
	if packageOf(fn) == NotebookPath && fn.Name() == "show" && site.stopsUnasked() {
		return true
	}
	if len(outer.Args) > 1 || outer.Ellipsis.IsValid() {
		return n == 1
	}
	if tv := site.info.Types[outer.Fun]; tv.IsType() || tv.IsBuiltin() {
		prints := fn == types.Universe.Lookup("print") || fn == types.Universe.Lookup("println")
		return n == 1 && !prints
	}
	sig := calledSignature(site.info, outer)
	return sig != nil && n > 0 && !accepts(sig, n+1, errorType) && accepts(sig, n, nil)
}

// accepts reports whether a function takes n arguments, the last of type last unless that is nil.
func accepts(sig *types.Signature, n int, last types.Type) bool {
	fixed := sig.Params().Len()
	if !sig.Variadic() {
		return n == fixed
	}
	if fixed--; n <= fixed {
		return n == fixed
	}
	rest, ok := sig.Params().At(fixed).Type().(*types.Slice)
	return last == nil || ok && types.AssignableTo(last, rest.Elem())
}

// stopsUnasked reports whether the rule applies although Go would accept the call.
func (site callSite) stopsUnasked() bool {
	fn := callee(site.info, site.call)
	makesError := packageOf(fn) == "errors" || packageOf(fn) == "fmt" && fn.Name() == "Errorf"
	return site.topmost && !makesError && !isPrint(fn)
}

// isPrint reports whether fn is one of fmt's functions that return a count of bytes.
func isPrint(fn types.Object) bool {
	return packageOf(fn) == "fmt" && (strings.HasPrefix(fn.Name(), "Print") || strings.HasPrefix(fn.Name(), "Fprint"))
}
