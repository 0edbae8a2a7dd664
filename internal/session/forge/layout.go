package forge

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// A type's descriptor is a header, a part that depends on its kind and, for a
// named type, an uncommon part, a func's parameters and a table of methods.
// Names, types and code are cited by 32-bit handles.

const wordSize = unsafe.Sizeof(uintptr(0))

type header struct {
	_, _    uintptr // size; size of the part with pointers
	hash    uint32
	flags   uint8
	_, _, _ uint8   // alignments; kind
	_, _    uintptr // equality function; pointer map
	str     int32
	pointer int32
}

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
)

type pointerType struct {
	header
	elem *header
}

type structType struct {
	header
	pkgPath unsafe.Pointer
	fields  []field
}

type field struct {
	name   unsafe.Pointer
	typ    *header
	offset uintptr
}

type uncommon struct {
	pkgPath         int32
	count, exported uint16
	methodsAt       uint32
	_               uint32
}

type method struct {
	name, typ int32
	byWord    int32 // code that takes the receiver as an interface holds it
	byValue   int32 // code that takes the receiver itself
}

// face is an interface value.
type face struct {
	typ  *header
	data unsafe.Pointer
}

func headerOf(t reflect.Type) *header {
	return (*header)((*face)(unsafe.Pointer(&t)).data)
}

// descriptorSize is the size of a descriptor up to its uncommon part.
func descriptorSize(kind reflect.Kind) uintptr {
	var words uintptr
	switch kind {
	case reflect.Pointer, reflect.Slice, reflect.Func:
		words = 1
	case reflect.Chan:
		words = 2
	case reflect.Array:
		words = 3
	case reflect.Struct, reflect.Interface:
		words = 4
	case reflect.Map:
		words = mapWords()
	}
	return unsafe.Sizeof(header{}) + words*wordSize
}

// mapWords measures the part that describes a map, as it changes between
// releases of Go, by looking for the uncommon part of a known type.
var mapWords = sync.OnceValue(func() uintptr {
	start := unsafe.Add(unsafe.Pointer(headerOf(reflect.TypeFor[probeMap]())), unsafe.Sizeof(header{}))
	for words := range uintptr(32) {
		if u := (*uncommon)(unsafe.Add(start, words*wordSize)); u.count == 1 && u.exported == 1 {
			return words
		}
	}
	return 0
})

// paramsOf returns the list, in its descriptor, of a func type's parameters and results.
func paramsOf(t reflect.Type) []uintptr {
	if t.Kind() != reflect.Func || t.NumIn()+t.NumOut() == 0 {
		return nil
	}
	at := descriptorSize(reflect.Func)
	if headerOf(t).flags&flagUncommon != 0 {
		at += unsafe.Sizeof(uncommon{})
	}
	return unsafe.Slice((*uintptr)(unsafe.Add(unsafe.Pointer(headerOf(t)), at)), t.NumIn()+t.NumOut())
}

const (
	nameExported = 1 << 0
	nameTagged   = 1 << 1
	nameEmbedded = 1 << 3
)

// newName encodes a name: flags, then the text and any tag, each after its length.
func newName(text, tag string, flags byte) unsafe.Pointer {
	b := append(binary.AppendUvarint([]byte{flags}, uint64(len(text))), text...)
	if tag != "" {
		b[0] |= nameTagged
		b = append(binary.AppendUvarint(b, uint64(len(tag))), tag...)
	}
	b = append(b, 0) // so that an empty text lies inside b
	keep(b)
	return unsafe.Pointer(&b[0])
}

// register returns a handle for p. The Go project has promised to keep this
// function (go.dev/issue/67401).
//
//go:linkname register reflect.addReflectOff
func register(p unsafe.Pointer) int32

type (
	probeInt    int
	probeArray  [1]int
	probeChan   chan int
	probeFunc   func(int) bool
	probeMap    map[int]int
	probeSlice  []int
	probeStruct struct{ A, B int }
)

func (probeInt) M()    {}
func (probeArray) M()  {}
func (probeChan) M()   {}
func (probeFunc) M()   {}
func (probeMap) M()    {}
func (probeSlice) M()  {}
func (probeStruct) M() {}

// Check reports whether the runtime describes types as this package expects.
// Nothing else may be called if it does not.
func Check() error {
	probes := []interface{ M() }{
		probeInt(0), probeArray{}, probeChan(nil), probeFunc(nil), probeMap{}, probeSlice{}, probeStruct{}, new(probeInt),
	}
	ok := true
	for _, p := range probes {
		t := reflect.TypeOf(p)
		h := headerOf(t)
		u := (*uncommon)(unsafe.Add(unsafe.Pointer(h), descriptorSize(t.Kind())))
		ok = ok && h.flags&flagUncommon != 0 && (h.flags&flagNamed != 0) == (t.Name() != "") && u.count == 1 && u.exported == 1
	}
	integer := headerOf(reflect.TypeFor[int]())
	s := (*structType)(unsafe.Pointer(headerOf(reflect.TypeFor[probeStruct]())))
	ok = ok && len(s.fields) == 2 && s.fields[1].typ == integer && s.fields[1].offset == wordSize &&
		paramsOf(reflect.TypeFor[probeFunc]())[0] == uintptr(unsafe.Pointer(integer))
	if !ok || !stubsAreEven() {
		return fmt.Errorf("%s describes types in a way that gpnb does not know; build it with the Go version in its go.mod", runtime.Version())
	}
	return nil
}
