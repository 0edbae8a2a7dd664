package cell

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A function keeps the constants, types and storage that it was compiled with.
// When a later cell gives one of their names another meaning, the function goes
// on with the old one, and that must not happen in silence.

// dependents records what each function, by its title, takes each name to mean.
type dependents struct {
	byName  map[string]map[string]meaning
	byTitle map[string][]string
}

// A meaning is what compiled code holds of a top-level name or a method.
type meaning struct {
	global  *Global
	generic *generic
	obj     types.Object // of a type or a constant
}

func (b *binding) meaning() meaning {
	if b.global != nil || b.generic != nil {
		return meaning{global: b.global, generic: b.generic}
	}
	return meaning{obj: b.obj}
}

func (m meaning) same(other meaning) bool {
	a, isConst := m.obj.(*types.Const)
	if b, ok := other.obj.(*types.Const); isConst && ok {
		return types.Identical(a.Type(), b.Type()) && constant.Compare(a.Val(), token.EQL, b.Val())
	}
	return m == other
}

func (d *dependents) forget(title string) {
	for _, name := range d.byTitle[title] {
		delete(d.byName[name], title)
	}
	delete(d.byTitle, title)
}

func (d *dependents) add(title, name string, m meaning) {
	if d.byName[name] == nil {
		d.byName[name] = map[string]meaning{}
	}
	if _, known := d.byName[name][title]; !known {
		d.byName[name][title], d.byTitle[title] = m, append(d.byTitle[title], name)
	}
}

// titled returns the cell's top-level names and methods.
func (c *checker) titled() map[string]*binding {
	all := maps.Clone(c.declared)
	for _, f := range c.funcs {
		if f.decl.Recv != nil {
			all[f.name] = f.binding
		}
	}
	return all
}

// staleWarnings names the earlier functions that this cell leaves behind.
func (c *checker) staleWarnings() (warnings []string) {
	now := c.titled()
	for _, name := range slices.Sorted(maps.Keys(now)) {
		var stale []string
		change := "has changed"
		for title, then := range c.scope.dependents.byName[name] {
			if now[title] == nil && !then.same(now[name].meaning()) {
				stale = append(stale, title)
				if now[name].global != nil && then.global != nil && !types.Identical(then.global.Type, now[name].global.Type) {
					change = "has a new type"
				}
			}
		}
		switch slices.Sort(stale); {
		case len(stale) == 1:
			warnings = append(warnings, fmt.Sprintf("%s %s, so %s still uses the old %[1]s; run its cell again", name, change, stale[0]))
		case len(stale) > 1:
			warnings = append(warnings, fmt.Sprintf("%s %s, so %.200s still use the old %[1]s; run their cells again", name, change, strings.Join(stale, ", ")))
		}
	}
	return warnings
}

// recordDependents notes what the cell's functions use, and its variables that are given a func literal.
func (c *checker) recordDependents() {
	for title := range c.titled() {
		c.scope.dependents.forget(title)
	}
	for _, f := range c.funcs {
		if f.name != "main" && f.name != "init" && f.name != "_" { // these never run again
			c.recordUses(f.name, f.decl)
		}
	}
	if c.src.isProgram() {
		return
	}
	for _, stmt := range c.src.stmts.List {
		if assign, ok := stmt.(*ast.AssignStmt); ok && len(assign.Lhs) == len(assign.Rhs) {
			for i, rhs := range assign.Rhs {
				id, named := assign.Lhs[i].(*ast.Ident)
				if _, isFunc := rhs.(*ast.FuncLit); named && isFunc {
					c.scope.dependents.forget(id.Name)
					c.recordUses(id.Name, rhs)
				}
			}
		}
	}
}

func (c *checker) recordUses(title string, code ast.Node) {
	for n := range ast.Preorder(code) {
		id, _ := n.(*ast.Ident)
		obj := c.info.Uses[id]
		if obj == nil || !Declared(obj) || isPackage(obj) {
			continue
		}
		name, b := obj.Name(), c.bindings[obj]
		if fn, ok := obj.(*types.Func); ok && c.scope.methods[fn.Origin()] != nil {
			name, b = receiverType(fn).Obj().Name()+"."+name, c.scope.methods[fn.Origin()]
		}
		if b != nil {
			c.scope.dependents.add(title, name, b.meaning())
		}
	}
}
