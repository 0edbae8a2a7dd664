package session

import (
	"go/token"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// The compiler says what is wrong. For the slips that are common, above all those of
// people who write Python or R, advice adds the mend. Where that is in doubt it adds nothing.

// advise returns the faults of some code with their mends.
func (k *Checker) advise(code string, faults cell.Errors) cell.Errors {
	var advised cell.Errors
	var undefined []string
	for _, fault := range faults {
		if strings.HasPrefix(fault.Msg, "undefined: ") {
			if slices.Contains(undefined, fault.Msg) {
				continue
			}
			undefined = append(undefined, fault.Msg)
		}
		advised = append(advised, k.adviseOn(code, fault))
	}
	return advised
}

func (k *Checker) adviseOn(code string, fault cell.Error) (advised cell.Error) {
	advised = fault
	defer func() { _ = recover() }() // broken code must never cost the user the compiler's words
	c := cursorOver(k.Scope, code)
	if strings.HasPrefix(fault.Msg, syntaxError) {
		return c.adviseOnSyntax(fault)
	}
	site, ok := fault.Site()
	if !ok {
		return fault
	}
	a := adviser{Site: site, checker: k, cursor: c, fault: fault}
	for _, rule := range []func() string{a.power, a.unknownName, a.misuse} {
		if msg := rule(); msg != "" {
			advised.Msg = msg
			break
		}
	}
	return advised
}

// An adviser words a fault that the type checker found. Its rules return a whole message, or "".
type adviser struct {
	cell.Site
	checker *Checker
	cursor  cursor
	fault   cell.Error
}

// mend returns the compiler's message with a mend, or "" if there is none.
func (a adviser) mend(mend string) string {
	if mend == "" {
		return ""
	}
	return a.fault.Msg + "; " + mend
}

func didYouMean(name string) string { return "did you mean " + name + "?" }

// noteUndeclared remembers the names that a cell would have declared, had it not failed.
func (s *Session) noteUndeclared(name, code string) {
	c := cursorOver(s.Scope(), code)
	depth, inHeader := 0, false
	for i, l := range c.tokens {
		var names []string
		switch {
		case l.opens():
			depth++
		case l.closes():
			depth--
			inHeader = inHeader && l.tok != token.RBRACE
		case depth > 0 || inHeader:
		case l.tok == token.FOR || l.tok == token.IF || l.tok == token.SWITCH:
			inHeader = true
		case l.tok == token.DEFINE:
			names = c.assigned(i)
		case slices.Contains([]token.Token{token.FUNC, token.TYPE, token.VAR, token.CONST}, l.tok) && c.is(i+1, token.IDENT):
			names = []string{c.word(i + 1)}
		}
		for _, undeclared := range names {
			s.undeclared[undeclared] = name
		}
	}
}
