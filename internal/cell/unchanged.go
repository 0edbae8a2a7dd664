package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// Declaring a type again would make it a different type, useless to the
// functions and values that other cells made. So a type or constant is left as
// it is when its source, and the meaning of every name in it, is unchanged.

// A definition is the source of one type or one group of constants.
type definition struct {
	text    string
	uses    map[string]types.Object // the top-level names in text; nil for those of the universe
	methods map[string]string       // the headers of the methods declared in the same cell, by name
}

// definitions cuts a group of types into one declaration for each.
func definitions(decl *ast.GenDecl) (each []*ast.GenDecl) {
	if decl.Tok != token.TYPE {
		return []*ast.GenDecl{decl}
	}
	for _, spec := range decl.Specs {
		each = append(each, &ast.GenDecl{TokPos: decl.TokPos, Tok: token.TYPE, Specs: []ast.Spec{spec}})
	}
	return each
}

func (c *checker) definitionText(decl *ast.GenDecl) string {
	if len(decl.Specs) == 0 {
		return ""
	}
	return decl.Tok.String() + c.src.text(decl.Specs[0].Pos(), decl.Specs[len(decl.Specs)-1].End())
}

// methodHeaders returns the headers of the cell's methods on a type, by name.
func (c *checker) methodHeaders(typeName string) map[string]string {
	headers := map[string]string{}
	for _, decl := range c.src.decls.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && receiverName(f) == typeName {
			headers[f.Name.Name] = c.header(f)
		}
	}
	return headers
}

func (c *checker) recordDefinition(group *ast.GenDecl) {
	for _, decl := range definitions(group) {
		def := &definition{text: c.definitionText(decl), uses: map[string]types.Object{}}
		for n := range ast.Preorder(decl) {
			id, _ := n.(*ast.Ident)
			if obj := c.info.Uses[id]; c.bindings[obj] != nil {
				def.uses[id.Name] = obj
			} else if obj != nil && obj.Parent() == types.Universe {
				def.uses[id.Name] = nil
			}
		}
		for _, id := range declaredNames(decl) {
			def.methods = c.methodHeaders(id.Name)
			c.declared[id.Name].def = def
		}
	}
}

// dropUnchanged returns decls without the definitions that stand as they are.
func (c *checker) dropUnchanged(decls []ast.Decl) []ast.Decl {
	var all []ast.Decl
	for _, decl := range decls {
		if gen, ok := decl.(*ast.GenDecl); ok {
			for _, d := range definitions(gen) {
				all = append(all, d)
			}
		} else {
			all = append(all, decl)
		}
	}

	// Suppose that all with the same text stand, then strike out those that use one that does not.
	standing := map[ast.Decl]*definition{}
	replaced := map[string]bool{}
	strike := func(decl ast.Decl) {
		delete(standing, decl)
		for _, id := range declaredNames(decl) {
			replaced[id.Name] = true
		}
	}
	for _, decl := range all {
		standing[decl] = c.sameText(decl)
		if standing[decl] == nil {
			strike(decl)
		}
	}
	for n := -1; n != len(standing); {
		n = len(standing)
		for decl, def := range standing {
			for name, obj := range def.uses {
				if replaced[name] || !c.stillMeans(name, obj) {
					strike(decl)
				}
			}
		}
	}

	for decl, def := range standing {
		for _, id := range declaredNames(decl) {
			c.declared[id.Name] = c.scope.names[id.Name]
			c.dropMethods(id.Name, def)
		}
	}
	return slices.DeleteFunc(all, func(d ast.Decl) bool { return standing[d] != nil })
}

// sameText returns the current definition of decl's names if it has decl's text.
func (c *checker) sameText(decl ast.Decl) (def *definition) {
	gen, ok := decl.(*ast.GenDecl)
	if !ok {
		return nil
	}
	for _, id := range declaredNames(gen) {
		old := c.scope.names[id.Name]
		if old == nil || old.def == nil || old.def.text != c.definitionText(gen) {
			return nil
		}
		def = old.def
		if t, ok := old.obj.Type().(*types.Named); ok && t.TypeParams().Len() > 0 && !maps.Equal(def.methods, c.methodHeaders(id.Name)) {
			return nil // go/types cannot change the methods of a generic type
		}
	}
	return def
}

func (c *checker) stillMeans(name string, obj types.Object) bool {
	b := c.lookup(name)
	if b == nil {
		return obj == nil
	}
	now, isImport := b.obj.(*types.PkgName)
	then, wasImport := obj.(*types.PkgName)
	return b.obj == obj || isImport && wasImport && now.Imported() == then.Imported()
}

// dropMethods removes the methods that have been deleted from the cell of a type that stands.
func (c *checker) dropMethods(name string, def *definition) {
	obj := c.scope.names[name].obj
	owner, ok := obj.Type().(*types.Named)
	if !ok || owner.Obj() != obj {
		return
	}
	then, now := def.methods, c.methodHeaders(name)
	def.methods = now
	c.undo = append(c.undo, func() { def.methods = then })
	for m := range owner.Methods() {
		if then[m.Name()] != "" && now[m.Name()] == "" {
			before := *m
			retire(m)
			c.removed = append(c.removed, m)
			c.changeMethods(owner, func() { *m = before })
		}
	}
}
