package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A declaration is a statement of a cell that declares top-level variables.
type declaration struct {
	names  []*ast.Ident
	typ    ast.Expr // or nil
	values string   // or ""
}

// rewriteDeclaration makes a top-level statement fit the variables that the program has by then.
func (t *translator) rewriteDeclaration(u *unit, stmt ast.Stmt) {
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		if stmt.Tok != token.DEFINE {
			return
		}
		d := declaration{values: u.between(stmt.Rhs[0].Pos(), stmt.End())}
		for _, e := range stmt.Lhs {
			d.names = append(d.names, e.(*ast.Ident))
		}
		if !u.standsAsWritten(d.names) {
			u.replace(stmt, t.declare(u, d))
		}
	case *ast.DeclStmt:
		group := stmt.Decl.(*ast.GenDecl)
		changes := func(spec ast.Spec) bool { return !u.standsAsWritten(spec.(*ast.ValueSpec).Names) }
		if group.Tok == token.VAR && slices.ContainsFunc(group.Specs, changes) {
			u.ungroup(group, func(spec *ast.ValueSpec) { u.replace(spec, t.declare(u, u.declarationOf(spec))) })
		}
	}
}

func (u *unit) declarationOf(spec *ast.ValueSpec) declaration {
	d := declaration{names: spec.Names, typ: spec.Type}
	if len(spec.Values) > 0 {
		d.values = u.between(spec.Values[0].Pos(), spec.End())
	}
	return d
}

// ungroup takes away the keyword and brackets of a var, for each of its lines to become a statement.
func (e *editor) ungroup(group *ast.GenDecl, rewrite func(*ast.ValueSpec)) {
	for _, spec := range group.Specs {
		rewrite(spec.(*ast.ValueSpec))
	}
	from, to := group.Specs[0].Pos(), group.End()
	if group.Lparen.IsValid() {
		from, to = group.Lparen+1, group.Rparen
	}
	e.replace(group, strings.TrimRight(strings.TrimLeft(e.between(from, to), " \t\n"), " \t;"))
}

func (u *unit) standsAsWritten(names []*ast.Ident) bool {
	return !slices.ContainsFunc(names, func(id *ast.Ident) bool {
		v := u.refers[id]
		return v != nil && (!v.introduces() || v.entity.pointer)
	})
}

// introduces reports whether the statement that declares v declares the program's variable too.
func (v *version) introduces() bool {
	e := v.entity
	return v == e.first() && !e.global && !e.isEarly()
}

// declare returns the statements for a declaration.
func (t *translator) declare(u *unit, d declaration) string {
	var targets, fresh, assigned, after []string
	mixes := true // := can name all the variables that exist already
	for _, id := range d.names {
		v := u.refers[id]
		switch {
		case v == nil:
			targets = append(targets, "_")
		case v.ident == id && v.entity.pointer:
			fresh = append(fresh, v.own)
			targets = append(targets, v.own)
			operator := " = &"
			if v.introduces() {
				operator = " := &"
			}
			after = append(after, v.entity.name+operator+v.own)
		case v.ident == id && v.introduces():
			fresh = append(fresh, v.entity.name)
			targets = append(targets, v.entity.name)
		default:
			target := strings.TrimSpace(v.reference(nil, nil))
			targets = append(targets, target)
			mixes = mixes && !v.entity.global && !v.entity.pointer && (!u.enclosed || v.introduces())
			if v != v.entity.first() || d.values != "" {
				assigned = append(assigned, target)
			}
		}
	}
	left := strings.Join(targets, ", ")
	var lines []string
	switch {
	case d.values == "":
		if len(fresh) > 0 {
			lines = append(lines, "var "+strings.Join(fresh, ", ")+" "+u.text(d.typ))
		}
		for _, target := range assigned {
			lines = append(lines, target+" = "+zero(u.Info.TypeOf(d.typ), u.text(d.typ)))
		}
	case len(assigned) == 0 && d.typ != nil:
		lines = append(lines, "var "+left+" "+u.text(d.typ)+" = "+d.values)
	case len(fresh) > 0 && mixes && d.typ == nil:
		lines = append(lines, left+" := "+d.values)
	default:
		for i, id := range d.names {
			if slices.Contains(fresh, targets[i]) {
				lines = append(lines, "var "+targets[i]+" "+t.typeOf(u.refers[id]))
			}
		}
		lines = append(lines, left+" = "+d.values)
	}
	return strings.Join(append(lines, after...), "\n")
}

// initialisation returns the statements that set a whole program's variables, in Go's order.
func (t *translator) initialisation(u *unit) (lines []string) {
	var specs []*ast.ValueSpec
	for _, decl := range u.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				specs = append(specs, spec.(*ast.ValueSpec))
			}
		}
	}
	for _, spec := range specs {
		if len(spec.Values) == 0 {
			lines = append(lines, t.declare(u, u.declarationOf(spec)))
		}
	}
	for _, init := range u.Info.InitOrder {
		for _, spec := range specs {
			if i := slices.Index(spec.Values, init.Rhs); i >= 0 {
				lines = append(lines, t.declare(u, declaration{names: spec.Names[i : i+len(init.Lhs)], typ: spec.Type, values: u.text(init.Rhs)}))
			}
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// variableSpec returns the name and type of an entity's variable.
func (t *translator) variableSpec(e *entity) string {
	if e.pointer {
		return e.name + " *" + t.typeOf(e.first())
	}
	return e.name + " " + t.typeOf(e.first())
}

// typeOf spells the type of a variable, or reports that the program cannot.
func (t *translator) typeOf(v *version) string {
	s := speller{translator: t}
	text := s.spell(v.obj.Type())
	if s.hidden != nil {
		line := 1 + strings.Count(v.unit.Code[:v.unit.Offset(v.ident.Pos())], "\n")
		t.errs = append(t.errs, fmt.Errorf("%s cannot be exported: at its line %d, %s needs a declaration apart from its value, "+
			"but a program cannot name the type %s; declare it with a type that it can, such as an interface",
			v.unit.section.Subject(), line, v.name, s.hidden))
	}
	return text
}

// zero returns the zero value of a type that is spelt so.
func zero(t types.Type, spelling string) string {
	if is[*types.TypeParam](types.Unalias(t)) {
		return "*new(" + spelling + ")"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return spelling + "{}"
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsBoolean != 0:
			return "false"
		case t.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}
