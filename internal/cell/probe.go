package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A Sight is what can be known of an expression in an unfinished cell.
type Sight struct {
	Type   types.Type   // nil if it is unknown, or the expression names a package
	IsType bool         // the expression is a type and not a value
	Object types.Object // what a name or selector refers to, or nil

	checker *checker
	locals  map[string]types.Object
}

// Probe type-checks expr as if it followed before, the start of a cell that may
// be unfinished and have errors. The notebook's rules apply, so gp.Fit(...) is a
// model. Nothing is declared or run. Expr may be empty, to learn only the names.
func (s *Scope) Probe(before, expr string) Sight {
	if strings.TrimSpace(expr) == "" {
		expr = "0"
	}
	for _, start := range openings(before) {
		src, err := split(s.fset, "probe", start.text+"\n_ = "+expr+"\n"+start.closers)
		if err != nil {
			continue
		}
		c := newChecker(s, src)
		for _, pass := range c.passes() {
			c.errs = nil
			c.attempt(pass)
		}
		c.rollBack()
		return c.sightAt(len(start.text) + 1)
	}
	return Sight{checker: newChecker(s, nil)}
}

// An opening is the start of a cell, up to where a statement may begin.
type opening struct{ text, closers string }

// openings returns a few openings of code, longest first, and last the empty one.
func openings(code string) []opening {
	var all []opening
	var open []byte
	for _, l := range scan(code) {
		if n := nesting(l.tok); n > 0 {
			open = append(open, map[token.Token]byte{token.LPAREN: ')', token.LBRACK: ']', token.LBRACE: '}'}[l.tok])
		} else if n < 0 && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if l.tok == token.SEMICOLON && l.offset < len(code) || l.tok == token.LBRACE || l.tok == token.COLON {
			closers := slices.Clone(open)
			slices.Reverse(closers)
			all = append(all, opening{code[:l.offset+1], string(closers)})
		}
	}
	const tries = 12
	slices.Reverse(all)
	return append(all[:min(len(all), tries)], opening{})
}

// sightAt describes the right side of the assignment at an offset of the cell.
func (c *checker) sightAt(offset int) Sight {
	sight := Sight{checker: c, locals: map[string]types.Object{}}
	for _, root := range c.src.roots() {
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			if s, ok := n.(*ast.AssignStmt); ok && c.src.offset(s.Pos()) == offset {
				sight.describe(s.Rhs[0], stack)
			}
			return true
		})
	}
	return sight
}

func (s *Sight) describe(x ast.Expr, stack []ast.Node) {
	info := s.checker.info
	s.Object = callee(info, &ast.CallExpr{Fun: x})
	if t := info.TypeOf(x); t != nil && t != types.Typ[types.Invalid] {
		_, named := s.Object.(*types.TypeName)
		s.Type, s.IsType = t, named || info.Types[x].IsType()
	}
	s.enter(stack)
}

// enter adds the names that some nested nodes declare, outermost first.
func (s *Sight) enter(stack []ast.Node) {
	for _, n := range stack {
		switch f := n.(type) {
		case *ast.FuncDecl:
			n = f.Type
		case *ast.FuncLit:
			n = f.Type
		}
		if scope := s.checker.info.Scopes[n]; scope != nil {
			for _, name := range scope.Names() {
				s.locals[name] = scope.Lookup(name)
			}
		}
	}
}

// Names returns the names that are visible where the expression stands, sorted.
func (s Sight) Names() []string {
	c := s.checker
	names := slices.Concat(types.Universe.Names(),
		slices.Collect(maps.Keys(Predeclared)), slices.Collect(maps.Keys(c.scope.lib.Preloaded())),
		slices.Collect(maps.Keys(c.scope.names)), slices.Collect(maps.Keys(c.declared)), slices.Collect(maps.Keys(s.locals)))
	slices.Sort(names)
	return slices.Compact(names)
}

// Lookup returns what a name means where the expression stands, or nil.
func (s Sight) Lookup(name string) types.Object {
	if obj := s.locals[name]; obj != nil {
		return obj
	}
	if b := s.checker.lookup(name); b != nil {
		return b.obj
	}
	return types.Universe.Lookup(name)
}
