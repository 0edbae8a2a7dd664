package export

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"text/template"
)

//go:embed support.tmpl
var supportTemplate string

var errorType = types.Universe.Lookup("error").Type()

// support records what the program needs of support.tmpl.
type support struct {
	forms []form         // that show may be given
	musts map[string]int // the names of the musts, and how many values each passes on
}

func (s *support) add(f form) {
	if !slices.Contains(s.forms, f) {
		s.forms = append(s.forms, f)
	}
}

func (s *support) showAll(u *unit, call *ast.CallExpr) {
	for _, arg := range call.Args {
		if call.Ellipsis.IsValid() || spreads(u.Info, call) {
			s.add(asAnything)
		} else {
			s.add(formOf(u.Info.TypeOf(arg)))
		}
	}
}

// must returns the name of the helper that takes n values and an error, and gives the values.
func (t *translator) must(n int) string {
	name := fmt.Sprint("must", n)
	if n < 2 {
		name = [...]string{"check", "must"}[n]
	}
	name = t.names.helper(name)
	if t.support.musts == nil {
		t.support.musts = map[string]int{}
	}
	t.support.musts[name] = n
	return name
}

// widenForms takes an interface that is shown to hold the form of any expression in the notebook.
func (t *translator) widenForms() {
	if !slices.Contains(t.support.forms, asAnything) {
		return
	}
	t.support.add(asList)
	for _, u := range t.units {
		for _, tv := range u.Info.Types {
			if tv.IsValue() {
				t.support.addFormsOf(tv.Type)
			}
		}
	}
}

func (s *support) addFormsOf(t types.Type) {
	switch tuple, ok := t.(*types.Tuple); {
	case ok:
		for v := range tuple.Variables() {
			s.addFormsOf(v.Type())
		}
	case types.IsInterface(t): // a struct that embeds it has its methods
		s.add(formOf(types.NewStruct([]*types.Var{types.NewField(0, nil, "_", t, true)}, nil)))
	default:
		s.add(formOf(t))
	}
}

// A mustSpec is the parts of one must's declaration.
type mustSpec struct{ Name, TypeParameters, Parameters, Values string }

// writeSupport returns the declarations of the helpers that a program mentions, or "".
func (t *translator) writeSupport(mentions func(name string) bool) (string, error) {
	uses := func(helper string) bool { return t.names.helpers[helper] != "" && mentions(t.names.helpers[helper]) }
	var musts []mustSpec
	for name, n := range t.support.musts {
		if mentions(name) {
			musts = append(musts, newMustSpec(name, n))
		}
	}
	slices.SortFunc(musts, func(a, b mustSpec) int { return strings.Compare(a.Name, b.Name) })
	shows := func(f form) bool { return slices.Contains(t.support.forms, f) }
	functions := template.FuncMap{"name": t.names.helper, "pkg": t.names.pkg, "uses": uses, "shows": shows}
	tmpl, err := template.New("support").Funcs(functions).Parse(supportTemplate)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = tmpl.Execute(&b, map[string]any{"Musts": musts, "Folder": t.Name + "-figures", "Library": libraryPath})
	return strings.TrimSpace(b.String()), err
}

func newMustSpec(name string, n int) mustSpec {
	var typeNames, parameters, values []string
	for i := range n {
		suffix := fmt.Sprint(i + 1)
		if n == 1 {
			suffix = ""
		}
		typeNames = append(typeNames, "T"+suffix)
		parameters = append(parameters, "v"+suffix+" T"+suffix+", ")
		values = append(values, "v"+suffix)
	}
	return mustSpec{name, strings.Join(typeNames, ", "), strings.Join(parameters, ""), strings.Join(values, ", ")}
}
