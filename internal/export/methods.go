package export

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// A cell can give a type a method, change its signature or remove it, but in a program a type's
// methods never change. Calls are unaffected. What differs is code that looks for a method as it runs.
// The common case, String, can be made to print as if it were absent; for the rest there is a note.

// sought are the methods that fmt, errors, the encoders and a notebook's display look for.
var sought = []string{
	"String", "GoString", "Format", "Error", "Unwrap", "Is", "As", "HTML", "Markdown", "PNG",
	"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText",
}

func (v *version) owner() *types.Named { return cell.ReceiverType(v.obj.(*types.Func)) }

// isStringer reports whether v is a method String() string. It asks the syntax, as a later cell
// changes the object.
func (v *version) isStringer() bool {
	if !v.isMethod() || v.name != "String" || v.owner().TypeParams() != nil {
		return false
	}
	params, results := v.decl.Type.Params, v.decl.Type.Results
	return params.NumFields() == 0 && results.NumFields() == 1 && v.unit.Info.TypeOf(results.List[0].Type) == types.Typ[types.String]
}

func (v *version) hasPointerReceiver() bool {
	return is[*types.Pointer](v.unit.Info.TypeOf(v.decl.Recv.List[0].Type).Underlying())
}

// isAtTimesAbsent reports whether e is a String method that must sometimes print as if it were not there.
func (e *entity) isAtTimesAbsent() bool {
	return e.late || e.first().isStringer() && e.any(func(v *version) bool { return v.removed })
}

// keeperOfName returns which of the methods with e's type and name has that name in the program:
// the last that fmt would call, or else the last.
func (t *translator) keeperOfName(e *entity) (keeper *entity) {
	for _, other := range t.entities {
		v := other.first()
		if v.isMethod() && v.name == e.first().name && v.owner() == e.first().owner() && (keeper == nil || v.isStringer() || !keeper.first().isStringer()) {
			keeper = other
		}
	}
	return keeper
}

// reviewMethods tells of the methods that are looked for, and that a type gains or loses after it was used.
func (t *translator) reviewMethods() {
	for _, e := range t.entities {
		v := e.first()
		if !v.isMethod() || !slices.Contains(sought, v.name) && !t.asserts(v) {
			continue
		}
		late := t.usedBefore(v.owner(), v.unit)
		e.late = late && v.isStringer()
		if !late && !e.any(func(v *version) bool { return v.removed }) {
			continue
		}
		effect := "a program's type always has the same methods, so its values may print or be asserted differently"
		if e.isAtTimesAbsent() && t.keeperOfName(e) == e {
			effect = "in the others, the program's method prints what %v would"
		}
		v.unit.notes += t.note(v.unit.section, "declares %s.%s, which only some cells have; %s", v.owner().Obj().Name(), v.name, effect)
	}
}

// asserts reports whether a type assertion or a type switch of the notebook asks for a method.
func (t *translator) asserts(method *version) bool {
	for _, u := range t.units {
		for _, root := range u.Roots() {
			for n := range ast.Preorder(root) {
				var asked []ast.Expr
				switch n := n.(type) {
				case *ast.TypeAssertExpr:
					asked = append(asked, n.Type)
				case *ast.CaseClause:
					asked = n.List
				}
				for _, e := range asked {
					tv := u.Info.Types[e]
					if tv.IsType() && types.IsInterface(tv.Type) && types.NewMethodSet(tv.Type).Lookup(method.obj.Pkg(), method.name) != nil {
						return true
					}
				}
			}
		}
	}
	return false
}

// usedBefore reports whether statements may have handled values of a type before a unit.
func (t *translator) usedBefore(owner *types.Named, until *unit) bool {
	declared := t.current[owner.Obj()].unit
	var ran, handled bool
	for _, u := range t.units {
		if u.order < declared.order || u.order >= until.order {
			continue
		}
		ran = ran || u.Stmts == nil || len(u.statements()) > 0
		for _, tv := range u.Info.Types {
			handled = handled || strings.Contains(tv.Type.String(), "main."+owner.Obj().Name()) && tv.IsValue()
		}
		for _, v := range u.declares {
			handled = handled || is[*types.Var](v.obj) && strings.Contains(v.obj.Type().String(), "main."+owner.Obj().Name())
		}
	}
	return ran && handled
}
