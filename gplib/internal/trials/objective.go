package trials

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/days"
)

// An objective is the user's function, called on the goroutine that called the
// library. A panic in it is left to reach that caller.
type objective func(x []float64) ([]float64, error)

var (
	numberType  = reflect.TypeFor[float64]()
	numbersType = reflect.TypeFor[[]float64]()
)

const functionAdvice = "give a func([]float64) float64, or one with an argument for each input and a float64 for each goal; it may also return an error"

// toObjective accepts a function of a slice, or of one value for each input, that
// returns a number for each measured goal, or a slice of them, and perhaps an error.
func (l Log) toObjective(f any) (objective, error) {
	v := reflect.ValueOf(f)
	if f == nil || v.Kind() == reflect.Func && v.IsNil() {
		return nil, fmt.Errorf("the function is nil; %s", functionAdvice)
	}
	t := v.Type()
	if t.Kind() != reflect.Func || t.IsVariadic() {
		return nil, fmt.Errorf("the function is a %s; %s", t, functionAdvice)
	}
	arguments, err := l.arguments(t)
	if err != nil {
		return nil, err
	}
	outs := slices.Collect(t.Outs())
	fails := len(outs) > 0 && outs[len(outs)-1] == reflect.TypeFor[error]()
	if fails {
		outs = outs[:len(outs)-1]
	}
	whole := slices.Equal(outs, []reflect.Type{numbersType})
	switch {
	case whole:
	case slices.ContainsFunc(outs, func(out reflect.Type) bool { return out != numberType }):
		return nil, fmt.Errorf("the function is a %s; %s", t, functionAdvice)
	case len(outs) != len(l.measured()):
		return nil, l.miscount(len(outs))
	}
	return func(x []float64) ([]float64, error) {
		results := v.Call(arguments(x))
		if fails && !results[len(outs)].IsNil() {
			return nil, results[len(outs)].Interface().(error)
		}
		if whole {
			return slices.Clone(results[0].Interface().([]float64)), nil
		}
		return list.Map(results[:len(outs)], reflect.Value.Float), nil
	}, nil
}

func (l Log) miscount(results int) error {
	return fmt.Errorf("the function returns %s, but the goals are for %d (%s); gp.Goals must name each, in order, and one that follows from the inputs needs none",
		phrase.Count(results, "number"), len(l.measured()), phrase.List(l.outputs()))
}

// arguments returns what turns a point into those of a function of type t.
func (l Log) arguments(t reflect.Type) (func(x []float64) []reflect.Value, error) {
	ins := slices.Collect(t.Ins())
	if slices.Equal(ins, []reflect.Type{numbersType}) {
		return func(x []float64) []reflect.Value { return []reflect.Value{reflect.ValueOf(slices.Clone(x))} }, nil
	}
	if len(ins) != len(l.Columns) {
		return nil, fmt.Errorf("the function takes %s, but the bounds are for %s", phrase.Count(len(ins), "number"), phrase.Count(len(l.Columns), "input"))
	}
	for j, in := range ins {
		if kind := l.kind(j); in.Kind() != kind && (kind != reflect.Int || in.Kind() != reflect.Float64 && in.Kind() != reflect.Int64) {
			return nil, fmt.Errorf("the function is a %s, but its argument for %s must be of type %s", t, l.Columns[j].Name, kind)
		}
	}
	return func(x []float64) []reflect.Value {
		return list.Make(len(x), func(j int) reflect.Value { return reflect.ValueOf(l.typed(j, x[j])).Convert(ins[j]) })
	}, nil
}

// kind returns the type of input j's values.
func (l Log) kind(j int) reflect.Kind {
	side, levels := l.Space[j], l.Columns[j].Levels
	switch {
	case slices.Equal(slices.Sorted(slices.Values(levels)), []string{"false", "true"}):
		return reflect.Bool
	case levels != nil:
		return reflect.String
	case side.Discrete() && !slices.ContainsFunc(side.Values, func(v float64) bool { return v != math.Round(v) || math.Abs(v) > input.ExactIntegers }):
		return reflect.Int
	}
	return reflect.Float64
}

func (l Log) typed(j int, v float64) any {
	switch l.kind(j) {
	case reflect.Bool:
		return l.Columns[j].Label(v) == "true"
	case reflect.String:
		return l.Columns[j].Label(v)
	case reflect.Int:
		return int(v)
	}
	return v
}

// Setting returns a trial's point by name, each value as its own type.
func (l Log) Setting(t Trial) map[string]any {
	setting := map[string]any{}
	for j, c := range l.Columns {
		setting[c.Name] = l.typed(j, t.X[j])
		if c.Time {
			setting[c.Name] = days.Time(t.X[j])
		}
	}
	return setting
}

// evaluate settles the pending trial i. The journal is written first too, so that
// a path that cannot be written costs no evaluation.
func (l Log) evaluate(ctx context.Context, f objective, i int, journal string) (Log, error) {
	if err := cmp.Or(ctx.Err(), l.save(journal)); err != nil {
		return l, err
	}
	x := l.Trials[i].X
	y, err := f(x)
	var t Trial
	switch {
	case err != nil:
		t = l.failed(x, fmt.Sprintf("failed: %.200s", strings.Join(strings.Fields(err.Error()), " ")))
	case len(y) != len(l.measured()):
		return l, l.miscount(len(y))
	default:
		t = l.outcome(x, y)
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
	function, err := l.toObjective(f)
	return l, function, err
}
