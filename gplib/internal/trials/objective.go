package trials

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// An objective is the user's function, called on the goroutine that called the
// library. A panic in it is left to reach that caller.
type objective func(x []float64) (float64, error)

// toObjective accepts a function of a slice, or of one number for each input,
// that returns a number and perhaps an error.
func toObjective(f any, inputs int) (objective, error) {
	const advice = "give a func([]float64) float64 or a func(float64) float64, which may also return an error"
	v := reflect.ValueOf(f)
	number := reflect.TypeFor[float64]()
	if f == nil || v.Kind() == reflect.Func && v.IsNil() {
		return nil, fmt.Errorf("the function is nil; %s", advice)
	}
	t := v.Type()
	wrong := fmt.Errorf("the function is a %s; %s", t, advice)
	if t.Kind() != reflect.Func {
		return nil, wrong
	}
	ins, outs := slices.Collect(t.Ins()), slices.Collect(t.Outs())
	whole := slices.Equal(ins, []reflect.Type{reflect.SliceOf(number)}) && !t.IsVariadic()
	switch {
	case !slices.Equal(outs, []reflect.Type{number}) && !slices.Equal(outs, []reflect.Type{number, reflect.TypeFor[error]()}):
		return nil, wrong
	case !whole && slices.ContainsFunc(ins, func(in reflect.Type) bool { return in != number }):
		return nil, wrong
	case !whole && len(ins) != inputs:
		return nil, fmt.Errorf("the function takes %s, but the bounds are for %s", phrase.Count(len(ins), "number"), phrase.Count(inputs, "input"))
	}
	return func(x []float64) (y float64, err error) {
		args := []reflect.Value{reflect.ValueOf(slices.Clone(x))}
		if !whole {
			args = list.Map(x, func(v float64) reflect.Value { return reflect.ValueOf(v) })
		}
		results := v.Call(args)
		if len(results) == 2 {
			err, _ = results[1].Interface().(error)
		}
		return results[0].Float(), err
	}, nil
}

// evaluate settles the pending trial i. The journal is written first too, so that
// a path that cannot be written costs no evaluation.
func (l Log) evaluate(ctx context.Context, f objective, i int, journal string) (Log, error) {
	if err := cmp.Or(ctx.Err(), l.save(journal)); err != nil {
		return l, err
	}
	x := l.Trials[i].X
	y, err := f(x)
	t := outcome(x, y)
	if err != nil {
		t = failed(x, fmt.Sprintf("failed: %.200s", strings.Join(strings.Fields(err.Error()), " ")))
	}
	if t.Failed() && ctx.Err() != nil { // the interrupt may be why, and the point is not to blame
		return l, ctx.Err()
	}
	l = l.replacing(i, t)
	return l, l.save(journal)
}

// openWith opens the log of a function that is to be called.
func openWith(ctx context.Context, f, bounds any, o Options) (Log, objective, error) {
	l, err := open(ctx, bounds, o)
	if err != nil {
		return l, nil, err
	}
	function, err := toObjective(f, len(l.Columns))
	return l, function, err
}
