package machine

import (
	"go/types"
	"reflect"
	"sync"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/forge"
)

// An invoker calls a function with erased arguments, a variadic one's packed in
// a slice. A method's first argument is its receiver.
type invoker = func(args []reflect.Value) []reflect.Value

func call(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

// invoker returns the caller of recv's method m, which may be promoted from an embedded field.
func (tt *typeTable) invoker(recv types.Type, m *types.Func) invoker {
	_, path, _ := types.LookupFieldOrMethod(recv, true, m.Pkg(), m.Name())
	var fields []int
	for len(fields) < len(path)-1 && !cell.Compiled(pointee(recv)) {
		i := path[len(fields)]
		fields, recv = append(fields, i), pointee(recv).Underlying().(*types.Struct).Field(i).Type()
	}
	final := tt.directInvoker(recv, m)
	if fields == nil {
		return final
	}
	return func(args []reflect.Value) []reflect.Value {
		for _, i := range fields {
			args[0] = indirect(args[0]).Field(i)
		}
		return final(args)
	}
}

// indirect follows v if it is a pointer.
func indirect(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		panic(errNil)
	}
	return reflect.Indirect(v)
}

// directInvoker is invoker for a method of recv itself, or of what recv points to, or of its address.
func (tt *typeTable) directInvoker(recv types.Type, m *types.Func) invoker {
	var fn reflect.Value
	switch {
	case types.IsInterface(recv):
		return tt.dispatcher(m)
	case cell.Compiled(pointee(recv)):
		if found, _, _ := types.LookupFieldOrMethod(recv, false, m.Pkg(), m.Name()); found == nil {
			recv = types.NewPointer(recv)
		}
		fn = tt.compiledMethod(recv, m)
	default:
		fn = tt.address(tt.machine.scope.Method(m)).Elem() // the variable, so a new definition takes effect
	}
	want := fn.Type().In(0)
	return func(args []reflect.Value) []reflect.Value {
		switch have := args[0].Type(); {
		case have == want:
		case want.Kind() == reflect.Pointer && want.Elem() == have:
			args[0] = args[0].Addr()
		default:
			args[0] = indirect(args[0])
		}
		return call(fn, args)
	}
}

// dispatcher returns the caller of an interface's method.
func (tt *typeTable) dispatcher(m *types.Func) invoker {
	id, name := m.Id(), m.Name()
	var compiled sync.Map // from a reflect.Type to its method
	return func(args []reflect.Value) []reflect.Value {
		x := args[0].Interface()
		if x == nil {
			panic(errNil)
		}
		if tt.machine.watch.alert() { // a value that embeds itself recurses through no code of a cell's
			tt.machine.poll(placeID{})
		}
		t := reflect.TypeOf(x)
		if d := tt.forged(t); d != nil {
			method, ok := d.method(id)
			if !ok {
				panic(runtimeError(t.String() + " no longer has the method " + name))
			}
			args[0] = reflect.ValueOf(forge.Retype(x, d.erased))
			return method.invoke(args)
		}
		fn, ok := compiled.Load(t)
		if !ok {
			fn, _ = compiled.LoadOrStore(t, tt.methodOf(t, name))
		}
		args[0] = reflect.ValueOf(x)
		return call(fn.(reflect.Value), args)
	}
}

// bind makes the Bind operation, whose result has type t.
func bind(t reflect.Type) invoker {
	return func(args []reflect.Value) []reflect.Value {
		fn, recv := args[0], args[1]
		if recv.Kind() == reflect.Interface && recv.IsNil() {
			panic(errNil)
		}
		return one(reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
			return call(fn, append([]reflect.Value{recv}, args...))
		}))
	}
}

func one(v reflect.Value) []reflect.Value { return []reflect.Value{v} }
