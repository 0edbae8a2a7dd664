package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A routine is a declared function, an instance of a generic one, or a cell's
// statements, together with the closures inside it.
type routine struct {
	*unit
	*substitution        // nil unless it is an instance
	title         string // its name in messages
	copied        bool   // an earlier program holds it, and this is a copy
	topLevel      bool   // it is a cell's statements

	escapes  map[*types.Var]bool // variables that live outside the frame
	assigned map[*types.Var]bool // variables that change after they are declared
	labels   map[types.Object]*labels
}

// A function is one function of the lowered program, as it is being written.
type function struct {
	*lowerer
	*routine
	parent *function // the one that creates this closure
	name   string

	params, results []string
	locals          []string
	body            *strings.Builder
	vars            map[*types.Var]value
	captures        []*types.Var

	busy []value            // temporaries of the statements being lowered
	idle map[string][]value // the others, by type

	exit *exit      // how a return statement leaves
	loop *rangeBody // set if this is the body of a range over a function
	jump labels     // where a break or continue without a label goes

	stmtPos token.Pos
	noted   int      // the line that the cursor is known to hold
	notes   []string // the statements that have set the cursor
	ordered bool     // the statement has calls, so the order of its operands matters
	tight   bool     // the innermost loop makes no calls
	depth   int      // of loops
	work    int      // how many calls and loops have been lowered
}

func (l *lowerer) newFunction(r *routine, parent *function) *function {
	if r.escapes == nil {
		r.escapes, r.assigned, r.labels = map[*types.Var]bool{}, map[*types.Var]bool{}, map[types.Object]*labels{}
	}
	f := &function{
		lowerer: l, routine: r, parent: parent, name: l.name("F"),
		body: new(strings.Builder), vars: map[*types.Var]value{}, idle: map[string][]value{},
	}
	if parent != nil {
		f.stmtPos = parent.stmtPos
	}
	return f
}

// A value is an expression of the lowered program. It has no side effects, and
// reads its variables when a statement uses it.
type value struct {
	text    string
	typ     types.Type
	kind    valueKind
	prec    int      // of its outermost operator
	pointer string   // p, if the expression is *p
	global  *Global  // if the expression is one
	risky   bool     // evaluating it may panic
	foreign bool     // it is a field of a compiled struct
	checks  []string // statements that must run just before it is evaluated

	respell func() value // if yaegi cannot take its address, gives a form of which it can
}

type valueKind int

const (
	compound  valueKind = iota
	variable            // one of the frame, or a global
	temporary           // one that the statement will not change
	symbol              // a constant or compiled function, from the linker
	untypedNil
)

func (v value) String() string { return v.text }

// as returns v as a value of a type with the same erased form.
func (v value) as(t types.Type) value {
	v.typ = t
	return v
}

// operand returns v in parentheses if it binds less tightly than prec.
func (v value) operand(prec int) value {
	if v.kind == compound && v.prec < prec {
		v.text, v.prec = "("+v.text+")", token.HighestPrec
	}
	return v
}

// compose builds an expression of type t from a format and its operands.
func compose(t types.Type, prec int, format string, args ...any) value {
	v := value{text: fmt.Sprintf(format, args...), typ: t, prec: prec}
	for _, arg := range args {
		if operand, ok := arg.(value); ok {
			v.risky = v.risky || operand.risky
			v.checks = append(v.checks, operand.checks...)
		}
	}
	return v
}

// list joins values with commas.
func list(values []value) value {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return compose(nil, token.LowestPrec, strings.TrimSuffix(strings.Repeat("%s, ", len(values)), ", "), args...)
}

// emit writes a line, after whatever the values among args need.
func (f *function) emit(format string, args ...any) {
	line := compose(nil, token.LowestPrec, format, args...)
	f.prepare(line)
	f.body.WriteString(line.text + "\n")
}

// prepare writes what must come just before v is evaluated.
func (f *function) prepare(v value) {
	if v.risky {
		f.notePlace(f.stmtPos)
	}
	for _, check := range v.checks {
		f.body.WriteString(check + "\n")
	}
}

// aside returns what write emits, and leaves it out of the function.
func (f *function) aside(write func()) string {
	outer := f.body
	f.body, f.noted = new(strings.Builder), 0
	write()
	text := f.body.String()
	f.body, f.noted = outer, 0
	return text
}

// at says that node is what is being lowered.
func (f *function) at(node ast.Node) {
	f.stmtPos = node.Pos()
	if !f.library {
		f.pos = node.Pos()
	}
}

// begin starts a statement, or the condition of one. Calling release gives back its temporaries.
func (f *function) begin(node ast.Node) (release func()) {
	f.at(node)
	f.ordered = f.hasCall(node)
	mark := len(f.busy)
	return func() {
		for _, t := range f.busy[mark:] {
			key := f.link.Type(t.typ)
			f.idle[key] = append(f.idle[key], t)
		}
		f.busy = f.busy[:mark]
	}
}

// newLocal declares a variable of the frame, with a type as the program spells it.
func (f *function) newLocal(prefix, spelling string) string {
	name := f.lowerer.name(prefix)
	f.locals = append(f.locals, fmt.Sprintf("var %s %s\n", name, spelling))
	return name
}

// temp returns a temporary that is free until the statement ends. It must be set
// before it is read. Temporaries are reused, as each makes every call dearer.
func (f *function) temp(t types.Type) value {
	key := f.link.Type(t)
	v := value{typ: t, kind: temporary}
	if idle := f.idle[key]; len(idle) > 0 {
		v.text, f.idle[key] = idle[len(idle)-1].text, idle[:len(idle)-1]
	} else {
		v.text = f.newLocal("t", key)
	}
	f.busy = append(f.busy, v)
	return v
}

// snapshot evaluates v now, into a temporary of its own.
func (f *function) snapshot(v value) value {
	t := f.temp(v.typ)
	f.emit("%s = %s", t, v)
	return t
}

// freeze returns v as a value that later statements cannot change.
func (f *function) freeze(v value) value {
	if v.kind == compound || v.kind == variable {
		return f.snapshot(v)
	}
	return v
}

// atom returns v as a name.
func (f *function) atom(v value) value {
	if v.kind == compound {
		return f.snapshot(v)
	}
	return v
}

// discard evaluates v for the sake of any panic.
func (f *function) discard(v value) {
	if v.risky {
		f.snapshot(v)
	}
}

// text returns the function as a literal or, given a name, a declaration.
func (f *function) text(name string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "func %s(%s) (%s) {\n", name, strings.Join(f.params, ", "), strings.Join(f.results, ", "))
	if len(f.locals) > 0 {
		// Yaegi allocates every variable on entry, and again if it runs the declaration.
		fmt.Fprintf(&b, "goto start\n%sstart: ;\n", strings.Join(f.locals, ""))
	}
	if f.work > 0 {
		b.WriteString(f.aside(f.poll))
	}
	return b.String() + f.body.String() + "}"
}

// finish adds the function to the program, to be stored in a global.
func (f *function) finish(into *Global) { f.add(f.text(f.name), into) }

func (f *function) add(declaration string, into *Global) {
	f.source.WriteString(declaration + "\n\n")
	f.link.Global(into)
	f.program.Funcs = append(f.program.Funcs, Func{Name: f.name, Global: into, WasVariable: isVariable(f.replaces[into])})
}
