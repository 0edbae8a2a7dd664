package dsl

import (
	"fmt"
	"strings"
)

// Parse reads a covariance string. A mistake is an [*Error].
func Parse(source string) (Expr, error) {
	return parse(source, "covariance", func(p *parser) Expr {
		if p.peek() == endOfText {
			p.fail(0, `the covariance is empty; try "se+noise"`)
		}
		e := p.sum()
		p.end(`"+" or "*"`)
		return e
	})
}

// parse runs read over source, and returns its first mistake as an error.
func parse[T any](source, subject string, read func(*parser) T) (tree T, err error) {
	if len(source) > MaxLength {
		return tree, &Error{Message: fmt.Sprintf("the %s is %d bytes long; the limit is %d", subject, len(source), MaxLength)}
	}
	defer func() {
		switch e := recover().(type) {
		case nil:
		case *Error:
			err = e
		default:
			panic(e)
		}
	}()
	return read(&parser{source: source, subject: subject}), nil
}

// A parser descends through source, and panics with an *Error at the first mistake.
type parser struct {
	source  string
	subject string // what messages call the source
	at      int
	depth   int
}

// end fails unless all the source has been read.
func (p *parser) end(wanted string) {
	if p.peek() == ')' {
		p.fail(p.at, `this ")" closes nothing`)
	}
	if p.peek() != endOfText {
		p.expected(wanted)
	}
}

func (p *parser) sum() Expr {
	var summands []Expr
	for more := true; more; more = p.accept('+') {
		e := p.product()
		if inner, ok := e.(*Sum); ok {
			summands = append(summands, inner.Summands...)
		} else {
			summands = append(summands, e)
		}
	}
	if r := p.peek(); r == '-' || r == '/' {
		p.fail(p.at, `covariances can be added and multiplied only: the result of "%c" is no covariance`, r)
	}
	if len(summands) == 1 {
		return summands[0]
	}
	return &Sum{summands}
}

func (p *parser) product() Expr {
	var factors []Expr
	for more := true; more; more = p.accept('*') {
		e := p.factor()
		if inner, ok := e.(*Product); ok {
			factors = append(factors, inner.Factors...)
		} else {
			factors = append(factors, e)
		}
	}
	for _, f := range factors {
		if _, isNumber := f.(*Scale); isNumber {
			continue
		}
		if len(factors) == 1 {
			return f
		}
		return &Product{factors}
	}
	p.fail(factors[0].Pos(), "a number is not a term; multiply a term by it, as in 4*se, or write const")
	return nil
}

func (p *parser) factor() Expr {
	switch r := p.peek(); {
	case r == '(':
		p.open('(')
		e := p.sum()
		p.close(')', `"+", "*" or ")"`)
		return e
	case startsNumber(r):
		s := &Scale{Offset: p.at}
		s.Value = p.number()
		if s.Value <= 0 {
			p.fail(s.Offset, "an amplitude must be above 0")
		}
		return s
	}
	return p.term()
}

func (p *parser) term() *Term {
	t := &Term{Offset: p.pos()}
	t.Name = strings.ToLower(p.name("a term, such as se"))
	if p.peek() == '[' {
		p.list('[', ']', func() { t.Columns = append(t.Columns, p.column()) })
		if t.Columns == nil {
			p.fail(p.at-1, "name a column between the brackets, or leave them out")
		}
	}
	if t.Name == "custom" {
		p.body(t)
		return t
	}
	parts := 0
	if t.Name == "changepoint" {
		parts = 2
	}
	if p.peek() == '(' {
		p.list('(', ')', func() {
			if len(t.Parts) < parts && !p.atClause() {
				t.Parts = append(t.Parts, p.sum())
			} else {
				t.Args = append(t.Args, p.arg())
			}
		})
	}
	if len(t.Parts) < parts {
		p.fail(t.Offset, "changepoint takes two covariances first, as in changepoint(se, se, at=0)")
	}
	return t
}

