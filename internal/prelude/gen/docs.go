package main

import (
	"encoding/json"
	"go/ast"
	"go/token"
	"strings"
)

// comments holds doc comments by name: "" for the package, "T.M" for a method or field.
type comments map[string]string

// docs returns the comments of pkg's exported names, as JSON.
func docs(pkg member) ([]byte, error) {
	c := comments{}
	for _, file := range pkg.files {
		if text := file.Doc.Text(); len(text) > len(c[""]) {
			c[""] = strings.TrimSpace(text)
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				c.add(receiver(decl), []*ast.Ident{decl.Name}, decl.Doc)
			case *ast.GenDecl:
				c.addSpecs(decl)
			}
		}
	}
	data, err := json.MarshalIndent(c, "", "")
	return append(data, '\n'), err
}

// add records the first of the groups that has any text.
func (c comments) add(owner string, names []*ast.Ident, groups ...*ast.CommentGroup) {
	if owner != "" {
		if !token.IsExported(owner) {
			return
		}
		owner += "."
	}
	for _, group := range groups {
		if text := strings.TrimSpace(group.Text()); text != "" {
			for _, name := range names {
				if name.IsExported() {
					c[owner+name.Name] = text
				}
			}
			return
		}
	}
}

func (c comments) addSpecs(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			c.add("", spec.Names, spec.Doc, spec.Comment, decl.Doc)
		case *ast.TypeSpec:
			c.add("", []*ast.Ident{spec.Name}, spec.Doc, decl.Doc)
			var members []*ast.Field
			switch t := spec.Type.(type) {
			case *ast.StructType:
				members = t.Fields.List
			case *ast.InterfaceType:
				members = t.Methods.List
			}
			for _, m := range members {
				c.add(spec.Name.Name, m.Names, m.Doc, m.Comment)
			}
		}
	}
}

// receiver returns the name of a method's type, or "" for a function.
func receiver(decl *ast.FuncDecl) string {
	if decl.Recv != nil {
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}
