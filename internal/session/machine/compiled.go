package machine

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpnb/gpnb/internal/cell"
)

// compiledTypes finds the types that have no symbol, being private, or instances, or of
// a package that cannot be imported. A cell can meet one only through something that has
// a symbol, so it is found by walking that thing's two descriptions side by side.
type compiledTypes struct {
	known typeutil.Map // of reflect.Type
	leads []lead
}

// A lead is one type as the checker and as package reflect describe it.
type lead struct {
	checked types.Type
	actual  reflect.Type
}

// observe notes the symbol of obj, and returns it.
func (tt *typeTable) observe(obj types.Object, symbol reflect.Value) reflect.Value {
	actual := symbol.Type()
	if _, isFunc := obj.(*types.Func); !isFunc {
		actual = actual.Elem()
	}
	tt.compiled.leads = append(tt.compiled.leads, lead{obj.Type(), actual})
	return symbol
}

func (tt *typeTable) compiledType(t *types.Named) reflect.Type {
	obj := t.Obj()
	if obj.Pkg() == nil {
		return reflect.TypeFor[error]()
	}
	args := slices.Collect(t.TypeArgs().Types())
	if args != nil {
		obj = types.NewTypeName(obj.Pos(), obj.Pkg(), cell.InstanceName(obj, args), t)
	}
	if symbol, ok := tt.machine.config.Library.Symbol(obj); ok {
		return tt.observe(obj, symbol).Type().Elem()
	}
	if actual := tt.compiled.find(t); actual != nil {
		return actual
	}
	tt.observeImported() // the cell may name the type through an alias, or before it calls anything
	if actual := tt.compiled.find(t); actual != nil {
		return actual
	}
	if args != nil {
		panic(cell.Refusal(fmt.Sprintf("%s.%s is a generic type of a compiled package, and %s is not built into gpnb; "+
			"use a type that is not generic (atomic.Value for atomic.Pointer), or declare one in a cell", obj.Pkg().Name(), t.Obj().Name(), obj.Name())))
	}
	panic(cell.Refusal(fmt.Sprintf("the type %s is not built into gpnb; let a function of its package make the value", t)))
}

// observeImported notes every symbol that a cell could have met.
func (tt *typeTable) observeImported() {
	library := tt.machine.config.Library
	for _, pkg := range library.Imported() {
		for _, name := range pkg.Scope().Names() {
			obj := pkg.Scope().Lookup(name)
			if symbol, _ := library.Symbol(obj); symbol.Kind() == reflect.Func || symbol.Kind() == reflect.Pointer {
				tt.observe(obj, symbol)
			}
		}
	}
}

// find follows the leads until it knows t, or returns nil.
func (c *compiledTypes) find(t *types.Named) reflect.Type {
	for c.known.At(t) == nil && len(c.leads) > 0 {
		next := c.leads[len(c.leads)-1]
		c.leads = c.leads[:len(c.leads)-1]
		c.follow(next.checked, next.actual)
	}
	actual, _ := c.known.At(t).(reflect.Type)
	return actual
}

// follow learns the named types in t, and notes what they lead to.
func (c *compiledTypes) follow(t types.Type, actual reflect.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if c.known.At(t) != nil {
			return
		}
		c.known.Set(t, actual)
		c.leads = append(c.leads, lead{t.Underlying(), actual})
		for m := range t.Methods() {
			if method, ok := reflect.PointerTo(actual).MethodByName(m.Name()); ok {
				c.leads = append(c.leads, lead{cell.WithReceiver(types.Typ[types.Int], m.Signature()), method.Type})
			}
		}
	case *types.Interface:
		for m := range t.Methods() {
			if method, ok := actual.MethodByName(m.Name()); ok {
				c.follow(m.Type(), method.Type)
			}
		}
	case *types.Struct:
		for f := range t.Fields() {
			if field, ok := actual.FieldByName(f.Name()); ok && (f.Exported() || f.Embedded()) {
				c.follow(f.Type(), field.Type)
			}
		}
	case *types.Signature:
		for i := range t.Params().Len() {
			c.follow(t.Params().At(i).Type(), actual.In(i))
		}
		for i := range t.Results().Len() {
			c.follow(t.Results().At(i).Type(), actual.Out(i))
		}
	case *types.Map:
		c.follow(t.Key(), actual.Key())
		c.follow(t.Elem(), actual.Elem())
	case interface{ Elem() types.Type }:
		c.follow(t.Elem(), actual.Elem())
	}
}

// compiledMethod returns a compiled type's method as a function of its receiver and parameters.
func (tt *typeTable) compiledMethod(recv types.Type, m *types.Func) reflect.Value {
	method, _ := tt.erase(recv).MethodByName(m.Name())
	if override, ok := tt.machine.config.Overrides[m.FullName()]; ok && reflect.TypeOf(override) == method.Type {
		return reflect.ValueOf(override)
	}
	return method.Func
}

// methodOf is compiledMethod for a type that is met inside an interface.
func (tt *typeTable) methodOf(t reflect.Type, name string) reflect.Value {
	if t.Kind() == reflect.Pointer {
		fullName := fmt.Sprintf("(*%s.%s).%s", t.Elem().PkgPath(), t.Elem().Name(), name)
		if override, ok := tt.machine.config.Overrides[fullName]; ok {
			return reflect.ValueOf(override)
		}
	}
	method, _ := t.MethodByName(name)
	return method.Func
}
