package main

import (
	"go/types"
	"maps"
	"slices"
	"strings"
)

// mentioned returns the importable packages whose types are in pkg's exported API.
func mentioned(pkg *types.Package) []string {
	w := apiWalk{pkg, map[types.Type]bool{}, map[string]bool{}}
	for _, name := range pkg.Scope().Names() {
		if obj := pkg.Scope().Lookup(name); obj.Exported() {
			w.visit(obj.Type())
		}
	}
	return slices.Sorted(maps.Keys(w.found))
}

type apiWalk struct {
	pkg   *types.Package
	seen  map[types.Type]bool
	found map[string]bool
}

func (w apiWalk) visit(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		w.visitNamed(t)
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() || f.Embedded() {
				w.visit(f.Type())
			}
		}
	case *types.Interface:
		for m := range t.Methods() {
			w.visitMethod(m)
		}
	case *types.Signature:
		w.visit(t.Params())
		w.visit(t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			w.visit(v.Type())
		}
	case *types.Map:
		w.visit(t.Key())
		w.visit(t.Elem())
	case interface{ Elem() types.Type }:
		w.visit(t.Elem())
	}
}

func (w apiWalk) visitNamed(t *types.Named) {
	for arg := range t.TypeArgs().Types() {
		w.visit(arg)
	}
	t = t.Origin()
	owner := t.Obj().Pkg()
	if owner == nil || w.seen[t] {
		return
	}
	w.seen[t] = true
	if elements := strings.Split(owner.Path(), "/"); owner != w.pkg && !slices.Contains(elements, "internal") && !slices.Contains(elements, "vendor") {
		w.found[owner.Path()] = true // and has a walk of its own
		return
	}
	w.visit(t.Underlying())
	for m := range t.Methods() {
		w.visitMethod(m)
	}
}

func (w apiWalk) visitMethod(m *types.Func) {
	if m.Exported() {
		w.visit(m.Type())
	}
}
