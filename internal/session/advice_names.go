package session

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/near"
)

// unknownName words a name, a member or a struct's key that does not exist.
func (a adviser) unknownName() string {
	id, ok := a.Path[0].(*ast.Ident)
	if !ok {
		return ""
	}
	msg := a.fault.Msg
	selector, _ := a.Path[1].(*ast.SelectorExpr)
	switch {
	case selector != nil && selector.Sel == id && strings.Contains(msg, "undefined"):
		return a.unknownMember(selector)
	case msg == "undefined: "+id.Name:
		return a.mend(a.undefined(id))
	case strings.HasPrefix(msg, "unknown field "):
		literal, _ := innermost[*ast.CompositeLit](a.Path)
		fields := slices.DeleteFunc(members(cell.Sight{Type: a.Info.TypeOf(literal)}), func(obj types.Object) bool {
			_, isMethod := obj.(*types.Func)
			return isMethod
		})
		if meant, ok := near.Name(id.Name, namesOf(fields)); ok {
			return "unknown field " + id.Name + "; " + didYouMean(meant)
		}
	}
	return ""
}

// innermost returns the first node of a path that has a type.
func innermost[N ast.Node](path []ast.Node) (found N, ok bool) {
	for _, n := range path {
		if found, ok := n.(N); ok {
			return found, true
		}
	}
	return found, false
}

func namesOf(objects []types.Object) []string {
	names := make([]string, len(objects))
	for i, obj := range objects {
		names[i] = obj.Name()
	}
	return names
}

func (a adviser) unknownMember(e *ast.SelectorExpr) string {
	owner, name := a.Text(e.X), e.Sel.Name
	x := cell.Sight{Type: a.Info.TypeOf(e.X)}
	id, isName := e.X.(*ast.Ident)
	if isName {
		x.Object = a.Info.Uses[id]
	}
	var cause string
	if _, isPackage := x.Object.(*types.PkgName); isPackage {
		cause = "undefined: " + owner + "." + name
	} else if x.Type != nil && strings.Contains(a.fault.Msg, "no field or method") {
		cause = fmt.Sprintf("%s undefined (type %s has no field or method %s)", a.Text(e), typeText(x.Type), name)
	} else {
		return ""
	}
	meant, isNear := near.Name(name, namesOf(members(x)))
	_, isSlice := underlying(x.Type).(*types.Slice)
	switch {
	case slices.Contains(a.columnsOf(e.X), name):
		return fmt.Sprintf("%s; for the column, write %s.Col(%q)", cause, owner, name)
	case isNear:
		return cause + "; " + didYouMean(meant)
	case isSlice && name == "append":
		return fmt.Sprintf("%s; write %s = append(%[2]s, ...)", cause, owner)
	case isSlice && slices.Contains([]string{"len", "length", "size", "shape"}, near.Fold(name)):
		return fmt.Sprintf("%s; write len(%s)", cause, owner)
	case isName && x.Object != nil && len(members(x)) > 0:
		return fmt.Sprintf("%s; ?%s lists what it has", cause, owner)
	}
	return cause
}

// columnsOf returns the columns of e, if it is a table whose outline is known.
func (a adviser) columnsOf(e ast.Expr) []string {
	outline := outliner{a.cursor, map[int]any{}}
	at, _ := slices.BinarySearchFunc(a.cursor.tokens, a.fault.Pos.Line, func(l lexeme, line int) int {
		return cmp.Compare(strings.Count(a.cursor.code[:l.start], "\n"), line)
	})
	return tableNames(outline.evaluate(e, at))
}

const (
	listAdvice = "a list is written []float64{1, 2, 3}"
	plotAdvice = "models and tables have a method Plot, and ?fig shows how to draw others"
	statImport = `, after import "gonum.org/v1/gonum/stat"`
)

// foreignNames holds what Go has for some names of Python and R, by their lower case.
var foreignNames = map[string]string{
	"none": "Go's is nil", "null": "Go's is nil", "na": "a missing number is math.NaN()", "nan": "write math.NaN()", "inf": "write math.Inf(1)",
	"np": "this is Go, with no NumPy: see ?math and ?mat", "pd": "this is Go, with no pandas: see ?gp.Read and ?table", "plt": plotAdvice,
}

// foreignCalls is the same for functions.
var foreignCalls = map[string]string{
	"c": listAdvice, "list": listAdvice, "plot": plotAdvice, "library": importAdvice, "help": "write ?name, or %help, on a line of its own",
	"length": "write len(values), or t.Len() for a table or a column", "nrow": "write t.Len()", "head": "write t.Head(6)",
	"summary": "write show(m) for a model, or t.Describe() for a table", "predict": "it is a model's method: m.Predict(x)",
	"str": "fmt.Sprint makes text of any value", "paste": "fmt.Sprint makes text of any values", "cat": "write fmt.Println", "float": "write float64",
	"mean": "write stat.Mean(values, nil)" + statImport, "sd": "write stat.StdDev(values, nil)" + statImport,
	"sum":       `write floats.Sum(values), after import "gonum.org/v1/gonum/floats"`,
	"enumerate": "range gives the index too: for i, v := range values",
}

