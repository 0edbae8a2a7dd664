package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// People run a cell again and expect earlier functions to see the new values.
// So a variable, function or method that is declared again with the same type
// keeps its Global. With another type it is a new thing, and code that was
// compiled earlier keeps the old one. Either way a variable gets new storage, as
// in Go, so that pointers and slices to the old one keep their value.

// declareAll binds what the checked decls declare.
func (c *checker) declareAll(decls []ast.Decl) {
	var defined []*ast.GenDecl
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			c.declareFunc(decl)
		case *ast.GenDecl:
			for _, id := range declaredNames(decl) {
				if decl.Tok == token.VAR {
					c.declareVar(c.info.Defs[id])
				} else {
					c.bind(&binding{obj: c.info.Defs[id]})
				}
			}
			if decl.Tok != token.VAR {
				defined = append(defined, decl)
			}
		}
	}
	for _, decl := range defined {
		c.recordDefinition(decl)
	}
}

func (c *checker) bind(b *binding) {
	c.declared[b.obj.Name()] = b
	c.bindings[b.obj] = b
}

func (c *checker) declareVar(obj types.Object) {
	b := &binding{obj: obj}
	if _, ok := obj.(*types.Var); ok {
		b.global = c.storage(c.scope.names[obj.Name()], obj.Type())
	}
	c.bind(b)
}

// storage returns the variable for a declaration of type t that replaces old, which may be nil.
func (c *checker) storage(old *binding, t types.Type) *Global {
	if old != nil && old.global != nil && types.Identical(old.global.Type, t) {
		c.redeclared = append(c.redeclared, old.global)
		c.replaces[old.global] = old.obj
		return old.global
	}
	return &Global{Type: t}
}

func isVariable(obj types.Object) bool {
	_, ok := obj.(*types.Var)
	return ok
}

// funcTitle returns a function's name as messages give it: f or T.m.
func funcTitle(decl *ast.FuncDecl) string {
	if recv := receiverName(decl); recv != "" {
		return recv + "." + decl.Name.Name
	}
	return decl.Name.Name
}

// receiverName returns the name of a method's type, or "".
func receiverName(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return ""
	}
	for n := range ast.Preorder(decl.Recv.List[0].Type) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}

func (c *checker) declareFunc(decl *ast.FuncDecl) {
	fn := c.info.Defs[decl.Name].(*types.Func)
	if decl.Body == nil {
		c.errorf(decl.Name.Pos(), "missing function body")
		return
	}
	var b *binding
	switch {
	case fn.Name() == "_":
		b = &binding{obj: fn}
	case decl.Recv != nil:
		b = c.declareMethod(fn, decl)
	case fn.Name() == "init":
		b = &binding{obj: fn, global: &Global{Type: fn.Type()}}
	default:
		old := c.scope.names[fn.Name()]
		b = &binding{obj: fn}
		switch {
		case fn.Signature().TypeParams().Len() == 0:
			b.global = c.storage(old, fn.Type())
		case old != nil && old.generic != nil && types.Identical(old.obj.Type(), fn.Type()):
			b.generic = c.replaceGeneric(old.generic, decl)
		default:
			b.generic = c.newGeneric(decl)
		}
		c.bind(b)
	}
	c.funcs = append(c.funcs, declaredFunc{b, funcTitle(decl), decl})
}

func (c *checker) newGeneric(decl *ast.FuncDecl) *generic {
	return &generic{unit: c.unit, decl: decl, title: funcTitle(decl), header: c.header(decl)}
}

// replaceGeneric gives g a new body, from which its instances will be compiled again.
func (c *checker) replaceGeneric(g *generic, decl *ast.FuncDecl) *generic {
	old := *g
	c.undo = append(c.undo, func() { *g = old })
	g.unit, g.decl = c.unit, decl
	for _, inst := range g.instances {
		c.redeclared = append(c.redeclared, inst.global)
	}
	return g
}

// header returns the source of a function without its body.
func (c *checker) header(decl *ast.FuncDecl) string {
	return c.src.text(decl.Pos(), decl.Type.End())
}

// declareMethod binds a method. The type checker has attached it to its type
// only if the two were declared together.
func (c *checker) declareMethod(fn *types.Func, decl *ast.FuncDecl) *binding {
	owner := receiverType(fn)
	isGeneric := owner.TypeParams().Len() > 0
	methods := slices.Collect(owner.Methods())
	at := slices.IndexFunc(methods, func(m *types.Func) bool { return m.Name() == fn.Name() })
	var old *binding
	if at >= 0 {
		old = c.scope.methods[methods[at]]
	}

	switch {
	case at >= 0 && methods[at] == fn:
	case slices.ContainsFunc(c.funcs, func(f declaredFunc) bool { return f.name == funcTitle(decl) }):
		c.errorf(decl.Name.Pos(), "method %s already declared", funcTitle(decl))
	case hasField(owner, fn.Name()):
		c.errorf(decl.Name.Pos(), "field and method with the same name %s", fn.Name())
	case isGeneric && old != nil && old.generic.header == c.header(decl):
		c.replaceGeneric(old.generic, decl)
		return old
	case isGeneric:
		c.errorf(decl.Name.Pos(), "cannot add a method to the generic type %s, or change one's signature, in a later cell; declare it in the cell of the type", owner.Obj().Name())
	case old == nil:
		owner.AddMethod(fn)
		c.changeMethods(owner, func() { retire(fn) })
	case types.Identical(old.global.Type, withReceiver(fn.Signature())):
		c.redeclared = append(c.redeclared, old.global)
		return old
	default:
		m, before := methods[at], *methods[at]
		*m, fn = *fn, m
		c.removed = append(c.removed, m)
		c.changeMethods(owner, func() { *m = before })
	}

	b := &binding{obj: fn}
	if isGeneric {
		b.generic = c.newGeneric(decl)
	} else {
		b.global = &Global{Type: withReceiver(fn.Signature())}
	}
	c.scope.methods[fn] = b
	c.undo = append(c.undo, func() { c.scope.methods[fn] = old })
	return b
}

// changeMethods notes that the methods of an existing type have changed, and how to change them back.
func (c *checker) changeMethods(owner *types.Named, undo func()) {
	s := c.scope
	s.changed = append(s.changed, owner)
	s.epoch++
	c.undo = append(c.undo, func() {
		undo()
		s.changed = append(s.changed, owner)
	})
}

// retire removes a method in the only way that go/types allows: by making its name blank.
func retire(m *types.Func) {
	*m = *types.NewFunc(m.Pos(), m.Pkg(), "_", m.Signature())
}

// receiverType returns the type on which a method is declared.
func receiverType(method *types.Func) *types.Named {
	return types.Unalias(pointee(method.Signature().Recv().Type())).(*types.Named).Origin()
}

// pointee returns T for *T, and any other type as it is.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func hasField(t types.Type, name string) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Name() == name })
}

// withReceiver returns a method's signature with the receiver as its first parameter.
func withReceiver(sig *types.Signature) *types.Signature {
	if sig.Recv() == nil {
		return sig
	}
	return WithReceiver(sig.Recv().Type(), sig)
}

// WithReceiver returns sig with a first parameter of type recv.
func WithReceiver(recv types.Type, sig *types.Signature) *types.Signature {
	params := slices.AppendSeq([]*types.Var{param("", recv)}, sig.Params().Variables())
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), sig.Results(), sig.Variadic())
}
