package machine

import (
	"errors"
	"fmt"
	"go/types"
	"os"
	"reflect"
	"slices"

	"github.com/gpnb/gpnb/internal/session/forge"
)

// box makes the Box operation, or returns nil if an assignment does its work.
func (tt *typeTable) box(from, to types.Type) invoker {
	source, target := tt.erase(from), tt.erase(to)
	if types.IsInterface(from) {
		if source.AssignableTo(target) {
			return nil
		}
		return func(args []reflect.Value) []reflect.Value {
			if args[0].IsNil() {
				return one(reflect.Zero(target))
			}
			return one(reflect.ValueOf(tt.renew(args[0].Interface())))
		}
	}
	if stdin := reflect.ValueOf(tt.machine.config.Stdin); source == reflect.TypeFor[*os.File]() && target.NumMethod() > 0 && stdin.Type().Implements(target) {
		return func(args []reflect.Value) []reflect.Value {
			if args[0].Interface() == tt.machine.config.StdinFile {
				return one(stdin)
			}
			return args
		}
	}
	d := tt.describe(from)
	if d.realType() == source {
		return nil
	}
	return func(args []reflect.Value) []reflect.Value {
		return one(reflect.ValueOf(forge.Retype(args[0].Interface(), d.realType())))
	}
}

// renew gives x the latest real type, if its methods have changed since it entered an interface.
func (tt *typeTable) renew(x any) any {
	if d := tt.forged(reflect.TypeOf(x)); d != nil {
		return forge.Retype(x, d.realType())
	}
	return x
}

// cast makes the Cast operation, or returns nil if a conversion does its work.
func (tt *typeTable) cast(from, to types.Type) invoker {
	source, target := tt.erase(from), tt.erase(to)
	if source.ConvertibleTo(target) {
		return nil
	}
	if source.Kind() != target.Kind() || source.Size() != target.Size() {
		panic(fmt.Sprintf("no conversion from %s to %s", source, target))
	}
	return func(args []reflect.Value) []reflect.Value {
		return one(reflect.ValueOf(forge.Retype(args[0].Interface(), target)))
	}
}

// assert returns x as an erased value of type to, or the reason why it is not one.
func (tt *typeTable) assert(x any, to *dynamic) (v reflect.Value, missing string, ok bool) {
	if x == nil {
		return v, "", false
	}
	x = tt.renew(x)
	t := reflect.TypeOf(x)
	if to.erased.Kind() != reflect.Interface {
		if t != to.realType() {
			return v, "", false
		}
		return reflect.ValueOf(forge.Retype(x, to.erased)), "", true
	}
	if !t.Implements(to.erased) {
		for m := range to.erased.Methods() {
			if !hasCompiledMethod(t, m.Name, m.Type) {
				return v, m.Name, false
			}
		}
	}
	d := tt.forged(t)
	for _, want := range to.required {
		if d == nil {
			ok = hasCompiledMethod(t, want.name, want.signature.realType())
		} else {
			have, _ := d.method(want.id)
			ok = have.signature == want.signature
		}
		if !ok {
			return v, want.name, false
		}
	}
	return reflect.ValueOf(x), "", true
}

func hasCompiledMethod(t reflect.Type, name string, signature reflect.Type) bool {
	m, ok := t.MethodByName(name)
	return ok && signature == reflect.FuncOf(slices.Collect(m.Type.Ins())[1:], slices.Collect(m.Type.Outs()), m.Type.IsVariadic())
}

// commaOK makes the Assert operation.
func (tt *typeTable) commaOK(to *dynamic) invoker {
	return func(args []reflect.Value) []reflect.Value {
		v, _, ok := tt.assert(args[0].Interface(), to)
		if !ok {
			v = reflect.Zero(to.erased)
		}
		return []reflect.Value{v, reflect.ValueOf(ok)}
	}
}

// mustAssert makes the MustAssert operation.
func (tt *typeTable) mustAssert(from string, to *dynamic) invoker {
	return func(args []reflect.Value) []reflect.Value {
		x := args[0].Interface()
		v, missing, ok := tt.assert(x, to)
		switch {
		case ok:
			return one(v)
		case missing != "":
			panic(plainError(fmt.Sprintf("interface conversion: %T is not %s: missing method %s", x, to.realType(), missing)))
		case x == nil && to.erased.Kind() == reflect.Interface:
			panic(plainError(fmt.Sprintf("interface conversion: interface is nil, not %s", to.realType())))
		case x == nil:
			panic(plainError(fmt.Sprintf("interface conversion: %s is nil, not %s", from, to.realType())))
		}
		message := fmt.Sprintf("interface conversion: %s is %T, not %s", from, x, to.realType())
		if reflect.TypeOf(x).String() == to.realType().String() {
			message += " (types from different scopes)"
		}
		panic(plainError(message))
	}
}

// errorsAs is errors.As, which would take an interface that a cell wrote for an empty one.
func (tt *typeTable) errorsAs(err error, target any) bool {
	p := reflect.ValueOf(target)
	if p.Kind() != reflect.Pointer || p.IsNil() {
		return errors.As(err, target)
	}
	to := tt.forged(p.Type().Elem())
	if to == nil || to.required == nil {
		return errors.As(err, target)
	}
	if v, _, ok := tt.assert(err, to); ok {
		p.Elem().Set(v)
		return true
	}
	if custom, ok := err.(interface{ As(any) bool }); ok && custom.As(target) {
		return true
	}
	causes := []error{errors.Unwrap(err)}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		causes = joined.Unwrap()
	}
	return slices.ContainsFunc(causes, func(cause error) bool { return cause != nil && tt.errorsAs(cause, target) })
}
