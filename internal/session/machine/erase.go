package machine

import (
	"fmt"
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/session/forge"
)

// A typeTable maps the checker's types to those of the running program. Only
// byReal, and what it leads to, may be used outside a compilation.
type typeTable struct {
	machine  *Machine
	compiled compiledTypes
	erased   typeutil.Map // of reflect.Type
	dynamics typeutil.Map // of *dynamic
	byReal   sync.Map     // from each forged reflect.Type to its *dynamic
	added    []types.Type // by this compilation
	lease    forge.Lease
}

func newTypeTable(m *Machine) *typeTable {
	return &typeTable{machine: m}
}

// settle ends a compilation. What a failed one added may be half made, and is forgotten.
func (tt *typeTable) settle(ok bool) {
	for _, t := range tt.added {
		if !ok {
			tt.dynamics.Delete(t)
		}
	}
	tt.added = nil
}

// address returns a pointer to g, which it allocates on first use.
func (tt *typeTable) address(g *cell.Global) reflect.Value {
	if !g.Addr.IsValid() {
		g.Addr = reflect.New(tt.erase(g.Type))
	}
	return g.Addr
}

var basicTypes = map[types.BasicKind]any{
	types.Bool: false, types.String: "", types.Uintptr: uintptr(0), types.UnsafePointer: unsafe.Pointer(nil),
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0), types.Uint64: uint64(0),
	types.Float32: float32(0), types.Float64: 0.0, types.Complex64: complex64(0), types.Complex128: 0i,
}

// erase returns the form in which a program holds values of type t: see [cell.Linker].
func (tt *typeTable) erase(t types.Type) reflect.Type {
	t = types.Unalias(t)
	if basic, ok := types.Default(t).(*types.Basic); ok {
		return reflect.TypeOf(basicTypes[basic.Kind()])
	}
	if erased, ok := tt.erased.At(t).(reflect.Type); ok {
		return erased
	}
	var erased reflect.Type
	switch t := t.(type) {
	case *types.Named:
		erased = tt.eraseNamed(t)
	case *types.Struct:
		erased = erasedStruct(t, tt.erase)
	case *types.Interface:
		erased = reflect.TypeFor[any]()
	case *types.Array:
		tt.checkSize(t)
		erased = composite(t, tt.erase)
	default:
		erased = composite(t, tt.erase)
	}
	tt.erased.Set(t, erased)
	return erased
}

// composite builds a type from its parts, each mapped by part.
func composite(t types.Type, part func(types.Type) reflect.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Pointer:
		return reflect.PointerTo(part(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(part(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), part(t.Elem()))
	case *types.Map:
		return reflect.MapOf(part(t.Key()), part(t.Elem()))
	case *types.Chan:
		dir := map[types.ChanDir]reflect.ChanDir{types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir}
		return reflect.ChanOf(dir[t.Dir()], part(t.Elem()))
	case *types.Signature:
		var sides [2][]reflect.Type
		for i, tuple := range []*types.Tuple{t.Params(), t.Results()} {
			for v := range tuple.Variables() {
				sides[i] = append(sides[i], part(v.Type()))
			}
		}
		return reflect.FuncOf(sides[0], sides[1], t.Variadic())
	}
	panic(fmt.Sprintf("unexpected type %s", t))
}

func erasedStruct(t *types.Struct, part func(types.Type) reflect.Type) reflect.Type {
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		fields[i] = reflect.StructField{Name: cell.FieldName(t, i), Type: part(t.Field(i).Type())}
	}
	return reflect.StructOf(fields)
}

// checkSize refuses an array so large that the interpreter's few copies of it could not be held.
func (tt *typeTable) checkSize(t *types.Array) {
	const copies = 4
	size := types.SizesFor("gc", runtime.GOARCH).Sizeof(t)
	if size < 0 || size > largeAllocation && uint64(size) > tt.machine.config.FreeMemory()/copies {
		panic(cell.Refusal(fmt.Sprintf("the array type %s is too large for the free memory; use a smaller one, or a slice", t)))
	}
}

func (tt *typeTable) eraseNamed(t *types.Named) reflect.Type {
	switch {
	case isOpaque(t):
		return tt.compiledType(t)
	case borrowedFrom(t) != nil:
		return tt.erase(borrowedFrom(t))
	case !isRecursive(t):
		return tt.erase(t.Underlying())
	}
	// Only a named type can refer to itself. Its name must be its own, as yaegi compares names.
	name := fmt.Sprintf("%s#%d", typeString(t), tt.erased.Len())
	twin := forge.Declare(forge.Spec{String: name, PkgPath: "main", Shape: tt.shape(t.Underlying())})
	tt.erased.Set(t, twin.Reflect())
	defined := false
	defer func() {
		if !defined {
			tt.erased.Delete(t)
		}
	}()
	twin.Define(tt.erase(t.Underlying()))
	defined = true
	return twin.Reflect()
}

// isOpaque reports whether t is a compiled type that must be used as it is. An
// iter.Seq is only a function, so it may be of any type.
func isOpaque(t *types.Named) bool {
	return cell.Compiled(t) && (t.TypeArgs().Len() == 0 || t.Obj().Pkg().Path() != "iter")
}

// borrowedFrom returns the compiled type whose private fields t has, as time.Time for type T time.Time.
func borrowedFrom(t *types.Named) types.Type {
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	for f := range s.Fields() {
		if !f.Exported() && !cell.Declared(f) {
			scope := f.Pkg().Scope()
			for _, name := range scope.Names() {
				if obj, ok := scope.Lookup(name).(*types.TypeName); ok && obj.Type().Underlying() == s {
					return obj.Type()
				}
			}
		}
	}
	return nil
}

// isRecursive reports whether a cycle must be cut at t. It is cut at a struct if it has one.
func isRecursive(t *types.Named) bool {
	isStruct := func(t types.Type) bool { _, ok := t.Underlying().(*types.Struct); return ok }
	return reaches(t.Underlying(), map[types.Type]bool{}, func(n *types.Named) (found, enter bool) {
		return types.Identical(n, t), isStruct(t) || !isStruct(n)
	})
}

// reaches reports whether visit finds a named type in the memory that values of t lead to.
func reaches(t types.Type, seen map[types.Type]bool, visit func(*types.Named) (found, enter bool)) bool {
	var parts []types.Type
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if seen[t] || isOpaque(t) {
			return false
		}
		seen[t] = true
		found, enter := visit(t)
		return found || enter && reaches(t.Underlying(), seen, visit)
	case *types.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Type())
		}
	case *types.Signature:
		parts = []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	}
	return slices.ContainsFunc(parts, func(part types.Type) bool { return reaches(part, seen, visit) })
}

// shape returns a type laid out like t that refers to no other.
func (tt *typeTable) shape(t types.Type) reflect.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok && (isOpaque(named) || borrowedFrom(named) != nil) {
		return tt.erase(t)
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		return erasedStruct(t, tt.shape)
	case *types.Array:
		return composite(t, tt.shape)
	case *types.Basic, *types.Interface:
		return tt.erase(t)
	case *types.Signature:
		return composite(t, func(types.Type) reflect.Type { return reflect.TypeFor[[]int]() })
	default:
		return composite(t, func(types.Type) reflect.Type { return reflect.TypeFor[int]() })
	}
}

// pointee returns T for *T, and any other type as it is.
func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}
