package session

import (
	"go/scanner"
	"go/token"
	"go/types"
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

func (c cursor) is(i int, tok token.Token) bool { return i >= 0 && c.tokens[i].tok == tok }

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
}

// enclosingCall returns the innermost call of a known function.
func (c cursor) enclosingCall() (call, bool) {
	for open, commas := c.opener(len(c.tokens)); open >= 0; open, commas = c.opener(open) {
		if c.is(open, token.LPAREN) && c.is(open-1, token.IDENT) {
			if f := c.operand(open); f.Object != nil {
				return call{f, open, commas}, true
			}
		}
	}
	return call{}, false
}

// stringParam returns the name of the parameter that a string argument is for.
// A cell may have left out a leading context.
func (c call) stringParam() string {
	sig, ok := c.Type.(*types.Signature)
	if !ok || sig.Params().Len() == 0 {
		return ""
	}
	for shift := range 2 {
		p := sig.Params().At(min(c.argument+shift, sig.Params().Len()-1))
		if t := p.Type().String(); t == "string" || t == "[]string" {
			return p.Name()
		}
		if !takesContext(sig) {
			break
		}
	}
	return ""
}

func takesContext(sig *types.Signature) bool {
	return sig.Params().Len() > 0 && sig.Params().At(0).Type().String() == "context.Context"
}
