package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// typeOf returns the type of e in this instance of the routine.
func (f *function) typeOf(e ast.Expr) types.Type { return f.subst(f.info.TypeOf(e)) }

// expr lowers an expression with one value. Its calls and receives are emitted
// now, in order; the rest is left in the value, so that variables are read after
// the calls, as the Go compiler reads them.
func (f *function) expr(e ast.Expr) value {
	tv := f.info.Types[e]
	if tv.Value != nil {
		return f.constant(tv.Value, f.subst(tv.Type))
	}
	if tv.IsNil() {
		return value{text: "nil", typ: types.Typ[types.UntypedNil], kind: untypedNil}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		return f.ident(e)
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		if is[*types.Signature](f.info.TypeOf(e.X)) {
			return f.expr(e.X) // an instance of a generic function
		}
		return f.index(f.expr(e.X), f.expr(e.Index))
	case *ast.IndexListExpr:
		return f.expr(e.X)
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.StarExpr:
		return f.deref(f.expr(e.X))
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		return f.binary(e)
	case *ast.CallExpr:
		return f.call(e)[0]
	case *ast.TypeAssertExpr:
		return f.mustAssert(f.expr(e.X), f.typeOf(e.Type))
	case *ast.CompositeLit:
		return f.literal(e)
	case *ast.FuncLit:
		return f.funcLit(e)
	}
	panic(fmt.Sprintf("unexpected %T", e))
}

func (f *function) ident(id *ast.Ident) value {
	switch obj := f.info.ObjectOf(id).(type) {
	case *types.Var:
		return f.variable(obj)
	case *types.Func:
		if inst, ok := f.info.Instances[id]; ok {
			return f.instance(obj, inst)
		}
		if Declared(obj) {
			return f.named(f.bindings[obj])
		}
		return value{text: f.link.Object(obj), typ: obj.Type(), kind: symbol}
	}
	panic("unexpected name " + id.Name)
}

// values lowers a list of expressions, or one call with several results.
func (f *function) values(exprs []ast.Expr) []value {
	if len(exprs) == 1 {
		if call, ok := ast.Unparen(exprs[0]).(*ast.CallExpr); ok && is[*types.Tuple](f.info.TypeOf(call)) {
			return f.call(call)
		}
	}
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = f.expr(e)
	}
	return values
}

// valuesFor lowers the right side of an assignment to n places.
func (f *function) valuesFor(n int, exprs []ast.Expr) []value {
	if n == 2 && len(exprs) == 1 {
		switch e := ast.Unparen(exprs[0]).(type) {
		case *ast.IndexExpr:
			return f.lookupEntry(f.expr(e.X), f.expr(e.Index))
		case *ast.TypeAssertExpr:
			return f.assert(f.expr(e.X), f.typeOf(e.Type))
		case *ast.UnaryExpr:
			return f.receive(f.expr(e.X))
		}
	}
	return f.values(exprs)
}

// hasCall reports whether node itself, and not a block in it, calls or receives.
func (f *function) hasCall(node ast.Node) (found bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			return false
		case *ast.CallExpr:
			found = found || f.info.Types[n.Fun].IsValue()
		case *ast.UnaryExpr:
			found = found || n.Op == token.ARROW
		}
		return !found
	})
	return found
}
