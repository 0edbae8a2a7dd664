// Package forge makes named types, with methods, while the program runs.
//
// Package reflect can compose types but cannot name one, tie one into a cycle or
// give it methods. With those three, compiled code (fmt, errors, sort, json,
// gonum) treats a type declared in a cell exactly as one of its own.
//
// The price is knowledge of how the Go runtime describes types. All of it is in
// this package, and [Check] tests it against compiled types before it is used.
// The runtime caches types where the collector does not look, so a forged type
// is never freed. For the same knowledge it also tells goroutines apart.
package forge

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Type is a type under construction. It can be composed into other types at
// once, but holds values only after it has been defined and given its methods.
type Type struct {
	header   *header
	uncommon *uncommon
	methods  []method // room for them, in the descriptor
}

// A Spec describes a new type.
type Spec struct {
	String  string       // as %T prints it
	PkgPath string       // empty for an unnamed type
	Shape   reflect.Type // any type of the same kind and memory layout
	Methods int          // how many exported methods it will have
}

// Declare returns a type that differs from all others, and is for now defined as spec.Shape.
func Declare(spec Spec) *Type {
	shape := headerOf(spec.Shape)
	size := descriptorSize(spec.Shape.Kind())
	params := paramsOf(spec.Shape)
	methodsAt := unsafe.Sizeof(uncommon{}) + uintptr(len(params))*wordSize

	// One spare method keeps a pointer to an empty table inside the block.
	total := size + methodsAt + uintptr(spec.Methods+1)*unsafe.Sizeof(method{})
	block := unsafe.Pointer(&make([]uintptr, total/wordSize)[0])
	keep(block, spec.Shape)
	copy(unsafe.Slice((*byte)(block), size), unsafe.Slice((*byte)(unsafe.Pointer(shape)), size))

	t := &Type{header: (*header)(block), uncommon: (*uncommon)(unsafe.Add(block, size))}
	t.methods = unsafe.Slice((*method)(unsafe.Add(block, size+methodsAt)), spec.Methods)
	t.uncommon.methodsAt = uint32(methodsAt)
	t.header.hash = serial.Add(1) * 2654435761 // Knuth's multiplier spreads the serial numbers
	t.header.str = register(newName(spec.String, "", 0))
	t.header.pointer = 0
	t.header.flags = shape.flags&^(flagExtraStar|flagNamed) | flagUncommon
	if spec.PkgPath != "" {
		t.header.flags |= flagNamed
		t.uncommon.pkgPath = register(newName(spec.PkgPath, "", 0))
	}
	copy(paramsOf(t.Reflect()), params)
	return t
}

// Reflect returns the type as package reflect knows it.
func (t *Type) Reflect() reflect.Type {
	return reflect.TypeOf(*(*any)(unsafe.Pointer(&face{typ: t.header})))
}

// DeclarePointer returns the type *t, which has its own methods.
func (t *Type) DeclarePointer(methods int) *Type {
	p := Declare(Spec{String: "*" + t.Reflect().String(), Shape: reflect.TypeFor[*byte](), Methods: methods})
	(*pointerType)(unsafe.Pointer(p.header)).elem = t.header
	t.header.pointer = register(unsafe.Pointer(p.header))
	return p
}

// Define sets the underlying type, which must be laid out like the shape.
func (t *Type) Define(underlying reflect.Type) {
	keep(underlying)
	from, size := unsafe.Sizeof(header{}), descriptorSize(underlying.Kind())
	dst := unsafe.Slice((*byte)(unsafe.Pointer(t.header)), size)
	src := unsafe.Slice((*byte)(unsafe.Pointer(headerOf(underlying))), size)
	copy(dst[from:], src[from:])
	copy(paramsOf(t.Reflect()), paramsOf(underlying))
}

// DefineStruct sets the fields of a struct type, in place of those of its shape.
// Unlike [reflect.StructOf] it accepts any embedded field.
func (t *Type) DefineStruct(fields []reflect.StructField) {
	s := (*structType)(unsafe.Pointer(t.header))
	defined := make([]field, len(fields))
	for i, f := range fields {
		var flags byte
		if f.IsExported() {
			flags |= nameExported
		} else {
			s.pkgPath = newName(f.PkgPath, "", 0)
		}
		if f.Anonymous {
			flags |= nameEmbedded
		}
		defined[i] = field{newName(f.Name, string(f.Tag), flags), headerOf(f.Type), s.fields[i].offset}
	}
	keep(defined)
	s.fields = defined
}

// Retype returns x with the dynamic type t, which must be laid out like x's own.
func Retype(x any, t reflect.Type) any {
	(*face)(unsafe.Pointer(&x)).typ = headerOf(t)
	return x
}

var serial atomic.Uint32

var kept struct {
	sync.Mutex
	values []any
}

// keep saves values from the collector, which does not scan descriptors.
func keep(values ...any) {
	kept.Lock()
	defer kept.Unlock()
	kept.values = append(kept.values, values...)
}
