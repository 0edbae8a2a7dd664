// Package mathml converts the LaTeX that notebooks use for formulas to MathML
// Core, which browsers draw with no script.
package mathml

import (
	"fmt"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxDepth = 100

// Convert returns a <math> element for a formula without its dollar signs. It
// fails on a command that it does not know, rather than draw something else.
func Convert(latex string, display bool) (string, error) {
	p := &parser{rest: latex}
	body := p.grid(layout{align: "c", display: display})
	if p.err == nil && p.peek() != "" {
		p.fail("unexpected %s", p.peek())
	}
	if p.err != nil {
		return "", p.err
	}
	if display {
		return `<math display="block">` + body + "</math>", nil
	}
	return "<math>" + body + "</math>", nil
}

// A parser's methods each return one element. After a failure the input is
// empty, so they all come to an end.
type parser struct {
	rest  string
	font  string // the command, such as \mathbf, that styles letters here
	depth int
	err   error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
}

// peek returns the next command or character, or "" at the end.
func (p *parser) peek() string {
	p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	for strings.HasPrefix(p.rest, "%") {
		_, p.rest, _ = strings.Cut(p.rest, "\n")
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	}
	return firstToken(p.rest)
}

func firstToken(s string) string {
	name, isCommand := strings.CutPrefix(s, `\`)
	length := len(name) - len(strings.TrimLeftFunc(name, isASCIILetter))
	if !isCommand || length == 0 {
		_, length = utf8.DecodeRuneInString(name)
	}
	return s[:len(s)-len(name)+length]
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

func (p *parser) next() string {
	token := p.peek()
	p.rest = p.rest[len(token):]
	return token
}

func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail("missing %s", token)
	}
}

// row parses up to a token that closes something, or to the given one.
func (p *parser) row(until string) string {
	var items []string
	for {
		switch token := p.peek(); token {
		case "", "}", "&", `\\`, `\end`, `\right`, until:
			if len(items) == 1 && !strings.HasPrefix(items[0], "<mo") {
				return items[0]
			}
			return element("mrow", "", items...)
		case "-", "+", `\pm`, `\mp`:
			if len(items) > 0 && isInfix(items[len(items)-1]) { // so this is a sign
				items = append(items, element("mrow", "", p.atom(), p.scripted()))
				continue
			}
		}
		items = append(items, p.scripted())
	}
}

func isInfix(item string) bool {
	return strings.HasPrefix(item, "<mo>") || strings.HasPrefix(item, "<mo "+opening)
}

// scripted parses an atom with its subscript, superscript and primes.
func (p *parser) scripted() string {
	token := p.peek()
	base := "<mrow></mrow>"
	if token != "_" && token != "^" {
		base = p.atom()
	}
	var sub, sup, primes string
	tags := [3]string{"msub", "msup", "msubsup"}
	if limits[token] {
		tags = [3]string{"munder", "mover", "munderover"}
	}
	for more := true; more; {
		switch {
		case p.accept(`\limits`), p.accept(`\nolimits`):
		case p.accept("'"):
			primes += "′"
		case sub == "" && p.accept("_"):
			sub = p.script()
		case sup == "" && p.accept("^"):
			sup = p.script()
		default:
			more = false
		}
	}
	if primes != "" { // the character is raised already
		base = element("mrow", "", base, leaf("mo", tight, primes))
	}
	switch {
	case sub != "" && sup != "":
		base = element(tags[2], "", base, sub, sup)
	case sub != "":
		base = element(tags[0], "", base, sub)
	case sup != "":
		base = element(tags[1], "", base, sup)
	}
	if isFunction(token) {
		return spaceFunction(base, p.peek())
	}
	return base
}

// script parses a subscript or superscript, in which TeX sets operators close.
func (p *parser) script() string {
	return strings.ReplaceAll(p.argument(), "<mo>", "<mo "+tight+">")
}

// spaceFunction sets a name such as sin off from its neighbours, as TeX does.
func spaceFunction(name, next string) string {
	thin := space(`\,`)
	if next == "(" || next == "[" {
		return element("mrow", "", thin, name)
	}
	return element("mrow", "", thin, name, thin)
}

// argument parses a group or a single token: in \frac12, each digit is one.
func (p *parser) argument() string {
	if token := p.peek(); isDigit(token) {
		return leaf("mn", "", styled(p.font, p.next()))
	}
	return p.atom()
}

func isDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func (p *parser) atom() string {
	if p.depth++; p.depth > maxDepth {
		p.fail("the formula is nested too deeply")
	}
	defer func() { p.depth-- }()

	token := p.next()
	switch token {
	case "", "}", "&", "_", "^", `\\`:
		p.fail("missing an argument")
		return ""
	case "{":
		group := p.row("")
		p.expect("}")
		if strings.HasPrefix(group, "<mrow><mo>") && strings.Count(group, "<") == 4 { // as in 1{,}000
			return strings.Replace(group, "<mo>", "<mo "+tight+">", 1)
		}
		return group
	}
	if isDigit(token) {
		for isDigit(p.rest) || strings.HasPrefix(p.rest, ".") && isDigit(p.rest[1:]) {
			token += p.next()
		}
		return leaf("mn", "", styled(p.font, token))
	}
	if isASCIILetter(rune(token[0])) && p.font == `\mathrm` {
		for p.rest != "" && isASCIILetter(rune(p.rest[0])) {
			token += p.next()
		}
	}
	if symbol := p.symbol(token); symbol != "" {
		return symbol
	}
	return p.command(token)
}

// symbol returns the element for a token that takes no argument, or "".
func (p *parser) symbol(token string) string {
	if _, ok := spaces[token]; ok {
		return space(token)
	}
	if d, ok := delimiters[token]; ok {
		return leaf("mo", d.form+` stretchy="false" `+tight, d.text)
	}
	if text, ok := punctuation[token]; ok {
		return leaf("mo", tight, text)
	}
	if text, ok := operators[token]; ok {
		return leaf("mo", "", text)
	}
	if functions[token] && limits[token] {
		return leaf("mo", `movablelimits="true" `+tight, token[1:])
	}
	if functions[token] {
		return leaf("mi", "", token[1:])
	}
	text, named := letters[token]
	first, _ := utf8.DecodeRuneInString(token)
	switch {
	case named:
	case first == '\\':
		return ""
	case !unicode.IsLetter(first):
		return leaf("mo", "", token)
	default:
		text = token
	}
	first, _ = utf8.DecodeRuneInString(text)
	if p.font == `\mathrm` || named && !unicode.IsLower(first) {
		return leaf("mi", `mathvariant="normal"`, styled(p.font, text))
	}
	return leaf("mi", "", styled(p.font, text))
}

const tight = `lspace="0" rspace="0"`

func space(token string) string {
	if strings.HasPrefix(spaces[token], "-") { // MathML Core has no negative width
		return element("mspace", `style="margin-left:`+spaces[token]+`"`)
	}
	return element("mspace", `width="`+spaces[token]+`"`)
}

func leaf(tag, attributes, text string) string {
	return element(tag, attributes, html.EscapeString(text))
}

func element(tag, attributes string, children ...string) string {
	return "<" + strings.TrimSpace(tag+" "+strings.TrimSpace(attributes)) + ">" + strings.Join(children, "") + "</" + tag + ">"
}
