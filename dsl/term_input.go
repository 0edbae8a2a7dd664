package dsl

// column reads what stands between a term's square brackets: a name, a number, or an expression.
func (p *parser) column() Column {
	c := Column{Offset: p.pos()}
	switch r := p.peek(); {
	case p.atExpression():
		c.Expression = p.expression()
	case isQuote(r):
		c.Name = p.text()
		if c.Name == "" {
			p.fail(c.Offset, "the column name is empty")
		}
	case startsNumber(r):
		v := p.number()
		c.Index = int(v)
		if v < 0 || v > 1e9 || float64(c.Index) != v {
			p.fail(c.Offset, "columns are numbered 0, 1, 2, …")
		}
	default:
		c.Name = p.name("a column's name or number")
		if nameLength(p.rest()) > 0 {
			p.fail(c.Offset, `put a column name with spaces in quotes, as in se["blood pressure"]`)
		}
	}
	return c
}

// atExpression reports whether more than a column's name or number comes next.
func (p *parser) atExpression() bool {
	ahead := *p
	switch r := ahead.peek(); {
	case isQuote(r):
		ahead.text()
	case numberPattern().MatchString(ahead.rest()):
		ahead.number()
		ahead.at += nameLength(ahead.source[ahead.at:]) // a unit
	default:
		ahead.at += nameLength(ahead.rest())
	}
	switch ahead.peek() {
	case '(', '+', '-', '*', '/', '^':
		return true
	}
	return false
}

// body reads the expression of a custom term, and the parameters that follow it.
func (p *parser) body(t *Term) {
	if p.peek() != '(' {
		p.fail(t.Offset, "%s takes a formula, as in %[1]s(exp(-r/l) where l)", t.Name)
	}
	p.open('(')
	t.Body = p.expression()
	wanted := `an operator, "where" or ")"`
	for more := p.acceptWord("where") || p.accept(','); more; more = p.accept(',') {
		a := p.arg()
		if a.Name == "" {
			p.fail(a.Offset, "a parameter of %s needs a name, as in l=%s", t.Name, a.Fixed)
		}
		t.Args = append(t.Args, a)
		wanted = `"," or ")"`
	}
	p.close(')', wanted)
}
