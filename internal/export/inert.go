package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/source"
)

// Go makes the calls in an expression from left to right, so moving one call out means moving
// those before it. But two calls that change nothing may trade places, and most calls in a
// notebook are such: gplib's values never change.

// inert reports whether evaluating n is known to change nothing. It looks through the calls that wraps accepts.
func inert(info *types.Info, n ast.Node, wraps func(*ast.CallExpr) bool) bool {
	return !contains(n, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			return !wraps(call) && !inertCall(info, call)
		}
		return isReceive(n)
	})
}

func isReceive(n ast.Node) bool {
	unary, ok := n.(*ast.UnaryExpr)
	return ok && unary.Op == token.ARROW
}

func inertCall(info *types.Info, call *ast.CallExpr) bool {
	if info.Types[call.Fun].IsType() {
		return true
	}
	switch fn := cell.Callee(info, call).(type) {
	case *types.Builtin:
		return slices.Contains([]string{"cap", "complex", "imag", "len", "make", "max", "min", "new", "real"}, fn.Name())
	case *types.Func:
		results := fn.Signature().Results()
		onlyActs := results.Len() == 0 || results.Len() == 1 && types.Identical(results.At(0).Type(), errorType)
		return !onlyActs && onlyComputes(fn) && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return mayCallBack(info.TypeOf(arg)) })
	}
	return false
}

func onlyComputes(fn *types.Func) bool {
	switch path := pathOf(fn); path {
	case "math", "strconv", "strings":
		return !isMember(fn)
	case matPath:
		return slices.Contains([]string{"At", "AtVec", "Dims", "Len", "T"}, fn.Name())
	default:
		return source.Within(path, libraryPath)
	}
}

func mayCallBack(t types.Type) bool {
	return is[*types.Signature](t.Underlying()) || types.IsInterface(t) && t.String() != "context.Context"
}
