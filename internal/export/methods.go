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

// sought are the methods that fmt, errors, the encoders and a notebook's display look for.
var sought = []string{
	"String", "GoString", "Format", "Error", "Unwrap", "Is", "As", "HTML", "Markdown", "PNG",
	"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText",
}

func (v *version) owner() *types.Named { return cell.ReceiverType(v.obj.(*types.Func)) }

// replacedBy returns the later method of the same name and type as e, but another signature, or nil.
func (t *translator) replacedBy(e *entity) *version {
	old := e.first()
	for _, later := range t.entities[slices.Index(t.entities, e)+1:] {
		if v := later.first(); v.isMethod() && v.name == old.name && v.owner() == old.owner() {
			return v
		}
	}
	return nil
}

// reviewMethods tells of the methods that are looked for, and that a type gains or loses after it was used.
func (t *translator) reviewMethods() {
	for _, e := range t.entities {
		v := e.first()
		if !v.isMethod() || !slices.Contains(sought, v.name) && !t.asserts(v) {
			continue
		}
		u, title := v.unit, v.owner().Obj().Name()+"."+v.name
		removed := v.obj.Name() == "_" // which is how package cell removes one
		switch {
		case removed || t.replacedBy(e) != nil:
			u.notes += t.note(u.section, "declares %s, which a later cell removes or changes; in a program a type's methods are fixed, so its values may print differently", title)
		case !t.usedBefore(v.owner(), u):
		case v.name == "String" && types.TypeString(v.obj.Type(), nil) == "func() string":
			e.late = true
			u.notes += t.note(u.section, "declares %s late; until then the program's method prints as %%v does", title)
		default:
			u.notes += t.note(u.section, "declares %s late; in a program a type has its methods from the start, so earlier cells find it too", title)
		}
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
