package mathml

import "strings"

// command parses a command that takes arguments or changes what follows.
func (p *parser) command(name string) string {
	if mark, ok := accents[name]; ok {
		return element("mover", `accent="true"`, p.argument(), leaf("mo", "", mark))
	}
	if _, ok := alphabets[name]; ok {
		return p.inFont(name)
	}
	if style, ok := textStyles[name]; ok {
		return leaf("mtext", style, p.text())
	}
	if size, ok := sizes[strings.TrimRight(name, "lrm")]; ok {
		// An operator stretches only in a row with an operand.
		return element("mrow", "", p.delimiter(`minsize="`+size+`" maxsize="`+size+`"`), "<mi></mi>")
	}
	switch name {
	case `\frac`:
		return element("mfrac", "", p.argument(), p.argument())
	case `\dfrac`:
		return element("mfrac", `displaystyle="true"`, p.argument(), p.argument())
	case `\tfrac`:
		return element("mfrac", `displaystyle="false"`, p.argument(), p.argument())
	case `\binom`:
		return fenced("(", element("mfrac", `linethickness="0"`, p.argument(), p.argument()), ")")
	case `\sqrt`:
		if !p.accept("[") {
			return element("msqrt", "", p.argument())
		}
		index := p.row("]")
		p.expect("]")
		return element("mroot", "", p.argument(), index)
	case `\operatorname`:
		p.accept("*")
		return p.inFont(`\mathrm`)
	case `\mathop`, `\mathbin`, `\mathrel`, `\mathord`:
		return p.argument()
	case `\overline`:
		return element("mrow", `style="border-top:.06em solid;padding-top:.1em"`, p.argument())
	case `\underline`:
		return element("mrow", `style="border-bottom:.06em solid;padding-bottom:.1em"`, p.argument())
	case `\boxed`:
		return element("mrow", `style="border:.06em solid;padding:.3em"`, p.argument())
	case `\phantom`:
		return element("mphantom", "", p.argument())
	case `\overbrace`:
		return element("mover", "", p.argument(), leaf("mo", "", "⏞"))
	case `\underbrace`:
		return element("munder", "", p.argument(), leaf("mo", "", "⏟"))
	case `\overset`, `\stackrel`:
		over := p.argument()
		return element("mover", "", p.argument(), over)
	case `\underset`:
		under := p.argument()
		return element("munder", "", p.argument(), under)
	case `\left`:
		items := []string{p.delimiter(""), p.row(`\middle`)}
		for p.accept(`\middle`) {
			items = append(items, space(`\,`), p.delimiter(""), space(`\,`), p.row(`\middle`))
		}
		p.expect(`\right`)
		return element("mrow", "", append(items, p.delimiter(""))...)
	case `\not`:
		if negated, ok := strings.CutSuffix(p.atom(), "</mo>"); ok {
			return negated + "\u0338</mo>"
		}
	case `\displaystyle`:
		return element("mstyle", `displaystyle="true"`, p.row(""))
	case `\textstyle`:
		return element("mstyle", `displaystyle="false"`, p.row(""))
	case `\rm`:
		defer p.setFont(`\mathrm`)()
		return p.row("")
	case `\begin`:
		return p.environment()
	case `\tag`:
		return element("mrow", "", space(`\qquad`), leaf("mtext", "", "("+p.text()+")"))
	case `\label`:
		p.text()
		return "<mrow></mrow>"
	case `\nonumber`, `\notag`, `\hline`:
		return "<mrow></mrow>"
	}
	p.fail("unsupported command %s", name)
	return ""
}

func (p *parser) setFont(font string) (restore func()) {
	outer := p.font
	p.font = font
	return func() { p.font = outer }
}

func (p *parser) inFont(font string) string {
	defer p.setFont(font)()
	return p.argument()
}

// delimiter parses the bracket after \left or \big, which may stretch.
func (p *parser) delimiter(attributes string) string {
	token := p.next()
	if token == "." {
		return "<mrow></mrow>"
	}
	d, ok := delimiters[token]
	if !ok {
		p.fail("%q is not a bracket", token)
	}
	return leaf("mo", stretchy+" "+attributes, d.text)
}

const stretchy = `stretchy="true" symmetric="true" ` + tight

func fenced(left, body, right string) string {
	return element("mrow", "", leaf("mo", stretchy, left), body, leaf("mo", stretchy, right))
}

// text parses a braced argument in text mode.
func (p *parser) text() string {
	p.expect("{")
	var text strings.Builder
	for depth := 1; ; {
		token := firstToken(p.rest)
		p.rest = p.rest[len(token):]
		switch {
		case token == "":
			p.fail("missing }")
			return ""
		case token == "{":
			depth++
		case token == "}":
			if depth--; depth == 0 {
				return text.String()
			}
		case token == " " || spaces[token] != "":
			text.WriteString("\u00a0") // ordinary spaces at the ends would be trimmed
		case textSymbols[token] != "":
			text.WriteString(textSymbols[token])
			p.rest = strings.TrimLeft(p.rest, " ")
		case token[0] != '\\' && token != "$":
			text.WriteString(token)
		case len(token) == 2 && strings.Contains(`{}_%&#$`, token[1:]):
			text.WriteString(token[1:])
		default:
			p.fail("unsupported %s in text", token)
		}
	}
}
