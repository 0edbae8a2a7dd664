package session

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/kernel"
)

// Complete proposes what may follow the code before the cursor.
func (s *Session) Complete(code string, at int) kernel.Completions {
	code, rest := code[:at], code[at:]
	if found, ok := completeMagic(code); ok {
		return found
	}
	c := s.cursorAfter(code)
	switch c.inside.tok {
	case token.STRING:
		return s.completeString(c, rest)
	case token.COMMENT, token.CHAR, token.FLOAT:
		return kernel.Completions{}
	}

	start := nameStart(code, at)
	var objects []types.Object
	var matches []kernel.Match
	if x, ok := c.selected(); ok {
		objects = members(x)
	} else if fields := c.literalFields(); fields != nil && start == at {
		objects = fields
	} else {
		objects = append(fields, visible(c.scope.Probe(c.code[:start], ""), code[start:])...)
		for tok := token.BREAK; tok.IsKeyword(); tok++ {
			matches = append(matches, kernel.Match{Text: tok.String(), Kind: "keyword"})
		}
	}
	for _, obj := range objects {
		if hasFoldedPrefix(obj.Name(), code[start:]) {
			matches = append(matches, matchOf(obj))
		}
	}
	return choose(code, start, matches)
}

// choose keeps the matches that continue code[start:]. If none does, letter case
// is forgiven, so that gp.fit finds Fit.
func choose(code string, start int, matches []kernel.Match) kernel.Completions {
	typed := code[start:]
	matches = slices.DeleteFunc(matches, func(m kernel.Match) bool { return !hasFoldedPrefix(m.Text, typed) })
	differs := func(m kernel.Match) bool { return !strings.HasPrefix(m.Text, typed) }
	if exact := slices.DeleteFunc(slices.Clone(matches), differs); len(exact) > 0 {
		matches = exact
	}
	slices.SortStableFunc(matches, func(a, b kernel.Match) int { return cmp.Compare(a.Text, b.Text) })
	matches = slices.CompactFunc(matches, func(a, b kernel.Match) bool { return a.Text == b.Text })
	return kernel.Completions{Start: start, End: len(code), Matches: matches}
}

func hasFoldedPrefix(text, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
}

// visible looks up only the names with a prefix, as a package's name loads it.
func visible(where cell.Sight, prefix string) []types.Object {
	var objects []types.Object
	for _, name := range where.Names() {
		if hasFoldedPrefix(name, prefix) && token.IsIdentifier(name) {
			if obj := where.Lookup(name); obj != nil {
				objects = append(objects, obj)
			}
		}
	}
	return objects
}

// members returns what a cell may write after "x.", sorted.
func members(x cell.Sight) []types.Object {
	var objects []types.Object
	if pkg, ok := x.Object.(*types.PkgName); ok {
		scope := pkg.Imported().Scope()
		for _, name := range scope.Names() {
			objects = append(objects, scope.Lookup(name))
		}
	} else if x.Type != nil {
		objects = fieldsAndMethods(x.Type)
	}
	return slices.DeleteFunc(objects, isHidden)
}

func isHidden(obj types.Object) bool {
	return obj.Name() == "_" || !obj.Exported() && !cell.Declared(obj)
}

// fieldsAndMethods gathers names through embedded fields, and lets the type
// checker say which member each one selects.
func fieldsAndMethods(t types.Type) []types.Object {
	owners := make(map[string]*types.Package)
	seen := make(map[types.Type]bool)
	var gather func(types.Type)
	gather = func(t types.Type) {
		t = pointee(t)
		if seen[t] {
			return
		}
		seen[t] = true
		for _, receiver := range []types.Type{t, types.NewPointer(t)} {
			for m := range types.NewMethodSet(receiver).Methods() {
				owners[m.Obj().Name()] = m.Obj().Pkg()
			}
		}
		if s, ok := t.Underlying().(*types.Struct); ok {
			for f := range s.Fields() {
				owners[f.Name()] = f.Pkg()
				if f.Embedded() {
					gather(f.Type())
				}
			}
		}
	}
	gather(t)
	var objects []types.Object
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		if obj, _, _ := types.LookupFieldOrMethod(t, true, owners[name], name); obj != nil {
			objects = append(objects, obj)
		}
	}
	return objects
}

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// literalFields returns a struct's fields, where its literal may name one.
func (c cursor) literalFields() []types.Object {
	last := len(c.tokens) - 1
	open, _ := c.opener(len(c.tokens))
	if !c.is(open, token.LBRACE) || last != open && !c.is(last, token.COMMA) {
		return nil
	}
	t := c.operand(open)
	if !t.IsType {
		return nil
	}
	var fields []types.Object
	if s, ok := t.Type.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if !isHidden(f) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// matchOf uses the kinds for which JupyterLab has icons.
func matchOf(obj types.Object) kernel.Match {
	m := kernel.Match{Text: obj.Name(), Kind: "instance"}
	switch obj := obj.(type) {
	case *types.PkgName:
		m.Kind = "module"
	case *types.TypeName:
		m.Kind = "class"
	case *types.Builtin:
		m.Kind = "function"
	case *types.Func:
		m.Kind, m.Signature = "function", strings.TrimPrefix(typeText(obj.Type()), "func")
	case *types.Var:
		m.Signature = typeText(obj.Type())
		if obj.IsField() {
			m.Kind = "property"
		}
	}
	return m
}
