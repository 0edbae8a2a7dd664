package forge

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// A method table holds bare code addresses, and a function made at run time is
// code plus a closure. So the binary has a row of stubs, in assembly: stub i
// loads closures[i] into the closure register and jumps to its code.

// closures is read by the stubs.
var closures [stubCount]unsafe.Pointer

var stubs struct {
	sync.Mutex
	used int
	free []int
}

// ErrTooManyMethods is returned when all the stubs are in use.
var ErrTooManyMethods = errors.New("too many methods have been declared; restart the kernel")

// A Method is an exported method of a forged type.
type Method struct {
	Name string
	Type reflect.Type  // without the receiver
	Func reflect.Value // laid out like Type with the receiver as its first parameter
}

// A Lease is the stubs that some types' methods occupy.
type Lease struct{ stubs []int }

// SetMethods gives t as many methods as it was declared to have.
func (t *Type) SetMethods(methods []Method, lease *Lease) error {
	methods = slices.SortedFunc(slices.Values(methods), func(a, b Method) int { return strings.Compare(a.Name, b.Name) })
	for i, m := range methods {
		byValue, err := lease.stub(m.Func)
		if err != nil {
			return err
		}
		byWord := byValue
		if !fitsInterface(m.Func.Type().In(0)) {
			byWord, err = lease.stub(byPointer(m.Func))
			if err != nil {
				return err
			}
		}
		name := register(newName(m.Name, "", nameExported))
		t.methods[i] = method{name, register(unsafe.Pointer(headerOf(m.Type))), byWord, byValue}
	}
	t.uncommon.count = uint16(len(methods))
	t.uncommon.exported = uint16(len(methods))
	return nil
}

// fitsInterface reports whether an interface holds a t itself and not a pointer to one.
func fitsInterface(t reflect.Type) bool {
	zero := reflect.Zero(t).Interface()
	return (*face)(unsafe.Pointer(&zero)).data == nil
}

// byPointer returns fn changed to take a pointer to its first argument.
func byPointer(fn reflect.Value) reflect.Value {
	t := fn.Type()
	in := slices.Collect(t.Ins())
	in[0] = reflect.PointerTo(in[0])
	return reflect.MakeFunc(reflect.FuncOf(in, slices.Collect(t.Outs()), t.IsVariadic()), func(args []reflect.Value) []reflect.Value {
		args[0] = args[0].Elem()
		if t.IsVariadic() {
			return fn.CallSlice(args)
		}
		return fn.Call(args)
	})
}

// stub returns the handle of code that calls fn.
func (l *Lease) stub(fn reflect.Value) (int32, error) {
	stubs.Lock()
	defer stubs.Unlock()
	i := stubs.used
	switch n := len(stubs.free); {
	case i < stubCount:
		stubs.used++
	case n > 0:
		i, stubs.free = stubs.free[n-1], stubs.free[:n-1]
	default:
		return 0, ErrTooManyMethods
	}
	l.stubs = append(l.stubs, i)
	boxed := fn.Interface()
	closures[i] = (*face)(unsafe.Pointer(&boxed)).data
	return register(unsafe.Add(firstStub(), i*stubSize)), nil
}

// stubsAreEven reports whether the assembler and linker have made every stub
// stubSize long, so that the last ends in the same jump as the first.
func stubsAreEven() bool {
	end := func(i int) [2]byte { return *(*[2]byte)(unsafe.Add(firstStub(), (i+1)*stubSize-2)) }
	return end(0) == end(stubCount-1)
}

// Release frees the stubs for other types. The methods must never be called again.
func (l *Lease) Release() {
	stubs.Lock()
	defer stubs.Unlock()
	for _, i := range l.stubs {
		closures[i] = nil
	}
	stubs.free = append(stubs.free, l.stubs...)
	l.stubs = nil
}
