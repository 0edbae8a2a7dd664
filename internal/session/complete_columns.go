package session

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

var (
	gplibPath = reflect.TypeFor[gplib.Model]().PkgPath()
	tablePath = reflect.TypeFor[table.Table]().PkgPath()
)

func declaredIn(obj types.Object, path string) bool {
	return obj.Pkg() != nil && obj.Pkg().Path() == path
}

// isNamed reports whether t is, or points to, a type of a compiled package.
func isNamed(t types.Type, path, name string) bool {
	if t == nil {
		return false
	}
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	return ok && named.Obj().Name() == name && declaredIn(named.Obj(), path)
}

// columnParams are the names that options give to parameters which name a column.
var columnParams = []string{"columns", "input", "x", "y", "date", "clock"}

// namesColumn reports whether a function's string parameter is for the name of a column.
// In the methods of tables and rows, every one but a path is.
func namesColumn(f types.Object, param string) bool {
	fn, ok := f.(*types.Func)
	if !ok || !declaredIn(fn, gplibPath) && !declaredIn(fn, tablePath) {
		return false
	}
	if recv := fn.Signature().Recv(); recv != nil {
		return param != "path" && (isNamed(recv.Type(), tablePath, "Table") || isNamed(recv.Type(), tablePath, "Row"))
	}
	return slices.Contains(columnParams, param)
}

// columns returns those that the cursor's string may name: the columns of the data of the nearest
// call that has any. While that is unknown, they are those of the cell's tables or else of the notebook's.
func (c cursor) columns(rest string) []string {
	whole := cursorOver(c.scope, c.code[:c.inside.start]+`""`+afterString(c.code[c.inside.start], rest))
	outline := outliner{whole, map[int]any{}}
	for f, ok := c.enclosingCall(); ok; f, ok = c.callAround(f.paren) {
		if names := outline.dataOf(f); names != nil {
			return names
		}
	}
	var names []string
	for i := range whole.tokens {
		if whole.is(i, token.IDENT) && !whole.is(i-1, token.PERIOD) {
			names = append(names, tableNames(outline.variable(whole.word(i), len(c.tokens)))...)
		}
	}
	if names == nil {
		for _, obj := range c.scope.Objects() {
			names = append(names, tableNames(c.stored(obj.Name()))...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// afterString returns what follows the end of a string, given what follows a place in it. It may have no end yet.
func afterString(quote byte, rest string) string {
	line, _, _ := strings.Cut(rest, "\n")
	if strings.Count(line, string(quote))%2 == 1 {
		return rest[strings.IndexByte(rest, quote)+1:]
	}
	return rest
}

// dataOf returns the columns of a call's x or file, or else of its receiver. It is nil if they are unknown.
func (o *outliner) dataOf(f call) []string {
	start := f.paren + 1
	for argument := 0; ; argument++ {
		end := o.argumentEnd(start)
		if p := f.param(argument); p != nil && argument != f.argument {
			var data any
			switch p.Name() {
			case "x", "dataAndOptions":
				data = o.value(start, end)
			case "path":
				data = outlineFile(o.value(start, end))
			}
			if names := columnNames(data); names != nil {
				return names
			}
		}
		if !o.is(end, token.COMMA) {
			break
		}
		start = end + 1
	}
	dot := f.paren - 2
	if !o.is(dot, token.PERIOD) {
		return nil
	}
	return columnNames(o.value(o.operandStart(dot), dot))
}

func tableNames(v any) []string {
	if t, ok := v.(*table.Table); ok {
		return t.Names()
	}
	return nil
}

// columnNames returns the names in a table, a column or a list of them, or those of a model's inputs.
func columnNames(v any) (names []string) {
	switch v := v.(type) {
	case *table.Column:
		return []string{v.Name()}
	case []any:
		for _, element := range v {
			names = append(names, columnNames(element)...)
		}
		return names
	case interface{ Inputs() []string }:
		return v.Inputs()
	}
	return tableNames(v)
}
