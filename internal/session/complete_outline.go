package session

import (
	"context"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/gplib/table"
)

// An outliner finds the columns that an expression would have, and runs none of the user's code.
// Tables never change, so it may call their own methods, on copies with no rows: those
// take no time, and never call a function that they are given.
//
// Its values are strings, tables, columns, gplib's results, and lists of those. Nil is unknown.
type outliner struct {
	cursor
	known map[int]any // the value of the assignment at a token
}

// value outlines the expression from token i up to j.
func (o *outliner) value(i, j int) any {
	e, err := parser.ParseExpr(o.text(i, j))
	if err != nil {
		return nil
	}
	return o.evaluate(e, i)
}

// variable outlines a name as it stands before a token: by the cell's last assignment to it, or by its stored value.
func (o *outliner) variable(name string, before int) any {
	for i := before - 1; i >= 0; i-- {
		if !o.is(i, token.DEFINE) && !o.is(i, token.ASSIGN) {
			continue
		}
		place := slices.Index(o.assigned(i), name)
		if place < 0 || o.argumentEnd(i+1) > before {
			continue
		}
		if v := o.assignedValue(i, place); v != nil {
			return v
		}
		break // the cell may have run before
	}
	return o.stored(name)
}

// assigned returns the names on the left of the assignment at token i.
func (c cursor) assigned(i int) (names []string) {
	for i--; c.is(i, token.IDENT) && !c.is(i-1, token.PERIOD); i -= 2 {
		names = slices.Insert(names, 0, c.word(i))
		if !c.is(i-1, token.COMMA) {
			break
		}
	}
	return names
}

// assignedValue outlines one of the values of the assignment at token i. The results of one call, as of Split, are alike.
func (o *outliner) assignedValue(i, place int) any {
	start := i + 1
	end := o.argumentEnd(start)
	for ; place > 0 && o.is(end, token.COMMA); place-- {
		start = end + 1
		end = o.argumentEnd(start)
	}
	if _, ok := o.known[start]; !ok {
		o.known[start] = nil // in a, b = x, b the value of b asks for itself
		o.known[start] = o.value(start, end)
	}
	return o.known[start]
}

// stored returns the value of a variable of an earlier cell, if it is a string or of the library.
func (c cursor) stored(name string) any {
	g := c.scope.Variable(name)
	if g == nil || !g.Addr.IsValid() {
		return nil
	}
	v := g.Addr.Elem()
	if v.Kind() == reflect.String {
		return v.String()
	}
	if v.Kind() != reflect.Pointer || v.IsNil() || !slices.Contains([]string{gplibPath, tablePath}, v.Type().Elem().PkgPath()) || v.Elem().IsZero() {
		return nil
	}
	return v.Interface()
}

// evaluate outlines an expression that stands at a token.
func (o *outliner) evaluate(e ast.Expr, at int) any {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return o.variable(e.Name, at)
	case *ast.BasicLit:
		v := constant.MakeFromLiteral(e.Value, e.Kind, 0)
		if v.Kind() == constant.String {
			return constant.StringVal(v)
		}
	case *ast.CompositeLit:
		return o.evaluateAll(e.Elts, at)
	case *ast.CallExpr:
		fun, ok := e.Fun.(*ast.SelectorExpr)
		if !ok {
			return nil
		}
		args := o.evaluateAll(e.Args, at)
		if path := o.importPath(fun.X); path == gplibPath || path == tablePath {
			return outlineFunction(fun.Sel.Name, args)
		}
		return outlineMethod(o.evaluate(fun.X, at), fun.Sel.Name, args)
	}
	return nil
}

func (o *outliner) evaluateAll(list []ast.Expr, at int) []any {
	values := make([]any, len(list))
	for i, e := range list {
		values[i] = o.evaluate(e, at)
	}
	return values
}

// importPath returns the path of the package that x names, or "".
func (c cursor) importPath(x ast.Expr) string {
	if id, ok := x.(*ast.Ident); ok {
		if pkg, ok := c.scope.Lookup(id.Name).(*types.PkgName); ok {
			return pkg.Imported().Path()
		}
	}
	return ""
}

// outlineFunction outlines a call of one of the library's functions that make a table or a column.
func outlineFunction(name string, args []any) any {
	if len(args) == 0 {
		return nil
	}
	first, isString := args[0].(string)
	switch {
	case name == "New":
		return tryCall(reflect.ValueOf(table.New), args)
	case !isString:
	case name == "Data":
		return tryCall(reflect.ValueOf(datasets.Load), args)
	case name == "Read" && len(args) == 1: // an option could change the columns
		return outlineFile(first)
	case name == "Numbers" || name == "Texts" || name == "Times":
		return table.Numbers(first, nil)
	}
	return nil
}

// outlineFile reads a table, if that is quick. A pipe is left alone, as reading would empty it.
func outlineFile(path any) any {
	const maxBytes, maxTime = 1 << 20, 5 * time.Second
	name, _ := path.(string)
	info, err := os.Stat(name)
	if err != nil || name == "-" || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), maxTime)
	defer cancel()
	t, err := table.Read(ctx, name)
	if err != nil {
		return nil
	}
	return t
}

// outlineMethod outlines a call of a method that returns a table or a column. Where
// one table would give another and the call fails, it is taken to keep the columns.
func outlineMethod(receiver any, name string, args []any) any {
	if receiver == nil {
		return nil
	}
	t, isTable := receiver.(*table.Table)
	if isTable {
		receiver = t.Head(0)
	}
	m := reflect.ValueOf(receiver).MethodByName(name)
	if !m.IsValid() || m.Type().NumOut() == 0 || !isTable && m.Type().NumIn() > 0 { // a result's long work takes a context
		return nil
	}
	givesTable := m.Type().Out(0) == reflect.TypeFor[*table.Table]()
	if !givesTable && m.Type().Out(0) != reflect.TypeFor[*table.Column]() {
		return nil
	}
	result := tryCall(m, args)
	if result == nil && isTable && givesTable {
		return t
	}
	return result
}

// tryCall returns the first result of a call, or nil if that fails. An unknown argument is zero.
func tryCall(f reflect.Value, args []any) (result any) {
	defer func() { _ = recover() }() // the arguments need not suit
	var in []reflect.Value
	for i, arg := range args {
		want := f.Type().In(min(i, f.Type().NumIn()-1))
		if f.Type().IsVariadic() && i >= f.Type().NumIn()-1 {
			want = want.Elem()
		}
		switch v := arg.(type) {
		case nil:
			in = append(in, reflect.Zero(want))
		case *table.Table:
			in = append(in, reflect.ValueOf(v.Head(0)))
		case *table.Column:
			in = append(in, reflect.ValueOf(table.Numbers(v.Name(), nil)))
		default:
			in = append(in, reflect.ValueOf(v))
		}
	}
	if out := f.Call(in)[0]; !out.IsNil() {
		return out.Interface()
	}
	return nil
}
