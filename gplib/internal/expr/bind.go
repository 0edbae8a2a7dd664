// Package expr gives an expression of package dsl its meaning: it binds the names
// to variables and parameters, and evaluates over whole columns with exact derivatives.
package expr

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/prior"
	"github.com/gpnb/gpnb/internal/near"
)

// MaxSteps bounds the numbers, names and operations of an expression, and so the memory of an evaluation.
const MaxSteps = 2000

// A Scope says what the names in an expression may mean.
type Scope struct {
	Source     string   // the text that was parsed, for errors
	Variables  []string // those with a value for each row
	Parameters []string // those with one value for all rows
	Noun       string   // what messages call a variable, such as "column"
	Others     string   // a sentence for messages, on why there are no other variables; may be empty
	// NoParameters says that none can be declared here, so that no message advises it.
	NoParameters bool
	// Level returns the value that a variable has at a level, for trt[drug]. Without it there are no levels.
	Level func(variable int, level string) (float64, error)
}

// A Symbol is what a name means: a place among the scope's variables or its parameters, or pi.
type Symbol struct {
	Class Class
	Index int
}

// A Class is a kind of [Symbol].
type Class int

// The classes of symbol.
const (
	Variable Class = iota + 1
	Parameter
	Pi
)

// Resolve returns what a name means. An exact match wins over one that differs in
// letter case, and a parameter over a variable. A name in quotes is a variable's.
func (s Scope) Resolve(n *dsl.Name) (Symbol, error) {
	if k := slices.Index(s.Parameters, n.Text); k >= 0 && !n.Quoted {
		return Symbol{Parameter, k}, nil
	}
	if n.Text == "pi" && !n.Quoted {
		return Symbol{Class: Pi}, nil
	}
	j, err := lookup.Find(s.Noun, n.Text, s.Variables)
	if err == nil {
		return Symbol{Variable, j}, nil
	}
	if n.Quoted || s.NoParameters {
		return Symbol{}, s.Errorf(n, "%v", err)
	}
	if k, err := lookup.Find("parameter", n.Text, s.Parameters); err == nil {
		return Symbol{Parameter, k}, nil
	}
	if near.Fold(n.Text) == "pi" {
		return Symbol{Class: Pi}, nil
	}
	if meant, ok := near.Name(n.Text, s.Parameters); ok {
		return Symbol{}, s.Errorf(n, "no %s or parameter %s (did you mean %s?)", s.Noun, phrase.Quote(n.Text), phrase.Quote(meant))
	}
	return Symbol{}, s.Errorf(n, `%v. %sA parameter is declared at the end, as in "where %s"`, err, s.Others, phrase.Short(n.Text))
}

// Errorf returns an error that points at n.
func (s Scope) Errorf(n dsl.Node, format string, args ...any) error {
	return &dsl.Error{Source: s.Source, Offset: n.Pos(), Message: fmt.Sprintf(format, args...)}
}

// An Expr is a bound expression. It never changes, and several goroutines may evaluate it at once.
type Expr struct {
	scope Scope
	steps []step // each after those that it reads; the last is the whole
	pool  scratchPool
}

// A step is a constant, a name, or a function of earlier steps.
type step struct {
	syntax   dsl.Node
	symbol   Symbol
	constant float64
	function *Function
	args     []int
	varies   bool // from row to row
}

// Bind gives n its meaning in a scope. A mistake is a [*dsl.Error].
func Bind(n dsl.Node, s Scope) (*Expr, error) {
	e := &Expr{scope: s}
	if _, err := e.bind(n); err != nil {
		return nil, err
	}
	return e, nil
}

