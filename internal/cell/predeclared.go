package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

// NotebookPath is the package path of the names that a notebook adds to Go.
// The linker supplies its functions as it does any compiled package's.
const NotebookPath = "notebook"

var notebook = types.NewPackage(NotebookPath, NotebookPath)

// Predeclared holds the doc comments of the names that a notebook adds to Go.
// A cell may declare any of them for its own use.
var Predeclared = map[string]string{
	"ctx":         "ctx is the running cell's context: the stop button cancels it.",
	"show":        "show displays each value in its richest form, in order with printed text. It skips nil.",
	"showAs":      "showAs displays a value under a name. Later calls in the cell with that name replace it where it stands.",
	"clearOutput": "clearOutput erases the cell's output as soon as more arrives.",
}

// The rules insert names that no cell can spell, and so none can hide.
const (
	hiddenContext = "·ctx"
	hiddenResult  = "·result"
	hiddenMust    = "·must" // and the number of values beside the error

	// hiddenMustShow takes a lone error and returns nil, which show skips.
	hiddenMustShow = hiddenMust + "Show"
)

// isHiddenName reports whether a rule inserted n.
func isHiddenName(n ast.Node) bool {
	id, ok := n.(*ast.Ident)
	return ok && strings.HasPrefix(id.Name, "·")
}

var (
	anyType   = types.Universe.Lookup("any").Type()
	errorType = types.Universe.Lookup("error").Type()
	boolType  = types.Typ[types.Bool]
	intType   = types.Typ[types.Int]
)

// predeclare makes the object for a name that needs no declaration, or returns nil.
func (s *Scope) predeclare(name string) types.Object {
	switch name {
	case "ctx", hiddenContext:
		if pkg, err := s.lib.Import("context"); err == nil {
			return types.NewVar(token.NoPos, notebook, name, pkg.Scope().Lookup("Context").Type())
		}
	case "show", hiddenResult:
		return notebookFunc(name, true, param("values", types.NewSlice(anyType)))
	case "showAs":
		return notebookFunc(name, false, param("name", types.Typ[types.String]), param("value", anyType))
	case hiddenMustShow:
		sig := types.NewSignatureType(nil, nil, nil, types.NewTuple(param("", errorType)), types.NewTuple(param("", anyType)), false)
		return types.NewFunc(token.NoPos, notebook, name, sig)
	case "clearOutput":
		return notebookFunc(name, false)
	}
	if count, ok := strings.CutPrefix(name, hiddenMust); ok {
		n, _ := strconv.Atoi(count)
		return mustFunc(name, n)
	}
	if path, ok := s.lib.Preloaded()[name]; ok {
		if pkg, err := s.lib.Import(path); err == nil {
			return types.NewPkgName(token.NoPos, s.pkg, name, pkg)
		}
	}
	return nil
}

func param(name string, t types.Type) *types.Var { return types.NewParam(token.NoPos, nil, name, t) }

func notebookFunc(name string, variadic bool, params ...*types.Var) *types.Func {
	return types.NewFunc(token.NoPos, notebook, name, types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), nil, variadic))
}

// mustFunc declares func[T0, T1, ... any](T0, T1, ..., error) (T0, T1, ...).
func mustFunc(name string, n int) *types.Func {
	var typeParams []*types.TypeParam
	var values []*types.Var
	for i := range n {
		t := types.NewTypeParam(types.NewTypeName(token.NoPos, notebook, fmt.Sprint("T", i), nil), anyType)
		typeParams, values = append(typeParams, t), append(values, param("", t))
	}
	params := types.NewTuple(append(values, param("", errorType))...)
	return types.NewFunc(token.NoPos, notebook, name, types.NewSignatureType(nil, nil, typeParams, params, types.NewTuple(values[:n]...), false))
}

// unhide takes the names that the rules inserted out of an error message.
func unhide(msg string) string {
	msg = strings.NewReplacer(hiddenContext+", ", "", hiddenContext, "", "argument to "+hiddenResult, "the cell's result").Replace(msg)
	for {
		start := strings.LastIndex(msg, hiddenMust)
		open := start + strings.IndexByte(msg[max(start, 0):], '(')
		if start < 0 || open < start {
			return msg
		}
		inside := scan(msg[open:])
		end := len(msg) - 1
		if rest := skipBrackets(inside); rest != nil {
			end = open + inside[len(inside)-len(rest)-1].offset
		}
		msg = msg[:start] + msg[open+1:max(end, open+1)] + msg[end+1:]
	}
}
