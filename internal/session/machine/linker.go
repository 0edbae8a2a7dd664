package machine

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// A linker gathers the symbols of one program, and loads it. It implements [cell.Linker].
type linker struct {
	*Machine
	symbols   map[string]reflect.Value
	names     map[any]string           // of the symbols, by what they stand for
	variables map[string]reflect.Value // addressable
	globals   map[string]*cell.Global  // those of the variables that are cells' own
	flags     map[*cell.Global]string  // the names that Current has given
	cursors   tracer
}

func newLinker(m *Machine) *linker {
	return &linker{
		Machine: m, symbols: map[string]reflect.Value{}, variables: map[string]reflect.Value{},
		names: map[any]string{}, globals: map[string]*cell.Global{}, flags: map[*cell.Global]string{}, cursors: tracer{},
	}
}

// symbol returns the name for key, making its value if it is new. An addressable value is a variable.
func (l *linker) symbol(prefix string, key any, value func() reflect.Value) string {
	type prefixed struct {
		prefix string
		key    any
	}
	k := prefixed{prefix, key}
	if l.names[k] == "" {
		v := value()
		name := fmt.Sprint(prefix, "_", len(l.names))
		l.names[k] = name
		if v.CanAddr() {
			l.variables[name] = v
		} else {
			l.symbols[name] = v
		}
	}
	return l.names[k]
}

func (l *linker) Type(t types.Type) string { return l.spell(l.types.erase(t)) }

func (l *linker) spell(erased reflect.Type) string {
	if erased.PkgPath() == "" && erased.Name() == erased.Kind().String() {
		return erased.Name()
	}
	return l.symbol("T", erased, func() reflect.Value { return reflect.Zero(reflect.PointerTo(erased)) })
}

func (l *linker) Const(c constant.Value, t types.Type) string {
	v := reflect.New(l.types.erase(t)).Elem()
	float := func(c constant.Value) float64 {
		if v.Kind() == reflect.Float32 || v.Kind() == reflect.Complex64 {
			f, _ := constant.Float32Val(constant.ToFloat(c))
			return float64(f) + 0 // a constant is never -0
		}
		f, _ := constant.Float64Val(constant.ToFloat(c))
		return f + 0
	}
	switch {
	case v.CanInt():
		n, _ := constant.Int64Val(constant.ToInt(c))
		v.SetInt(n)
	case v.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(c))
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(float(c))
	case v.CanComplex():
		v.SetComplex(complex(float(constant.Real(c)), float(constant.Imag(c))))
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c))
	default:
		v.SetString(constant.StringVal(c))
	}
	return l.value("K", v.Interface())
}

// value names a comparable value.
func (l *linker) value(prefix string, x any) string {
	return l.symbol(prefix, x, func() reflect.Value { return reflect.ValueOf(x) })
}

func (l *linker) Zero(t types.Type) string {
	erased := l.types.erase(t)
	return l.symbol("Zero", erased, func() reflect.Value { return reflect.New(erased).Elem() })
}

func (l *linker) Global(g *cell.Global) string {
	name := l.symbol("G", g, func() reflect.Value { return l.types.address(g).Elem() })
	l.globals[name] = g
	return name
}

func (l *linker) Renew(g *cell.Global) string {
	l.Global(g)
	return l.symbol("Renew", g, func() reflect.Value {
		return reflect.ValueOf(func() {
			l.self().exitIfStopped() // an abandoned cell must not move what has been restored
			renew(g)
		})
	})
}

func (l *linker) Current(g *cell.Global) string {
	l.flags[g] = l.symbol("Current", g, func() reflect.Value { return reflect.ValueOf(new(bool)).Elem() })
	return l.flags[g]
}

func (l *linker) Object(obj types.Object) string {
	plain, _, isInstance := strings.Cut(obj.Name(), "[")
	return l.symbol("O"+plain, obj, func() reflect.Value {
		name := obj.Pkg().Path() + "." + obj.Name()
		if override, ok := l.config.Overrides[name]; ok {
			return reflect.Indirect(l.types.observe(obj, reflect.ValueOf(override)))
		}
		if v, ok := l.config.Library.Symbol(obj); ok {
			return reflect.Indirect(l.types.observe(obj, v))
		}
		if isInstance {
			panic(cell.Refusal(fmt.Sprintf("%s.%s is a generic function of a compiled package, and %s is not built into gpnb; "+
				"declare a function like it in a cell, or call it from a package that you add with gpnb build", obj.Pkg().Name(), plain, obj.Name())))
		}
		panic(cell.Refusal(name + " is not built into gpnb"))
	})
}

func (l *linker) Method(recv types.Type, m *types.Func) string {
	return l.symbol("M"+m.Name(), [2]any{types.TypeString(recv, nil), [2]any{l.types.erase(recv), m}}, func() reflect.Value {
		if !types.IsInterface(recv) && cell.Compiled(pointee(recv)) {
			return l.types.compiledMethod(recv, m)
		}
		return reflect.MakeFunc(l.types.erase(cell.WithReceiver(recv, m.Signature())), l.types.invoker(recv, m))
	})
}

func (l *linker) Place(pos token.Position) string {
	return l.value("At", Place{pos.Filename, pos.Line}.id())
}

func (l *linker) Cursor(function, title string) string {
	return l.symbol("Cursor", function, func() reflect.Value {
		l.cursors[function] = cursor{title, newCursor()}
		return reflect.ValueOf(l.cursors[function].at).Elem()
	})
}

func (l *linker) Refresh(changed []*types.Named) { l.types.refresh(changed) }

// reached returns the last place that a program's own statements have noted, if any.
func (l *linker) reached(p *cell.Program) Place {
	for _, f := range p.Funcs {
		if c, ok := l.cursors[f.Name]; ok && f.Global == p.Main {
			return c.at.place()
		}
	}
	return Place{}
}