// bind adds the steps for n, and returns the place of its value.
func (e *Expr) bind(n dsl.Node) (int, error) {
	if len(e.steps) >= MaxSteps {
		return 0, e.scope.Errorf(n, "the expression has more than %s numbers, names and operations", phrase.Int(MaxSteps))
	}
	switch n := n.(type) {
	case *dsl.Constant:
		if unit := n.Value.Unit; slices.Contains(e.scope.Parameters, unit) {
			return 0, e.scope.Errorf(n, "%s is a span of time; for a product write %g*%s, or else rename the parameter", n, n.Value.Number, unit)
		}
		return e.add(step{syntax: n, constant: n.Value.Float()}), nil
	case *dsl.Name:
		symbol, err := e.scope.Resolve(n)
		s := step{syntax: n, symbol: symbol, varies: symbol.Class == Variable}
		if symbol.Class == Pi {
			s.constant = math.Pi
		}
		if n.Level != "" && err == nil {
			return e.indicator(n, s)
		}
		return e.add(s), err
	case *dsl.Brackets:
		return e.bind(n.X)
	case *dsl.Negation:
		return e.apply(n, &negation, n.X)
	case *dsl.Binary:
		return e.apply(n, operators[n.Op], n.X, n.Y)
	}
	call := n.(*dsl.Call)
	f, err := e.function(call)
	if err != nil {
		return 0, err
	}
	return e.apply(n, f, call.Args...)
}

func (e *Expr) indicator(n *dsl.Name, variable step) (int, error) {
	if variable.symbol.Class != Variable || e.scope.Level == nil {
		return 0, e.scope.Errorf(n, "only a column in a mean has levels; leave out the square brackets")
	}
	level, err := e.scope.Level(variable.symbol.Index, n.Level)
	if err != nil {
		return 0, e.scope.Errorf(n, "%v", err)
	}
	args := []int{e.add(variable), e.add(step{syntax: n, constant: level})}
	return e.add(step{syntax: n, function: &equality, args: args, varies: true}), nil
}

func (e *Expr) function(call *dsl.Call) (*Function, error) {
	f := Find(call.Func)
	if f == nil {
		return nil, e.scope.Errorf(call, "%s", unknownFunction(call.Func))
	}
	if n := len(call.Args); n < len(f.Args) || n > len(f.Args) && !f.variadic {
		return nil, e.scope.Errorf(call, "%s takes %s, as in %s, but has %d", f.Name, phrase.Count(len(f.Args), "argument"), f.Signature(), n)
	}
	return f, nil
}

func (e *Expr) apply(n dsl.Node, f *Function, args ...dsl.Node) (int, error) {
	s := step{syntax: n, function: f}
	for _, arg := range args {
		k, err := e.bind(arg)
		if err != nil {
			return 0, err
		}
		s.args = append(s.args, k)
		s.varies = s.varies || e.steps[k].varies
	}
	return e.add(s), nil
}

func (e *Expr) add(s step) int {
	e.steps = append(e.steps, s)
	return len(e.steps) - 1
}

// Syntax returns the tree that was bound, less any outer brackets.
func (e *Expr) Syntax() dsl.Node { return e.steps[len(e.steps)-1].syntax }

// Variables returns the places in the scope of the variables that e reads, in order.
func (e *Expr) Variables() []int { return e.reads(Variable) }

// Parameters returns the places in the scope of the parameters that e reads, in order.
func (e *Expr) Parameters() []int { return e.reads(Parameter) }

// Domain returns the range to which a parameter is kept by the functions that it is an argument of.
func (e *Expr) Domain(parameter int) (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	for _, s := range e.steps {
		for a, arg := range s.args {
			if ends, ok := s.function.domains[a]; ok && e.steps[arg].symbol == (Symbol{Parameter, parameter}) {
				lo, hi = max(lo, ends[0]), min(hi, ends[1])
			}
		}
	}
	return lo, hi
}

// Prior returns the one that a parameter has by being a function's argument, or nil.
func (e *Expr) Prior(parameter int) *prior.Prior {
	for _, s := range e.steps {
		for a, arg := range s.args {
			if p := s.function.priors[a]; p != nil && e.steps[arg].symbol == (Symbol{Parameter, parameter}) {
				return p
			}
		}
	}
	return nil
}

func (e *Expr) reads(class Class) []int {
	var places []int
	for _, s := range e.steps {
		if s.symbol.Class == class {
			places = append(places, s.symbol.Index)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}
