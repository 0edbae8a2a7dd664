package prelude

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func mustImport(t *testing.T, l *Library, path string) *types.Package {
	t.Helper()
	pkg, err := l.Import(path)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// Every function and variable must have a symbol, or source if it is generic and its package has any.
func TestEveryNameIsImplemented(t *testing.T) {
	l := New()
	for _, path := range l.Paths() {
		pkg := mustImport(t, l, path)
		source := checkSource(t, l, l.GenericSource(pkg))
		for _, name := range pkg.Scope().Names() {
			switch obj := pkg.Scope().Lookup(name).(type) {
			case *types.Var:
				if v, ok := l.Symbol(obj); obj.Exported() && (!ok || v.Kind() != reflect.Pointer) {
					t.Errorf("%s has no symbol", obj)
				}
			case *types.Func:
				v, ok := l.Symbol(obj)
				switch sig := obj.Signature(); {
				case !obj.Exported():
				case sig.TypeParams().Len() == 0:
					if !ok || v.Type().NumIn() != sig.Params().Len() || v.Type().NumOut() != sig.Results().Len() {
						t.Errorf("%s has no symbol, or a stale one", obj)
					}
				case source != nil && !sameSignature(sig, source.Lookup(strings.ToUpper(pkg.Name()[:1])+pkg.Name()[1:]+name)):
					t.Errorf("%s has no source with its signature", obj)
				}
			}
		}
	}
}

func checkSource(t *testing.T, l *Library, src string) *types.Scope {
	t.Helper()
	if src == "" {
		return nil
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", src, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{Importer: l}).Check("generic", fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Scope()
}

func sameSignature(want *types.Signature, twin types.Object) bool {
	if twin == nil {
		return false
	}
	var args []types.Type
	for p := range want.TypeParams().TypeParams() {
		args = append(args, p)
	}
	inst, err := types.Instantiate(nil, twin.Type(), args, true)
	got, ok := inst.(*types.Signature)
	return err == nil && ok && types.Identical(got.Params(), want.Params()) && types.Identical(got.Results(), want.Results())
}

func TestNothingIsLoadedUnasked(t *testing.T) {
	l := New()
	mustImport(t, l, "math")
	if len(l.packages) != 1 || len(l.symbols) != 0 || l.Preloaded()["rand"] != "math/rand/v2" {
		t.Errorf("loaded %v", l.packages)
	}
}

func TestPlatformConstantsAreTheCompilers(t *testing.T) {
	scope := mustImport(t, New(), "os").Scope()
	for name, want := range map[string]int64{"O_CREATE": int64(os.O_CREATE), "PathSeparator": os.PathSeparator, "ModeDir": int64(os.ModeDir)} {
		if got, _ := constant.Int64Val(scope.Lookup(name).(*types.Const).Val()); got != want {
			t.Errorf("os.%s is %d, want %d", name, got, want)
		}
	}
}

func TestDoc(t *testing.T) {
	l := New()
	member := func(path, typeName, name string) types.Object {
		obj, _, _ := types.LookupFieldOrMethod(mustImport(t, l, path).Scope().Lookup(typeName).Type(), true, nil, name)
		return obj
	}
	for obj, start := range map[types.Object]string{
		types.NewPkgName(token.NoPos, nil, "m", mustImport(t, l, "math")): "Package math ",
		mustImport(t, l, "math").Scope().Lookup("Sqrt"):                   "Sqrt ",
		member("time", "Duration", "Hours"):                               "Hours ",
		member("gonum.org/v1/gonum/mat", "Mutable", "Dims"):               "Dims ",
		member("encoding/csv", "Reader", "Comma"):                         "Comma ",
	} {
		if doc := Doc(obj); !strings.HasPrefix(doc, start) {
			t.Errorf("%s has the comment %.40q", obj, doc)
		}
	}
	if doc := Doc(types.Universe.Lookup("len")); doc != "" {
		t.Errorf("len has the comment %q", doc)
	}
}

func TestTypeDataNamesNoFile(t *testing.T) {
	names, _ := fs.Glob(files, "data/*.types")
	if len(names) != len(New().Paths()) || !slices.Contains(names, "data/fmt.types") {
		t.Errorf("%d files for %d packages", len(names), len(New().Paths()))
	}
	sourceFile := regexp.MustCompile(`/\w+\.go\b`)
	for _, name := range names {
		if data, _ := files.ReadFile(name); sourceFile.Match(data) {
			t.Errorf("%s names %s", name, sourceFile.Find(data))
		}
	}
}

func TestAllOfGonumIsBuiltIn(t *testing.T) {
	out, err := exec.Command("go", "list", "-find", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "gonum.org/v1/gonum/...", "gonum.org/v1/plot/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	// Some serve only gonum's own tests, and plot/gob has no names.
	ofNoUse := regexp.MustCompile(`/internal(/|$)|/test\w+$|/plot/(cmpimg|gob)$`)
	want := slices.DeleteFunc(strings.Fields(string(out)), ofNoUse.MatchString)
	got := slices.DeleteFunc(New().Paths(), func(path string) bool { return !strings.HasPrefix(path, "gonum.org/") })
	slices.Sort(want)
	if len(want) < 90 || !slices.Equal(got, want) {
		t.Errorf("packages.txt should list\n%s", strings.Join(want, "\n"))
	}
}

func TestARefusalGivesTheCommandThatMendsIt(t *testing.T) {
	for paths, want := range map[string]string{
		"net/http,modernc.org/sqlite": "\n    gpnb build --with net/http --with modernc.org/sqlite -o mygpnb && ./mygpnb install --name mygpnb",
		"local/mcmc":                  " --with ./mcmc -o",
		"./it's $mine":                ` --with './it'\''s $mine' -o`,
		"html/template":               `("text/template" is); run this`,
		"gonum/mat":                   `did you mean "gonum.org/v1/gonum/mat"?`,
		"strngs":                      `did you mean "strings"?`,
		"gonum.org/v1/gonum/stats":    `did you mean "gonum.org/v1/gonum/stat"?`,
		"numpy":                       "Go imports by a whole path",
		"flag":                        " --with flag -o",
		"crypto/sha512":               " --with crypto/sha512 -o",
		"./stat":                      " --with ./stat -o",
		"a;b":                         "that is not an import path",
		"unsafe":                      "a cell cannot use unsafe",
	} {
		if err := New().Refuse(strings.Split(paths, ",")); !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %q, want %q", paths, err, want)
		}
	}
}
