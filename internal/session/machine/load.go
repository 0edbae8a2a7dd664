package machine

import (
	"embed"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/traefik/yaegi/interp"

	"github.com/gpnb/gpnb/internal/cell"
)

// load compiles a program in a new interpreter and stores its functions in their variables.
func (l *linker) load(p *cell.Program) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
		if err != nil {
			err = &Failure{Kind: Internal, Message: fmt.Sprintf("gpnb cannot run this cell, through a fault of its own (%v); try writing it another way", err)}
		}
	}()
	var src strings.Builder
	src.WriteString("package main\nimport . \"symbols\"\n")
	for _, name := range slices.Sorted(maps.Keys(l.variables)) {
		fmt.Fprintf(&src, "var %s %s\n", name, l.spell(l.variables[name].Type()))
	}
	src.WriteString(p.Source)

	in := interp.New(interp.Options{Stderr: l.cursors, SourcecodeFilesystem: embed.FS{}})
	if err := in.Use(interp.Exports{"symbols/symbols": l.symbols}); err != nil {
		return err
	}
	if _, err := in.Eval(src.String()); err != nil {
		return err
	}
	declared := in.Symbols("main")["main"]
	for _, f := range p.Funcs {
		if f.WasVariable {
			renew(f.Global)
		}
		f.Global.Addr.Elem().Set(declared[f.Name])
		f.Global.Current = new(true)
	}
	for g, name := range l.flags {
		l.variables[name] = reflect.ValueOf(g.Current).Elem()
	}
	l.share(in, declared)
	clear(l.variables) // the program's operations keep the linker, which must not keep replaced storage
	return nil
}

// share makes the globals that a program has declared be the linker's variables.
//
// Yaegi takes a variable that it is given as a symbol for a constant, and going
// through a pointer would slow every loop by a third. So this reaches into the
// interpreter, whose version is pinned, for the list of its globals.
func (l *linker) share(in *interp.Interpreter, declared map[string]reflect.Value) {
	data := reflect.ValueOf(in).Elem().FieldByName("frame").Elem().FieldByName("data")
	slots := *reflect.NewAt(data.Type(), data.Addr().UnsafePointer()).Interface().(*[]reflect.Value)
	names := map[reflect.Value]string{}
	for name := range l.variables {
		names[declared[name]] = name
	}
	for i, slot := range slots {
		name, ok := names[slot]
		if !ok {
			continue
		}
		if g := l.globals[name]; g != nil {
			slots[i] = g.Addr.Elem()
			slotsOf(g).add(&slots[i])
		} else {
			slots[i] = l.variables[name]
		}
	}
}