// undefined returns the mend for a name that is not declared.
func (a adviser) undefined(id *ast.Ident) string {
	name := id.Name
	meant, isNear := a.nearName(name)
	guess := ""
	if isNear {
		guess = didYouMean(meant)
	}
	if sign := a.assignedBy(id); sign != "" {
		mend := "to declare it, write := in place of " + sign
		if isNear && !a.isUniversal(meant) {
			return mend + ", or " + guess
		}
		return mend
	}
	if obj := a.Lookup(name); obj != nil && a.Follows(obj) {
		return "it is used before it is declared"
	}
	if isNear && strings.EqualFold(meant, name) {
		return guess
	}
	habit := foreignNames[strings.ToLower(name)]
	failed := ""
	if where := a.checker.undeclared[name]; where != "" {
		failed = where + " would have declared it, but failed"
	}
	switch parent := a.Path[1].(type) {
	case *ast.SelectorExpr:
		if send, ok := a.Path[2].(*ast.SendStmt); ok && send.Chan == parent && !isNear {
			return "a name has no dots, and is declared with :=, as in " + name + "_" + parent.Sel.Name + " := ..."
		}
		return cmp.Or(failed, a.importOf(parent), habit, guess)
	case *ast.CallExpr:
		if parent.Fun == id {
			return cmp.Or(foreignCalls[name], failed, a.qualified(name, true), guess)
		}
		if a.isMeantAsText(parent, id) {
			return "text goes in double quotes: " + strconv.Quote(name)
		}
	}
	return cmp.Or(failed, habit, a.qualified(name, false), guess)
}

// assignedBy returns the sign by which a statement gives id a value, or "".
func (a adviser) assignedBy(id *ast.Ident) string {
	switch s := a.Path[1].(type) {
	case *ast.SendStmt:
		if s.Chan == id && !slices.ContainsFunc(a.Names(), a.isChannel) {
			return "<-"
		}
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN && slices.Contains(s.Lhs, ast.Expr(id)) {
			return "="
		}
	case *ast.RangeStmt:
		if s.Key == id || s.Value == id {
			return "="
		}
	}
	return ""
}

func (a adviser) isChannel(name string) bool {
	if a.isUniversal(name) {
		return false
	}
	_, ok := underlying(a.Lookup(name).Type()).(*types.Chan)
	return ok
}

// isUniversal reports whether a name is one that every notebook has.
func (a adviser) isUniversal(name string) bool {
	return types.Universe.Lookup(name) != nil || cell.Predeclared[name] != "" || a.checker.Library.Preloaded()[name] != ""
}

// nearName returns the visible name that one is most likely a slip for. The user's own come first.
func (a adviser) nearName(name string) (string, bool) {
	var own, universal []string
	for _, other := range a.Names() {
		if a.isUniversal(other) {
			universal = append(universal, other)
		} else if other != name && !a.Follows(a.Lookup(other)) {
			own = append(own, other)
		}
	}
	return near.Name(name, append(own, universal...))
}

// importOf returns the import that would give e a meaning, or "".
func (a adviser) importOf(e *ast.SelectorExpr) string {
	for _, importPath := range a.checker.Library.Paths() {
		if path.Base(importPath) != a.Text(e.X) {
			continue
		}
		pkg, err := a.checker.Library.Import(importPath)
		if err != nil {
			continue
		}
		if _, has := near.Name(e.Sel.Name, pkg.Scope().Names()); has {
			return fmt.Sprintf("for the package, add import %q", importPath)
		}
	}
	return ""
}

// qualified offers a function or a constant of a package that needs no import, as math.Sqrt for sqrt.
func (a adviser) qualified(name string, called bool) string {
	preloaded := a.checker.Library.Preloaded()
	for _, short := range slices.Concat([]string{"math", "gp"}, slices.Sorted(maps.Keys(preloaded))) {
		for _, obj := range members(cell.Sight{Object: a.Lookup(short)}) {
			sig, isFunc := obj.Type().(*types.Signature)
			isOption := isFunc && sig.Results().Len() == 1 && isNamed(sig.Results().At(0).Type(), gplibPath, "Option")
			// Only these have few enough words in common with other languages for letter case to be forgiven.
			forgiven := short == "math" || short == "fmt" || short == "gp" && called && !isOption
			if len(name) > 1 && isFunc == called && (obj.Name() == name || forgiven && strings.EqualFold(obj.Name(), name)) {
				return didYouMean(short + "." + obj.Name())
			}
		}
	}
	return ""
}

// isMeantAsText reports whether an argument is a column of the call's table, or a term where a covariance belongs.
func (a adviser) isMeantAsText(call *ast.CallExpr, id *ast.Ident) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	_, isTerm := findTerm(id.Name)
	return slices.Contains(a.columnsOf(method.X), id.Name) || isTerm && a.cursor.importPath(method.X) == gplibPath
}
