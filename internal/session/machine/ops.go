package machine

import (
	"fmt"
	"go/types"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/gpnb/gpnb/internal/cell"
)

func (l *linker) Op(op cell.Op, operands ...types.Type) string {
	if len(operands) == 0 {
		return l.symbol(string(op), nil, func() reflect.Value { return reflect.Indirect(reflect.ValueOf(l.plainOp(op))) })
	}
	erased := make([]reflect.Type, len(operands))
	for i, t := range operands {
		erased[i] = l.types.erase(t)
	}
	last := len(operands) - 1
	in, out := erased[:last], erased[last:]
	var impl invoker
	switch op {
	case cell.Box:
		impl = l.types.box(operands[0], operands[1])
	case cell.Cast:
		impl = l.types.cast(operands[0], operands[1])
	case cell.Assert:
		impl, out = l.types.commaOK(l.types.describe(operands[1])), append(out, reflect.TypeFor[bool]())
	case cell.MustAssert:
		impl = l.types.mustAssert(typeString(operands[0]), l.types.describe(operands[1]))
	case cell.Make:
		impl, in = l.maker(out[0]), []reflect.Type{reflect.TypeFor[int](), reflect.TypeFor[int]()}
	case cell.Grow:
		impl, in, out = l.grower(out[0]), []reflect.Type{reflect.TypeFor[int](), reflect.TypeFor[int]()}, nil
	case cell.Whole:
		impl = func(args []reflect.Value) []reflect.Value {
			array := indirect(args[0])
			return one(array.Slice(0, array.Len()))
		}
	case cell.Bind:
		impl = bind(out[0])
	case cell.Guard:
		impl, in = l.guardFunc, out
	}
	if impl == nil {
		return ""
	}
	return l.symbol(string(op), len(l.names), func() reflect.Value { return reflect.MakeFunc(reflect.FuncOf(in, out, false), impl) })
}

func (m *Machine) plainOp(op cell.Op) any {
	switch op {
	case cell.Calm:
		return &m.watch.calm
	case cell.LastCall:
		return m.last.call
	case cell.LastWrite:
		return m.last.mapWrite
	case cell.Poll:
		return m.poll
	case cell.Resume:
		return func() { m.self().exitIfStopped() }
	case cell.Context:
		return m.Context
	case cell.Fail:
		return Fail
	case cell.Result:
		return func(values ...any) { m.config.Result(values) }
	case cell.Panic:
		return m.throw
	case cell.Fault:
		return func(message string) { panic(runtimeError(message)) }
	case cell.BadIndex:
		return badIndex
	case cell.CheckSlice:
		return checkSlice
	case cell.Recover:
		return func() any { return m.self().recover() }
	case cell.NewFrame:
		return func() any { return new(frame) }
	case cell.Defer:
		return func(f, fn any, operands ...any) { f.(*frame).push(postpone(fn, operands)) }
	case cell.DeferRecover:
		return func(f any) { f.(*frame).deferRecover(m.self()) }
	case cell.Try:
		return func(f any, body func()) { f.(*frame).try(m.self(), body) }
	case cell.Go:
		return func(fn any, operands ...any) { m.spawn(m.self().run, postpone(fn, operands)) }
	case cell.Select:
		return m.communicate
	case cell.Clear:
		return func(x any) { reflect.ValueOf(x).Clear() }
	case cell.Print:
		return m.print
	case cell.Min:
		return func(a, b float64) float64 { return min(a, b) }
	case cell.Max:
		return func(a, b float64) float64 { return max(a, b) }
	case cell.DecodeRune:
		return func(s string, at int) (rune, int) {
			r, size := utf8.DecodeRuneInString(s[at:])
			return r, at + size
		}
	}
	panic("unknown operation " + op)
}

// postpone returns a call of fn with the values to which the operands now point.
func postpone(fn any, operands []any) func() {
	args := make([]reflect.Value, len(operands))
	for i, p := range operands {
		args[i] = clone(reflect.ValueOf(p).Elem())
	}
	return func() { call(reflect.ValueOf(fn), args) }
}

// maker makes the Make operation for type t.
func (m *Machine) maker(t reflect.Type) invoker {
	return func(args []reflect.Value) []reflect.Value {
		length, capacity := int(args[0].Int()), int(args[1].Int())
		bytes := func(n int) float64 { return float64(n) * float64(t.Elem().Size()) }
		impossible := func(n int) bool { return n < 0 || bytes(n) > math.Exp2(48) } // beyond any address space
		switch {
		case t.Kind() == reflect.Map:
			const largestHint = 1 << 16 // a map grows as it must
			return one(reflect.MakeMapWithSize(t, max(0, min(length, largestHint))))
		case t.Kind() == reflect.Chan && impossible(length):
			panic(plainError("makechan: size out of range"))
		case t.Kind() == reflect.Chan:
			m.watch.reserve("make", bytes(length))
			return one(reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), length))
		case impossible(length):
			panic(runtimeError("makeslice: len out of range"))
		case impossible(capacity) || capacity < length:
			panic(runtimeError("makeslice: cap out of range"))
		}
		m.watch.reserve("make", bytes(capacity))
		return one(reflect.MakeSlice(t, length, capacity))
	}
}

// grower makes the Grow operation for elements of type t.
func (m *Machine) grower(t reflect.Type) invoker {
	return func(args []reflect.Value) []reflect.Value {
		length, capacity := args[0].Int(), args[1].Int()
		m.watch.grow(uint64(max(length, capacity+capacity/4)) * uint64(t.Size())) // as the runtime grows a large slice
		return nil
	}
}

func badIndex(index, length int) {
	if index < 0 {
		panic(runtimeError(fmt.Sprintf("index out of range [%d]", index)))
	}
	panic(runtimeError(fmt.Sprintf("index out of range [%d] with length %d", index, length)))
}

// checkSlice panics, in Go's words, unless 0 ≤ low ≤ high ≤ top ≤ limit.
func checkSlice(low, high, top, limit int, full, isSlice bool) {
	measure := "length"
	if isSlice {
		measure = "capacity"
	}
	check := func(value, bound int, ifNegative, ifAbove string) {
		if value < 0 {
			panic(runtimeError(fmt.Sprintf("slice bounds out of range "+ifNegative, value)))
		} else if value > bound {
			panic(runtimeError(fmt.Sprintf("slice bounds out of range "+ifAbove, value, bound)))
		}
	}
	if full {
		check(top, limit, "[::%d]", "[::%d] with "+measure+" %d")
		check(high, top, "[:%d:]", "[:%d:%d]")
		check(low, high, "[%d::]", "[%d:%d:]")
	} else {
		check(high, limit, "[:%d]", "[:%d] with "+measure+" %d")
		check(low, high, "[%d:]", "[%d:%d]")
	}
}

// print does the work of the built-ins print and println.
func (m *Machine) print(line bool, values ...any) {
	words := make([]string, len(values))
	for i, x := range values {
		switch v := reflect.ValueOf(x); v.Kind() {
		case reflect.Invalid:
			words[i] = "(0x0,0x0)"
		case reflect.Slice:
			words[i] = fmt.Sprintf("[%d/%d]%#x", v.Len(), v.Cap(), v.Pointer())
		case reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func:
			words[i] = fmt.Sprintf("%#x", v.Pointer())
		case reflect.Int64:
			words[i] = fmt.Sprint(v.Int()) // not a Duration's String
		default:
			words[i] = fmt.Sprint(x)
		}
	}
	if line {
		fmt.Fprintln(m.config.Stderr, strings.Join(words, " "))
	} else {
		fmt.Fprint(m.config.Stderr, strings.Join(words, ""))
	}
}
