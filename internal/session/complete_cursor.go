package session

import (
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/gpnb/gpnb/internal/cell"
)

// Completion and help work on tokens, since the code under a cursor seldom parses.

type lexeme struct {
	tok        token.Token
	start, end int
	unfinished bool // a string or comment that lacks its end
}

func lex(code string) []lexeme {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	unfinished := false
	s.Init(file, []byte(code), func(_ token.Position, msg string) {
		unfinished = unfinished || strings.HasSuffix(msg, "literal not terminated") || msg == "comment not terminated"
	}, scanner.ScanComments)
	var all []lexeme
	for {
		unfinished = false
		pos, tok, text := s.Scan()
		start := file.Offset(pos)
		if tok == token.EOF || start == len(code) {
			return all
		}
		if text == "" {
			text = tok.String()
		}
		end := start + len(text)
		if unfinished && (text[0] == '`' || tok == token.COMMENT) { // text has lost any \r
			end = len(code)
		}
		all = append(all, lexeme{tok, start, end, unfinished})
	}
}

func (l lexeme) opens() bool {
	return l.tok == token.LPAREN || l.tok == token.LBRACK || l.tok == token.LBRACE
}

func (l lexeme) closes() bool {
	return l.tok == token.RPAREN || l.tok == token.RBRACK || l.tok == token.RBRACE
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// nameStart and nameEnd return the ends of the name that touches an offset.
func nameStart(text string, at int) int { return len(strings.TrimRightFunc(text[:at], isNameRune)) }

func nameEnd(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(text[at:], isNameRune))
}

// A cursor is the end of some code. Its tokens stop before the name, literal or
// comment in which it stands.
type cursor struct {
	scope  *cell.Scope
	code   string
	tokens []lexeme
	inside lexeme // the literal or comment, if any
}

func (s *Session) cursorAfter(code string) cursor {
	c := cursor{scope: s.Scope(), code: blankMagics(code)}
	for _, l := range lex(c.code) {
		atEnd := l.end >= len(code)
		switch {
		case atEnd && (l.unfinished || l.tok == token.FLOAT || strings.HasPrefix(c.code[l.start:], "//")):
			c.inside = l
		case l.tok != token.COMMENT && l.start < nameStart(c.code, len(code)):
			c.tokens = append(c.tokens, l)
		}
	}
	return c
}

// cursorOver returns a cursor with every token of some Go but its comments.
func cursorOver(scope *cell.Scope, code string) cursor {
	code += "\n"
	isComment := func(l lexeme) bool { return l.tok == token.COMMENT }
	return cursor{scope: scope, code: code, tokens: slices.DeleteFunc(lex(code), isComment)}
}

func (c cursor) is(i int, tok token.Token) bool {
	return i >= 0 && i < len(c.tokens) && c.tokens[i].tok == tok
}

// opener returns the bracket that is open just before token i, or -1, and how
// many commas stand directly in it.
func (c cursor) opener(i int) (index, commas int) {
	for depth := 0; i > 0; {
		i--
		switch l := c.tokens[i]; {
		case l.closes():
			depth++
		case l.opens() && depth == 0:
			return i, commas
		case l.opens():
			depth--
		case l.tok == token.COMMA && depth == 0:
			commas++
		}
	}
	return -1, 0
}

// operandStart returns the first token of an operand, such as a.f(x)[0], that
// ends just before token end.
func (c cursor) operandStart(end int) int {
	start := end
	for start > 0 {
		switch last := c.tokens[start-1]; {
		case last.closes():
			open, _ := c.opener(start - 1)
			if open < 0 {
				return start
			}
			start = open
			if c.is(start-1, token.PERIOD) { // a type assertion
				start--
			}
		case last.tok == token.IDENT && c.is(start-2, token.PERIOD):
			start -= 2
		case last.tok == token.IDENT:
			return start - 1
		default:
			return start
		}
	}
	return start
}

// operand type-checks the operand that ends just before token end.
func (c cursor) operand(end int) cell.Sight {
	start := c.operandStart(end)
	if start == end {
		return c.scope.Probe(c.code, "")
	}
	from := c.tokens[start].start
	return c.scope.Probe(c.code[:from], c.code[from:c.tokens[end-1].end])
}

// selected describes x if the cursor's name follows "x.".
func (c cursor) selected() (x cell.Sight, ok bool) {
	dot := len(c.tokens) - 1
	if !c.is(dot, token.PERIOD) {
		return x, false
	}
	if c.operandStart(dot) == dot {
		return x, true
	}
	return c.operand(dot), true
}

// A call is one whose arguments the cursor is among.
type call struct {
	cell.Sight     // of the function
	paren      int // the index of its opening token
	argument   int
	hasContext bool // a cell may leave out a leading one
}

// enclosingCall returns the innermost call of a known function.
func (c cursor) enclosingCall() (call, bool) { return c.callAround(len(c.tokens)) }

// callAround returns the innermost call of a known function that is open just before token i.
func (c cursor) callAround(i int) (call, bool) {
	for open, commas := c.opener(i); open >= 0; open, commas = c.opener(open) {
		if c.is(open, token.LPAREN) && c.is(open-1, token.IDENT) {
			if f := c.operand(open); f.Object != nil {
				return call{f, open, commas, commas > 0 && c.isContext(open+1)}, true
			}
		}
	}
	return call{}, false
}

// isContext reports whether the argument that starts at token i, and has a comma after it, is a context.
func (c cursor) isContext(i int) bool {
	t := c.operand(c.argumentEnd(i)).Type
	return t != nil && t.String() == "context.Context"
}

// argumentEnd returns the comma, semicolon or bracket that ends the expression at token i, or else the number of tokens.
func (c cursor) argumentEnd(i int) int {
	for depth := 0; i < len(c.tokens); i++ {
		switch l := c.tokens[i]; {
		case depth == 0 && (l.closes() || l.tok == token.COMMA || l.tok == token.SEMICOLON):
			return i
		case l.opens():
			depth++
		case l.closes():
			depth--
		}
	}
	return i
}

// text returns the code of the tokens from i up to j.
func (c cursor) text(i, j int) string {
	if i < 0 || i >= j || j > len(c.tokens) {
		return ""
	}
	return c.code[c.tokens[i].start:min(c.tokens[j-1].end, len(c.code))]
}

// word returns the code of token i, or "".
func (c cursor) word(i int) string { return c.text(i, i+1) }

// param returns the parameter that an argument is for, or nil.
func (c call) param(argument int) *types.Var {
	sig, ok := c.Type.(*types.Signature)
	if !ok {
		return nil
	}
	if takesContext(sig) && !c.hasContext {
		argument++
	}
	if sig.Variadic() {
		argument = min(argument, sig.Params().Len()-1)
	}
	if argument >= sig.Params().Len() {
		return nil
	}
	return sig.Params().At(argument)
}

// stringParam returns the name of the parameter that the cursor's argument is for, if that takes a string.
func (c call) stringParam() string {
	p := c.param(c.argument)
	if p == nil || !slices.Contains([]string{"string", "[]string", "[]any"}, p.Type().String()) {
		return ""
	}
	return p.Name()
}

func takesContext(sig *types.Signature) bool {
	return sig.Params().Len() > 0 && sig.Params().At(0).Type().String() == "context.Context"
}
