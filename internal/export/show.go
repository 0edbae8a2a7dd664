package export

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// Where the type of a value says how the notebook showed it, the program prints or saves it in
// plain Go. Other values go to the show of support.go, which decides as package session does.

// A form is a way in which a notebook shows values.
type form string

const (
	asText     form = "text"
	asPicture  form = "picture"
	asPlot     form = "plot"
	asMatrix   form = "matrix"
	asDense    form = "dense" // a matrix that is not behind a pointer
	asImage    form = "image"
	asSliders  form = "sliders"
	asList     form = "list" // cut if it is long
	asAnything form = "anything"
)

const matPath = "gonum.org/v1/gonum/mat"

// shapes has the numbers of parameters and results of the methods that decide a form.
var shapes = map[string][2]int{
	"PNG": {0, 2}, "HTML": {0, 1}, "Markdown": {0, 1}, "At": {2, 1}, "Dims": {0, 2}, "T": {0, 1}, "Bounds": {0, 1}, "ColorModel": {0, 1},
}

func formOf(t types.Type) form {
	set := types.NewMethodSet(t)
	has := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			method := set.Lookup(nil, name)
			if method == nil {
				return true
			}
			sig := method.Type().(*types.Signature)
			return shapes[name] != [2]int{sig.Params().Len(), sig.Results().Len()}
		})
	}
	switch name := types.Unalias(t).String(); {
	case types.IsInterface(t):
		return asAnything
	case name == "*"+libraryPath+".Explorer":
		return asSliders
	case has("PNG"):
		return asPicture
	case has("HTML") || has("Markdown"):
		return asText
	case name == "*gonum.org/v1/plot.Plot":
		return asPlot
	case has("At", "Dims", "T"):
		return asMatrix
	case slices.Contains([]string{"Dense", "SymDense", "TriDense", "VecDense"}, strings.TrimPrefix(name, matPath+".")):
		return asDense
	case has("At", "Bounds", "ColorModel") && name != "image.Rectangle":
		return asImage
	case is[*types.Slice](t.Underlying()) && set.Len() == 0:
		return asList
	}
	return asText
}

// rewriteShow edits a statement that shows values. If several says so, it may become several.
func (t *translator) rewriteShow(u *unit, stmt *ast.ExprStmt, several bool) {
	call, ok := ast.Unparen(stmt.X).(*ast.CallExpr)
	if !ok {
		return
	}
	switch name := notebookName(cell.Callee(u.Info, call)); {
	case cell.Inserted(call) == cell.ShowResult && spreads(u.Info, call):
		u.replace(stmt, fmt.Sprintf("%s.Println(%s)", t.names.pkg("fmt"), u.text(call.Args[0])))
	case cell.Inserted(call) == cell.ShowResult:
		u.replace(stmt, t.showOne(u, call.Args[0], "display"))
	case name == "clearOutput" && several:
		u.replace(stmt, "")
	case name == "showAs" && several && len(call.Args) == 2 && inert(u.Info, call.Args[0], isInserted):
		u.replace(stmt, t.showOne(u, call.Args[1], "display"))
	case name == "show" && several && u.canSplit(call):
		var lines []string
		for _, arg := range call.Args {
			lines = append(lines, t.showOne(u, arg, "show"))
		}
		u.replace(stmt, strings.Join(lines, "\n"))
	case name == "show" || name == "showAs":
		t.support.showAll(u, call)
	}
}

func isInserted(call *ast.CallExpr) bool { return cell.Inserted(call) != cell.NotInserted }

// canSplit reports whether each argument of show can be shown before the next is evaluated.
func (u *unit) canSplit(call *ast.CallExpr) bool {
	if len(call.Args) == 0 || call.Ellipsis.IsValid() || spreads(u.Info, call) {
		return false
	}
	return !slices.ContainsFunc(call.Args[1:], func(arg ast.Expr) bool { return !inert(u.Info, arg, isInserted) })
}

// showOne returns a statement that shows a value, by the named helper if plain Go cannot.
func (t *translator) showOne(u *unit, e ast.Expr, helper string) string {
	tv, text := u.Info.Types[e], u.text(e)
	if cell.Inserted(e) == cell.StopOrNil {
		return fmt.Sprintf("%s(%s)", t.must(0), strings.TrimSuffix(strings.TrimPrefix(text, t.must(1)+"(any(nil), "), ")"))
	}
	constant, _ := constantString(u.Info, e)
	vetDoubts := strings.Contains(constant, "%") || strings.HasSuffix(constant, "\n")
	switch f := formOf(tv.Type); {
	case tv.IsNil():
		return ""
	case is[*types.Signature](types.Unalias(tv.Type)):
		return t.note(u.section, "shows a function, for which a program prints nothing") + "_ = " + text
	case f == asText && !vetDoubts, helper == "display" && types.Identical(tv.Type, errorType):
		return fmt.Sprintf("%s.Println(%s)", t.names.pkg("fmt"), text)
	case f == asMatrix:
		return fmt.Sprintf("%s.Println(%s.FromMatrix(%s))", t.names.pkg("fmt"), t.names.pkg(tablePath), text)
	case f == asPlot:
		return t.save("saveFigure", u, e, fmt.Sprintf("%s.FromPlot(%s)", t.names.pkg(figurePath), text))
	case f == asPicture:
		return t.save("saveFigure", u, e, text)
	case f == asSliders:
		return t.save("saveSliders", u, e, text)
	case f == asImage:
		return t.save("saveImage", u, e, text)
	case f != asAnything:
		helper = "show"
	}
	t.support.add(formOf(tv.Type))
	return fmt.Sprintf("%s(%s)", t.names.helper(helper), text)
}

// save returns the call of a helper that saves a picture. It names the file by the heading above
// the cell, or else by the first name in the expression.
func (t *translator) save(helper string, u *unit, e ast.Expr, text string) string {
	var variable string
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && variable == "" && u.refers[id] != nil {
			variable = slug(id.Name)
		}
	}
	return fmt.Sprintf("%s(%s(%q, %s))", t.must(0), t.names.helper(helper), cmp.Or(topic(u.section.heading), variable, "figure"), text)
}

// surveyShow notes the ways of showing that a program has not, and uses of show that rewriteShow will not see.
func (t *translator) surveyShow(u *unit, id *ast.Ident, stack []ast.Node) {
	obj := u.Info.Uses[id]
	if pathOf(obj) == libraryPath && obj.Name() == "Explore" {
		u.notes += t.note(u.section, "has sliders, and a program saves only their first picture")
	}
	switch notebookName(obj) {
	case "clearOutput":
		u.notes += t.note(u.section, "has clearOutput, which is left out")
	case "showAs":
		u.notes += t.note(u.section, "has showAs, and a program shows each value in turn, replacing none")
		fallthrough
	case "show":
		if len(stack) < 2 || callOf(id, stack) == nil || !is[*ast.ExprStmt](stack[len(stack)-2]) {
			t.support.add(asAnything)
		}
	}
}

// resultsOf returns the types of the values that a call gives.
func resultsOf(info *types.Info, call *ast.CallExpr) (results []types.Type) {
	t := info.TypeOf(call)
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	for v := range tuple.Variables() {
		results = append(results, v.Type())
	}
	return results
}