// atClause reports whether a parameter with a value comes next.
func (p *parser) atClause() bool {
	ahead := *p
	ahead.at += nameLength(ahead.rest())
	return ahead.peek() == '=' || ahead.peek() == '~'
}

func (p *parser) arg() Arg {
	a := Arg{Offset: p.pos()}
	if r := p.peek(); startsNumber(r) || r == '[' || isQuote(r) {
		a.Fixed = p.value()
		return a
	}
	a.Name = strings.ToLower(p.name("a parameter or a value"))
	p.clauses(&a)
	return a
}

// clauses reads all that is said of the parameter a.
func (p *parser) clauses(a *Arg) {
	for p.clause(a) {
	}
	if a.Fixed != nil && (a.Start != nil || a.Bounds != nil || a.Prior != nil || a.Tie != "") {
		p.fail(a.Offset, `"=" fixes %s, so it takes no start, bounds, prior or tie; write %s~%s to fit it`, a.Name, a.Name, a.Fixed)
	}
}

// clause reads one clause into a, and reports whether there was one.
func (p *parser) clause(a *Arg) bool {
	at := p.pos()
	once := func(seen bool, what string) {
		if seen {
			p.fail(at, "%s already has %s", a.Name, what)
		}
	}
	switch {
	case p.accept('='):
		once(a.Fixed != nil || a.Tie != "", "a value")
		if p.accept('@') {
			a.Tie = strings.ToLower(p.name("a name for the tie, as in @a"))
		} else {
			a.Fixed = p.value()
		}
	case p.accept('~'):
		once(a.Start != nil, "a start")
		a.Start = p.value()
	case p.acceptWord("in"):
		once(a.Bounds != nil, "bounds")
		p.list('[', ']', func() { a.Bounds = append(a.Bounds, p.literal()) })
		if len(a.Bounds) != 2 {
			p.fail(at, "bounds are two values, as in %s in [0.1,10]", a.Name)
		}
	case p.acceptWord("prior"):
		once(a.Prior != nil, "a prior")
		prior := &Prior{Offset: p.pos()}
		prior.Name = strings.ToLower(p.name("a distribution, such as lognormal(0,1)"))
		p.list('(', ')', func() { prior.Args = append(prior.Args, p.literal()) })
		a.Prior = prior
	default:
		return false
	}
	return true
}

// value reads a literal or a list. Nested lists are read row by row into one.
func (p *parser) value() *Value {
	if p.peek() != '[' {
		return &Value{Items: []Literal{p.literal()}}
	}
	v := &Value{List: true}
	p.list('[', ']', func() { v.Items = append(v.Items, p.value().Items...) })
	if v.Items == nil {
		p.fail(p.at-1, "the list is empty")
	}
	return v
}

// list reads items between brackets, with commas between them.
func (p *parser) list(opening, closing rune, item func()) {
	p.open(opening)
	for p.peek() != closing {
		item()
		if !p.accept(',') {
			break
		}
	}
	p.close(closing, fmt.Sprintf(`"," or "%c"`, closing))
}

func (p *parser) open(bracket rune) {
	if !p.accept(bracket) {
		p.expected(fmt.Sprintf(`"%c"`, bracket))
	}
	p.depth++
	if p.depth > MaxDepth {
		p.fail(p.at-1, "brackets are nested more than %d deep", MaxDepth)
	}
}

func (p *parser) close(bracket rune, wanted string) {
	if !p.accept(bracket) {
		p.expected(wanted)
	}
	p.depth--
}

func (p *parser) expected(what string) {
	if p.peek() == endOfText {
		p.fail(p.at, "the %s ends where it needs %s", p.subject, what)
	}
	found := string(p.peek())
	if n := nameLength(p.rest()); n > 0 {
		found = p.rest()[:n]
	}
	p.fail(p.at, "expected %s, found %.40q", what, found)
}

func (p *parser) fail(offset int, format string, args ...any) {
	panic(&Error{Source: p.source, Offset: offset, Message: fmt.Sprintf(format, args...)})
}
