package export

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// activation returns the statements that put a function's new body in force.
func (v *version) activation() []string {
	e := v.entity
	switch {
	case v.decl == nil || v.own == "" || v.repeat:
		return nil
	case e.isSwitched() && v == e.first() && !e.late:
		return nil
	case e.isSwitched():
		return []string{fmt.Sprint(e.counter, " = ", slices.Index(e.distinct(), v)+1)}
	case e.pointer:
		return []string{e.name + " = new(" + v.own + ")"}
	}
	return []string{e.name + " = " + v.own}
}

// dispatcher returns, at the first body of a method or generic function that has several, the
// function that calls the one in force. For any other declaration it returns "".
func (t *translator) dispatcher(u *unit, decl ast.Decl) string {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok {
		return ""
	}
	e := u.refers[fn.Name].entity
	if !e.isSwitched() || e.first().decl != fn {
		return ""
	}
	var receiver, selector, typeParameters, typeArguments, results, keyword string
	if fn.Recv != nil {
		declared, names := t.parameters(u, fn.Recv)
		receiver, selector = "("+declared+") ", names+"."
	}
	if fn.Type.TypeParams != nil {
		declared, names := t.parameters(u, fn.Type.TypeParams)
		typeParameters, typeArguments = "["+declared+",]", "["+names+"]"
	}
	if fn.Type.Results != nil {
		results, keyword = u.text(fn.Type.Results), "return "
	}
	parameters, arguments := t.parameters(u, fn.Type.Params)

	var b strings.Builder
	initial := 1
	if e.late {
		initial = 0
	}
	fmt.Fprintf(&b, "// %s says which of the notebook's declarations of %s is in force.\nvar %[1]s = %[3]d\n\n", e.counter, e.first().name, initial)
	fmt.Fprintf(&b, "func %s%s%s(%s) %s {\nswitch %s {\n", receiver, e.name, typeParameters, parameters, results, e.counter)
	if e.isAtTimesAbsent() {
		b.WriteString("case 0: // none\n" + t.plainString(e.first(), strings.TrimSuffix(selector, ".")))
	}
	versions := e.distinct()
	for i, v := range versions {
		label := fmt.Sprint("case ", i+1)
		if i == len(versions)-1 {
			label = "default"
		}
		fmt.Fprintf(&b, "%s:\n%s%s%s%s(%s)\n", label, keyword, selector, v.own, typeArguments, arguments)
	}
	return b.String() + "}\n}"
}

// plainString returns the body of a String method that prints as if there were none.
func (t *translator) plainString(method *version, receiver string) string {
	plain := t.names.fresh("plain")
	conversion := plain
	if method.hasPointerReceiver() {
		conversion = "(*" + plain + ")"
	}
	owner := t.current[method.owner().Obj()].entity.name
	return fmt.Sprintf("type %s %s // without methods\nreturn %s.Sprint(%s(%s))\n", plain, owner, t.names.pkg("fmt"), conversion, receiver)
}

// parameters returns a list with a name for each, and the arguments that pass them on.
func (t *translator) parameters(u *unit, list *ast.FieldList) (declared, passed string) {
	var parameters, arguments []string
	for _, field := range list.List {
		for i := range max(1, len(field.Names)) {
			var name string
			if len(field.Names) > 0 && field.Names[i].Name != "_" {
				name = u.text(field.Names[i])
			} else {
				name = t.names.fresh("arg")
			}
			parameters = append(parameters, name+" "+u.text(field.Type))
			if is[*ast.Ellipsis](field.Type) {
				name += "..."
			}
			arguments = append(arguments, name)
		}
	}
	return strings.Join(parameters, ", "), strings.Join(arguments, ", ")
}
