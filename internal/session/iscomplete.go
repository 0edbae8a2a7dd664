package session

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/kernel"
)

// IsComplete tells a console whether code is ready to run.
func (s *Session) IsComplete(code string) (kernel.Completeness, string) {
	code = blankMagics(code)
	if depth, open := unfinished(code); open {
		return kernel.Incomplete, strings.Repeat("    ", depth)
	}
	if !parses(code) {
		return kernel.Invalid, ""
	}
	return kernel.Complete, ""
}

// parses reports whether each top-level piece of code is a declaration or a statement.
func parses(code string) bool {
	isFile := func(source string) bool {
		_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		return err == nil
	}
	start, depth := 0, 0
	for _, l := range lex(code + "\n") {
		switch {
		case l.opens():
			depth++
		case l.closes():
			depth--
		case l.tok == token.SEMICOLON && depth == 0:
			// A piece that fails may go on, as after the first clause of a for.
			piece := code[start:l.start]
			if isFile("package p;"+piece) || isFile("package p; func _() {"+piece+"\n}") || isFile(piece) {
				start = min(l.end, len(code))
			}
		}
		if depth < 0 {
			return false
		}
	}
	return isFile("package p;" + code[start:])
}

// unfinished reports whether Go would read on past the end of code, and how many
// brackets are open there.
func unfinished(code string) (depth int, open bool) {
	for _, l := range lex(code + "\n") {
		switch {
		case l.unfinished: // only raw strings and comments span lines
			return 0, l.tok == token.COMMENT || code[l.start] == '`'
		case l.opens():
			depth++
		case l.closes():
			if depth--; depth < 0 {
				return 0, false
			}
		}
		if l.tok != token.COMMENT {
			open = !slices.Contains([]token.Token{token.SEMICOLON, token.ILLEGAL}, l.tok)
		}
	}
	return depth, open || depth > 0
}
