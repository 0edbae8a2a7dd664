package dsl

import (
	"slices"
	"strings"
)

// ParseFormula reads an expression and its parameters. A mistake is an [*Error].
func ParseFormula(source string) (*Formula, error) {
	return parse(source, "formula", func(p *parser) *Formula {
		if p.peek() == endOfText {
			p.fail(0, `the formula is empty; try "x + log(z)"`)
		}
		f := p.formula()
		if f.Where != nil {
			p.end(`","`)
		}
		p.end(`an operator or "where"`)
		return f
	})
}

// formula reads up to the first thing that cannot continue it, such as a closing bracket.
func (p *parser) formula() *Formula {
	f := &Formula{Body: p.expression()}
	if !p.acceptWord("where") {
		return f
	}
	for more := true; more; more = p.accept(',') {
		a := Arg{Offset: p.pos()}
		a.Name = p.name("a parameter's name")
		if slices.ContainsFunc(f.Where, func(b Arg) bool { return b.Name == a.Name }) {
			p.fail(a.Offset, "%.40s is declared twice; give all its clauses at once, as in a~2 in [1,5]", a.Name)
		}
		if len(f.Where) == MaxParameters {
			p.fail(a.Offset, "a formula may declare at most %d parameters", MaxParameters)
		}
		p.clauses(&a)
		f.Where = append(f.Where, a)
	}
	return f
}

// otherLanguages says how to write what users know from R and Python.
var otherLanguages = map[rune]string{
	'~': `write only what stands to the right of "~"; y is given apart`,
	':': `write an interaction as a product, as in dose*trt`,
	'|': `a random effect is a term of the covariance, as in iid[subject]`,
}

// expression reads up to the first thing that cannot continue it, such as a comma.
func (p *parser) expression() Node {
	n := p.summand()
	for op := p.peek(); op == '+' || op == '-'; op = p.peek() {
		p.accept(op)
		n = &Binary{op, n, p.summand()}
	}
	if mend, ok := otherLanguages[p.peek()]; ok {
		p.fail(p.at, "%s", mend)
	}
	if strings.HasPrefix(p.rest(), "==") {
		p.fail(p.at, "there are no comparisons; trt[drug] is 1 at that level, and step(x-2) from 2 on")
	}
	return n
}

func (p *parser) summand() Node {
	n := p.signed()
	for op := p.peek(); op == '*' || op == '/'; op = p.peek() {
		if strings.HasPrefix(p.rest(), "**") {
			p.fail(p.at, `write a power with "^", as in x^2`)
		}
		p.accept(op)
		n = &Binary{op, n, p.signed()}
	}
	return n
}

// signed binds as mathematics does: -x^2 is -(x^2), and a^b^c is a^(b^c).
func (p *parser) signed() Node {
	at := p.pos()
	if p.accept('-') {
		return &Negation{X: p.nested(), Offset: at}
	}
	n := p.operand()
	if p.accept('^') {
		return &Binary{'^', n, p.nested()}
	}
	return n
}

// nested reads what follows a sign or a "^", which counts as a level of brackets.
func (p *parser) nested() Node {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(p.at-1, "signs, powers and brackets are nested more than %d deep", MaxDepth)
	}
	n := p.signed()
	p.depth--
	return n
}

func (p *parser) operand() Node {
	at := p.pos()
	switch r := p.peek(); {
	case r == '(':
		p.open('(')
		inner := p.expression()
		p.close(')', `an operator or ")"`)
		return &Brackets{X: inner, Offset: at, EndOffset: p.at}
	case startsNumber(r):
		return p.constant()
	case isQuote(r):
		text := p.text()
		if text == "" {
			p.fail(at, "the column name is empty")
		}
		return p.withLevel(&Name{Text: text, Quoted: true, Offset: at, EndOffset: p.at})
	}
	const wanted = "a number, a name or a function"
	if ahead := *p; ahead.acceptWord("where") {
		p.expected(wanted)
	}
	name := p.name(wanted)
	end := p.at
	if p.peek() != '(' {
		return p.withLevel(&Name{Text: name, Offset: at, EndOffset: end})
	}
	c := &Call{Func: strings.ToLower(name), Offset: at}
	p.list('(', ')', func() { c.Args = append(c.Args, p.expression()) })
	c.EndOffset = p.at
	return c
}

// withLevel reads any level that follows a name: a quoted text, or all up to the closing bracket.
func (p *parser) withLevel(n *Name) *Name {
	if p.peek() != '[' {
		return n
	}
	p.open('[')
	if isQuote(p.peek()) {
		n.Level = p.text()
	} else {
		text, _, _ := strings.Cut(p.rest(), "]")
		p.at += len(text)
		n.Level = strings.TrimSpace(text)
	}
	if n.Level == "" {
		p.fail(p.at, "name a level between the brackets, as in trt[drug]")
	}
	p.close(']', `"]"`)
	n.EndOffset = p.at
	return n
}

// constant reads 2.5, 30d or 2020-03-01. A unit must touch its number.
func (p *parser) constant() *Constant {
	l := Literal{Offset: p.pos()}
	if parts := datePattern().FindStringSubmatch(p.rest()); parts != nil {
		l.Kind, l.Number = Date, p.date(parts)
		return &Constant{Value: l, EndOffset: p.at}
	}
	l.Number = p.number()
	word := p.source[p.at:][:nameLength(p.source[p.at:])]
	switch unit := strings.ToLower(word); {
	case daysPer[unit] != 0:
		l.Kind, l.Unit = Duration, unit
		p.at += len(word)
	case word != "":
		p.fail(p.at, `write a product with "*", as in %s*%.40s; the units of time are s, min, h, d, w and y`, l, word)
	}
	return &Constant{Value: l, EndOffset: p.at}
}
