//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"container/heap"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
)

type (
	celsius float64
	shape   interface{ area() float64 }
	square  struct {
		Side celsius `json:"side"`
		note string
	}
	labelled struct {
		*square
		io.Reader `json:"-"`
	}
	timeout struct{ cause error }
	queue   []celsius
	state   func(int) state
)

func (c celsius) String() string               { return fmt.Sprintf("%g°", float64(c)) }
func (c celsius) MarshalJSON() ([]byte, error) { return json.Marshal(c.String()) }
func (s square) area() float64                 { return float64(s.Side * s.Side) }
func (t timeout) Error() string                { return "timeout" }
func (t timeout) Unwrap() error                { return t.cause }
func (t timeout) Temporary() bool              { return true }
func (q queue) Len() int                       { return len(q) }
func (q queue) Less(i, j int) bool             { return q[i] < q[j] }
func (q queue) Swap(i, j int)                  { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)                    { *q = append(*q, x.(celsius)) }
func (q *queue) Pop() (x any)                  { *q, x = (*q)[:len(*q)-1], (*q)[len(*q)-1]; return x }

func TestPrinting(t *testing.T) {
	likeGo(t, func() {
		s := square{2, "n"}
		for _, v := range []any{s, &s, []shape{s}, map[celsius][]celsius{1: {2}}, struct{ c, d any }{s.Side, nil}, state(nil)} {
			out(fmt.Sprintf("%v %+v %#v %T", v, v, v, v))
		}
	})
}

func TestAssertions(t *testing.T) {
	likeGo(t, func() {
		for _, v := range []any{1.0, celsius(1), square{}, &square{}, labelled{&square{Side: 3}, strings.NewReader("r")}, nil} {
			_, isFloat := v.(float64)
			_, isStringer := v.(fmt.Stringer)
			if s, ok := v.(shape); ok {
				out(s.area(), s == shape(square{}))
			}
			if r, ok := v.(io.Reader); ok {
				out(io.ReadAll(r))
			}
			out(isFloat, isStringer, v == celsius(1))
			try(func() { _ = v.(square) })
			try(func() { _ = v.(shape) })
		}
	})
}

func TestCompiledCodeSeesRealTypes(t *testing.T) {
	likeGo(t, func() {
		q := &queue{3, 1}
		heap.Init(q)
		heap.Push(q, celsius(2))
		out(heap.Pop(q), heap.Pop(q))

		data, _ := json.Marshal(labelled{square: &square{4, "private"}})
		var back struct{ Side string }
		out(string(data), json.Unmarshal(data, &back), back)
		made := reflect.New(reflect.TypeOf(square{})).Interface()
		out(made.(shape).area(), reflect.TypeOf(q).Elem().Name(), reflect.DeepEqual(made, &square{}))

		err := fmt.Errorf("in: %w", timeout{io.EOF})
		var concrete timeout
		var temporary interface{ Temporary() bool }
		out(errors.Is(err, timeout{io.EOF}), errors.Is(err, io.EOF), errors.As(err, &concrete), concrete.cause)
		out(errors.As(io.EOF, &temporary), errors.As(errors.Join(io.EOF, err), &temporary), temporary.Temporary())
	})
}
