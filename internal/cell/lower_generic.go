package cell

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
	"strings"
)

// Fault: yaegi cannot infer most type arguments, and a compiled generic function
// has no code that it could call.
//
// So a generic function is lowered once for each list of type arguments. The
// standard library's are lowered from source that the library supplies. Of any
// other compiled package's, there are only the instances that were compiled.

// A generic is a generic function, or a method of a generic type.
type generic struct {
	unit      *unit
	decl      *ast.FuncDecl
	title     string
	header    string // its source without the body
	instances []instance
}

type instance struct {
	args   []types.Type
	global *Global
}

// maxInstances, for one cell, stops a generic that instantiates itself with ever larger types.
const maxInstances = 200

func typeList(list *types.TypeList) []types.Type { return slices.Collect(list.Types()) }

// declareGeneric takes note of g's new body, and lowers the instances that it already has.
func (l *lowerer) declareGeneric(g *generic) {
	for n := range ast.Preorder(g.decl.Body) {
		// A later instance will use these, whatever has been declared since.
		id, _ := n.(*ast.Ident)
		if b := g.unit.bindings[g.unit.info.Uses[id]]; b != nil && b.global != nil {
			b.global.shared = true
		}
	}
	for _, inst := range g.instances {
		l.enqueueInstance(g, inst)
	}
}

// instance returns an instance of a generic function.
func (f *function) instance(fn *types.Func, inst types.Instance) value {
	args := typeList(inst.TypeArgs)
	for i, t := range args {
		args[i] = f.subst(t)
	}
	var g *generic
	if Declared(fn) {
		g = f.bindings[fn].generic
	} else {
		g = f.scope.libraryGeneric(fn)
	}
	t := f.subst(inst.Type)
	if g == nil {
		compiled := types.NewFunc(fn.Pos(), fn.Pkg(), InstanceName(fn, args), t.(*types.Signature))
		return value{text: f.link.Object(compiled), typ: t, kind: symbol}
	}
	return f.global(f.instantiate(g, args, t))
}

// InstanceName returns the name by which a library knows an instance of a generic, as Mean[float64].
func InstanceName(generic types.Object, args []types.Type) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = types.TypeString(types.Unalias(arg), (*types.Package).Name)
	}
	return generic.Name() + "[" + strings.Join(names, ",") + "]"
}

// instantiate returns the variable, of type t, that holds g for the given type arguments.
func (l *lowerer) instantiate(g *generic, args []types.Type, t types.Type) *Global {
	for _, inst := range g.instances {
		if slices.EqualFunc(inst.args, args, types.Identical) {
			return inst.global
		}
	}
	if l.instances[g]++; l.instances[g] > maxInstances {
		panic(Refusal(fmt.Sprintf("%s has more than %d instances; does it instantiate itself with ever larger types?", g.title, maxInstances)))
	}
	inst := instance{args, &Global{Type: t}}
	g.instances = append(g.instances, inst)
	l.undo = append(l.undo, func() {
		g.instances = slices.DeleteFunc(g.instances, func(i instance) bool { return i.global == inst.global })
	})
	l.enqueueInstance(g, inst)
	return inst.global
}

func (l *lowerer) enqueueInstance(g *generic, inst instance) {
	sig := g.unit.info.Defs[g.decl.Name].(*types.Func).Signature()
	params := sig.TypeParams()
	if params.Len() == 0 {
		params = sig.RecvTypeParams()
	}
	s := &substitution{context: l.scope.context, within: g.decl, args: inst.args, types: map[types.Type]types.Type{}}
	for i, arg := range inst.args {
		s.types[params.At(i)] = arg
	}
	l.enqueue(&routine{unit: g.unit, substitution: s, title: g.title}, g.decl, inst.global)
}

// libraryGeneric returns the source of a compiled package's generic function, or nil.
func (s *Scope) libraryGeneric(fn *types.Func) *generic {
	pkg := fn.Pkg()
	if s.libraries[pkg] == nil {
		s.libraries[pkg] = s.checkLibrary(s.lib.GenericSource(pkg))
	}
	name := strings.ToUpper(pkg.Name()[:1]) + pkg.Name()[1:] + fn.Name()
	for obj, b := range s.libraries[pkg].bindings {
		if obj.Name() == name {
			return b.generic
		}
	}
	return nil
}

func (s *Scope) checkLibrary(src string) *unit {
	u := &unit{info: newInfo(), bindings: map[types.Object]*binding{}, library: true}
	if src == "" {
		return u
	}
	file, err := parser.ParseFile(s.fset, "", src, parser.SkipObjectResolution)
	if err == nil {
		_, err = (&types.Config{Importer: s.lib, Context: s.context, GoVersion: languageVersion}).Check("main", s.fset, []*ast.File{file}, u.info)
	}
	if err != nil {
		panic(err)
	}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok {
			obj := u.info.Defs[decl.Name]
			u.bindings[obj] = &binding{obj: obj, generic: &generic{unit: u, decl: decl, title: obj.Name()}}
		}
	}
	return u
}
