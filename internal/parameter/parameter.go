// Package parameter finds a notebook's parameters, and turns values for them into Go.
//
// As in papermill, they are the variables of a cell that is tagged "parameters", and a cell after
// that one sets them.
package parameter

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/session"
)

// A Parameter is a variable or constant that a tagged cell declares.
type Parameter struct {
	types.Object
	Help string // the comment at the end of its line
}

// In returns what the pieces of a tagged cell declare, in order.
func In(pieces []session.Piece) (all []Parameter) {
	for _, piece := range pieces {
		all = append(all, In(piece.Timed)...)
		if piece.Go != nil {
			all = append(all, declaredIn(piece.Go)...)
		}
	}
	return all
}

func declaredIn(c *cell.Checked) (all []Parameter) {
	for _, root := range c.Roots() {
		for n := range ast.Preorder(root) {
			id, _ := n.(*ast.Ident)
			obj := c.Names[id].Object
			if obj == nil || c.Info.Defs[id] != obj {
				continue
			}
			switch obj.(type) {
			case *types.Var, *types.Const:
				all = append(all, Parameter{obj, lineComment(c.Code[c.Offset(id.Pos()):])})
			}
		}
	}
	return all
}

// lineComment returns the text of a // comment on the first line of code, or "".
func lineComment(code string) string {
	line, _, _ := strings.Cut(code, "\n")
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(line)), []byte(line), nil, scanner.ScanComments)
	for {
		_, tok, text := s.Scan()
		if tok == token.EOF || tok == token.COMMENT && strings.HasPrefix(text, "//") {
			return strings.TrimSpace(strings.TrimPrefix(text, "//"))
		}
	}
}

// Inject adds to n the cell that sets its parameters. Each setting is NAME=VALUE.
func Inject(n *notebook.Notebook, settings []string) error {
	all, err := of(n)
	if err != nil {
		return err
	}
	code := "// Parameters"
	var given []string
	for _, setting := range settings {
		name, text, ok := strings.Cut(setting, "=")
		if !ok {
			return fmt.Errorf("parameter %.40q has no value; write -p NAME VALUE", setting)
		}
		if slices.Contains(given, name) {
			return fmt.Errorf("parameter %s is given twice; leave one out", name)
		}
		given = append(given, name)
		p, err := find(all, name)
		if err != nil {
			return err
		}
		value, err := p.literal(text)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", name, err)
		}
		code += "\n" + name + " = " + value
	}
	n.Inject(code)
	return nil
}

// of checks the cells up to the last that is tagged, to learn the types.
func of(n *notebook.Notebook) (all []Parameter, err error) {
	parts := slices.DeleteFunc(n.Outline(), func(p notebook.Part) bool { return p.Count == 0 || p.Fails || p.Injected })
	for len(parts) > 0 && !parts[len(parts)-1].Parameters {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return nil, errors.New(`no cell is tagged "parameters"; tag the one that declares them, in a script with // %% tags=["parameters"]`)
	}
	checker := session.NewChecker()
	for _, part := range parts {
		pieces, err := checker.Check(part.Count, part.Text)
		if err != nil {
			return nil, fmt.Errorf("%s does not compile:\n%w", part.Subject(), err)
		}
		if part.Parameters {
			all = append(all, In(pieces)...)
		}
	}
	return Current(all, checker.Scope), nil
}

// Current returns those of the parameters whose names still mean them.
func Current(all []Parameter, scope *cell.Scope) []Parameter {
	return slices.DeleteFunc(slices.Clone(all), func(p Parameter) bool { return scope.Lookup(p.Name()) != p.Object })
}

func find(all []Parameter, name string) (Parameter, error) {
	var known []string
	for _, p := range all {
		if p.Name() == name {
			return p, nil
		}
		if p.Unsettable() == nil {
			known = append(known, fmt.Sprintf("%s (%s)", p.Name(), p.typeName()))
		}
	}
	if known == nil {
		return Parameter{}, fmt.Errorf(`there is no parameter %.40q: the cell tagged "parameters" declares none`, name)
	}
	return Parameter{}, fmt.Errorf("there is no parameter %.40q; there are %s", name, strings.Join(known, ", "))
}

func (p Parameter) typeName() string {
	return types.TypeString(p.Type(), func(pkg *types.Package) string {
		if pkg == p.Pkg() {
			return ""
		}
		return pkg.Name()
	})
}
