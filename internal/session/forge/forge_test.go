package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"testing"
)

func TestRuntimeIsKnown(t *testing.T) {
	if err := Check(); err != nil {
		t.Fatal(err)
	}
}

// stringer forges a type of x's shape whose String method quotes the receiver.
func stringer(x any, lease *Lease) (any, error) {
	shape := reflect.TypeOf(x)
	typ := Declare(Spec{String: "main.T", PkgPath: "main", Shape: shape, Methods: 1})
	fn := reflect.MakeFunc(reflect.FuncOf([]reflect.Type{shape}, []reflect.Type{reflect.TypeFor[string]()}, false),
		func(args []reflect.Value) []reflect.Value {
			return []reflect.Value{reflect.ValueOf(fmt.Sprintf("<%v>", args[0]))}
		})
	err := typ.SetMethods([]Method{{"String", reflect.TypeFor[func() string](), fn}}, lease)
	return Retype(x, typ.Reflect()), err
}

func TestMethodsOfEveryKind(t *testing.T) {
	var lease Lease
	defer lease.Release()
	for _, x := range []any{
		1.5, "s", [2]int{1, 2}, []int{3}, map[string]int{"a": 1}, (func(int) bool)(nil), (chan int)(nil),
		struct{}{}, struct{ P *int }{}, struct{ A, B, C float64 }{1, 2, 3},
	} {
		v, err := stringer(x, &lease)
		if err != nil {
			t.Fatal(err)
		}
		runtime.GC()
		want := fmt.Sprintf("<%v>", x)
		if got := fmt.Sprintf("%T %v", v, []any{v}); got != "main.T ["+want+"]" {
			t.Errorf("%T prints as %s", x, got)
		}
		byValue := reflect.TypeOf(v).Method(0).Func
		if got := byValue.Call([]reflect.Value{reflect.ValueOf(v)})[0].String(); got != want {
			t.Errorf("%T: method expression gives %s, want %s", x, got, want)
		}
	}
}

func TestEveryStubWorksAndIsReused(t *testing.T) {
	var lease Lease
	for i := 0; ; i++ {
		v, err := stringer(i, &lease)
		if errors.Is(err, ErrTooManyMethods) && i == stubCount/2 {
			break
		}
		if got := fmt.Sprint(v); err != nil || got != fmt.Sprintf("<%d>", i) {
			t.Fatalf("type %d: %s, %v", i, got, err)
		}
	}
	lease.Release()
	defer lease.Release()
	if v, err := stringer(7, &lease); err != nil || fmt.Sprint(v) != "<7>" {
		t.Errorf("after release: %v, %v", v, err)
	}
}

func TestRecursiveStruct(t *testing.T) {
	type shape struct {
		A, B int
		C    *byte
	}
	node := Declare(Spec{String: "main.Node", PkgPath: "main", Shape: reflect.TypeFor[shape]()})
	node.DefineStruct([]reflect.StructField{
		{Name: "Value", Tag: `json:"v"`, Type: reflect.TypeFor[int]()},
		{Name: "hidden", PkgPath: "main", Type: reflect.TypeFor[int]()},
		{Name: "Next", Type: node.DeclarePointer(0).Reflect()},
	})
	p := reflect.New(node.Reflect()).Interface()
	if err := json.Unmarshal([]byte(`{"v":1,"hidden":5,"Next":{"v":2}}`), p); err != nil {
		t.Fatal(err)
	}
	next := reflect.ValueOf(p).Elem().Field(2).Interface()
	if got, want := fmt.Sprintf("%#v", next), "&main.Node{Value:2, hidden:0, Next:(*main.Node)(nil)}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGoroutine(t *testing.T) {
	other := make(chan uintptr)
	mine := Goroutine()
	go func() { other <- Goroutine() }()
	if <-other == mine || Goroutine() != mine {
		t.Error("goroutines are not told apart")
	}
}

func TestStackSize(t *testing.T) {
	var descend func(depth int) uint64
	descend = func(depth int) uint64 {
		var frame [1 << 10]byte
		if depth == 0 {
			return StackSize()
		}
		return descend(depth-1) + uint64(frame[depth%len(frame)])
	}
	if shallow, deep := StackSize(), descend(1<<10); shallow > 1<<20 || deep < 1<<20 || deep > 8<<20 {
		t.Errorf("the stack has %d bytes, and %d under 1 MiB of frames", shallow, deep)
	}
}
