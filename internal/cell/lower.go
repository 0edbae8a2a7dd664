package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A lowerer writes one cell's program.
type lowerer struct {
	scope     *Scope
	link      Linker
	program   *Program
	source    strings.Builder
	queue     []func()                 // functions that are yet to be lowered
	undo      []func()                 // forgets the instances of generics that this program was to hold
	defines   map[*Global]string       // the declared functions of this program
	instances map[*generic]int         // how many new ones of each
	replaces  map[*Global]types.Object // as the checker has it
	names     int
	pos       token.Pos // the last place reached in the user's code
}

func lower(c *checker, link Linker, p *Program) (err error) {
	s := c.scope
	l := &lowerer{
		scope: s, link: link, program: p, replaces: c.replaces, pos: c.src.start(),
		defines: map[*Global]string{}, instances: map[*generic]int{},
	}
	s.lowering = l
	defer func() {
		s.lowering = nil
		if r := recover(); r != nil {
			refusal, ok := r.(Refusal)
			if !ok {
				refusal = Refusal(ownFault(r))
			}
			err = Errors{{Pos: s.fset.Position(l.pos), Msg: string(refusal)}}
			c.undo = append(c.undo, l.undo...)
		}
	}()

	for _, obj := range c.info.Uses {
		s.recovers = s.recovers || obj == types.Universe.Lookup("recover")
	}
	for _, f := range c.funcs {
		if f.global != nil {
			l.enqueue(&routine{unit: c.unit, title: f.name}, f.decl, f.global)
		} else if f.generic != nil {
			l.declareGeneric(f.generic)
		}
	}
	p.Main = l.lowerMain(c)
	link.Refresh(s.changed)
	for i := 0; i < len(l.queue); i++ {
		l.queue[i]()
	}
	s.changed = nil
	p.Source = l.source.String()
	return nil
}

// name returns a name that is new to the program.
func (l *lowerer) name(prefix string) string {
	l.names++
	return fmt.Sprint(prefix, l.names)
}

// enqueue arranges for a declared function to be lowered into a global.
func (l *lowerer) enqueue(r *routine, decl *ast.FuncDecl, into *Global) {
	f := l.newFunction(r, nil)
	l.defines[into] = f.name
	l.queue = append(l.queue, func() {
		f.at(decl)
		f.findEscapes(decl.Body)
		f.define(r.info.Defs[decl.Name].(*types.Func).Signature(), decl.Body)
		if r.copied {
			into = &Global{Type: into.Type}
		}
		f.finish(into)
	})
}

// lowerMain lowers what the cell does when it runs.
func (l *lowerer) lowerMain(c *checker) *Global {
	f := l.newFunction(&routine{unit: c.unit, topLevel: true}, nil)
	callAll := func(name string) {
		for _, d := range c.funcs {
			if d.name == name {
				f.at(d.decl)
				f.invoke(f.global(d.global))
			}
		}
	}
	if c.src.isProgram() {
		f.initVariables(c)
		callAll("init")
		callAll("main")
	} else {
		callAll("init")
		f.findEscapes(c.src.stmts)
		f.define(signature(nil, nil), c.src.stmts)
	}
	main := &Global{Type: signature(nil, nil)}
	f.finish(main)
	return main
}

// initVariables initialises a whole program's variables in Go's order.
func (f *function) initVariables(c *checker) {
	for _, decl := range c.src.decls.Decls {
		for _, id := range declaredNames(decl) {
			if v, ok := c.info.Defs[id].(*types.Var); ok {
				f.at(id)
				f.declareZero(v)
			}
		}
	}
	for _, init := range c.info.InitOrder {
		release := f.begin(init.Rhs)
		f.findEscapes(init.Rhs)
		for i, v := range f.valuesFor(len(init.Lhs), []ast.Expr{init.Rhs}) {
			if init.Lhs[i].Name() == "_" {
				f.discard(v)
			} else {
				f.store(f.variable(init.Lhs[i]), v)
			}
		}
		release()
	}
}

// signature returns the type of a function that is not variadic.
func signature(params, results []types.Type) *types.Signature {
	tuple := func(list []types.Type) *types.Tuple {
		vars := make([]*types.Var, len(list))
		for i, t := range list {
			vars[i] = param("", t)
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, tuple(params), tuple(results), false)
}
