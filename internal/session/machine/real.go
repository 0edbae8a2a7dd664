package machine

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/forge"
)

// A dynamic describes a type as an interface holds it. Its real type has the
// declared names and methods and is laid out like the erased one, so a value
// passes from one to the other without being copied.
//
// The runtime remembers which interfaces a type satisfies. So when a later cell
// changes a type's methods, its real type, and those made from it, are made anew.
type dynamic struct {
	typ      types.Type
	erased   reflect.Type
	real     atomic.Value // reflect.Type
	methods  atomic.Value // map[string]method by Id, if the type is forged
	required []method     // if it is an interface that a cell wrote
	stale    bool
}

// A method is one that a forged type has, or that an interface requires.
type method struct {
	id, name  string
	signature *dynamic
	invoke    invoker
}

func (d *dynamic) realType() reflect.Type { return d.real.Load().(reflect.Type) }

func (d *dynamic) method(id string) (m method, ok bool) {
	methods, _ := d.methods.Load().(map[string]method)
	m, ok = methods[id]
	return m, ok
}

// described returns t's description if it has one.
func (tt *typeTable) described(t types.Type) *dynamic {
	d, _ := tt.dynamics.At(t).(*dynamic)
	return d
}

// forged returns the description of a real type, or nil if it is not a cell's.
func (tt *typeTable) forged(real reflect.Type) *dynamic {
	d, _ := tt.byReal.Load(real)
	found, _ := d.(*dynamic)
	return found
}

func (tt *typeTable) real(t types.Type) reflect.Type { return tt.describe(t).realType() }

func (tt *typeTable) describe(t types.Type) *dynamic {
	t = types.Unalias(types.Default(t))
	if d := tt.described(t); d != nil && !d.stale {
		return d
	}
	switch t := t.(type) {
	case *types.Basic:
		return tt.enter(t, tt.erase(t))
	case *types.Named:
		if isOpaque(t) {
			return tt.enter(t, tt.erase(t))
		}
		return tt.forge(t, t.Obj().Pkg().Path())
	case *types.Interface:
		if t.NumMethods() == 0 {
			return tt.enter(t, tt.erase(t))
		}
		return tt.forge(t, "")
	case *types.Struct:
		if slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return f.Embedded() || !f.Exported() }) {
			return tt.forge(t, "")
		}
		return tt.enter(t, reflect.StructOf(tt.realFields(t)))
	}
	return tt.enter(t, composite(t, tt.real))
}

// enter records t's real type.
func (tt *typeTable) enter(t types.Type, real reflect.Type) *dynamic {
	d := tt.described(t)
	if d == nil {
		d = &dynamic{typ: t, erased: tt.erase(t)}
		tt.dynamics.Set(t, d)
		tt.added = append(tt.added, t)
	}
	d.stale = false
	d.real.Store(real)
	if real != d.erased {
		tt.byReal.Store(real, d)
	}
	return d
}

// forge makes the real types of t and *t.
func (tt *typeTable) forge(t types.Type, pkgPath string) *dynamic {
	pointer := types.NewPointer(t)
	valueSet, pointerSet := methodsOf(t), methodsOf(pointer)
	if types.IsInterface(t) {
		valueSet = nil
	}
	forged := forge.Declare(forge.Spec{String: typeString(t), PkgPath: pkgPath, Shape: tt.erase(t), Methods: countExported(valueSet)})
	forgedPointer := forged.DeclarePointer(countExported(pointerSet))
	d, p := tt.enter(t, forged.Reflect()), tt.enter(pointer, forgedPointer.Reflect())

	switch u := t.Underlying().(type) {
	case *types.Basic:
	case *types.Interface:
		if d.required == nil {
			for m := range u.Methods() {
				d.required = append(d.required, method{id: m.Id(), name: m.Name(), signature: tt.describe(m.Type())})
			}
		}
	case *types.Struct:
		if named, ok := t.(*types.Named); !ok || borrowedFrom(named) == nil {
			forged.DefineStruct(tt.realFields(u))
		}
	default:
		forged.Define(composite(u, tt.real))
	}
	tt.setMethods(d, forged, valueSet)
	tt.setMethods(p, forgedPointer, pointerSet)
	return d
}

func (tt *typeTable) realFields(t *types.Struct) []reflect.StructField {
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		f := t.Field(i)
		fields[i] = reflect.StructField{Name: f.Name(), Type: tt.real(f.Type()), Tag: reflect.StructTag(t.Tag(i)), Anonymous: f.Embedded()}
		if !f.Exported() {
			fields[i].PkgPath = f.Pkg().Path()
		}
	}
	return fields
}

// methodsOf returns the methods of t that a cell can call.
func methodsOf(t types.Type) (methods []*types.Func) {
	for sel := range types.NewMethodSet(t).Methods() {
		if m := sel.Obj().(*types.Func); m.Exported() || cell.Declared(m) && m.Name() != "_" {
			methods = append(methods, m)
		}
	}
	return methods
}

func countExported(methods []*types.Func) (n int) {
	for _, m := range methods {
		if m.Exported() {
			n++
		}
	}
	return n
}

func (tt *typeTable) setMethods(d *dynamic, forged *forge.Type, set []*types.Func) {
	methods := map[string]method{}
	var exported []forge.Method
	for _, fn := range set {
		m := method{fn.Id(), fn.Name(), tt.describe(fn.Type()), tt.invoker(d.typ, fn)}
		methods[m.id] = m
		if fn.Exported() {
			impl := reflect.MakeFunc(tt.erase(cell.WithReceiver(d.typ, fn.Signature())), tt.machine.guard(m.invoke))
			exported = append(exported, forge.Method{Name: m.name, Type: m.signature.realType(), Func: impl})
		}
	}
	d.methods.Store(methods)
	if err := forged.SetMethods(exported, &tt.lease); err != nil {
		panic(cell.Refusal(err.Error()))
	}
}

// refresh makes anew the real types that involve the changed ones.
func (tt *typeTable) refresh(changed []*types.Named) {
	if len(changed) == 0 {
		return
	}
	var stale []types.Type
	tt.dynamics.Iterate(func(t types.Type, d any) {
		if reaches(t, map[types.Type]bool{}, func(n *types.Named) (bool, bool) { return slices.Contains(changed, n), true }) {
			d.(*dynamic).stale = true
			stale = append(stale, t)
		}
	})
	for _, t := range stale {
		tt.describe(t)
	}
}

// typeString spells t as package reflect does.
func typeString(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // uint8, not byte
	case *types.Named:
		name := t.Obj().Name()
		if pkg := t.Obj().Pkg(); pkg != nil {
			name = pkg.Name() + "." + name
		}
		var args []string
		for arg := range t.TypeArgs().Types() {
			args = append(args, typeString(arg))
		}
		if args != nil {
			name += "[" + strings.Join(args, ",") + "]"
		}
		return name
	case *types.Pointer:
		return "*" + typeString(t.Elem())
	case *types.Slice:
		return "[]" + typeString(t.Elem())
	case *types.Map:
		return "map[" + typeString(t.Key()) + "]" + typeString(t.Elem())
	case *types.Struct:
		var fields []string
		for f := range t.Fields() {
			if f.Embedded() {
				fields = append(fields, typeString(f.Type()))
			} else {
				fields = append(fields, f.Name()+" "+typeString(f.Type()))
			}
		}
		return braces("struct", fields)
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, m.Name()+strings.TrimPrefix(typeString(m.Type()), "func"))
		}
		return braces("interface", methods)
	}
	return types.TypeString(t, (*types.Package).Name)
}

func braces(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}
