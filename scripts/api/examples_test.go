package main

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withoutExample lists the functions that no example could run and check, and why.
var withoutExample = map[string]string{
	"gplib.Work":              "Slurm calls it, on a folder that another process has filled",
	"install.Lab":             "it sets up JupyterLab",
	"install.RemoveLab":       "it would remove the user's own",
	"install.SysPrefix":       "it asks the user's Python",
	"install.UserDir":         "its answer is the user's own",
	"install.Diagnose":        "it starts the user's Jupyter kernel",
	"install.BuiltProgram":    "it reads the user's Jupyter folders",
	"install.Papermill":       "it needs a Python environment",
	"install.RemovePapermill": "it needs a Python environment",
}

// An entry point is a function that is no option, or a method of a model that takes a context.
func TestEveryEntryPointHasAnExample(t *testing.T) {
	t.Chdir("../..")
	m, err := load()
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, p := range m.public {
		called := calledInExamples(t, strings.TrimPrefix(p.Path(), modulePath))
		for _, name := range entryPoints(p) {
			full := p.Name() + "." + name
			all = append(all, full)
			if !called[name] && withoutExample[full] == "" {
				t.Errorf("%s has no example with an output; write Example%s", full, strings.ReplaceAll(name, ".", "_"))
			}
		}
	}
	for name := range withoutExample {
		if !slices.Contains(all, name) {
			t.Errorf("%s is excused, but is no entry point", name)
		}
	}
}

func entryPoints(p *types.Package) (names []string) {
	for _, name := range p.Scope().Names() {
		f, ok := p.Scope().Lookup(name).(*types.Func)
		if ok && f.Exported() && !strings.HasSuffix(f.Signature().Results().String(), ".Option)") {
			names = append(names, name)
		}
	}
	model := p.Scope().Lookup("Model")
	if model == nil {
		return names
	}
	for f := range model.Type().(*types.Named).Methods() {
		if params := f.Signature().Params(); f.Exported() && params.Len() > 0 && params.At(0).Type().String() == "context.Context" {
			names = append(names, "Model."+f.Name())
		}
	}
	return names
}

// calledInExamples returns the functions of a folder's package that its examples with an output
// call, and the methods that such examples are named for.
func calledInExamples(t *testing.T, folder string) map[string]bool {
	paths, _ := filepath.Glob(filepath.Join(folder, "*_test.go"))
	called := map[string]bool{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		qualifiers := []string{filepath.Base(folder), "gp"}
		for _, example := range doc.Examples(file) {
			if example.Output == "" {
				continue
			}
			called[strings.Replace(example.Name, "_", ".", 1)] = true
			for n := range ast.Preorder(example.Code) {
				if s, ok := n.(*ast.SelectorExpr); ok && slices.Contains(qualifiers, types.ExprString(s.X)) {
					called[s.Sel.Name] = true
				}
			}
		}
	}
	return called
}
