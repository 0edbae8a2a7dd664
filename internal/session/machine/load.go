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
		f.Global.Addr.Elem().Set(declared[f.Name])
		f.Global.Current = new(true)
	}
	for g, name := range l.flags {
		l.variables[name] = reflect.ValueOf(g.Current).Elem()
	}
	share(in, declared, l.variables)
	return nil
}

// share makes the globals that a program has declared be the given variables.
//
// Yaegi takes a variable that it is given as a symbol for a constant, and going
// through a pointer would slow every loop by a third. So this reaches into the
// interpreter, whose version is pinned, for the list of its globals.
func share(in *interp.Interpreter, declared, variables map[string]reflect.Value) {
	data := reflect.ValueOf(in).Elem().FieldByName("frame").Elem().FieldByName("data")
	slots := *reflect.NewAt(data.Type(), data.Addr().UnsafePointer()).Interface().(*[]reflect.Value)
	shared := map[reflect.Value]reflect.Value{}
	for name, v := range variables {
		shared[declared[name]] = v
	}
	for i, slot := range slots {
		if v, ok := shared[slot]; ok {
			slots[i] = v
		}
	}
}
