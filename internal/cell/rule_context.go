package cell

import (
	"go/ast"
	"go/types"
	"slices"
)

// supplyContext applies the rule that a leading context.Context which a call
// leaves out is the running cell's.
func supplyContext(site callSite) bool {
	call := site.call
	if !takesContext(site.sig) || !site.lacksContext() {
		return false
	}
	call.Args = slices.Insert(call.Args, 0, ast.Expr(&ast.Ident{NamePos: call.Lparen, Name: hiddenContext}))
	return true
}

func takesContext(sig *types.Signature) bool {
	return sig.Params().Len() > 0 && isContext(sig.Params().At(0).Type())
}

func isContext(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Context" && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "context"
}

func (site callSite) lacksContext() bool {
	args, params := site.call.Args, site.sig.Params()
	if len(args) == 0 {
		return true
	}
	if id, ok := args[0].(*ast.Ident); ok && id.Name == hiddenContext {
		return false
	}
	first := site.info.TypeOf(args[0])
	if tuple, ok := first.(*types.Tuple); ok && tuple.Len() > 0 {
		first = tuple.At(0).Type()
	}
	least := params.Len()
	open := site.sig.Variadic() && !site.call.Ellipsis.IsValid()
	if open {
		least--
	}
	if first == types.Typ[types.UntypedNil] { // where the count cannot tell, it is the next parameter's if it may be
		return len(args) < least || open && least > 1 && types.AssignableTo(first, params.At(1).Type())
	}
	if first == nil || first == types.Typ[types.Invalid] {
		return len(args) < least // failing that, a later pass may know the type
	}
	return (len(args) < least || open) && !types.AssignableTo(first, params.At(0).Type())
}
